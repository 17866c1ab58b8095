// What has failed for an account, and has not worked since. An account's health and its cases are read from here.
import { sql } from "kysely";
import type { Store } from "../store.ts";
import type { FailureRow } from "../tables.ts";

type FailureKey = Pick<FailureRow, "origin" | "kind" | "activity">;

export function storedFailures(store: Store): Promise<FailureRow[]> {
  return store.read.selectFrom("failures").selectAll().orderBy("kind").orderBy("activity").execute();
}

/** Adds to the count of an earlier failure of the same thing, whose `firstAt` is kept. */
export async function addFailure(store: Store, failure: FailureRow): Promise<void> {
  const { lastAt, reason } = failure;
  await store.write((transaction) =>
    transaction
      .insertInto("failures")
      .values(failure)
      .onConflict((conflict) =>
        conflict
          .columns(["origin", "kind", "activity"])
          .doUpdateSet({ count: sql`failures.count + excluded.count`, lastAt, reason }),
      )
      .execute(),
  );
}

/** Gives whether there was such a failure. It reads first, so that a healthy account costs no write. */
export async function clearFailures(
  store: Store,
  { origin, activity }: Omit<FailureKey, "kind">,
  kinds: FailureKey["kind"][],
): Promise<boolean> {
  const those = sql<boolean>`origin = ${origin} and activity = ${activity} and kind in (${sql.join(kinds)})`;
  if (!(await store.read.selectFrom("failures").select("kind").where(those).executeTakeFirst())) return false;
  await store.write((transaction) => transaction.deleteFrom("failures").where(those).execute());
  return true;
}
