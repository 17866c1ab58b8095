// What a named person may do to money. Each act is recorded, and repeating it changes nothing.
import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { withExpected } from "../expected.ts";
import { refundEntryKey } from "../keys.ts";
import { describeMoney, parsePositiveMoney } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
import type { Actor, Key, Order, Payment, Refund } from "../records.ts";
import { refundView } from "../views.ts";
import { attemptOf, setPaymentOf } from "./attempt-payment.ts";
import { closeCase } from "./cases.ts";
import { requirePayment, whyOrderRefuses } from "./matching.ts";
import { countOnOrder, countSeparately } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { ambiguousSubject, netAmount, openUnmatchedCase, unapply } from "./allocation.ts";
import { retryHolds } from "./dispatch.ts";
import { lockKeysOfPayment } from "./received.ts";
import { addRefund, liveRefunds, undoRefund } from "./refund-money.ts";
import { anyRefundLockKey } from "./refunds.ts";

export interface HandRefund {
  idempotencyKey: string;
  /** Null takes all that is left. */
  amount: string | null;
  /** The provider's id of the refund, if the operator can see it. */
  transactionId: string | null;
  /** The person says that it is none of the payment's refunds. */
  another: boolean;
}

export function assign(work: UnitOfWork, paymentId: string, reference: string, actor: Actor): Payment {
  const given = requireCounted(work, paymentId);
  const order = requireOrder(work, reference);
  if (given.orderId === order.id) return given;
  if (given.orderId !== null) {
    const detail = `The payment is on order ${given.orderReference}.`;
    throw new PaidOnceError("payment_assigned", { detail, remedy: "Unassign it first." });
  }
  refuseMismatch(order, given);
  const pinned = work.put("payments", { ...unpair(work, given), pinned: true });
  let payment = countOnOrder(work, pinned, order);
  // A reversed receipt can be assigned only if it merges with a provisional payment.
  if (payment.id === given.id) refuseIfRefunded(given);
  // The person has then said whose receipt it is. Any other receipt that they assign may be a second payment.
  if (payment.expected && netAmount(given) === 0n)
    payment = work.put("payments", withExpected(payment, { ...payment.expected, confirmedByPerson: true }));
  closeCase(work, ambiguousSubject(work, given), `Assigned to order ${order.reference}.`);
  work.record(actor, "payment.assign", payment.id, order.id);
  retryHolds(work, lockKeysOfPayment(payment));
  return work.latest(payment);
}

export function unassign(work: UnitOfWork, paymentId: string, actor: Actor): Payment {
  const given = requirePayment(work, paymentId);
  if (given.orderReference === null) return given;
  refuseIfRefunded(given);
  work.record(actor, "payment.unassign", given.id, given.orderId);
  let payment = releaseAttempt(work, given);
  if (!given.provisional && given.expected) {
    // Only the receipt leaves. The provisional payment that it stood for stays on the order.
    payment = work.put("payments", withExpected(given, null));
    countSeparately(work, given);
  }
  const taken = unapply(
    work,
    payment,
    { state: "unmatched", pinned: true },
    { kind: "unassignment", account: "unmatched" },
  );
  openUnmatchedCase(work, taken, "unassigned");
  return taken;
}

/** An entry that leaves its order is no longer its attempt's payment, unless a lookup has proven that there is one. */
export function releaseAttempt(work: UnitOfWork, payment: Payment): Payment {
  const { expected } = payment;
  if (!expected?.attemptId || expected.providerRef !== null) return payment;
  setPaymentOf(work, attemptOf(work, expected), null);
  return withExpected(payment, { ...expected, attemptId: null, codeTravels: false });
}

