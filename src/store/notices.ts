import { sql } from "kysely";
import type { Notice } from "../domain/records.ts";
import { decode } from "./columns.ts";
import { newestFirst, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";
import type { RejectionRow, Tables } from "./tables.ts";

export interface NoticeFilter {
  account?: string | undefined;
  orderId?: string | undefined;
  /** Only those that have not been dealt with. */
  waiting?: boolean | undefined;
}

export async function listNotices(
  store: Store,
  filter: NoticeFilter,
  slice: Slice<number>,
): Promise<(Notice & { sequence: number })[]> {
  let query = store.read.selectFrom("notices").selectAll();
  if (filter.account) query = query.where("account", "=", filter.account);
  if (filter.orderId) query = query.where("orderId", "=", filter.orderId);
  if (filter.waiting) query = query.where("dealtAt", "is", null).where("subject", ">", "");
  const rows = await newestFirst(query, "sequence", slice).execute();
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
