// The other direction: payments of the statement's period that it does not show.
import type { Payment } from "../domain/records.ts";
import { paymentsDuring, paymentsWithIds, sightedAmong } from "../store/reconciliation/compared-payments.ts";
import { casesWithSubjects } from "../store/reconciliation/gap-cases.ts";
import { undecidedDuring } from "../store/reconciliation/runs.ts";
import type { Stored } from "../store/tables.ts";
import type { Comparison } from "./comparison.ts";
import { EDGE_MS, holds, holesIn, widened } from "./days.ts";
import { gapSubject, ledgerSide } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { POSSIBLE_DUPLICATE_MS } from "./possible-duplicates.ts";
import type { Reach } from "./source.ts";
import { unconfirmedGap, unconfirmedPayments } from "./unconfirmed.ts";

export interface Absences {
  /** Payments that it shows, though by our time they are outside its period, and provisional ones that it shows. */
  sightings: string[];
  /** Payments near its edges that it does not show. The neighbouring statement decides about them. */
  undecided: string[];
  /** Set if payments in other currencies were passed over. */
  currency: string | null;
  warnings: string[];
}

export async function findAbsences(comparison: Comparison, folder: string, reach: Reach | null): Promise<Absences> {
  const { engine, account, source, planning } = comparison.terms;
  const { store } = engine;
  const absences: Absences = {
    sightings: [...comparison.provisionalShown],
    undecided: [],
    currency: null,
    warnings: [],
  };
  for await (const ids of yieldingToCallbacks(engine, comparison.outOfPeriod.outside(reach?.window)))
    absences.sightings.push(...ids);
  if (!reach) return absences;

  const { window, inner, days } = reach;
  const edges = widened(window, EDGE_MS);
  const undecidedBefore = await undecidedDuring(store, account.name, widened(edges, EDGE_MS));
  // Several portals give one file for each currency.
  const [currency = null, another] = source.kind === "file" ? comparison.stated.currencies : [];
  const inOtherCurrency = (payment: { currency: string }): boolean =>
    currency !== null && !another && payment.currency !== currency;
  const passed = { currency: 0, period: 0 };

  /** Near an edge, a payment is missing only once the statements on both sides have lacked it. */
  const isMissing = ({ id, paidAt }: Stored<Payment>): boolean => {
    const periods = [window, ...(undecidedBefore.get(id) ?? [])];
    return holds(inner, paidAt) || holesIn(widened({ from: paidAt, to: paidAt }, EDGE_MS), periods).length === 0;
  };

  const searched = widened(days ?? window, planning ? POSSIBLE_DUPLICATE_MS : EDGE_MS);
  for await (const slice of yieldingToCallbacks(engine, paymentsDuring(store, account.name, searched, "receipts"))) {
    const unseen: string[] = [];
    for (const { id, paidAt } of slice) {
      if (!comparison.shows(id)) unseen.push(id);
      else if (!holds(window, paidAt)) absences.sightings.push(id);
    }
    for (const payment of await neverShown(comparison, folder, unseen)) {
      const { id, paidAt, transactionId, identity } = payment;
      planning?.possibleDuplicates.add(payment);
      if (inOtherCurrency(payment)) {
        if (holds(window, paidAt)) passed.currency++;
        continue;
      }
      if (holds(edges, paidAt) && !holds(inner, paidAt)) absences.undecided.push(id);
      if (holds(edges, paidAt) && isMissing(payment)) {
        comparison.count(payment);
        comparison.report({
          kind: "missing_on_statement",
          transactionId,
          about: identity,
          ledger: ledgerSide(payment),
        });
      } else if (days && holds(days, paidAt) && !holds(window, paidAt)) {
        passed.period++;
      }
    }
    await comparison.terms.log.write();
  }

  for await (const { payment } of unconfirmedPayments(engine, account, folder, window)) {
    if (comparison.shows(payment.id)) continue;
    if (inOtherCurrency(payment)) {
      passed.currency++;
      continue;
    }
    comparison.count(payment);
    comparison.report(unconfirmedGap(payment));
    await comparison.terms.log.write();
  }

  if (passed.currency > 0) {
    absences.currency = currency;
    absences.warnings.push(
      `The file is all in ${currency}. Payments in other currencies were not looked for: ${passed.currency}.`,
    );
  }
  if (passed.period > 0) {
    absences.warnings.push(
      `The file does not state its period. Payments before its first row or after its last were not looked for: ${passed.period}. If it is a whole day's, give the date.`,
    );
  }
  return absences;
}

/** Those that no earlier statement has shown at another time, either. */
async function neverShown(comparison: Comparison, folder: string, ids: string[]): Promise<Stored<Payment>[]> {
  if (ids.length === 0) return [];
  const { store } = comparison.terms.engine;
  const sighted = await sightedAmong(store, ids);
  const payments = await paymentsWithIds(store, ids);
  // A gap that was booked later, by a source that gives no time, has the time of that booking and not its own.
  const gapOf = ({ transactionId }: Stored<Payment>): string =>
    gapSubject(folder, { kind: "missing_in_ledger", transactionId });
  const formerGaps = await casesWithSubjects(store, payments.filter(({ timeAssumed }) => timeAssumed).map(gapOf));
  return payments.filter(
    (payment) =>
      !sighted.has(payment.id) &&
      !comparison.shows(payment.id, payment.transactionId) &&
      !formerGaps.has(gapOf(payment)),
  );
}
