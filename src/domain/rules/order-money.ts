// How an order's status, ledger accounts, events and cases follow from its money.
import type { Draft } from "../draft.ts";
import { PaidOnceError } from "../errors.ts";
import { describeMoney, formatAmount, smaller } from "../money.ts";
import { need } from "../needs.ts";
import type { LedgerAccount, Order, OrderStatus, Payment, Posting, Refund } from "../records.ts";
import { normalise } from "../text.ts";
import { orderSummary, paymentView } from "../views.ts";
import { closeCase, openCase } from "./cases.ts";
import type { WhyUnmatched } from "./placing.ts";
import { doubtsAbout, HELD_EVENTS, identityVaries } from "./restores.ts";

export function findOrder(draft: Draft, reference: string): Order | undefined {
  return draft.all(need.ordersByReference(normalise(reference))).find((order) => order.reference === reference);
}

export function orderNamed(draft: Draft, reference: string | null | undefined, typed = false): Order | WhyUnmatched {
  if (!reference) return "no_reference";
  const normalised = normalise(reference);
  const similar = draft.all(need.ordersByReference(normalised));
  const [order, another] = typed && normalised ? similar : similar.filter((other) => other.reference === reference);
  return another ? "several_orders" : (order ?? "unknown_order");
}

export function requireOrder(draft: Draft, reference: string): Order {
  const order = findOrder(draft, reference);
  if (order) return order;
  throw orderNotFound(reference);
}

export function orderNotFound(reference: string): PaidOnceError {
  return new PaidOnceError("order_not_found", { detail: `No order has the reference ${JSON.stringify(reference)}.` });
}

export function netOf(order: Order): bigint {
  return order.paidMinor - order.refundedMinor;
}

function salesOf(order: Order): bigint {
  return order.amountMinor === null ? netOf(order) : smaller(netOf(order), order.amountMinor);
}

export function owedOf(order: Order): bigint {
  return netOf(order) - salesOf(order);
}

