// Makes one payment of two rows that turn out to be the same money. At least one of them is provisional.
import type { UnitOfWork } from "../unit-of-work.ts";
import { withExpected } from "../expected.ts";
import { describeMoney } from "../money.ts";
import { query } from "../row-queries.ts";
import type { Payment, Posting, Refund } from "../records.ts";
import { attemptOf, linkExpected, setPaymentOf } from "./attempt-payment.ts";
import { closeCase, openPaymentCase } from "./cases.ts";
import { closeCasesAwaitingReceipt } from "./holds.ts";
import { changeOrder } from "./order-changes.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import * as allocation from "./allocation.ts";
import { clearingAccount, netAmount, moneyOf, postWithoutOrder, suspenseAccount } from "./allocation.ts";
import { isRecorded, liveRefunds, undoRecordedRefundsToFit, applyRefund } from "./refund-money.ts";
import { markIfPairable } from "./review-task.ts";

/** `kept` keeps its id and its place. It gains the other's ids, receipt and refunds, and the other counts no more. */
export function merge(work: UnitOfWork, keptRow: Payment, other: Payment): Payment {
  const kept = unpair(work, keptRow);
  const gone = work.isUnsaved(other) ? other : unpair(work, other);
  const refunds = work.all(query.refundsOfPayment(gone.id));
  if (work.isUnsaved(gone)) {
    const { kind, account } = allocation.currentPlaceOf(work, gone);
    postWithoutOrder(work, kept, kind, account, clearingAccount(work, kept.account), gone.amountMinor);
  } else {
    stopCounting(work, withExpected(gone, null), { state: "merged", mergedInto: kept.id, reviewAt: null }, "pairing");
    const attempt = attemptOf(work, gone);
    if (attempt?.paymentId === gone.id) setPaymentOf(work, attempt, kept.id);
  }

  const gainsReceipt = kept.provisional && !gone.provisional;
  const joined = withExpected(gainsReceipt ? withReceipt(kept, gone) : kept, gone.expected ?? kept.expected);
  let payment = linkExpected(
    work,
    work.put("payments", markIfPairable(work, { ...joined, pinned: kept.pinned || gone.pinned })),
  );
  if (gainsReceipt) {
    closeCasesAwaitingReceipt(work, payment.id);
    if (gone.amountMinor !== payment.amountMinor) payment = correct(work, payment, gone.amountMinor);
  }
  return refunds.length > 0 ? moveRefunds(work, refunds, gone, payment) : payment;
}

/** Posts what is left of a payment back to `clearing`, so that it counts for nothing. */
export function stopCounting(
  work: UnitOfWork,
  payment: Payment,
  changes: Partial<Payment>,
  kind: Posting["kind"],
): Payment {
  const clearing = clearingAccount(work, payment.account);
  const note = kind === "void" ? "The payment was voided." : "It is the same money as another payment.";
  closeCase(work, allocation.unmatchedSubject(work, payment), note);
  closeCase(work, allocation.ambiguousSubject(work, payment), note);
  closeCasesAwaitingReceipt(work, payment.id);
  if (payment.orderId !== null) return allocation.unapply(work, payment, changes, { kind, account: clearing });
  postWithoutOrder(work, payment, kind, suspenseAccount(payment.state), clearing, netAmount(payment));
  return work.put("payments", { ...payment, waitingFor: null, ...changes });
}

function withReceipt(kept: Payment, receipt: Payment): Payment {
  const { transactionId, providerRef, moreKeys, attemptId, reference, typed } = receipt;
  const { payerPhone, payerName, payerEmail, feeMinor, feeCurrency } = receipt;
  // A time that a person gave is a better estimate than ours, until the provider gives its own.
  const { timeAssumed, seenAt } = receipt;
  const { paidAt } = timeAssumed && !kept.timeAssumed ? kept : receipt;
  return {
    ...kept,
    ...{ transactionId, providerRef, moreKeys, attemptId, reference, typed, paidAt, timeAssumed, seenAt },
    ...{ payerPhone, payerName, payerEmail, feeMinor, feeCurrency },
    provisional: false,
  };
}

/** The provider's amount replaces the provisional one in a single step, so that the order's status changes at most once. */
function correct(work: UnitOfWork, given: Payment, amountMinor: bigint): Payment {
  const before = undoRecordedRefundsToFit(work, given, given.amountMinor - amountMinor);
  const payment = work.put("payments", { ...before, amountMinor });
  const difference = amountMinor - before.amountMinor;
  const clearing = clearingAccount(work, payment.account);
  if (payment.orderReference === null) {
    postWithoutOrder(work, payment, "correction", clearing, suspenseAccount(payment.state), difference);
    allocation.ensureUnmatchedCase(work, payment);
    return payment;
  }

  const order = requireOrder(work, payment.orderReference);
  const event = difference > 0n ? "payment.applied" : "payment.unapplied";
  const move = { event, facts: ["correction"], kind: "correction", counterpart: clearing, payment } as const;
  const { status } = changeOrder(work, order, { paidMinor: order.paidMinor + difference }, move);
  if (order.status === "paid" && status !== "paid") {
    const [booked, paid] = [before, payment].map((each) => describeMoney(moneyOf(each)));
    const detail = `The payment was booked as ${booked}, but the provider says ${paid}, so its order is no longer paid.`;
    openPaymentCase(work, payment, "corrected", detail);
  }
  return payment;
}

/** Moves the refunds of `gone` to `kept`. A recorded refund and a reported one of the same amount count once. */
function moveRefunds(work: UnitOfWork, refunds: readonly Refund[], gone: Payment, kept: Payment): Payment {
  const unclaimed = new Set(liveRefunds(work, kept));
  const through = { kind: "pairing", account: clearingAccount(work, kept.account) } as const;
  // An idempotency key is unique within its payment.
  const used = work.all(query.refundsOfPayment(kept.id)).map(({ idempotencyKey }) => idempotencyKey);
  const move = (refund: Refund): Refund => {
    const idempotencyKey = used.includes(refund.idempotencyKey) ? null : refund.idempotencyKey;
    return work.put("refunds", { ...refund, paymentId: kept.id, idempotencyKey });
  };
  const twins = new Map<Refund, Refund>();
  for (const refund of refunds.filter(({ undoneAt }) => undoneAt === null)) {
    const twin = [...unclaimed].find((own) => own.amountMinor === refund.amountMinor && [own, refund].some(isRecorded));
    if (!twin) continue;
    twins.set(refund, twin);
    unclaimed.delete(twin);
    if (isRecorded(refund)) continue;
    work.put("refunds", { ...twin, paymentId: gone.id, idempotencyKey: null });
    move(refund);
  }

  let payment = kept;
  for (const refund of refunds.filter((each) => !twins.has(each))) {
    const minor = refund.undoneAt === null ? refund.amountMinor : 0n;
    if (!isRecorded(refund)) payment = undoRecordedRefundsToFit(work, payment, minor);
    if (minor > netAmount(payment)) {
      const detail = `A refund of ${describeMoney(moneyOf(refund))} is more than is left of its payment, and is not counted.`;
      openPaymentCase(work, payment, "refund_exceeds_payment", detail);
      continue;
    }
    const moved = move(refund);
    if (minor > 0n) payment = applyRefund(work, payment, moved, minor, through);
  }
  const stayedMinor = liveRefunds(work, gone).reduce((sum, { amountMinor }) => sum + amountMinor, 0n);
  work.put("payments", { ...work.latest(gone), refundedMinor: stayedMinor });
  return payment;
}
