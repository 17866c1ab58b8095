// How an order's status, ledger accounts, events and cases follow from its money.
import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { describeMoney, formatAmount, smaller } from "../money.ts";
import { query } from "../row-queries.ts";
import type { LedgerAccount, Order, OrderStatus, Payment, Posting, Refund } from "../records.ts";
import { normalise } from "../text.ts";
import { orderSummary, paymentView } from "../views.ts";
import { closeCase, openCase } from "./cases.ts";
import type { WhyUnmatched } from "./allocation.ts";
import { reasonsToHoldEvents, HELD_EVENTS, identityDependsOnSource } from "./restores.ts";

export function findOrder(work: UnitOfWork, reference: string): Order | undefined {
  return work.all(query.ordersByReference(normalise(reference))).find((order) => order.reference === reference);
}

export function orderNamed(
  work: UnitOfWork,
  reference: string | null | undefined,
  typed = false,
): Order | WhyUnmatched {
  if (!reference) return "no_reference";
  const normalised = normalise(reference);
  const similar = work.all(query.ordersByReference(normalised));
  const [order, another] = typed && normalised ? similar : similar.filter((other) => other.reference === reference);
  return another ? "several_orders" : (order ?? "unknown_order");
}

export function requireOrder(work: UnitOfWork, reference: string): Order {
  const order = findOrder(work, reference);
  if (order) return order;
  throw orderNotFound(reference);
}

export function orderNotFound(reference: string): PaidOnceError {
  return new PaidOnceError("order_not_found", { detail: `No order has the reference ${JSON.stringify(reference)}.` });
}

export function netPaidOn(order: Order): bigint {
  return order.paidMinor - order.refundedMinor;
}

function salesOf(order: Order): bigint {
  return order.amountMinor === null ? netPaidOn(order) : smaller(netPaidOn(order), order.amountMinor);
}

export function owedOf(order: Order): bigint {
  return netPaidOn(order) - salesOf(order);
}

function statusOf(order: Order): OrderStatus {
  if (order.status === "cancelled") return "cancelled";
  if (order.amountMinor === null) return order.expiredAt === null ? "open" : "expired";
  if (netPaidOn(order) > 0n)
    return netPaidOn(order) + order.forgivenMinor >= order.amountMinor ? "paid" : "partially_paid";
  if (order.refundedMinor > 0n) return "refunded";
  return order.expiredAt === null ? "pending" : "expired";
}

function dueAtOf({ status, expiresAt, expiredAt }: Order): number | null {
  const unpaid = status === "pending" || status === "partially_paid" || status === "open";
  return unpaid && expiredAt === null ? expiresAt : null;
}

export interface MoneyMove {
  event: "payment.applied" | "payment.unapplied" | "payment.refunded";
  /** What tells this event from the payment's others of its type. */
  facts: readonly (string | number)[];
  kind: Posting["kind"];
  /** The ledger account that the money comes from, or goes to. */
  counterpart: LedgerAccount;
  /** As it is after the move. */
  payment: Payment;
  /** The refund that is made or undone. */
  refund?: Refund;
}

/** The one place where an order changes. */
export function changeOrder(work: UnitOfWork, before: Order, changes: Partial<Order>, move?: MoneyMove): Order {
  const order = { ...before, ...changes, version: before.version + 1 };
  // New money on an emptied order starts afresh. A refund that is posted back returns it to what it was.
  if (netPaidOn(before) === 0n && !move?.refund) order.forgivenMinor = 0n;
  order.status = statusOf(order);
  order.dueAt = dueAtOf(order);
  const occurrence = order.status === before.status ? 0 : (before.entered?.[order.status] ?? 0) + 1;
  if (occurrence) order.entered = { ...before.entered, [order.status]: occurrence };
  const facts = move && eventIdFactsOf(work, order, move);
  work.put("orders", order);

  // With no move, only an amendment can shift money: between sales and what is owed.
  const { kind = "amendment", counterpart: debit = "sales", payment } = move ?? {};
  const { currency, id: orderId } = order;
  const paymentId = payment?.id ?? null;
  work.post({
    kind,
    debit,
    credit: "sales",
    amountMinor: salesOf(order) - salesOf(before),
    currency,
    paymentId,
    orderId,
  });
  work.post({
    kind,
    debit,
    credit: "owed",
    amountMinor: owedOf(order) - owedOf(before),
    currency,
    paymentId,
    orderId,
  });

  const summary = orderSummary(order);
  const doubts = move && reasonsToHoldEvents(work, order, occurrence, move);
  let held = work.holdEvents ?? doubts?.money;
  const statusHeld = work.holdEvents ?? doubts?.status;
  if (move && facts) {
    const about = { payment: paymentView(move.payment), order: summary };
    const earlier = refundsFromBeforeAssignment(work, move);
    const moved = netPaidOn(order) - netPaidOn(before) + (earlier.length > 0 ? move.payment.refundedMinor : 0n);
    work.raise(
      move.event,
      facts,
      { ...about, amount: formatAmount(moved < 0n ? -moved : moved, currency) },
      orderId,
      held,
    );
    for (const told of earlier) {
      const doubt = work.holdEvents ?? reasonsToHoldEvents(work, order, 0, told).money;
      const amount = formatAmount(told.refund.amountMinor, currency);
      work.raise("payment.refunded", eventIdFactsOf(work, order, told), { ...about, amount }, orderId, doubt);
      held ??= doubt;
    }
  }
  if (occurrence)
    work.raise(`order.${order.status}`, [order.reference, occurrence], { order: summary }, orderId, statusHeld);
  if (held || (occurrence && statusHeld)) {
    const detail =
      "Some events are held, since the shop may have acted on them before a restore or an upgrade. List the held jobs, discard those that it has had, and retry the rest.";
    openCase(work, { subject: HELD_EVENTS, kind: "held_events", detail, reopen: true });
  }

  reviewExcess(work, before, order, payment);
  reviewShortfall(work, before, order);
  return order;
}

