// Moves a payment's money between an order and the ledger accounts where money waits.
import type { Draft } from "../draft.ts";
import { describeMoney, smaller, type Money } from "../money.ts";
import { need } from "../needs.ts";
import type { LedgerAccount, Order, Payment, Posting, Suspense } from "../records.ts";
import { subjectIn } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import { watchExpiry } from "./expiry.ts";
import { changeOrder, requireOrder } from "./order-money.ts";
import { forReview } from "./review-task.ts";

const WHY_UNMATCHED = {
  no_reference: "it came with no reference",
  unknown_order: "no order has its reference",
  several_orders: "several orders fit its reference",
  too_early: "it was paid too long before the order with its reference was made, or for another amount",
  cancelled_order: "its order is cancelled",
  other_currency: "its order is in another currency",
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

export function clearingAccount(draft: Draft, account: string): LedgerAccount {
  return `clearing:${draft.account(account).origin}`;
}

export function suspenseAccount(state: Payment["state"]): LedgerAccount {
  return state === "walk_in" ? "sales" : state === "other" ? "other" : "unmatched";
}

/** A posting that concerns no order. */
export function postFor(
  draft: Draft,
  { id: paymentId, currency }: Payment,
  kind: Posting["kind"],
  debit: LedgerAccount,
  credit: LedgerAccount,
  amountMinor: bigint,
): void {
  draft.post({ kind, debit, credit, amountMinor, currency, paymentId, orderId: null });
}

/** Where the money is before a move, and the kind of posting that moves it. */
export interface Origin {
  kind: Posting["kind"];
  account: LedgerAccount;
}

/** Money that is being booked now is at the provider or, if it is provisional, in `clearing`. */
export function originOf(draft: Draft, payment: Payment): Origin {
  if (!draft.isUnsaved(payment)) return { kind: "assignment", account: suspenseAccount(payment.state) };
  return payment.provisional
    ? { kind: "provisional_payment", account: clearingAccount(draft, payment.account) }
    : { kind: "payment", account: heldAt(draft, payment.account) };
}

export function applyToOrder(draft: Draft, payment: Payment, order: Order): Payment {
  let origin = originOf(draft, payment);
  if (origin.account === "sales") {
    // A walk-in goes by way of `unmatched`, since a posting from sales to sales could not name the order.
    postFor(draft, payment, origin.kind, "sales", "unmatched", leftOf(payment));
    origin = { ...origin, account: "unmatched" };
  }
  const overdue = order.status !== "paid" && order.expiresAt !== null && order.expiresAt <= draft.now;
  const late = order.expiredAt !== null || overdue;
  const onOrder = { orderId: order.id, orderReference: order.reference, waitingFor: null, late };
  const applied = draft.put("payments", forReview(draft, { ...payment, ...onOrder, state: "applied" }));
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

/** Takes a payment off its order, and posts what is left of it to `destination`. `changes` gives its new state. */
export function takeOffOrder(draft: Draft, payment: Payment, changes: Partial<Payment>, destination: Origin): Payment {
  const order = requireOrder(draft, payment.orderReference ?? "");
  const offOrder = { orderId: null, orderReference: null, late: false, unassignments: payment.unassignments + 1 };
  const taken = draft.put("payments", forReview(draft, { ...payment, ...offOrder, ...changes }));
  const refundedMinor = order.refundedMinor - payment.refundedMinor;
  const amounts = {
    paidMinor: order.paidMinor - payment.amountMinor,
    refundedMinor,
    forgivenMinor: smaller(order.forgivenMinor, refundedMinor),
  };
  const emptied = changeOrder(draft, order, amounts, {
    event: "payment.unapplied",
    facts: [payment.unassignments],
    kind: destination.kind,
    counterpart: destination.account,
    payment: taken,
  });
  watchExpiry(draft, emptied);
  return taken;
}

export function setAside(draft: Draft, payment: Payment, why: WhyUnmatched | "other"): Payment {
  const origin = originOf(draft, payment);
  const isWalkIn = why === "no_reference" && draft.account(payment.account).walkIns === "sales";
  const state: Suspense = why === "other" ? "other" : isWalkIn ? "walk_in" : "unmatched";
  postFor(draft, payment, origin.kind, origin.account, suspenseAccount(state), leftOf(payment));
  const placed = draft.put("payments", forReview(draft, { ...payment, state }));
  // It may be a push's receipt, so its case is left to the pairing job.
  const awaitsPairing = placed.reviewAt !== null && why === likeliestReason(placed);
  if (state === "unmatched" && origin.account !== "unmatched" && !awaitsPairing)
    openUnmatchedCase(draft, placed, why as WhyUnmatched);
  return placed;
}

/** Opens an unmatched payment's case, or brings it up to date, unless a person has resolved it. */
export function showUnmatched(draft: Draft, payment: Payment): void {
  if (payment.state !== "unmatched" || leftOf(payment) === 0n) return;
  const before = draft.one(need.caseBySubject(unmatchedSubject(draft, payment)));
  if (before?.resolvedBy) return;
  const reason = before?.facts?.reason as WhyUnmatched;
  openUnmatchedCase(draft, payment, reason in WHY_UNMATCHED ? reason : likeliestReason(payment));
}

function likeliestReason({ reference }: Payment): WhyUnmatched {
  return reference ? "unknown_order" : "no_reference";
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

/** Of the `ambiguous` case that asks whose receipt this is. */
export function doubtSubject(draft: Draft, payment: Payment): string {
  return subjectIn(draft, "whose_receipt", payment.account, payment.identity);
}
