// Moves a payment's money between an order, `unmatched` and `other`.
import type { Draft } from "../draft.ts";
import { describeMoney, smaller, type Money } from "../money.ts";
import type { LedgerAccount, Order, Payment, Posting } from "../records.ts";
import { subjectIn } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import { watchExpiry } from "./expiry.ts";
import { changeOrder, requireOrder } from "./order-money.ts";

const WHY_UNMATCHED = {
  no_reference: "it came with no reference",
  unknown_order: "no order has its reference",
  several_orders: "several orders fit its reference",
  too_early: "it was paid too long before the order with its reference was made, or for another amount",
  cancelled_order: "its order is cancelled",
  other_currency: "its order is in another currency",
  rivals_guess:
    "its order has a like payment that was linked to it only by amount and time, and one may be a stranger's",
  wrong_guess:
    "it was linked to its order only by amount and time, and the provider has since given that push another receipt",
  reversal_in_doubt:
    "it was linked to its order only by amount and time, and a like payment that may be the order's own was reversed",
  unassigned: "it was taken off its order",
  refund_undone: "a refund of it was posted back",
};
export type WhyUnmatched = keyof typeof WHY_UNMATCHED;

export function moneyOf({ amountMinor, currency }: { amountMinor: bigint; currency: string }): Money {
  return { minor: amountMinor, currency };
}

export function leftOf(payment: Payment): bigint {
  return payment.amountMinor - payment.refundedMinor;
}

export function heldAt(draft: Draft, account: string): LedgerAccount {
  return `provider:${draft.account(account).origin}`;
}

/** Where the money is before the move: at the provider if it is being booked now, else where it was set aside. */
export interface Origin {
  kind: Posting["kind"];
  account: LedgerAccount;
}

export function originOf(payment: Payment): Origin {
  return { kind: "assignment", account: payment.state === "other" ? "other" : "unmatched" };
}

export function applyToOrder(draft: Draft, payment: Payment, order: Order, origin: Origin): Payment {
  const overdue = order.status !== "paid" && order.expiresAt !== null && order.expiresAt <= draft.now;
  const late = order.expiredAt !== null || overdue;
  const applied = draft.put("payments", {
    ...payment,
    state: "applied",
    orderId: order.id,
    orderReference: order.reference,
    waitingFor: null,
    late,
  });
  const changes = {
    paidMinor: order.paidMinor + payment.amountMinor,
    refundedMinor: order.refundedMinor + payment.refundedMinor,
    late: order.late || late,
  };
  changeOrder(draft, order, changes, {
    event: "payment.applied",
    facts: [payment.unassignments],
    kind: origin.kind,
    counterpart: origin.account,
    payment: applied,
  });
  if (origin.account === "unmatched")
    closeCase(draft, unmatchedSubject(draft, payment), `Matched to order ${order.reference}.`);
  return applied;
}

export function takeOffOrder(draft: Draft, payment: Payment, why: WhyUnmatched): Payment {
  if (payment.orderReference === null) return payment;
  const order = requireOrder(draft, payment.orderReference);
  const taken = draft.put("payments", {
    ...payment,
    state: "unmatched",
    orderId: null,
    orderReference: null,
    late: false,
    pinned: true,
    unassignments: payment.unassignments + 1,
  });
  const refundedMinor = order.refundedMinor - payment.refundedMinor;
  const changes = {
    paidMinor: order.paidMinor - payment.amountMinor,
    refundedMinor,
    forgivenMinor: smaller(order.forgivenMinor, refundedMinor),
  };
  const emptied = changeOrder(draft, order, changes, {
    event: "payment.unapplied",
    facts: [payment.unassignments],
    kind: "unassignment",
    counterpart: "unmatched",
    payment: taken,
  });
  watchExpiry(draft, emptied);
  openUnmatchedCase(draft, taken, why);
  return taken;
}

export function setAside(draft: Draft, payment: Payment, why: WhyUnmatched | "other", origin: Origin): Payment {
  const state = why === "other" ? "other" : "unmatched";
  const { id: paymentId, currency } = payment;
  const amountMinor = leftOf(payment);
  draft.post({
    kind: origin.kind,
    debit: origin.account,
    credit: state,
    amountMinor,
    currency,
    paymentId,
    orderId: null,
  });
  const placed = draft.put("payments", { ...payment, state });
  if (why !== "other" && origin.account !== "unmatched") openUnmatchedCase(draft, placed, why);
  return placed;
}

export function openUnmatchedCase(draft: Draft, payment: Payment, why: WhyUnmatched): void {
  const money = { minor: leftOf(payment), currency: payment.currency };
  openCase(draft, {
    subject: unmatchedSubject(draft, payment),
    kind: "unmatched",
    detail: `A payment of ${describeMoney(money)} belongs to no order: ${WHY_UNMATCHED[why]}.`,
    account: payment.account,
    transactionId: payment.transactionId,
    paymentId: payment.id,
    money,
    facts: { reason: why, reference: payment.reference },
    reopen: true,
  });
}

export function unmatchedSubject(draft: Draft, payment: Payment): string {
  return subjectIn(draft, "unmatched", payment.account, payment.identity);
}
