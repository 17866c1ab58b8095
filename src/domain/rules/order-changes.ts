// The one place where an order changes. Its status, postings and events all follow from its new amounts.
import type { Order } from "../records.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { countPayment, raiseOrderEvents, type MoneyMove } from "./order-events.ts";
import { netPaidOn, owedOf, salesOf, statusOf } from "./order-money.ts";

export function changeOrder(work: UnitOfWork, before: Order, changes: Partial<Order>, move?: MoneyMove): Order {
  const order = { ...before, ...changes, version: before.version + 1 };
  // An order that was refunded in full is due in full again. Undoing its refund returns it to what it was.
  if (netPaidOn(before) === 0n && !move?.refund) order.forgivenMinor = 0n;
  order.status = statusOf(order);
  order.dueAt = dueAtOf(order);
  if (order.status !== before.status)
    order.entered = { ...order.entered, [order.status]: (order.entered?.[order.status] ?? 0) + 1 };
  if (move) order.entered = countPayment(work, order, move);
  work.put("orders", order);
  work.lastMoved.set(order.id, move?.payment ?? work.lastMoved.get(order.id));
  postChange(work, before, order, move);
  raiseOrderEvents(work, before, order, move);
  return order;
}

function dueAtOf({ status, expiresAt, expiredAt }: Order): number | null {
  const unpaid = status === "pending" || status === "partially_paid" || status === "open";
  return unpaid && expiredAt === null ? expiresAt : null;
}

function postChange(work: UnitOfWork, before: Order, order: Order, move: MoneyMove | undefined): void {
  // If no money moves, the order's amount was amended, which shifts money between `sales` and `owed`.
  const { kind = "amendment", counterpart: debit = "sales", payment } = move ?? {};
  const posting = { kind, debit, currency: order.currency, paymentId: payment?.id ?? null, orderId: order.id };
  work.post({ ...posting, credit: "sales", amountMinor: salesOf(order) - salesOf(before) });
  work.post({ ...posting, credit: "owed", amountMinor: owedOf(order) - owedOf(before) });
}
