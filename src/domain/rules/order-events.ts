// The events of an order, and what their ids are made from. After a restore the same money must give the same ids,
// whichever source reports it first, so that the shop can skip what it has already had.
import { formatAmount } from "../money.ts";
import type { LedgerAccount, Order, Payment, Posting, Refund } from "../records.ts";
import { query } from "../row-queries.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { orderSummary, paymentView } from "../views.ts";
import { netPaidOn } from "./order-money.ts";
import { identityDependsOnSource, openHeldEventsCase, reasonsToHoldEvents } from "./restores.ts";

/** Money that reaches or leaves an order. */
export interface MoneyMove {
  event: "payment.applied" | "payment.unapplied" | "payment.refunded";
  /** What makes this event's id differ from the payment's other events of the same type. */
  facts: readonly (string | number)[];
  kind: Posting["kind"];
  /** The ledger account that the money comes from, or goes to. */
  counterpart: LedgerAccount;
  /** As it is after the move. */
  payment: Payment;
  /** The refund that is made or undone. */
  refund?: Refund;
}

export function raiseOrderEvents(work: UnitOfWork, before: Order, order: Order, move: MoneyMove | undefined): void {
  const summary = orderSummary(order);
  const occurrence = order.status === before.status ? 0 : (order.entered?.[order.status] ?? 0);
  const reasons = reasonsToHoldEvents(work, order, occurrence, move);
  const raiseMove = (each: MoneyMove, minor: bigint, held: string | null): void => {
    const amount = formatAmount(minor < 0n ? -minor : minor, order.currency);
    const data = { payment: paymentView(each.payment), order: summary, amount };
    work.raise(each.event, eventIdFactsOf(work, order, each), data, order.id, held);
  };
  const held = [reasons.money];
  if (move) {
    const earlier = refundsFromBeforeAssignment(work, move);
    const refundedMinor = earlier.length > 0 ? move.payment.refundedMinor : 0n;
    raiseMove(move, netPaidOn(order) - netPaidOn(before) + refundedMinor, reasons.money);
    for (const each of earlier) {
      held.push(reasonsToHoldEvents(work, order, 0, each).money);
      raiseMove(each, each.refund.amountMinor, held.at(-1) ?? null);
    }
  }
  if (occurrence) {
    work.raise(`order.${order.status}`, [order.reference, occurrence], { order: summary }, order.id, reasons.status);
    held.push(reasons.status);
  }
  if (held.some(Boolean)) openHeldEventsCase(work);
}

/**
 * If a payment was partly refunded before it reached an order, the shop gets `payment.applied` for the full amount, and
 * then each refund. After a restore they may come in that order, and one event id must not stand for two amounts.
 */
function refundsFromBeforeAssignment(work: UnitOfWork, move: MoneyMove): (MoneyMove & { refund: Refund })[] {
  const { payment } = move;
  if (!isFirstApplication(move) || payment.refundedMinor === 0n) return [];
  const refunds = work.all(query.refundsOfPayment(payment.id));
  const earlier = refunds.filter(({ undoneAt }) => undoneAt !== null);
  return refunds
    .filter(({ undoneAt }) => undoneAt === null)
    .map((refund) => {
      const facts = refundEventIdFacts("refund", refund, earlier);
      earlier.push(refund);
      return { ...move, event: "payment.refunded", facts, refund };
    });
}

/** "The second refund of 50" is the same fact whether an operator or the provider tells of it, in any order. */
export function refundEventIdFacts(
  kind: Posting["kind"],
  refund: Refund,
  earlier: readonly Refund[],
): MoneyMove["facts"] {
  const alike = earlier.filter((other) => other.amountMinor === refund.amountMinor && other.id !== refund.id);
  return [kind, String(refund.amountMinor), alike.length];
}

function isFirstApplication({ payment, refund, kind }: MoneyMove): boolean {
  return !refund && kind !== "correction" && payment.unassignments === 0;
}

/**
 * Where a payment's identity depends on which source reported it, its event is named by its place among the order's
 * payments of that account and amount. This gives that count's key in `order.entered`. An open order has no such counts,
 * since they would never stop growing.
 */
function counterFor(work: UnitOfWork, order: Order, move: MoneyMove): `${string}:${string}` | null {
  const { payment } = move;
  if (!isFirstApplication(move) || order.amountMinor === null || !identityDependsOnSource(work, payment)) return null;
  return `${work.account(payment.account).origin}:${payment.amountMinor}`;
}

/** The order's counts, with this payment added if it needs one. */
export function countPayment(work: UnitOfWork, order: Order, move: MoneyMove): Order["entered"] {
  const counter = counterFor(work, order, move);
  return counter ? { ...order.entered, [counter]: (order.entered?.[counter] ?? 0) + 1 } : order.entered;
}

function eventIdFactsOf(work: UnitOfWork, order: Order, move: MoneyMove): (string | number)[] {
  const counter = counterFor(work, order, move);
  if (counter) return [order.reference, counter, order.entered?.[counter] ?? 0];
  const named = [work.account(move.payment.account).origin, move.payment.identity];
  if (isFirstApplication(move)) return named;
  // A refund or a correction happens once, whichever order has the payment.
  return move.refund || move.kind === "correction"
    ? [...named, ...move.facts]
    : [...named, order.reference, ...move.facts];
}
