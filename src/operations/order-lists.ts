// An order with its payments and attempts.
import type { App } from "../app.ts";
import type { Order } from "../domain/records.ts";
import {
  attemptView,
  orderSummary,
  paymentView,
  type AttemptView,
  type OrderSummary,
  type PaymentView,
} from "../domain/views.ts";
import { attemptsOf } from "../store/records/orders.ts";
import { listPayments } from "../store/records/payments.ts";

/** A wallet's lists have no bound, so an order shows only the latest. */
export const MAX_LISTED = 1000;
const MAX_LISTED_IN_PAGE = 20;

export interface OrderView extends OrderSummary {
  payments: PaymentView[];
  attempts: AttemptView[];
}

export async function withLists(app: App, order: Order, limit = MAX_LISTED): Promise<OrderView> {
  return (await listsFor(app, [order], limit))(order);
}

/** Orders with an amount have few payments, and share two queries. Each wallet has its own, with a limit. */
export async function allWithLists(app: App, page: Order[]): Promise<OrderView[]> {
  const shared = await listsFor(
    app,
    page.filter(({ amountMinor }) => amountMinor !== null),
    MAX_LISTED * MAX_LISTED_IN_PAGE,
  );
  const views: OrderView[] = [];
  for (const order of page)
    views.push(order.amountMinor === null ? await withLists(app, order, MAX_LISTED_IN_PAGE) : shared(order));
  return views;
}

async function listsFor(
  { engine: { store } }: App,
  some: Order[],
  limit: number,
): Promise<(order: Order) => OrderView> {
  const orderIds = some.map(({ id }) => id);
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
