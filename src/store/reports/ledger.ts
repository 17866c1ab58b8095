import { sql, type SelectQueryBuilder } from "kysely";
import type { Posting } from "../../domain/records.ts";
import { decode } from "../columns.ts";
import type { Slice } from "../pages.ts";
import { flowsOf, tailOf } from "./rollups.ts";
import type { Store } from "../store.ts";
import type { Stored, Tables } from "../tables.ts";

const RECENT_ORDERS = 1000;

export interface Balance {
  ledgerAccount: string;
  currency: string;
  /** Debit positive. */
  minor: bigint;
}

export async function balances(store: Store): Promise<Balance[]> {
  const { rows } = await sql<{ ledgerAccount: string; currency: string; minor: string }>`
    with moved as (
      select debit, credit, currency, amount_minor as minor from ${store.table("flows")}
      union all ${flowsOf(store, await tailOf(store, "postings"))}
    )
    select ledger_account, currency, cast(sum(minor) as text) as minor from (
      select debit as ledger_account, currency, minor from moved union all select credit, currency, -minor from moved
    ) as sides group by 1, 2 order by 1, 2`.execute(store.read);
  return rows.map((row) => ({ ...row, minor: BigInt(row.minor) }));
}

/** Of the payments, and of the latest orders, which may have none yet. */
export async function currenciesInUse(store: Store): Promise<string[]> {
  const latest = store.read.selectFrom("orders").select("currency").orderBy("id", "desc").limit(RECENT_ORDERS);
  const asked = await store.read.selectFrom(latest.as("latest")).select("currency").distinct().execute();
  return [...new Set([...(await balances(store)), ...asked].map(({ currency }) => currency))];
}

export type NumberedPosting = Posting & { sequence: number; orderReference: string | null };

type PostingRow = Stored<Posting> & Pick<NumberedPosting, "sequence" | "orderReference">;

export function postingsQuery(store: Store): SelectQueryBuilder<Tables, "postings", PostingRow> {
  const reference = sql<string | null>`(select reference from ${store.table("orders")} where id = postings.order_id)`;
  return store.read.selectFrom("postings").selectAll().select(reference.as("orderReference"));
}

export function numbered(row: PostingRow): NumberedPosting {
  return { ...decode("postings", row), sequence: row.sequence, orderReference: row.orderReference };
}

/** Oldest first. Paging never skips a posting that commits late. */
export async function listPostings(
  store: Store,
  paymentIds: string[] | undefined,
  { after = 0, limit }: Slice<number>,
): Promise<NumberedPosting[]> {
  const watermark = await store.committedWatermark("postings");
  // A payment has a few postings, and `+ 0` keeps the planner from walking the whole ledger for them.
  const sequence = sql<number>`sequence ${sql.raw(paymentIds ? "+ 0" : "")}`;
  const all = postingsQuery(store).where(sequence, ">", after).where(sequence, "<=", watermark);
  const wanted = paymentIds ? all.where(store.among("paymentId", paymentIds)) : all;
  return (await wanted.orderBy(sequence).limit(limit).execute()).map(numbered);
}
