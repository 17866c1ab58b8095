// Orders and payments as several commands show them.
import type { Operations } from "../operations/index.ts";
import type { OrderView } from "../reports/views.ts";
import type { SimilarRecords } from "../domain/errors.ts";
import type { AttemptView, PaymentView, ReceiptState, RefundView } from "../domain/views.ts";
import type { Printed } from "./command.ts";
import { facts, money, section, when } from "./output.ts";

const PROOFS: Record<ReceiptState, string> = { confirmed: "confirmed", inferred: "inferred", none: "no receipt" };

/** The order, with what became of each callback and lookup about it. */
export async function orderHistory(pay: Operations, reference: string): Promise<Printed> {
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
  const attempts = order.attempts.map(attemptRow);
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
    proof: PROOFS[payment.receipt],
  };
}

export function refundRow(refund: RefundView): Record<string, string | null> {
  return {
    id: refund.id,
    amount: money(refund.amount, refund.currency),
    source: refund.source,
    at: when(refund.refundedAt),
    undone: when(refund.undoneAt),
    proof: PROOFS[refund.receipt],
  };
}

function attemptRow(attempt: AttemptView): Record<string, string | null> {
  return {
    id: attempt.id,
    account: attempt.account,
    status: attempt.status,
    amount: money(attempt.amount, attempt.currency),
    started: when(attempt.createdAt),
    failure: attempt.failure?.reason ?? null,
  };
}

/** The records that an entry refused with `may_be_booked` may duplicate. */
export function similarRecordLines({ payments, attempts, refunds }: SimilarRecords): string[] {
  return [
    ...section(
      "Payments",
      payments.map((payment) => ({ ...paymentRow(payment), attempt: payment.attempt })),
    ),
    ...section(
      "Attempts",
      attempts.map((attempt) => ({ ...attemptRow(attempt), phone: attempt.phone })),
    ),
    ...section(
      "Refunds",
      refunds.map((refund) => ({ receipt: refund.transactionId, ...refundRow(refund) })),
    ),
  ];
}
