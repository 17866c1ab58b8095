// Restore windows are stored in `meta` under "gaps", and the detector's name under "lineage".
import { sql } from "kysely";
import type { RestoreWindow } from "../../domain/unit-of-work.ts";
import type { Queries, Store } from "../store.ts";

const LOCK = "restores";

export async function storedRestoreWindows(queries: Queries): Promise<RestoreWindow[]> {
  return JSON.parse((await metaValue(queries, "gaps")) ?? "[]") as RestoreWindow[];
}

export function changeRestoreWindows(
  store: Store,
  change: (windows: RestoreWindow[]) => RestoreWindow[],
): Promise<void> {
  return store.write(async (transaction) => {
    await setMeta(transaction, "gaps", JSON.stringify(change(await storedRestoreWindows(transaction))));
  }, LOCK);
}

/** Records a restore window if this is not the database that was last in use. */
export async function detectRestore(store: Store, now: number): Promise<void> {
  const detector = store.restoreDetector;
  const name = await detector.name();
  if ((await metaValue(store.read, "lineage")) !== name || detector.isBehind()) {
    await store.write(async (transaction) => {
      const known = await metaValue(transaction, "lineage");
      if (known === undefined) detector.markCurrent();
      else if (known !== name || detector.isBehind()) {
        const restore = { from: Math.min(await lastWriteTime(store, transaction), now), to: now, recovered: false };
        await setMeta(transaction, "gaps", JSON.stringify([...(await storedRestoreWindows(transaction)), restore]));
      }
      await setMeta(transaction, "lineage", name);
    }, LOCK);
  }
  detector.markCurrent();
}

/** No later than the backup. */
async function lastWriteTime(store: Store, queries: Queries): Promise<number> {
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

export async function setMeta(transaction: Queries, name: string, value: string): Promise<void> {
  const insert = transaction.insertInto("meta").values({ name, value });
  await insert.onConflict((conflict) => conflict.column("name").doUpdateSet({ value })).execute();
}
