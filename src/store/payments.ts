import { sql } from "kysely";
import type { Payment, Refund } from "../domain/records.ts";
import { decode } from "./columns.ts";
import { having, latestBy, newestFirst, walking, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";

export interface PaymentFilter {
  account?: string | undefined;
  state?: Payment["state"] | undefined;
  orderIds?: string[] | undefined;
  ids?: string[] | undefined;
}

export async function paymentById(store: Store, id: string): Promise<Payment | undefined> {
  const row = await store.read.selectFrom("payments").selectAll().where("id", "=", id).executeTakeFirst();
  return row && decode("payments", row);
}

/** Newest first: one account's by when they were paid, and otherwise by when they were booked, order by order. */
export async function listPayments(store: Store, filter: PaymentFilter, slice: Slice): Promise<Payment[]> {
  const { account, state, orderIds, ids } = filter;
  if (orderIds && state && state !== "applied") return [];
  const all = store.read.selectFrom("payments").selectAll().where(having({ account, state }));
  let query;
  if (ids) query = newestFirst(all.where(store.among("id", ids)), "id", slice);
  else if (orderIds)
    query = newestFirst(all.where(store.among("orderId", orderIds)).orderBy("orderId", "desc"), "id", slice);
  else if (state && state !== "applied")
    query = newestFirst(walking(store, all.where("state", "<>", sql.lit("applied")), "state", state), "id", slice);
  else if (account) query = latestBy(store, walking(store, all, "account", account), "paidAt", slice);
  else query = newestFirst(all, "id", slice);
  return (await query.execute()).map((row) => decode("payments", row));
}

export async function refundsOf(store: Store, paymentIds: string[]): Promise<Refund[]> {
  const rows = await store.read
    .selectFrom("refunds")
    .selectAll()
    .where(store.among("paymentId", paymentIds))
    .orderBy(sql`id || ''`)
    .execute();
  return rows.map((row) => decode("refunds", row));
}