/**
 * The refunds that a payment had before its first order. The shop is told of the whole payment and then of each, as it
 * would be had they come later: after a restore they may, and one event id must not stand for two amounts.
 */
function refundsFromBeforeAssignment(work: UnitOfWork, move: MoneyMove): (MoneyMove & { refund: Refund })[] {
  const { payment } = move;
  if (move.refund || move.kind === "correction" || payment.refundedMinor === 0n || payment.unassignments > 0) return [];
  const refunds = work.all(query.refundsOfPayment(payment.id));
  const earlier = refunds.filter(({ undoneAt }) => undoneAt !== null);
  return refunds
    .filter(({ undoneAt }) => undoneAt === null)
    .map((refund) => {
      const facts = refundEventIdFacts("refund", refund, earlier);
      earlier.push(refund);
      return { ...move, facts, refund };
    });
}

/** "The second refund of 50" is the same fact whether an operator or the provider tells of it, in any order. */
export function refundEventIdFacts(
  kind: Posting["kind"],
  refund: Refund,
  earlier: readonly Refund[],
): MoneyMove["facts"] {
  const like = earlier.filter((other) => other.amountMinor === refund.amountMinor && other.id !== refund.id);
  return [kind, String(refund.amountMinor), like.length];
}

/** What a move's event id is made from. It must not depend on which source spoke first. It may count on `order`. */
function eventIdFactsOf(
  work: UnitOfWork,
  order: Order,
  { payment, refund, facts, kind }: MoneyMove,
): (string | number)[] {
  const { origin } = work.account(payment.account);
  // Money is first applied once, and refunded once, whichever order has it.
  if (refund || kind === "correction") return [origin, payment.identity, ...facts];
  if (payment.unassignments > 0) return [origin, payment.identity, order.reference, ...facts];
  // A wallet's counts would grow without bound.
  if (order.amountMinor === null || !identityDependsOnSource(work, payment)) return [origin, payment.identity];
  const taken = `${origin}:${payment.amountMinor}` as const;
  const count = (order.entered?.[taken] ?? 0) + 1;
  order.entered = { ...order.entered, [taken]: count };
  return [order.reference, taken, count];
}

function reviewExcess(work: UnitOfWork, before: Order, order: Order, payment: Payment | undefined): void {
  const money = { minor: owedOf(order), currency: order.currency };
  if (money.minor === owedOf(before)) return;
  const subject = `excess/${order.reference}`;
  if (money.minor === 0n) return closeCase(work, subject, "Nothing is owed any more.");
  if (money.minor < owedOf(before) && work.one(query.caseBySubject(subject))?.state !== "open") return;
  openCase(work, {
    subject,
    kind: "excess",
    detail: `The order was paid ${describeMoney(money)} more than its amount, which is owed to the customer.`,
    account: payment?.account,
    transactionId: payment?.transactionId,
    paymentId: payment?.id,
    orderReference: order.reference,
    money,
    reopen: true,
  });
}

// Until its time runs out, a part payment may be an instalment, and needs nobody.
function reviewShortfall(work: UnitOfWork, before: Order, order: Order): void {
  const isShort = ({ status, expiredAt }: Order): boolean => status === "partially_paid" && expiredAt !== null;
  const subject = `short/${order.reference}`;
  if (isShort(order)) {
    const money = { minor: (order.amountMinor ?? 0n) - netPaidOn(order), currency: order.currency };
    const detail = `The order's time has run out, and it is still ${describeMoney(money)} short.`;
    openCase(work, { subject, kind: "short", detail, orderReference: order.reference, money, reopen: true });
  } else if (isShort(before)) {
    closeCase(work, subject, "The order is no longer short and overdue.");
  }
}