function statusOf(order: Order): OrderStatus {
  if (order.status === "cancelled") return "cancelled";
  if (order.amountMinor === null) return order.expiredAt === null ? "open" : "expired";
  if (netOf(order) > 0n) return netOf(order) + order.forgivenMinor >= order.amountMinor ? "paid" : "partially_paid";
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
export function changeOrder(draft: Draft, before: Order, changes: Partial<Order>, move?: MoneyMove): Order {
  const order = { ...before, ...changes, version: before.version + 1 };
  // New money on an emptied order starts afresh. A refund that is posted back returns it to what it was.
  if (netOf(before) === 0n && !move?.refund) order.forgivenMinor = 0n;
  order.status = statusOf(order);
  order.dueAt = dueAtOf(order);
  const occurrence = order.status === before.status ? 0 : (before.entered?.[order.status] ?? 0) + 1;
  if (occurrence) order.entered = { ...before.entered, [order.status]: occurrence };
  const facts = move && factsOf(draft, order, move);
  draft.put("orders", order);

  // With no move, only an amendment can shift money: between sales and what is owed.
  const { kind = "amendment", counterpart: debit = "sales", payment } = move ?? {};
  const { currency, id: orderId } = order;
  const paymentId = payment?.id ?? null;
  draft.post({
    kind,
    debit,
    credit: "sales",
    amountMinor: salesOf(order) - salesOf(before),
    currency,
    paymentId,
    orderId,
  });
  draft.post({
    kind,
    debit,
    credit: "owed",
    amountMinor: owedOf(order) - owedOf(before),
    currency,
    paymentId,
    orderId,
  });

  const summary = orderSummary(order);
  const doubts = move && doubtsAbout(draft, order, occurrence, move);
  let held = draft.holdEvents ?? doubts?.money;
  const statusHeld = draft.holdEvents ?? doubts?.status;
  if (move && facts) {
    const about = { payment: paymentView(move.payment), order: summary };
    const earlier = refundsBeforeOrder(draft, move);
    const moved = netOf(order) - netOf(before) + (earlier.length > 0 ? move.payment.refundedMinor : 0n);
    draft.raise(
      move.event,
      facts,
      { ...about, amount: formatAmount(moved < 0n ? -moved : moved, currency) },
      orderId,
      held,
    );
    for (const told of earlier) {
      const doubt = draft.holdEvents ?? doubtsAbout(draft, order, 0, told).money;
      const amount = formatAmount(told.refund.amountMinor, currency);
      draft.raise("payment.refunded", factsOf(draft, order, told), { ...about, amount }, orderId, doubt);
      held ??= doubt;
    }
  }
  if (occurrence)
    draft.raise(`order.${order.status}`, [order.reference, occurrence], { order: summary }, orderId, statusHeld);
  if (held || (occurrence && statusHeld)) {
    const detail =
      "Some events are held, since the shop may have acted on them before a restore or an upgrade. List the held jobs, discard those that it has had, and retry the rest.";
    openCase(draft, { subject: HELD_EVENTS, kind: "held_events", detail, reopen: true });
  }

  reviewExcess(draft, before, order, payment);
  reviewShortfall(draft, before, order);
  return order;
}

/**
 * The refunds that a payment had before its first order. The shop is told of the whole payment and then of each, as it
 * would be had they come later: after a restore they may, and one event id must not stand for two amounts.
 */
function refundsBeforeOrder(draft: Draft, move: MoneyMove): (MoneyMove & { refund: Refund })[] {
  const { payment } = move;
  if (move.refund || move.kind === "correction" || payment.refundedMinor === 0n || payment.unassignments > 0) return [];
  const refunds = draft.all(need.refundsOfPayment(payment.id));
  const earlier = refunds.filter(({ undoneAt }) => undoneAt !== null);
  return refunds
    .filter(({ undoneAt }) => undoneAt === null)
    .map((refund) => {
      const facts = refundFacts("refund", refund, earlier);
      earlier.push(refund);
      return { ...move, facts, refund };
    });
}

/** "The second refund of 50" is the same fact whether an operator or the provider tells of it, in any order. */
export function refundFacts(kind: Posting["kind"], refund: Refund, earlier: readonly Refund[]): MoneyMove["facts"] {
  const like = earlier.filter((other) => other.amountMinor === refund.amountMinor && other.id !== refund.id);
  return [kind, String(refund.amountMinor), like.length];
}

/** What a move's event id is made from. It must not depend on which source spoke first. It may count on `order`. */
function factsOf(draft: Draft, order: Order, { payment, refund, facts, kind }: MoneyMove): (string | number)[] {
  const { origin } = draft.account(payment.account);
  // Money is first applied once, and refunded once, whichever order has it.
  if (refund || kind === "correction") return [origin, payment.identity, ...facts];
  if (payment.unassignments > 0) return [origin, payment.identity, order.reference, ...facts];
  // A wallet's counts would grow without bound.
  if (order.amountMinor === null || !identityVaries(draft, payment)) return [origin, payment.identity];
  const taken = `${origin}:${payment.amountMinor}` as const;
  const count = (order.entered?.[taken] ?? 0) + 1;
  order.entered = { ...order.entered, [taken]: count };
  return [order.reference, taken, count];
}

function reviewExcess(draft: Draft, before: Order, order: Order, payment: Payment | undefined): void {
  const money = { minor: owedOf(order), currency: order.currency };
  if (money.minor === owedOf(before)) return;
  const subject = `excess/${order.reference}`;
  if (money.minor === 0n) return closeCase(draft, subject, "Nothing is owed any more.");
  if (money.minor < owedOf(before) && draft.one(need.caseBySubject(subject))?.state !== "open") return;
  openCase(draft, {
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
function reviewShortfall(draft: Draft, before: Order, order: Order): void {
  const isShort = ({ status, expiredAt }: Order): boolean => status === "partially_paid" && expiredAt !== null;
  const subject = `short/${order.reference}`;
  if (isShort(order)) {
    const money = { minor: (order.amountMinor ?? 0n) - netOf(order), currency: order.currency };
    const detail = `The order's time has run out, and it is still ${describeMoney(money)} short.`;
    openCase(draft, { subject, kind: "short", detail, orderReference: order.reference, money, reopen: true });
  } else if (isShort(before)) {
    closeCase(draft, subject, "The order is no longer short and overdue.");
  }
}
