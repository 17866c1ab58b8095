// What the database knows of having been put back from a backup.
import { sql } from "kysely";
import type { RestoreWindow } from "../../domain/unit-of-work.ts";
import type { Queries, Store } from "../store.ts";

const LOCK = "restores";

export async function storedRestoreWindows(queries: Queries): Promise<RestoreWindow[]> {
  return JSON.parse((await metaValue(queries, "gaps")) ?? "[]") as RestoreWindow[];
}

export function changeRestoreWindows(
  store: Store,
  change: (restoreWindows: RestoreWindow[]) => RestoreWindow[],
): Promise<void> {
  return store.write(async (transaction) => {
    await setMeta(transaction, "gaps", JSON.stringify(change(await storedRestoreWindows(transaction))));
  }, LOCK);
}

/** Records a gap if this is not the database that was last in use. */
export async function noticeRestore(store: Store, now: number): Promise<void> {
  const { restoreDetector } = store;
  const name = await restoreDetector.name();
  if ((await metaValue(store.read, "lineage")) !== name || restoreDetector.isBehind()) {
    await store.write(async (transaction) => {
      const known = await metaValue(transaction, "lineage");
      if (known === undefined) restoreDetector.adopt();
      else if (known !== name || restoreDetector.isBehind()) {
        const restore: RestoreWindow = {
          from: Math.min(await lastSignOfLife(store, transaction), now),
          to: now,
          recovered: false,
        };
        await setMeta(transaction, "gaps", JSON.stringify([...(await storedRestoreWindows(transaction)), restore]));
      }
      await setMeta(transaction, "lineage", name);
    }, LOCK);
  }
  restoreDetector.adopt();
}

/** No later than the backup. */
async function lastSignOfLife(store: Store, queries: Queries): Promise<number> {
  const { rows } = await sql<{ time: number | null }>`select max(time) as time from (
    select max(created_at) as time from ${store.table("accounts")}
    union all select created_at from ${store.table("orders")} where id = (select max(id) from ${store.table("orders")})
    union all select created_at from ${store.table("payments")} where id = (select max(id) from ${store.table("payments")})
  ) as signs`.execute(queries);
  return rows[0]?.time ?? Infinity;
}

export async function heldEventCount(store: Store): Promise<number> {
  const held = store.read.selectFrom("jobs").where("state", "=", sql.lit("held"));
  const counted = held.select(sql<number>`count(distinct event_sequence)`.as("count"));
  return (await counted.executeTakeFirstOrThrow()).count;
}

async function metaValue(queries: Queries, name: string): Promise<string | undefined> {
  return (await queries.selectFrom("meta").select("value").where("name", "=", name).executeTakeFirst())?.value;
}

async function setMeta(transaction: Queries, name: string, value: string): Promise<void> {
  const insert = transaction.insertInto("meta").values({ name, value });
  await insert.onConflict((conflict) => conflict.column("name").doUpdateSet({ value })).execute();
}
