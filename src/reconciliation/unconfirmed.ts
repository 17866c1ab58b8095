// Provisional payments that have no receipt, although statements have covered their time.
import type { Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import {
  provisionalPayments,
  sightedAmong,
  type ProvisionalPayment,
} from "../store/reconciliation/compared-payments.ts";
import { casesWithSubjects } from "../store/reconciliation/gap-cases.ts";
import { coverageOf } from "../store/reconciliation/runs.ts";
import { TIME_SKEW_MS, includesTime, uncoveredParts, overlap, sinceOf, widened } from "./days.ts";
import { openCaseInput } from "./gap-cases.ts";
import { gapSubject, ledgerSide, missingInLedgerSubject, type Gap } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { OVERDUE_AFTER_MS } from "./overdue.ts";

interface Unconfirmed {
  payment: ProvisionalPayment;
  /** The latest stored run that covered any of its time. */
  runId: number | undefined;
}

/** `current` is the period of a statement being compared. It limits the search to payments that could be on it. */
export async function* unconfirmedPayments(
  engine: Engine,
  account: Account,
  prefix: string,
  current?: Window,
): AsyncIterable<Unconfirmed> {
  const { store, clock } = engine;
  for await (const slice of yieldingToCallbacks(engine, provisionalPayments(store, account.name, { unpaired: true }))) {
    const ids = slice.map(({ id }) => id);
    const seenBefore = await sightedAmong(store, ids);
    // A payment that was once a `missing_in_ledger` gap has been on a statement, so it is not missing.
    const subjects = slice.map((payment) => missingInLedgerSubject(prefix, payment));
    const formerGaps = await casesWithSubjects(store, subjects);
    for (const payment of slice) {
      if (seenBefore.has(payment.id) || formerGaps.has(missingInLedgerSubject(prefix, payment))) continue;
      const period = possiblePeriod(account, payment);
      if (current && !overlap(current, period)) continue;
      const stored = (await coverageOf(store, account.name, period)).filter(
        ({ currency }) => currency === null || currency === payment.currency,
      );
      const runs = current ? [...stored, current] : stored;
      // The rest of the period may never be uploaded, such as a day on which the shop was shut.
      const overdue =
        clock.now() >= period.to + OVERDUE_AFTER_MS && runs.some((run) => includesTime(run, payment.paidAt));
      if (overdue || uncoveredParts(period, runs).length === 0) yield { payment, runId: stored.at(-1)?.id };
    }
  }
}

export function unconfirmedGap(payment: ProvisionalPayment): Gap {
  const { id, identity, transactionId, orderReference, source } = payment;
  const origin = source === "operator" ? "It was booked by hand" : "A lookup said that it was paid";
  return {
    kind: "missing_on_statement",
    transactionId,
    about: identity,
    detail: `${origin}, and no receipt has come for it.${orderReference === null ? "" : ` It counts on order ${orderReference}.`}`,
    ledger: ledgerSide(payment),
    order: orderReference,
    untilReceipt: id,
  };
}

/**
 * Opens the cases that no run will: for a payment that was booked after its day had been compared, whose period was
 * never wholly covered, or whose pair has been undone since its case closed.
 */
export async function openUnconfirmedCases(engine: Engine, account: Account, prefix: string): Promise<void> {
  for await (const { payment, runId } of unconfirmedPayments(engine, account, prefix)) {
    const gap = unconfirmedGap(payment);
    const subject = gapSubject(prefix, gap);
    const before = (await casesWithSubjects(engine.store, [subject])).get(subject);
    if (runId === undefined || before?.state === "open" || before?.resolvedBy) continue;
    const opening = openCaseInput(prefix, account.name, runId, gap, payment.paidAt);
    await engine.booker.book({ ...opening, terms: { ...opening.terms, reopen: true } });
  }
}

/** When the payment can have been made. No statement from before the account's `since` is waited for. */
function possiblePeriod(account: Account, { timeAssumed, paidAt, expected }: ProvisionalPayment): Window {
  const { from, to } = timeAssumed ? expected : widened({ from: paidAt, to: paidAt }, TIME_SKEW_MS);
  return { from: Math.max(from, Math.min(sinceOf(account), paidAt)), to };
}
