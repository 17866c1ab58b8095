import { sql } from "kysely";
import type { EventType } from "../../domain/records.ts";
import { queueLock } from "./job-claims.ts";
import { stateAndTime, WANTS_EVENT } from "../booking/sql.ts";
import type { Store } from "../store.ts";

const SLICE = 1000;

export async function storeSubscribers(
  store: Store,
  subscribers: { name: string; events: readonly EventType[] | null }[],
): Promise<void> {
  const stored = new Map((await storedSubscribers(store)).map(({ name, events }) => [name, events]));
  const changed = subscribers
    .map(({ name, events }) => ({ name, events: events && JSON.stringify(events) }))
    .filter(({ name, events }) => stored.get(name) !== events);
  if (changed.length === 0) return;
  await store.write(
    (transaction) =>
      transaction
        .insertInto("subscribers")
        .values(changed)
        .onConflict((conflict) =>
          conflict.column("name").doUpdateSet((row) => ({ events: row.ref("excluded.events") })),
        )
        .execute(),
    "subscribers",
  );
}

export function storedSubscribers(store: Store): Promise<{ name: string; events: string | null }[]> {
  return store.read.selectFrom("subscribers").selectAll().orderBy("name").execute();
}

/** Ends the subscription and discards its jobs. Gives how many. */
export function removeSubscriber(store: Store, name: string, now: number): Promise<number> {
  return store.write(async (transaction) => {
    await transaction.deleteFrom("subscribers").where("name", "=", name).execute();
    const { numUpdatedRows } = await transaction
      .updateTable("jobs")
      .set({ state: "discarded", runAt: null, lease: null, finishedAt: now })
      .where("queue", "=", name)
      .where("finishedAt", "is", null)
      .executeTakeFirstOrThrow();
    return Number(numUpdatedRows);
  }, queueLock(name));
}

/** Makes new jobs for the events after the cursor that the subscriber wants. Gives how many. */
export async function replayEvents(store: Store, subscriber: string, after: number, now: number): Promise<number> {
  const watermark = await store.committedWatermark("events");
  let count = 0;
  for (let from = after; from < watermark; from += SLICE) {
    const insert = sql`
      insert into ${store.table("jobs")} (queue, event_sequence, order_id, state, run_at, created_at)
      select subscriber.name, event.sequence, event.order_id, ${sql.raw(stateAndTime(String(now)))}, cast(${now} as bigint)
      from ${store.table("events")} as event cross join ${store.table("subscribers")} as subscriber
      where subscriber.name = ${subscriber} and event.sequence > ${from} and event.sequence <= ${Math.min(from + SLICE, watermark)}
        and (${sql.raw(WANTS_EVENT)})
      order by event.sequence`;
    count += Number(
      (await store.write((transaction) => insert.execute(transaction), queueLock(subscriber))).numAffectedRows,
    );
    await new Promise(setImmediate);
  }
  return count;
}
