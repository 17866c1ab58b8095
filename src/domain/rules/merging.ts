// Makes one payment of two rows that turn out to be the same money. At least one of them is provisional.
import type { Draft } from "../draft.ts";
import { withExpected } from "../expected.ts";
import { describeMoney } from "../money.ts";
import { need } from "../needs.ts";
import type { Payment, Posting, Refund } from "../records.ts";
import { attemptOf, linkExpected, setPaymentOf } from "./attempt-payment.ts";
import { closeCase, closeCasesAwaitingReceipt, openPaymentCase } from "./cases.ts";
import { changeOrder, requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import * as placing from "./placing.ts";
import { clearingAccount, leftOf, moneyOf, postFor, suspenseAccount } from "./placing.ts";
import { isRecorded, liveRefunds, makeRoom, takeBack } from "./refund-money.ts";
import { forReview } from "./review-task.ts";

/** `kept` keeps its id and its place. It gains the other's ids, receipt and refunds, and the other counts no more. */
export function merge(draft: Draft, keptRow: Payment, other: Payment): Payment {
  const kept = unpair(draft, keptRow);
  const gone = draft.isUnsaved(other) ? other : unpair(draft, other);
  const refunds = draft.all(need.refundsOfPayment(gone.id));
  if (draft.isUnsaved(gone)) {
    const { kind, account } = placing.originOf(draft, gone);
    postFor(draft, kept, kind, account, clearingAccount(draft, kept.account), gone.amountMinor);
  } else {
    retire(draft, withExpected(gone, null), { state: "merged", mergedInto: kept.id, reviewAt: null }, "pairing");
    const attempt = attemptOf(draft, gone);
    if (attempt?.paymentId === gone.id) setPaymentOf(draft, attempt, kept.id);
  }

  const gainsReceipt = kept.provisional && !gone.provisional;
  const joined = withExpected(gainsReceipt ? withReceipt(kept, gone) : kept, gone.expected ?? kept.expected);
  let payment = linkExpected(
    draft,
    draft.put("payments", forReview(draft, { ...joined, pinned: kept.pinned || gone.pinned })),
  );
  if (gainsReceipt) {
    closeCasesAwaitingReceipt(draft, payment.id);
    if (gone.amountMinor !== payment.amountMinor) payment = correct(draft, payment, gone.amountMinor);
  }
  return refunds.length > 0 ? moveRefunds(draft, refunds, gone, payment) : payment;
}

/** Posts what is left of a payment back to `clearing`, so that it counts for nothing. */
export function retire(draft: Draft, payment: Payment, changes: Partial<Payment>, kind: Posting["kind"]): Payment {
  const clearing = clearingAccount(draft, payment.account);
  const note = kind === "void" ? "The payment was voided." : "It is the same money as another payment.";
  closeCase(draft, placing.unmatchedSubject(draft, payment), note);
  closeCase(draft, placing.doubtSubject(draft, payment), note);
  closeCasesAwaitingReceipt(draft, payment.id);
  if (payment.orderId !== null) return placing.takeOffOrder(draft, payment, changes, { kind, account: clearing });
  postFor(draft, payment, kind, suspenseAccount(payment.state), clearing, leftOf(payment));
  return draft.put("payments", { ...payment, waitingFor: null, ...changes });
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
function correct(draft: Draft, given: Payment, amountMinor: bigint): Payment {
  const before = makeRoom(draft, given, given.amountMinor - amountMinor);
  const payment = draft.put("payments", { ...before, amountMinor });
  const difference = amountMinor - before.amountMinor;
  const clearing = clearingAccount(draft, payment.account);
  if (payment.orderReference === null) {
    postFor(draft, payment, "correction", clearing, suspenseAccount(payment.state), difference);
    placing.showUnmatched(draft, payment);
    return payment;
  }

  const order = requireOrder(draft, payment.orderReference);
  const event = difference > 0n ? "payment.applied" : "payment.unapplied";
  const move = { event, facts: ["correction"], kind: "correction", counterpart: clearing, payment } as const;
  const { status } = changeOrder(draft, order, { paidMinor: order.paidMinor + difference }, move);
  if (order.status === "paid" && status !== "paid") {
    const [booked, paid] = [before, payment].map((each) => describeMoney(moneyOf(each)));
    const detail = `The payment was booked as ${booked}, but the provider says ${paid}, so its order is no longer paid.`;
    openPaymentCase(draft, payment, "corrected", detail);
  }
  return payment;
}

/** A refund that a person recorded on one row, and the provider reported on the other, is one refund. */
function moveRefunds(draft: Draft, refunds: readonly Refund[], gone: Payment, kept: Payment): Payment {
  const unclaimed = new Set(liveRefunds(draft, kept));
  const through = { kind: "pairing", account: clearingAccount(draft, kept.account) } as const;
  // An idempotency key is unique within its payment.
  const used = draft.all(need.refundsOfPayment(kept.id)).map(({ idempotencyKey }) => idempotencyKey);
  const move = (refund: Refund): Refund => {
    const idempotencyKey = used.includes(refund.idempotencyKey) ? null : refund.idempotencyKey;
    return draft.put("refunds", { ...refund, paymentId: kept.id, idempotencyKey });
  };
  const twins = new Map<Refund, Refund>();
  for (const refund of refunds.filter(({ undoneAt }) => undoneAt === null)) {
    const twin = [...unclaimed].find((own) => own.amountMinor === refund.amountMinor && [own, refund].some(isRecorded));
    if (!twin) continue;
    twins.set(refund, twin);
    unclaimed.delete(twin);
    if (isRecorded(refund)) continue;
    draft.put("refunds", { ...twin, paymentId: gone.id, idempotencyKey: null });
    move(refund);
  }

  let payment = kept;
  for (const refund of refunds.filter((each) => !twins.has(each))) {
    const minor = refund.undoneAt === null ? refund.amountMinor : 0n;
    if (!isRecorded(refund)) payment = makeRoom(draft, payment, minor);
    if (minor > leftOf(payment)) {
      const detail = `A refund of ${describeMoney(moneyOf(refund))} is more than is left of its payment, and is not counted.`;
      openPaymentCase(draft, payment, "refund_exceeds_payment", detail);
      continue;
    }
    const moved = move(refund);
    if (minor > 0n) payment = takeBack(draft, payment, moved, minor, through);
  }
  const stayedMinor = liveRefunds(draft, gone).reduce((sum, { amountMinor }) => sum + amountMinor, 0n);
  draft.put("payments", { ...draft.latest(gone), refundedMinor: stayedMinor });
  return payment;
}
