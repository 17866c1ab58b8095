// What a named person may do to money. Each act is recorded, and repeating it changes nothing.
import type { Draft } from "../draft.ts";
import { PaidOnceError } from "../errors.ts";
import { describeMoney, parsePositiveMoney, type Money } from "../money.ts";
import { need, token } from "../needs.ts";
import type { Actor, Key, Order, Payment, Refund } from "../records.ts";
import { whyNotFor } from "./matching.ts";
import { requireOrder } from "./order-money.ts";
import { applyToOrder, leftOf, originOf, takeOffOrder } from "./placing.ts";
import { decideProven, wake } from "./readings.ts";
import { tokensOfPayment } from "./received.ts";
import { addRefund, refundedToken, undoRefund } from "./refunds.ts";

export interface HandBooking {
  account: string;
  transactionId: string;
  money: Money;
  order: string | null;
  paidAt: number | null;
}

export interface HandRefund {
  idempotencyKey: string;
  /** Null takes all that is left. */
  amount: string | null;
  /** The provider's id of the refund, if the operator can see it. */
  transactionId: string | null;
}

export function bookByHand(draft: Draft, booking: HandBooking, actor: Actor): { payment: Payment; created: boolean } {
  const { account, transactionId, money, paidAt } = booking;
  const order = booking.order === null ? undefined : requireOrder(draft, booking.order);
  const report = { kind: "received", transactionId, money, occurredAt: paidAt } as const;
  const known = draft.one(need.paymentByKey(draft.account(account).name, `transaction:${transactionId}`));
  const finding = decideProven(draft, { account, report, source: "operator" }, order);
  if (!finding.payment || finding.outcome === "conflict") {
    throw new PaidOnceError("payment_differs", { detail: finding.detail ?? "The payment cannot be booked." });
  }

  const created = finding.outcome === "booked";
  if (order && created) refuseMismatch(order, finding.payment);
  if (!known) draft.record(actor, "payment.book", finding.payment.id, order?.id);
  const { id } = finding.payment;
  return {
    payment: order && !created ? assign(draft, id, order.reference, actor) : requirePayment(draft, id),
    created,
  };
}

export function assign(draft: Draft, paymentId: string, reference: string, actor: Actor): Payment {
  const payment = requirePayment(draft, paymentId);
  const order = requireOrder(draft, reference);
  if (payment.orderId === order.id) return payment;
  if (payment.orderId !== null) {
    const detail = `The payment is on order ${payment.orderReference}.`;
    throw new PaidOnceError("payment_assigned", { detail, remedy: "Unassign it first." });
  }
  refuseMismatch(order, payment);
  refuseSpent(payment);
  draft.record(actor, "payment.assign", paymentId, order.id);
  wake(draft, tokensOfPayment(draft, applyToOrder(draft, { ...payment, pinned: true }, order, originOf(payment))));
  return requirePayment(draft, paymentId);
}

export function unassign(draft: Draft, paymentId: string, actor: Actor): Payment {
  const payment = requirePayment(draft, paymentId);
  if (payment.orderReference === null) return payment;
  refuseSpent(payment);
  draft.record(actor, "payment.unassign", paymentId, payment.orderId);
  return takeOffOrder(draft, payment, "unassigned");
}

export function recordRefund(
  draft: Draft,
  paymentId: string,
  terms: HandRefund,
  actor: Actor,
): { refund: Refund; created: boolean } {
  const { idempotencyKey, amount, transactionId } = terms;
  const payment = requirePayment(draft, paymentId);
  const asked = amount === null ? null : parsePositiveMoney(amount, payment.currency).minor;
  const key: Key | null = transactionId === null ? null : `refund:${transactionId}`;
  const repeated = draft
    .all(need.refundsOfPayment(paymentId))
    .find((refund) => refund.idempotencyKey === idempotencyKey);
  const known = repeated ?? (key && draft.one(need.refundByKey(payment.account, key)));
  if (known) {
    if (known.paymentId === paymentId && (asked ?? known.amountMinor) === known.amountMinor)
      return { refund: known, created: false };
    const detail = `This ${repeated ? "Idempotency-Key" : "transaction id"} belongs to a different refund.`;
    throw new PaidOnceError(repeated ? "idempotency_key_reused" : "payment_differs", { detail });
  }

  const amountMinor = asked ?? leftOf(payment);
  if (amountMinor === 0n || amountMinor > leftOf(payment)) {
    const left = describeMoney({ minor: leftOf(payment), currency: payment.currency });
    throw new PaidOnceError("refund_exceeds_payment", {
      detail: `Only ${left} of the payment is left.`,
      field: "amount",
    });
  }
  draft.record(actor, "payment.refund", paymentId, payment.orderId);
  const { refund } = addRefund(draft, payment, {
    key,
    transactionId,
    idempotencyKey,
    amountMinor,
    source: "operator",
    refundedAt: draft.now,
  });
  wake(draft, [refundedToken(payment), ...(key ? [token.key(payment.account, key)] : [])]);
  return { refund, created: true };
}

/** Posts back a refund that the provider undid, or that was recorded by mistake. */
export function postBackRefund(draft: Draft, paymentId: string, refundId: string, actor: Actor): Refund {
  const payment = requirePayment(draft, paymentId);
  const refund = draft.all(need.refundsOfPayment(paymentId)).find(({ id }) => id === refundId);
  if (!refund) throw new PaidOnceError("refund_not_found", { detail: "The payment has no refund with this id." });
  if (refund.undoneAt !== null) return refund;
  draft.record(actor, "refund.undo", paymentId, payment.orderId);
  return undoRefund(draft, payment, refund);
}

export function paymentNotFound(): PaidOnceError {
  return new PaidOnceError("payment_not_found", { detail: "No payment has this id." });
}

function requirePayment(draft: Draft, id: string): Payment {
  const payment = draft.one(need.paymentById(id));
  if (payment) return payment;
  throw paymentNotFound();
}

function refuseMismatch(order: Order, payment: Payment): void {
  const why = whyNotFor(order, payment);
  if (why === "cancelled_order")
    throw new PaidOnceError("order_closed", { detail: "The order is cancelled.", field: "order" });
  if (why === "other_currency") {
    const detail = `The payment is in ${payment.currency}, and the order in ${order.currency}.`;
    throw new PaidOnceError("currency_differs", { detail, field: "order" });
  }
}

function refuseSpent(payment: Payment): void {
  if (leftOf(payment) > 0n) return;
  throw new PaidOnceError("payment_refunded", {
    detail: "The payment was refunded in full, so there is no money to move.",
  });
}
