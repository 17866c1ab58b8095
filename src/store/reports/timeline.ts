// The rows of a timeline that no list provides, newest first.
import { sql } from "kysely";
import type { Case, StoredEvent } from "../../domain/records.ts";
import { decode } from "../columns.ts";
import { numbered, postingsQuery, type NumberedPosting } from "./ledger.ts";
import { newestFirst, whereIndexed } from "../pages.ts";
import { tailOf } from "./rollups.ts";
import type { Store } from "../store.ts";

type NumberedEvent = StoredEvent & { sequence: number };

export async function eventsOf(store: Store, orderId: string, limit: number): Promise<NumberedEvent[]> {
  const indexed = whereIndexed(store, store.read.selectFrom("orderEvents").select("sequence"), "orderId", orderId);
  const { rows } = await sql<NumberedEvent>`
    select * from ${store.table("events")} where sequence in (
      select sequence from ${newestFirst(indexed, "sequence", { limit }).as("rolled")}
      union all select sequence from ${await tailOf(store, "events")} where order_id = ${orderId}
    ) order by sequence + 0 desc limit ${limit}`.execute(store.read);
  return rows;
}

/** Those of these payments, and the order's own. */
export async function postingsOf(store: Store, paymentIds: string[], orderId?: string): Promise<NumberedPosting[]> {
  const all = postingsQuery(store);
  const [ofPayments, amending] = await Promise.all([
    all.where(store.among("paymentId", paymentIds)).execute(),
    orderId ? all.where("paymentId", "is", null).where("orderId", "=", orderId).execute() : [],
  ]);
  return [...ofPayments, ...amending].map(numbered).sort((a, b) => b.sequence - a.sequence);
}

export async function casesOf(
  store: Store,
  paymentIds: string[],
  reference: string | undefined,
  limit: number,
): Promise<Case[]> {
  const all = store.read.selectFrom("cases").selectAll();
  const rows = await Promise.all([
    all.where(store.among("paymentId", paymentIds)).execute(),
    reference === undefined
      ? []
      : newestFirst(whereIndexed(store, all, "orderReference", reference), "id", { limit }).execute(),
  ]);
  return rows.flat().map((row) => decode("cases", row));
}
