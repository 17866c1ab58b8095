import { digest } from "../digest.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { parsePositiveMoney } from "../money.ts";
import { query } from "../row-queries.ts";
import type { Actor, Json, Order } from "../records.ts";
import { normalise } from "../text.ts";
import { scheduleExpiry } from "./expiry.ts";
import { matchAgain } from "./matching.ts";
import { changeOrder } from "./order-changes.ts";
import { findOrder, requireOrder } from "./order-money.ts";

export type OrderTerms = Pick<Order, "reference" | "amountMinor" | "currency" | "expiresAt" | "metadata">;

export interface Amendment {
  amount?: string | undefined;
  expiresAt?: number | null | undefined;
}

export function createOrder(work: UnitOfWork, terms: OrderTerms): { order: Order; created: boolean } {
  const known = findOrder(work, terms.reference);
  if (known) {
    if ([digestOf(known), known.firstTerms].includes(digestOf(terms))) return { order: known, created: false };
    throw new PaidOnceError("order_differs", {
      detail: `Order ${JSON.stringify(terms.reference)} exists with another amount, currency, expiry or metadata.`,
      remedy: "Amend it, or use a new reference.",
    });
  }

  const order = work.put("orders", {
    id: work.newId("ord"),
    reference: terms.reference,
    normalised: normalise(terms.reference),
    amountMinor: terms.amountMinor,
    currency: terms.currency,
    status: terms.amountMinor === null ? "open" : "pending",
    version: 1,
    paidMinor: 0n,
    refundedMinor: 0n,
    forgivenMinor: 0n,
    late: false,
    expiresAt: terms.expiresAt,
    dueAt: terms.expiresAt,
    expiredAt: null,
    metadata: terms.metadata,
    entered: null,
    firstTerms: null,
    createdAt: work.now,
  });
  scheduleExpiry(work, order);
  const waiting = work.all(query.paymentsWaiting(order.normalised));
  for (const payment of waiting.toSorted((left, right) => left.seenAt - right.seenAt))
    matchAgain(work, payment, "before");
  return { order: requireOrder(work, order.reference), created: true };
}

export function amendOrder(work: UnitOfWork, reference: string, amendment: Amendment, actor: Actor): Order {
  const order = requireOrder(work, reference);
  const { amount, expiresAt = order.expiresAt } = amendment;
  const amountMinor = amount === undefined ? order.amountMinor : parsePositiveMoney(amount, order.currency).minor;
  if (amountMinor === order.amountMinor && expiresAt === order.expiresAt) return order;
  if (order.status === "paid" || order.status === "refunded" || order.status === "cancelled") {
    throw new PaidOnceError("order_closed", { detail: `The order is ${order.status}, so it cannot be amended.` });
  }
  if (order.amountMinor === null && amountMinor !== null) {
    throw new PaidOnceError("invalid_request", { detail: "An open order has no amount to amend.", field: "amount" });
  }

  work.record(actor, "order.amend", reference, order.id);
  const expiredAt = expiresAt === null || expiresAt > work.now ? null : order.expiredAt;
  const amended = changeOrder(work, order, {
    amountMinor,
    expiresAt,
    expiredAt,
    firstTerms: order.firstTerms ?? digestOf(order),
  });
  scheduleExpiry(work, amended);
  return amended;
}

export function cancelOrder(work: UnitOfWork, reference: string, actor: Actor): Order {
  const order = requireOrder(work, reference);
  if (order.status === "cancelled") return order;
  if (order.amountMinor !== null && order.paidMinor > 0n) {
    throw new PaidOnceError("order_has_money", {
      detail: `The order is ${order.status}, so it cannot be cancelled.`,
      remedy: "Unassign its payments first, or else record their refunds, which leaves it refunded.",
    });
  }
  work.record(actor, "order.cancel", reference, order.id);
  return changeOrder(work, order, { status: "cancelled" });
}

function digestOf({ amountMinor, currency, expiresAt, metadata }: OrderTerms): string {
  return digest(amountMinor?.toString(), currency, expiresAt, JSON.stringify(metadata, sortKeys));
}

function sortKeys(_key: string, value: Json): Json {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
}