export function recordRefund(
  work: UnitOfWork,
  paymentId: string,
  terms: HandRefund,
  actor: Actor,
): { refund: Refund; created: boolean } {
  const { idempotencyKey, amount, transactionId } = terms;
  const payment = requireCounted(work, paymentId);
  const asked = amount === null ? null : parsePositiveMoney(amount, payment.currency).minor;
  const refunds = work.all(query.refundsOfPayment(payment.id));
  const repeated = refunds.find((refund) => refund.idempotencyKey === idempotencyKey);
  if (repeated?.undoneAt) {
    const detail = "This Idempotency-Key belongs to a refund that was undone.";
    throw new PaidOnceError("idempotency_key_reused", { detail, remedy: "To record it again, use a new key." });
  }
  const keys: Key[] = transactionId === null ? [] : [refundEntryKey(transactionId), `refund:${transactionId}`];
  const named = [
    ...keys.flatMap((key) => work.one(query.refundByKey(payment.account, key)) ?? []),
    ...refunds.filter((refund) => refund.transactionId !== null && refundEntryKey(refund.transactionId) === keys[0]),
  ];
  const known = repeated ?? named.find(({ undoneAt }) => undoneAt === null);
  if (known) {
    if (known.paymentId === payment.id && (asked ?? known.amountMinor) === known.amountMinor)
      return { refund: known, created: false };
    const detail = `This ${repeated ? "Idempotency-Key" : "transaction id"} belongs to a different refund.`;
    throw new PaidOnceError(repeated ? "idempotency_key_reused" : "payment_differs", { detail });
  }

  const amountMinor = asked ?? netAmount(payment);
  if (!terms.another)
    refusePossibleRepeat(liveRefunds(work, payment).filter((each) => each.amountMinor === amountMinor));
  if (amountMinor === 0n || amountMinor > netAmount(payment)) {
    const left = describeMoney({ minor: netAmount(payment), currency: payment.currency });
    throw new PaidOnceError("refund_exceeds_payment", {
      detail: `Only ${left} of the payment is left.`,
      field: "amount",
    });
  }
  // An undone refund hands over its keys. If the provider had reported that refund, this one is confirmed.
  const reported = named.find(
    (undone) => undone.key && undone.paymentId === payment.id && undone.amountMinor === amountMinor,
  );
  for (const undone of new Set(named))
    work.put("refunds", {
      ...undone,
      key: undone === reported ? null : undone.key,
      entryKey: undone.entryKey === keys[0] ? null : undone.entryKey,
    });
  work.record(actor, "payment.refund", payment.id, payment.orderId);
  const ids = { key: reported?.key ?? null, entryKey: keys[0] ?? null, transactionId, idempotencyKey };
  const { refund } = addRefund(work, payment, { ...ids, amountMinor, source: "operator", refundedAt: work.now });
  retryHolds(work, [anyRefundLockKey(payment), ...keys.map((key) => lockKey.key(payment.account, key))]);
  return { refund: work.latest(refund), created: true };
}

function refusePossibleRepeat(alike: Refund[]): void {
  if (alike.length === 0) return;
  throw new PaidOnceError("may_be_booked", {
    detail: "The payment has a refund of this amount, which this may be.",
    remedy: "If it is a further refund, say another.",
    records: { payments: [], attempts: [], refunds: alike.map(refundView) },
  });
}

/** Posts back a refund that the provider undid, or that was recorded by mistake. */
export function undoRefundByHand(work: UnitOfWork, paymentId: string, refundId: string, actor: Actor): Refund {
  const payment = requirePayment(work, paymentId);
  const refund = work.all(query.refundsOfPayment(payment.id)).find(({ id }) => id === refundId);
  if (!refund) throw new PaidOnceError("refund_not_found", { detail: "The payment has no refund with this id." });
  if (refund.undoneAt !== null) return refund;
  work.record(actor, "refund.undo", payment.id, payment.orderId);
  const undone = undoRefund(work, payment, refund);
  retryHolds(work, [anyRefundLockKey(payment)], { reportsOnly: true });
  return undone;
}

function requireCounted(work: UnitOfWork, id: string): Payment {
  const payment = requirePayment(work, id);
  if (payment.state !== "voided") return payment;
  throw new PaidOnceError("payment_voided", { detail: "The payment was voided.", remedy: "Book it again." });
}

export function refuseMismatch(order: Order, payment: Payment): void {
  const why = whyOrderRefuses(order, payment);
  if (why === "cancelled_order")
    throw new PaidOnceError("order_closed", { detail: "The order is cancelled.", field: "order" });
  if (why === "other_currency") {
    const detail = `The payment is in ${payment.currency}, and the order in ${order.currency}.`;
    throw new PaidOnceError("currency_differs", { detail, field: "order" });
  }
}

function refuseIfRefunded(payment: Payment): void {
  if (netAmount(payment) > 0n) return;
  throw new PaidOnceError("payment_refunded", {
    detail: "The payment was refunded in full, so there is no money to move.",
  });
}
