// Adds to an order its lists of payments and attempts.
import type { Order } from "../domain/records.ts";
import { attemptView, orderSummary, paymentView } from "../domain/views.ts";
import type { OrderView } from "../reports/views.ts";
import { attemptsOf } from "../store/records/orders.ts";
import { listPayments } from "../store/records/payments.ts";
import type { Store } from "../store/store.ts";

/** An order with no amount, such as a wallet, can have any number of payments, so an order shows only the latest. */
export const MAX_LISTED = 1000;
const MAX_LISTED_IN_PAGE = 20;

export async function orderView(store: Store, order: Order, limit = MAX_LISTED): Promise<OrderView> {
  return (await loadLists(store, [order], limit))(order);
}

/** Orders with an amount have few payments, so they share two queries. Each other order has its own, with a limit. */
export async function orderViews(store: Store, orders: Order[]): Promise<OrderView[]> {
  const withAmounts = orders.filter(({ amountMinor }) => amountMinor !== null);
  const viewOf = await loadLists(store, withAmounts, MAX_LISTED * MAX_LISTED_IN_PAGE);
  const views: OrderView[] = [];
  for (const order of orders)
    views.push(order.amountMinor === null ? await orderView(store, order, MAX_LISTED_IN_PAGE) : viewOf(order));
  return views;
}

async function loadLists(store: Store, orders: Order[], limit: number): Promise<(order: Order) => OrderView> {
  const orderIds = orders.map(({ id }) => id);
  const [payments, attempts] = await Promise.all([
    listPayments(store, { orderIds }, { limit }),
    attemptsOf(store, orderIds, limit),
  ]);
  return (order) => ({
    ...orderSummary(order),
    payments: payments
      .filter(({ orderId }) => orderId === order.id)
      .reverse()
      .map(paymentView),
    attempts: attempts
      .filter(({ orderId }) => orderId === order.id)
      .reverse()
      .map(attemptView),
  });
}
