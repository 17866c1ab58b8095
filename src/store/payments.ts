import { sql } from "kysely";
import type { Payment, Refund } from "../domain/records.ts";
import { normalise } from "../domain/text.ts";
import { decode } from "./columns.ts";
import { newestFirst, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";

export interface PaymentFilter {
  account?: string | undefined;
  state?: Payment["state"] | undefined;
  orderIds?: string[] | undefined;
  /** A provider's id or a reference. */
  q?: string | undefined;
}

export async function paymentById(store: Store, id: string): Promise<Payment | undefined> {
  const row = await store.read.selectFrom("payments").selectAll().where("id", "=", id).executeTakeFirst();
  return row && decode("payments", row);
}

export async function listPayments(
  store: Store,
  { account, state, orderIds, q }: PaymentFilter,
  slice: Slice,
): Promise<Payment[]> {
  let query = store.read.selectFrom("payments").selectAll();
  if (account) query = query.where(sql`account || ''`, "=", account);
  if (state) query = query.where("state", "=", state);
  if (orderIds) query = query.where(store.among("orderId", orderIds));
  if (q) {
    const payments = store.table("payments");
    query = query.where(sql<boolean>`id in (
      select owner_id from ${store.table("keys")}
      where account in (select name from ${store.table("accounts")}) and kind in ('transaction', 'request')
        and value in (${q}, ${q.toUpperCase()})
      union all select id from ${payments} where waiting_for = ${normalise(q)}
      union all select id from ${payments}
      where order_id in (select id from ${store.table("orders")} where normalised = ${normalise(q)})
    )`);
  }
  return (await newestFirst(query, "id", slice).execute()).map((row) => decode("payments", row));
}

export async function refundsOf(store: Store, paymentId: string): Promise<Refund[]> {
  const rows = await store.read
    .selectFrom("refunds")
    .selectAll()
    .where("paymentId", "=", paymentId)
    .orderBy("id")
    .execute();
  return rows.map((row) => decode("refunds", row));
}
