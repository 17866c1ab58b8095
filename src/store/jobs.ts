// Jobs and subscriptions, as people see and mend them.
import { sql } from "kysely";
import type { EventType, Task } from "../domain/records.ts";
import { queueLock, unpark } from "./job-turn.ts";
import { newestFirst, type Slice } from "./pages.ts";
import { scheduling, stateAndTime, WANTS_EVENT } from "./settling-sql.ts";
import type { Store } from "./store.ts";
import type { JobState } from "./tables.ts";

const SLICE = 1000;

export interface Delivery {
  id: number;
  subscriber: string;
  state: JobState;
  eventId: string;
  eventType: EventType;
  orderReference: string | null;
  tries: number;
  runAt: number | null;
  errors: string | null;
  held: string | null;
  createdAt: number;
  finishedAt: number | null;
}

export interface DeliveryFilter {
  id?: number | undefined;
  state?: JobState | undefined;
  subscriber?: string | undefined;
  orderId?: string | undefined;
}

export function listDeliveries(store: Store, filter: DeliveryFilter, slice: Slice<number>): Promise<Delivery[]> {
  let query = store.read
    .selectFrom("jobs")
    .innerJoin("events", "events.sequence", "jobs.eventSequence")
    .leftJoin("orders", "orders.id", "jobs.orderId")
    .select(["jobs.id", "queue as subscriber", "state", "tries", "runAt", "errors", "jobs.createdAt", "finishedAt"])
    .select(["events.id as eventId", "events.type as eventType", "events.held", "orders.reference as orderReference"]);
  if (filter.id !== undefined) query = query.where("jobs.id", "=", filter.id);
  // A literal, so that the index of dead letters can serve.
  if (filter.state) query = query.where("state", "=", sql.lit(filter.state));
  if (filter.subscriber) query = query.where(sql`queue || ''`, "=", filter.subscriber);
  if (filter.orderId) query = query.where("jobs.orderId", "=", filter.orderId);
  return newestFirst(query, "jobs.id", slice).execute();
}

export interface JobsToEnd {
  subscriber: string;
  state: "dead" | "held";
  id?: number | undefined;
  action: "retry" | "discard";
}

/** Retries or discards a subscriber's dead letters or held jobs: one, or all. Gives how many. */
export async function endDeadLetters(
  store: Store,
  { subscriber, state, id, action }: JobsToEnd,
  now: number,
): Promise<number> {
  const changes =
    action === "retry"
      ? ({ state: "queued", runAt: now, tries: 0 } as const)
      : ({ state: "discarded", finishedAt: now } as const);
  let count = 0;
  // Each job is passed once, or a bulk retry would chase jobs that die again.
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
  const horizon = await store.horizon("events");
  let count = 0;
  for (let from = after; from < horizon; from += SLICE) {
    const insert = sql`
      insert into ${store.table("jobs")} (queue, event_sequence, order_id, state, run_at, created_at)
      select subscriber.name, event.sequence, event.order_id, ${sql.raw(stateAndTime(String(now)))}, cast(${now} as bigint)
      from ${store.table("events")} as event cross join ${store.table("subscribers")} as subscriber
      where subscriber.name = ${subscriber} and event.sequence > ${from} and event.sequence <= ${Math.min(from + SLICE, horizon)}
        and (${sql.raw(WANTS_EVENT)})
      order by event.sequence`;
    count += Number(
      (await store.write((transaction) => insert.execute(transaction), queueLock(subscriber))).numAffectedRows,
    );
    await new Promise(setImmediate);
  }
  return count;
}

/** Stores tasks that are not there yet, and calls forward those that are due later. */
export async function scheduleTasks(store: Store, tasks: Task[], now: number): Promise<void> {
  if (tasks.length === 0) return;
  const rows = tasks.map(
    ({ queue, key, payload, runAt }) =>
      sql`(${queue}, ${key}, ${payload && JSON.stringify(payload)}, ${runAt}, ${now})`,
  );
  const [before = "", after = ""] = scheduling("\0").replaceAll("@", `"${store.schema}".`).split("\0");
  await store.write(
    (transaction) => sql`${sql.raw(before)} values ${sql.join(rows)} ${sql.raw(after)}`.execute(transaction),
    "tasks",
  );
}

/** The tasks among these that are not stored. */
export async function missingTasks(store: Store, tasks: Task[]): Promise<Task[]> {
  const missing: Task[] = [];
  for (const task of tasks) {
    const stored = store.read
      .selectFrom("jobs")
      .select("id")
      .where("queue", "=", task.queue)
      .where("task", "=", task.key);
    if (!(await stored.executeTakeFirst())) missing.push(task);
  }
  return missing;
}
