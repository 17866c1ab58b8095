// Jobs and subscriptions, as people see and mend them.
import { sql } from "kysely";
import type { EventType, Task } from "../domain/records.ts";
import { queueLock, unpark } from "./job-turn.ts";
import { having, newestFirst, walking, type Slice } from "./pages.ts";
import { scheduling, stateAndTime, WANTS_EVENT } from "./settling-sql.ts";
import type { Store } from "./store.ts";
import type { JobState } from "./tables.ts";

const SLICE = 1000;
const LISTED_UNDER = sql`(state || ' ' || queue)`;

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

export async function listDeliveries(store: Store, filter: DeliveryFilter, slice: Slice<number>): Promise<Delivery[]> {
  const ids = await deliveryIds(store, filter, slice);
  const query = store.read
    .selectFrom("jobs")
    .innerJoin("events", "events.sequence", "jobs.eventSequence")
    .leftJoin("orders", "orders.id", "jobs.orderId")
    .select(["jobs.id", "queue as subscriber", "state", "tries", "runAt", "errors", "jobs.createdAt", "finishedAt"])
    .select(["events.id as eventId", "events.type as eventType", "events.held", "orders.reference as orderReference"]);
  return (await query.where(store.among("jobs.id", ids)).execute()).sort((a, b) => b.id - a.id);
}

async function deliveryIds(store: Store, filter: DeliveryFilter, slice: Slice<number>): Promise<number[]> {
  const { id, state, subscriber, orderId } = filter;
  const all = store.read.selectFrom("jobs").select("id");
  let walks;
  if (id !== undefined || orderId) {
    let query = orderId ? all.where("orderId", "=", orderId) : all;
    if (id !== undefined) query = query.where("id", "=", id);
    if (state ?? subscriber) query = query.where(having({ state, queue: subscriber }));
    walks = [newestFirst(query, sql`id + 0`, slice)];
  } else {
    walks = (await listingKeys(store))
      .filter((key) => key.startsWith(state ? `${state} ` : "") && key.endsWith(subscriber ? ` ${subscriber}` : ""))
      .map((key) =>
        newestFirst(walking(store, all.where("eventSequence", "is not", null), LISTED_UNDER, key), "id", slice),
      );
  }
  const rows = await Promise.all(walks.map((walk) => walk.execute()));
  return rows
    .flatMap((jobs) => jobs.map((job) => job.id))
    .sort((a, b) => b - a)
    .slice(0, slice.limit);
}

/** Each state and subscriber that has deliveries, found by hopping along the index. */
async function listingKeys(store: Store): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    with recursive listed (name) as (
      select '' ${sql.raw(store.dialect === "postgres" ? 'collate "C"' : "")}
      union all select (
        select ${LISTED_UNDER} from ${store.table("jobs")}
        where event_sequence is not null and ${LISTED_UNDER} > listed.name order by 1 limit 1
      ) from listed where name is not null
    )
    select name from listed where name <> ''`.execute(store.read);
  return rows.map(({ name }) => name);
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

/** One for each subscriber, with or without any. */
export async function deadLetterCounts(store: Store): Promise<{ subscriber: string; count: number }[]> {
  const counts = [];
  for (const { name } of await storedSubscribers(store)) {
    const dead = store.read
      .selectFrom("jobs")
      .where("eventSequence", "is not", null)
      .where(LISTED_UNDER, "=", `dead ${name}`);
    const { count } = await dead.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow();
    counts.push({ subscriber: name, count });
  }
  return counts;
}

/** When the first job of each queue may be claimed. */
export async function oldestDueJobs(
  store: Store,
  queues: string[],
): Promise<{ queue: string; runAt: number | null }[]> {
  const { rows } = await sql<{ queue: string; runAt: number | null }>`
    select column1 as queue,
      (select min(run_at) from ${store.table("jobs")} where queue = column1 and run_at is not null) as run_at
    from (values ${sql.join(queues.map((queue) => sql`(${queue})`))}) as queues`.execute(store.read);
  return rows;
}
