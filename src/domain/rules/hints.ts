// A hint is a callback that proves nothing. It books no money: it only makes us ask the provider.
import type { UnitOfWork } from "../unit-of-work.ts";
import { entryKeysIn, paymentKeysIn, refundEntryKey } from "../keys.ts";
import { describeMoney } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
import { lookupQueue, pollTask } from "../queues.ts";
import type { Attempt, Payment, Refund, StoredReport } from "../records.ts";
import type { Report } from "../report.ts";
import { storeReport } from "../stored-report.ts";
import { subjectOf } from "../subjects.ts";
import { paymentOf } from "./attempt-payment.ts";
import { closeCase, openCase } from "./cases.ts";
import { addHold } from "./holds.ts";
import { findingWithCase, caseTermsFor, amountConflict, type Finding } from "./finding.ts";
import { findAttempt, paymentNamed, paymentsByKeys } from "./matching.ts";
import { moneyOf } from "./allocation.ts";
import { refundKey } from "./refunds.ts";

export interface HintTask {
  hint: StoredReport;
  why: string;
  since: number;
}

export function decideHint(work: UnitOfWork, account: string, told: Report, why: string, reopen = false): Finding {
  const attempt = findAttempt(work, account, told);
  const orderId = attempt?.orderId;
  if (told.kind === "failed" || told.kind === "pending") {
    if (!attempt?.asking) return { outcome: "ignored", orderId };
    work.schedule({ queue: lookupQueue(account), key: pollTask(attempt.id), payload: null, runAt: work.now });
    return { outcome: "asked", orderId };
  }

  const payment = paymentFor(work, account, told, attempt);
  const contradicted = checkSignedAmount(work, account, told, attempt, payment);
  if (contradicted) return contradicted;
  // Two part refunds can have one amount. A hint of one with no id is confirmed only when one more such refund is
  // booked.
  const canTell = told.kind === "received" || refundKey(told, payment) !== null;
  const hint = canTell ? told : { likeRefunds: refundsBefore(work, told, payment), ...told };
  if (canTell && isBooked(work, account, hint, payment)) return { outcome: "duplicate", payment };
  if (!work.account(account).canAsk) return { ...holdHint(work, account, hint, why, reopen), orderId };

  const subject = subjectOf(work, "hint", account, hint);
  // Reading the case takes the lock under which this hint's notices are released.
  work.one(query.caseBySubject(subject));
  const payload: HintTask = { hint: storeReport(hint), why, since: work.now };
  work.schedule({ queue: lookupQueue(account), key: subject, payload, runAt: work.now });
  return { outcome: "asked", subject, orderId, detail: why };
}

/** Whether the provider has since reported what the hint told of. If so, this closes the hint's case. */
export function confirmHint(work: UnitOfWork, account: string, hint: Report, subject: string): boolean {
  const attempt = findAttempt(work, account, hint);
  const payment = paymentFor(work, account, hint, attempt);
  // Its attempt, or its payment, may have come while the hint waited for a worker.
  checkSignedAmount(work, account, hint, attempt, payment);
  if (!isBooked(work, account, hint, payment)) return false;
  closeCase(work, subject, "The provider confirmed it.", "confirmed");
  work.writes.push({ type: "release_notices", subject, outcome: "confirmed" });
  return true;
}

export function holdHint(work: UnitOfWork, account: string, hint: Report, why: string, reopen = false): Finding {
  const subject = subjectOf(work, "hint", account, hint);
  if (isEnteredByHand(work, account, hint)) {
    work.writes.push({ type: "release_notices", subject, outcome: "duplicate" });
    return { outcome: "duplicate" };
  }
  const lockKeys = [...paymentKeysIn(hint), ...entryKeysIn(hint)].map((key) => lockKey.key(account, key));
  const attempt = findAttempt(work, account, hint);
  if (attempt) lockKeys.push(lockKey.id(attempt.id));
  addHold(work, { subject, account, tokens: lockKeys, content: { type: "hint", report: storeReport(hint) } });
  const refund = hint.likeRefunds ? "a refund, which may or may not be a like one that is booked" : "a refund";
  const what = hint.kind === "refunded" ? refund : "a payment";
  const detail = `A callback told of ${what}, but proves nothing, and the provider has not confirmed it. ${why}`;
  const terms = caseTermsFor(work, "held_notice", { account, report: hint, source: "callback" }, detail);
  return findingWithCase(
    "held",
    openCase(work, { ...terms, subject, reopen, orderReference: attempt?.orderReference }),
  );
}

/** A person has booked what the hint tells of. The provider is still asked, but nobody needs a case about it. */
export function isEnteredByHand(work: UnitOfWork, account: string, hint: Report): boolean {
  if (hint.kind !== "refunded") return paymentNamed(work, account, hint).some(({ expected }) => expected?.typedId);
  const recorded = hint.transactionId && work.one(query.refundByKey(account, refundEntryKey(hint.transactionId)));
  return recorded ? recorded.undoneAt === null : false;
}

/** A signed amount caps what a lookup will book, and is a conflict if more is booked already. */
function checkSignedAmount(
  work: UnitOfWork,
  account: string,
  hint: Report,
  attempt: Attempt | undefined,
  payment: Payment | undefined,
): Finding | undefined {
  if (hint.kind !== "received" || !hint.amountSigned || !hint.money) return undefined;
  const { minor } = hint.money;
  if (payment && minor < payment.amountMinor) {
    return amountConflict(
      work,
      { account, report: hint, source: "callback" },
      describeMoney(moneyOf(payment)),
      payment,
    );
  }
  // The URL is not signed, so the attempt's code in it cannot be trusted here. The body must name the attempt.
  const named = attempt && findAttempt(work, account, { ...hint, attemptId: null })?.id === attempt.id;
  if (!payment && named && minor < (attempt.ceilingMinor ?? attempt.amountMinor)) {
    work.put("attempts", { ...attempt, ceilingMinor: minor });
  }
  return undefined;
}

function paymentFor(
  work: UnitOfWork,
  account: string,
  hint: Report,
  attempt: Attempt | undefined,
): Payment | undefined {
  const keys = paymentKeysIn(hint);
  if (keys.length > 0) return paymentsByKeys(work, account, keys)[0];
  return attempt?.status === "succeeded" ? paymentOf(work, attempt) : undefined;
}

function isBooked(work: UnitOfWork, account: string, hint: Report, payment: Payment | undefined): boolean {
  if (hint.kind !== "refunded") return payment !== undefined;
  const key = refundKey(hint, payment);
  if (key) return work.one(query.refundByKey(account, key)) !== undefined;
  return refundsOfAmount(work, hint, payment).length > (hint.likeRefunds ?? 0);
}

function refundsOfAmount(work: UnitOfWork, hint: Report, payment: Payment | undefined): Refund[] {
  const refunds = payment ? work.all(query.refundsOfPayment(payment.id)) : [];
  return refunds.filter((refund) => refund.key !== null && refund.amountMinor === hint.money?.minor);
}

/** How many refunds of the hint's amount were booked before it. One at the hint's own time is the hint's. */
function refundsBefore(work: UnitOfWork, hint: Report, payment: Payment | undefined): number {
  return refundsOfAmount(work, hint, payment).filter(({ refundedAt }) => refundedAt !== hint.occurredAt).length;
}
