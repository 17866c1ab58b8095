// What a named person may do to money. Each act is recorded, and repeating it changes nothing.
import type { Draft } from "../draft.ts";
import { PaidOnceError } from "../errors.ts";
import { withExpected } from "../expected.ts";
import { refundEntryKey } from "../keys.ts";
import { describeMoney, parsePositiveMoney } from "../money.ts";
import { need, token } from "../needs.ts";
import type { Actor, Key, Order, Payment, Refund } from "../records.ts";
import { refundView } from "../views.ts";
import { attemptOf, setPaymentOf } from "./attempt-payment.ts";
import { closeCase } from "./cases.ts";
import { requirePayment, whyNotFor } from "./matching.ts";
import { countOnOrder, countSeparately } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { doubtSubject, leftOf, openUnmatchedCase, takeOffOrder } from "./placing.ts";
import { wake } from "./readings.ts";
import { tokensOfPayment } from "./received.ts";
import { addRefund, liveRefunds, undoRefund } from "./refund-money.ts";
import { refundedToken } from "./refunds.ts";

export interface HandRefund {
  idempotencyKey: string;
  /** Null takes all that is left. */
  amount: string | null;
  /** The provider's id of the refund, if the operator can see it. */
  transactionId: string | null;
  /** The person says that it is none of the payment's refunds. */
  another: boolean;
}

export function assign(draft: Draft, paymentId: string, reference: string, actor: Actor): Payment {
  const given = requireCounted(draft, paymentId);
  const order = requireOrder(draft, reference);
  if (given.orderId === order.id) return given;
  if (given.orderId !== null) {
    const detail = `The payment is on order ${given.orderReference}.`;
    throw new PaidOnceError("payment_assigned", { detail, remedy: "Unassign it first." });
  }
  refuseMismatch(order, given);
  // Assigning says whose money a receipt is. Only as the answer to a case does it also say which payment.
  const asked = draft.one(need.caseBySubject(doubtSubject(draft, given)))?.state === "open";
  const pinned = draft.put("payments", { ...unpair(draft, given), pinned: true });
  let payment = countOnOrder(draft, pinned, order);
  // A reversed receipt can be assigned only as a provisional payment's own.
  if (payment.id === given.id) refuseSpent(given);
  if (payment.expected && asked)
    payment = draft.put("payments", withExpected(payment, { ...payment.expected, confirmedByPerson: true }));
  closeCase(draft, doubtSubject(draft, given), `Assigned to order ${order.reference}.`);
  draft.record(actor, "payment.assign", payment.id, order.id);
  wake(draft, tokensOfPayment(payment));
  return draft.latest(payment);
}

export function unassign(draft: Draft, paymentId: string, actor: Actor): Payment {
  const given = requirePayment(draft, paymentId);
  if (given.orderReference === null) return given;
  refuseSpent(given);
  draft.record(actor, "payment.unassign", given.id, given.orderId);
  let payment = releaseAttempt(draft, given);
  if (!given.provisional && given.expected) {
    // Only the receipt leaves. The provisional payment that it stood for stays on the order.
    payment = draft.put("payments", withExpected(given, null));
    countSeparately(draft, given);
  }
  const taken = takeOffOrder(
    draft,
    payment,
    { state: "unmatched", pinned: true },
    { kind: "unassignment", account: "unmatched" },
  );
  openUnmatchedCase(draft, taken, "unassigned");
  return taken;
}

/** An entry that leaves its order is no longer its attempt's payment, unless a lookup has proven that there is one. */
export function releaseAttempt(draft: Draft, payment: Payment): Payment {
  const { expected } = payment;
  if (!expected?.attemptId || expected.providerRef !== null) return payment;
  setPaymentOf(draft, attemptOf(draft, expected), null);
  return withExpected(payment, { ...expected, attemptId: null, codeTravels: false });
}

export function recordRefund(
  draft: Draft,
  paymentId: string,
  terms: HandRefund,
  actor: Actor,
): { refund: Refund; created: boolean } {
  const { idempotencyKey, amount, transactionId } = terms;
  const payment = requireCounted(draft, paymentId);
  const asked = amount === null ? null : parsePositiveMoney(amount, payment.currency).minor;
  const refunds = draft.all(need.refundsOfPayment(payment.id));
  const repeated = refunds.find((refund) => refund.idempotencyKey === idempotencyKey);
  if (repeated?.undoneAt) {
    const detail = "This Idempotency-Key belongs to a refund that was undone.";
    throw new PaidOnceError("idempotency_key_reused", { detail, remedy: "To record it again, use a new key." });
  }
  const keys: Key[] = transactionId === null ? [] : [refundEntryKey(transactionId), `refund:${transactionId}`];
  const named = [
    ...keys.flatMap((key) => draft.one(need.refundByKey(payment.account, key)) ?? []),
    ...refunds.filter((refund) => refund.transactionId !== null && refundEntryKey(refund.transactionId) === keys[0]),
  ];
  const known = repeated ?? named.find(({ undoneAt }) => undoneAt === null);
  if (known) {
    if (known.paymentId === payment.id && (asked ?? known.amountMinor) === known.amountMinor)
      return { refund: known, created: false };
    const detail = `This ${repeated ? "Idempotency-Key" : "transaction id"} belongs to a different refund.`;
    throw new PaidOnceError(repeated ? "idempotency_key_reused" : "payment_differs", { detail });
  }

  const amountMinor = asked ?? leftOf(payment);
  if (!terms.another)
    refusePossibleRepeat(liveRefunds(draft, payment).filter((each) => each.amountMinor === amountMinor));
  if (amountMinor === 0n || amountMinor > leftOf(payment)) {
    const left = describeMoney({ minor: leftOf(payment), currency: payment.currency });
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
    draft.put("refunds", {
      ...undone,
      key: undone === reported ? null : undone.key,
      entryKey: undone.entryKey === keys[0] ? null : undone.entryKey,
    });
  draft.record(actor, "payment.refund", payment.id, payment.orderId);
  const ids = { key: reported?.key ?? null, entryKey: keys[0] ?? null, transactionId, idempotencyKey };
  const { refund } = addRefund(draft, payment, { ...ids, amountMinor, source: "operator", refundedAt: draft.now });
  wake(draft, [refundedToken(payment), ...keys.map((key) => token.key(payment.account, key))]);
  return { refund: draft.latest(refund), created: true };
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
export function postBackRefund(draft: Draft, paymentId: string, refundId: string, actor: Actor): Refund {
  const payment = requirePayment(draft, paymentId);
  const refund = draft.all(need.refundsOfPayment(payment.id)).find(({ id }) => id === refundId);
  if (!refund) throw new PaidOnceError("refund_not_found", { detail: "The payment has no refund with this id." });
  if (refund.undoneAt !== null) return refund;
  draft.record(actor, "refund.undo", payment.id, payment.orderId);
  const undone = undoRefund(draft, payment, refund);
  wake(draft, [refundedToken(payment)], { reportsOnly: true });
  return undone;
}

function requireCounted(draft: Draft, id: string): Payment {
  const payment = requirePayment(draft, id);
  if (payment.state !== "voided") return payment;
  throw new PaidOnceError("payment_voided", { detail: "The payment was voided.", remedy: "Book it again." });
}

export function refuseMismatch(order: Order, payment: Payment): void {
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
