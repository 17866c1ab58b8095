// Moves a payment's money between an order and the suspense accounts, where money waits for an order.
import type { UnitOfWork } from "../unit-of-work.ts";
import { describeMoney, smaller, type Money } from "../money.ts";
import { query } from "../row-queries.ts";
import type { LedgerAccount, Order, Payment, Posting, Suspense } from "../records.ts";
import { subjectIn } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import { scheduleExpiry } from "./expiry.ts";
import { changeOrder } from "./order-changes.ts";
import { requireOrder } from "./order-money.ts";
import { markIfPairable } from "./review-task.ts";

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

export function netAmount(payment: Payment): bigint {
  return payment.amountMinor - payment.refundedMinor;
}

export function providerLedgerAccount(work: UnitOfWork, account: string): LedgerAccount {
  return `provider:${work.account(account).origin}`;
}

export function clearingAccount(work: UnitOfWork, account: string): LedgerAccount {
  return `clearing:${work.account(account).origin}`;
}

export function suspenseAccount(state: Payment["state"]): LedgerAccount {
  return state === "walk_in" ? "sales" : state === "other" ? "other" : "unmatched";
}

export function postWithoutOrder(
  work: UnitOfWork,
  { id: paymentId, currency }: Payment,
  kind: Posting["kind"],
  debit: LedgerAccount,
  credit: LedgerAccount,
  amountMinor: bigint,
): void {
  work.post({ kind, debit, credit, amountMinor, currency, paymentId, orderId: null });
}

/** The other side of a move, and the kind of its posting. */
export interface Counterpart {
  kind: Posting["kind"];
  account: LedgerAccount;
}

/** Money that is being booked now is at the provider or, if it is provisional, in `clearing`. */
export function currentPlaceOf(work: UnitOfWork, payment: Payment): Counterpart {
  if (!work.isUnsaved(payment)) return { kind: "assignment", account: suspenseAccount(payment.state) };
  return payment.provisional
    ? { kind: "provisional_payment", account: clearingAccount(work, payment.account) }
    : { kind: "payment", account: providerLedgerAccount(work, payment.account) };
}

export function applyToOrder(work: UnitOfWork, payment: Payment, order: Order): Payment {
  let origin = currentPlaceOf(work, payment);
  if (origin.account === "sales") {
    // A walk-in goes by way of `unmatched`, since a posting from sales to sales could not name the order.
    postWithoutOrder(work, payment, origin.kind, "sales", "unmatched", netAmount(payment));
    origin = { ...origin, account: "unmatched" };
  }
  const overdue = order.status !== "paid" && order.expiresAt !== null && order.expiresAt <= work.now;
  const late = order.expiredAt !== null || overdue;
  const onOrder = { orderId: order.id, orderReference: order.reference, waitingFor: null, late };
  const applied = work.put("payments", markIfPairable(work, { ...payment, ...onOrder, state: "applied" }));
  const changes = {
    paidMinor: order.paidMinor + payment.amountMinor,
    refundedMinor: order.refundedMinor + payment.refundedMinor,
    late: order.late || late,
  };
  changeOrder(work, order, changes, {
    event: "payment.applied",
    facts: [payment.unassignments],
    kind: origin.kind,
    counterpart: origin.account,
    payment: applied,
  });
  if (origin.account === "unmatched")
    closeCase(work, unmatchedSubject(work, payment), `Matched to order ${order.reference}.`);
  return applied;
}

/** Takes a payment off its order, and posts what is left of it to `destination`. `changes` gives its new state. */
export function unapply(
  work: UnitOfWork,
  payment: Payment,
  changes: Partial<Payment>,
  destination: Counterpart,
): Payment {
  const order = requireOrder(work, payment.orderReference ?? "");
  const offOrder = { orderId: null, orderReference: null, late: false, unassignments: payment.unassignments + 1 };
  const taken = work.put("payments", markIfPairable(work, { ...payment, ...offOrder, ...changes }));
  const refundedMinor = order.refundedMinor - payment.refundedMinor;
  const amounts = {
    paidMinor: order.paidMinor - payment.amountMinor,
    refundedMinor,
    forgivenMinor: smaller(order.forgivenMinor, refundedMinor),
  };
  const emptied = changeOrder(work, order, amounts, {
    event: "payment.unapplied",
    facts: [payment.unassignments],
    kind: destination.kind,
    counterpart: destination.account,
    payment: taken,
  });
  scheduleExpiry(work, emptied);
  return taken;
}

export function postToSuspense(work: UnitOfWork, payment: Payment, why: WhyUnmatched | "other"): Payment {
  const origin = currentPlaceOf(work, payment);
  const isWalkIn = why === "no_reference" && work.account(payment.account).walkIns === "sales";
  const state: Suspense = why === "other" ? "other" : isWalkIn ? "walk_in" : "unmatched";
  postWithoutOrder(work, payment, origin.kind, origin.account, suspenseAccount(state), netAmount(payment));
  const placed = work.put("payments", markIfPairable(work, { ...payment, state }));
  // The receipt may belong to a push, so the pairing job opens its case, if it finds no push.
  const awaitsPairing = placed.reviewAt !== null && why === likeliestReason(placed);
  if (state === "unmatched" && origin.account !== "unmatched" && !awaitsPairing)
    openUnmatchedCase(work, placed, why as WhyUnmatched);
  return placed;
}

/** Opens an unmatched payment's case, or brings it up to date, unless a person has resolved it. */
export function ensureUnmatchedCase(work: UnitOfWork, payment: Payment): void {
  if (payment.state !== "unmatched" || netAmount(payment) === 0n) return;
  const before = work.one(query.caseBySubject(unmatchedSubject(work, payment)));
  if (before?.resolvedBy) return;
  const reason = before?.facts?.reason as WhyUnmatched;
  openUnmatchedCase(work, payment, reason in WHY_UNMATCHED ? reason : likeliestReason(payment));
}

function likeliestReason({ reference }: Payment): WhyUnmatched {
  return reference ? "unknown_order" : "no_reference";
}

export function openUnmatchedCase(work: UnitOfWork, payment: Payment, why: WhyUnmatched): void {
  const money = { minor: netAmount(payment), currency: payment.currency };
  openCase(work, {
    subject: unmatchedSubject(work, payment),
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

export function unmatchedSubject(work: UnitOfWork, payment: Payment): string {
  return subjectIn(work, "unmatched", payment.account, payment.identity);
}

/** The subject of the `ambiguous` case that asks whose receipt this is. */
export function ambiguousSubject(work: UnitOfWork, payment: Payment): string {
  return subjectIn(work, "whose_receipt", payment.account, payment.identity);
}
