import { sql } from "kysely";
import type { Posting } from "../domain/records.ts";
import { decode } from "./columns.ts";
import type { Slice } from "./pages.ts";
import type { Store } from "./store.ts";

export interface Balance {
  ledgerAccount: string;
  currency: string;
  /** Debit positive. */
  minor: bigint;
}

export async function balances(store: Store): Promise<Balance[]> {
  const { rows } = await sql<{ ledgerAccount: string; currency: string; minor: string }>`
    with moved as (
      select debit, credit, currency, sum(amount_minor) as minor from ${store.table("postings")} group by 1, 2, 3
    )
    select ledger_account, currency, cast(sum(minor) as text) as minor from (
      select debit as ledger_account, currency, minor from moved union all select credit, currency, -minor from moved
    ) as sides group by 1, 2 order by 1, 2`.execute(store.read);
  return rows.map((row) => ({ ...row, minor: BigInt(row.minor) }));
}

export type NumberedPosting = Posting & { sequence: number; orderReference: string | null };

/** Oldest first. Paging never skips a posting that commits late. */
export async function listPostings(
  store: Store,
  paymentId: string | undefined,
  { after = 0, limit }: Slice<number>,
): Promise<NumberedPosting[]> {
  const horizon = await store.horizon("postings");
  const all = store.read
    .selectFrom("postings")
    .leftJoin("orders", "orders.id", "postings.orderId")
    .selectAll("postings")
    .select("orders.reference as orderReference")
    .where("sequence", ">", after)
    .where("sequence", "<=", horizon);
  const rows = await (paymentId ? all.where("paymentId", "=", paymentId) : all)
    .orderBy("sequence")
    .limit(limit)
    .execute();
  return rows.map((row) => ({
    ...decode("postings", row),
    sequence: row.sequence,
    orderReference: row.orderReference,
  }));
}
