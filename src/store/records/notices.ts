import { sql } from "kysely";
import type { Notice } from "../../domain/records.ts";
import { decode } from "../columns.ts";
import { filterEquals, newestFirst, whereIndexed, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";
import type { RejectionRow, Tables } from "../tables.ts";

export interface NoticeFilter {
  account?: string | undefined;
  orderId?: string | undefined;
  /** Narrows `orderId`. */
  paymentId?: string | undefined;
  /** Those about these payments that came while they had no order. */
  strayPaymentIds?: string[] | undefined;
  /** Only those that have not been dealt with. */
  waiting?: boolean | undefined;
}

export async function listNotices(
  store: Store,
  filter: NoticeFilter,
  slice: Slice<number>,
): Promise<(Notice & { sequence: number })[]> {
  const { account, orderId, paymentId, strayPaymentIds, waiting } = filter;
  let query = store.read.selectFrom("notices").selectAll().where(filterEquals({ account, paymentId }));
  // These filters match few rows, and their indexes are not in sequence order, so the rows are sorted afterwards.
  const few = waiting === true || strayPaymentIds !== undefined;
  if (waiting) query = query.where("dealtAt", "is", null).where("subject", ">", "");
  if (strayPaymentIds) query = query.where("orderId", "is", null).where(store.among("paymentId", strayPaymentIds));
  if (orderId) query = whereIndexed(store, query, "orderId", orderId);
  else if (account && !few) query = whereIndexed(store, query, "account", account);
  const rows = await newestFirst(query, few ? sql`sequence + 0` : "sequence", slice).execute();
  return rows.map((row) => ({ ...decode("notices", row), sequence: row.sequence }));
}

export async function storeRejections(
  store: Store,
  sample: RejectionRow[],
  tallies: Tables["tallies"][],
): Promise<void> {
  await store.write(async (transaction) => {
    await transaction
      .insertInto("rejections")
      .values(sample)
      .onConflict((conflict) =>
        conflict.columns(["account", "slot"]).doUpdateSet((row) => ({
          reason: row.ref("excluded.reason"),
          address: row.ref("excluded.address"),
          bytes: row.ref("excluded.bytes"),
          rejectedAt: row.ref("excluded.rejectedAt"),
        })),
      )
      .execute();
    await transaction
      .insertInto("tallies")
      .values(tallies)
      .onConflict((conflict) =>
        conflict.columns(["hour", "account", "name"]).doUpdateSet({ count: sql`tallies.count + excluded.count` }),
      )
      .execute();
  }, "rejections");
}

export function listRejections(store: Store): Promise<RejectionRow[]> {
  return store.read.selectFrom("rejections").selectAll().orderBy("rejectedAt", "desc").execute();
}
