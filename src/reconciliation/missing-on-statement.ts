// The reverse comparison: payments that the ledger has in the statement's period, and the statement lacks.
import type { Payment } from "../domain/records.ts";
import { paymentsDuring, paymentsWithIds, sightedAmong } from "../store/reconciliation/compared-payments.ts";
import { casesWithSubjects } from "../store/reconciliation/gap-cases.ts";
import { undecidedDuring } from "../store/reconciliation/runs.ts";
import type { Stored } from "../store/tables.ts";
import type { Comparison } from "./comparison.ts";
import { TIME_SKEW_MS, includesTime, uncoveredParts, widened } from "./days.ts";
import { ledgerSide, missingInLedgerSubject } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { POSSIBLE_DUPLICATE_MS } from "./possible-duplicates.ts";
import type { Coverage } from "./provider-statement.ts";
import { unconfirmedGap, unconfirmedPayments } from "./unconfirmed.ts";

export interface MissingSearch {
  /**
   * Provisional payments on the statement, and those on it that we date outside its period. They are stored, so that
   * another day's statement does not report them as missing.
   */
  seenIds: string[];
  /** Payments that it lacks near the period's start or end. The adjacent statement decides if they are missing. */
  undecided: string[];
  /** The file's only currency, if payments in others were skipped. */
  currency: string | null;
  warnings: string[];
}

export async function findMissingOnStatement(
  comparison: Comparison,
  prefix: string,
  coverage: Coverage | null,
): Promise<MissingSearch> {
  const { engine, account, statement, planToFill, log } = comparison.context;
  const { store } = engine;
  const search: MissingSearch = {
    seenIds: [...comparison.provisionalSeen],
    undecided: [],
    currency: null,
    warnings: [],
  };
  for await (const ids of yieldingToCallbacks(engine, comparison.outOfPeriod.outside(coverage?.window)))
    search.seenIds.push(...ids);
  if (!coverage) return search;

  const { window, inner, days } = coverage;
  const withMargins = widened(window, TIME_SKEW_MS);
  const undecidedBefore = await undecidedDuring(store, account.name, widened(withMargins, TIME_SKEW_MS));
  // Several portals give one file for each currency.
  const [currency = null, another] = statement.kind === "file" ? comparison.stated.currencies : [];
  const inOtherCurrency = (payment: { currency: string }): boolean =>
    currency !== null && !another && payment.currency !== currency;
  const skipped = { currency: 0, period: 0 };

  /** Near the period's start or end, a payment is missing only if the adjacent statement lacked it too. */
  const isMissing = ({ id, paidAt }: Stored<Payment>): boolean => {
    const periods = [window, ...(undecidedBefore.get(id) ?? [])];
    return (
      includesTime(inner, paidAt) ||
      uncoveredParts(widened({ from: paidAt, to: paidAt }, TIME_SKEW_MS), periods).length === 0
    );
  };

  const searched = widened(days ?? window, planToFill ? POSSIBLE_DUPLICATE_MS : TIME_SKEW_MS);
  for await (const slice of yieldingToCallbacks(engine, paymentsDuring(store, account.name, searched, "receipts"))) {
    const unseen: string[] = [];
    for (const { id, paidAt } of slice) {
      if (!comparison.hasSeen(id)) unseen.push(id);
      else if (!includesTime(window, paidAt)) search.seenIds.push(id);
    }
    for (const payment of await notOnAnyStatement(comparison, prefix, unseen)) {
      const { id, paidAt, transactionId, identity } = payment;
      planToFill?.possibleDuplicates.add(payment);
      if (inOtherCurrency(payment)) {
        if (includesTime(window, paidAt)) skipped.currency++;
        continue;
      }
      if (includesTime(withMargins, paidAt) && !includesTime(inner, paidAt)) search.undecided.push(id);
      if (includesTime(withMargins, paidAt) && isMissing(payment)) {
        comparison.addToLedgerSums(payment);
        comparison.report({
          kind: "missing_on_statement",
          transactionId,
          about: identity,
          ledger: ledgerSide(payment),
        });
      } else if (days && includesTime(days, paidAt) && !includesTime(window, paidAt)) {
        skipped.period++;
      }
    }
    await log.flush();
  }

  for await (const { payment } of unconfirmedPayments(engine, account, prefix, window)) {
    if (comparison.hasSeen(payment.id)) continue;
    if (inOtherCurrency(payment)) {
      skipped.currency++;
      continue;
    }
    comparison.addToLedgerSums(payment);
    comparison.report(unconfirmedGap(payment));
    await log.flush();
  }

  if (skipped.currency > 0) {
    search.currency = currency;
    search.warnings.push(
      `The file is all in ${currency}. Payments in other currencies were not looked for: ${skipped.currency}.`,
    );
  }
  if (skipped.period > 0) {
    search.warnings.push(
      `The file does not state its period. Payments before its first row or after its last were not looked for: ${skipped.period}. If it is a whole day's, give the date.`,
    );
  }
  return search;
}

async function notOnAnyStatement(comparison: Comparison, prefix: string, ids: string[]): Promise<Stored<Payment>[]> {
  if (ids.length === 0) return [];
  const { store } = comparison.context.engine;
  const seenBefore = await sightedAmong(store, ids);
  const payments = await paymentsWithIds(store, ids);
  // A former `missing_in_ledger` gap was on a statement. If it was then booked with no time, `paidAt` is wrong.
  const subjectOf = (payment: Stored<Payment>): string => missingInLedgerSubject(prefix, payment);
  const formerGaps = await casesWithSubjects(store, payments.filter(({ timeAssumed }) => timeAssumed).map(subjectOf));
  return payments.filter(
    (payment) =>
      !seenBefore.has(payment.id) &&
      !comparison.hasSeen(payment.id, payment.transactionId) &&
      !formerGaps.has(subjectOf(payment)),
  );
}
