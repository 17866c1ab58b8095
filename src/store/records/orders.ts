import { sql } from "kysely";
import type { Attempt, Order, OrderStatus } from "../../domain/records.ts";
import { normalise } from "../../domain/text.ts";
import { decode, fetchAll } from "../columns.ts";
import { newestFirst, whereIndexed, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";

export async function orderByReference(store: Store, reference: string): Promise<Order | undefined> {
  const named = store.read.selectFrom("orders").selectAll().where("normalised", "=", normalise(reference));
  const row = await named.where("reference", "=", reference).executeTakeFirst();
  return row && decode("orders", row);
}

export function listOrders(store: Store, status: OrderStatus | undefined, slice: Slice): Promise<Order[]> {
  const all = store.read.selectFrom("orders").selectAll();
  let query = all;
  if (status === "paid") query = all.where("status", "=", status);
  else if (status) query = whereIndexed(store, all.where("status", "<>", sql.lit("paid")), "status", status);
  return fetchAll("orders", newestFirst(query, "id", slice));
}

export function orderVersions(store: Store, ids: string[]): Promise<{ id: string; version: number }[]> {
  return store.read.selectFrom("orders").select(["id", "version"]).where(store.among("id", ids)).execute();
}

/** The orders whose expiry comes next, soonest first. */
export function ordersDue(store: Store, limit: number): Promise<{ reference: string; dueAt: number }[]> {
  const due = store.read.selectFrom("orders").select(["reference", "dueAt"]).where("dueAt", "is not", null);
  return due.$narrowType<{ dueAt: number }>().orderBy("dueAt").limit(limit).execute();
}

export async function attemptById(store: Store, id: string): Promise<Attempt | undefined> {
  const row = await store.read.selectFrom("attempts").selectAll().where("id", "=", id).executeTakeFirst();
  return row && decode("attempts", row);
}

export async function attemptByRequest(
  store: Store,
  orderId: string,
  idempotencyKey: string,
): Promise<Attempt | undefined> {
  const ofOrder = store.read.selectFrom("attempts").selectAll().where("orderId", "=", orderId);
  const row = await ofOrder.where("idempotencyKey", "=", idempotencyKey).executeTakeFirst();
  return row && decode("attempts", row);
}

/** The latest attempts of these orders: order by order, newest first. */
export function attemptsOf(store: Store, orderIds: string[], limit: number): Promise<Attempt[]> {
  const ofOrders = store.read.selectFrom("attempts").selectAll().where(store.among("orderId", orderIds));
  return fetchAll("attempts", ofOrders.orderBy("orderId", "desc").orderBy("createdAt", "desc").limit(limit));
}

/** The attempts that have no payment, and that either are still being asked about or began after `since`. */
export function unpaidAttempts(store: Store, account: string, since: number, slice: Slice): Promise<Attempt[]> {
  const unpaid = store.read
    .selectFrom("attempts")
    .selectAll()
    .where(sql`account || ''`, "=", account)
    .where("paymentId", "is", null)
    .where((row) => row.or([row("asking", "=", 1), row("createdAt", ">=", since)]));
  return fetchAll("attempts", newestFirst(unpaid, "id", slice));
}
