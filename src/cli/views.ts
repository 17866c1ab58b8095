// Orders and payments as several commands show them.
import type { Operations } from "../api/operations/index.ts";
import type { OrderView } from "../api/operations/order-lists.ts";
import type { PaymentView } from "../domain/views.ts";
import type { Printed } from "./command.ts";
import { facts, money, section, when } from "./output.ts";

/** The order, with what became of each callback and lookup about it. */
export async function orderStory(pay: Operations, reference: string): Promise<Printed> {
  const { json, lines } = printedOrder(await pay.orders.get(reference));
  const notices = (await pay.notices.list({ order: reference })).data.reverse();
  const rows = notices.map(({ receivedAt, source, route, outcome, detail }) => ({
    at: when(receivedAt),
    source,
    route,
    outcome,
    detail,
  }));
  return { json, lines: [...lines, ...section("Callbacks and lookups", rows)] };
}

export function printedOrder(order: OrderView): Printed {
  const { currency } = order;
  const attempts = order.attempts.map((attempt) => ({
    id: attempt.id,
    account: attempt.account,
    status: attempt.status,
    amount: money(attempt.amount, attempt.currency),
    started: when(attempt.createdAt),
    failure: attempt.failure?.reason,
  }));
  const summary = facts({
    order: order.reference,
    status: order.late ? `${order.status}, late` : order.status,
    amount: money(order.amount, currency) ?? `any, in ${currency}`,
    paid: money(order.amountPaid, currency),
    refunded: money(order.amountRefunded, currency),
    created: when(order.createdAt),
    expires: when(order.expiresAt),
    metadata: order.metadata && JSON.stringify(order.metadata),
  });
  return {
    json: order,
    lines: [...summary, ...section("Attempts", attempts), ...section("Payments", order.payments.map(paymentRow))],
  };
}

export function paymentRow(payment: PaymentView): Record<string, string | null> {
  return {
    receipt: payment.transactionId ?? payment.id,
    account: payment.account,
    amount: money(payment.amount, payment.currency),
    state: payment.state,
    order: payment.order,
    paid: when(payment.paidAt),
    reference: payment.reference,
  };
}
