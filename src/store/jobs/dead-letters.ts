import { sql } from "kysely";
import { STATE_AND_QUEUE } from "./deliveries.ts";
import { queueLock, unpark } from "./job-claims.ts";
import type { Store } from "../store.ts";
import { storedSubscribers } from "./subscribers.ts";

const SLICE = 1000;

export interface JobsToEnd {
  subscriber: string;
  state: "dead" | "held";
  id?: number | undefined;
  action: "retry" | "discard";
}

/** Retries or discards a subscriber's dead letters or held jobs: one, or all. Gives how many. */
export async function retryOrDiscardJobs(
  store: Store,
  { subscriber, state, id, action }: JobsToEnd,
  now: number,
): Promise<number> {
  const changes =
    action === "retry"
      ? ({ state: "queued", runAt: now, tries: 0 } as const)
      : ({ state: "discarded", finishedAt: now } as const);
  let count = 0;
  // Page by id, or a bulk retry would loop on jobs that fail again.
  for (let after = (id ?? 1) - 1; ;) {
    const ids = await store.write(async (transaction) => {
      const dead = transaction
        .selectFrom("jobs")
        .select("id")
        .where("state", "=", sql.lit(state))
        .where(sql`queue || ''`, "=", subscriber);
      const slice = dead
        .where("id", id === undefined ? ">" : "=", id ?? after)
        .orderBy("id")
        .limit(SLICE);
      const ended = (
        await transaction.updateTable("jobs").set(changes).where("id", "in", slice).returning("id").execute()
      ).map((job) => job.id);
      if (action === "discard") await unpark(store, transaction, subscriber, ended, now);
      return ended;
    }, queueLock(subscriber));
    count += ids.length;
    if (ids.length < SLICE) return count;
    after = Math.max(...ids);
  }
}

export async function hasDeadLetters(store: Store, subscriber: string): Promise<boolean> {
  const dead = store.read
    .selectFrom("jobs")
    .select("id")
    .where("state", "=", sql.lit("dead"))
    .where(sql`queue || ''`, "=", subscriber);
  return (await dead.limit(1).executeTakeFirst()) !== undefined;
}

/** Includes subscribers that have none. */
export async function deadLetterCounts(store: Store): Promise<{ subscriber: string; count: number }[]> {
  const counts = [];
  for (const { name } of await storedSubscribers(store)) {
    const dead = store.read
      .selectFrom("jobs")
      .where("eventSequence", "is not", null)
      .where(STATE_AND_QUEUE, "=", `dead ${name}`);
    const { count } = await dead.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow();
    counts.push({ subscriber: name, count });
  }
  return counts;
}
