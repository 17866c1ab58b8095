// How an order's status, ledger accounts, events and cases follow from its money.
import type { Draft } from "../draft.ts";
import { PaidOnceError } from "../errors.ts";
import { describeMoney, formatAmount, smaller } from "../money.ts";
import { need } from "../needs.ts";
import type { LedgerAccount, Order, OrderStatus, Payment, Posting } from "../records.ts";
import { normalise } from "../text.ts";
import { orderSummary, paymentView } from "../views.ts";
import { closeCase, openCase } from "./cases.ts";

export function findOrder(draft: Draft, reference: string): Order | undefined {
  return draft.all(need.ordersByReference(normalise(reference))).find((order) => order.reference === reference);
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

export function salesOf(order: Order): bigint {
  return order.amountMinor === null ? netOf(order) : smaller(netOf(order), order.amountMinor);
}

export function owedOf(order: Order): bigint {
  return netOf(order) - salesOf(order);
}

export function statusOf(order: Order): OrderStatus {
  if (order.status === "cancelled") return "cancelled";
  if (order.amountMinor === null) return order.expiredAt === null ? "open" : "expired";
  if (netOf(order) > 0n) return netOf(order) + order.forgivenMinor >= order.amountMinor ? "paid" : "partially_paid";
  if (order.refundedMinor > 0n) return "refunded";
  return order.expiredAt === null ? "pending" : "expired";
}

export function dueAtOf({ status, expiresAt, expiredAt }: Order): number | null {
  const unpaid = status === "pending" || status === "partially_paid" || status === "open";
  return unpaid && expiredAt === null ? expiresAt : null;
}

export interface MoneyMove {
  event: "payment.applied" | "payment.unapplied" | "payment.refunded";
  /** What tells this event from the payment's others of its type. */
  facts: (string | number)[];
  kind: Posting["kind"];
  /** The ledger account that the money comes from, or goes to. */
  counterpart: LedgerAccount;
  /** As it is after the move. */
  payment: Payment;
}

/** The one place where an order changes. */
export function changeOrder(draft: Draft, before: Order, changes: Partial<Order>, move?: MoneyMove): Order {
  const order = { ...before, ...changes, version: before.version + 1 };
  if (netOf(order) === 0n) order.forgivenMinor = 0n;
  order.status = statusOf(order);
  order.dueAt = dueAtOf(order);
  const occurrence = order.status === before.status ? 0 : (before.entered?.[order.status] ?? 0) + 1;
  if (occurrence) order.entered = { ...before.entered, [order.status]: occurrence };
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
  const moved = netOf(order) - netOf(before);
  if (move) {
    const amount = formatAmount(moved < 0n ? -moved : moved, currency);
    const facts = [draft.account(move.payment.account).origin, move.payment.identity, order.reference, ...move.facts];
    draft.raise(move.event, facts, { payment: paymentView(move.payment), order: summary, amount }, orderId);
  }
  if (occurrence) draft.raise(`order.${order.status}`, [order.reference, occurrence], { order: summary }, orderId);

  reviewExcess(draft, before, order, payment);
  reviewShortfall(draft, before, order);
  return order;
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
