// Finding an order, and what its amounts mean.
import { PaidOnceError } from "../errors.ts";
import { smaller } from "../money.ts";
import type { Order, OrderStatus } from "../records.ts";
import { query } from "../row-queries.ts";
import { normalise } from "../text.ts";
import type { UnitOfWork } from "../unit-of-work.ts";

export function findOrder(work: UnitOfWork, reference: string): Order | undefined {
  return work.all(query.ordersByReference(normalise(reference))).find((order) => order.reference === reference);
}

/** The order, or why there is none. A reference that a customer `typed` may differ in case, spaces and punctuation. */
export function orderNamed(
  work: UnitOfWork,
  reference: string | null | undefined,
  typed = false,
): Order | "no_reference" | "several_orders" | "unknown_order" {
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

export function salesOf(order: Order): bigint {
  return order.amountMinor === null ? netPaidOn(order) : smaller(netPaidOn(order), order.amountMinor);
}

export function owedOf(order: Order): bigint {
  return netPaidOn(order) - salesOf(order);
}

export function statusOf(order: Order): OrderStatus {
  if (order.status === "cancelled") return "cancelled";
  if (order.amountMinor === null) return order.expiredAt === null ? "open" : "expired";
  if (netPaidOn(order) > 0n)
    return netPaidOn(order) + order.forgivenMinor >= order.amountMinor ? "paid" : "partially_paid";
  if (order.refundedMinor > 0n) return "refunded";
  return order.expiredAt === null ? "pending" : "expired";
}
