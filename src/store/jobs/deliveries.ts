// The jobs that carry events to subscribers, as people see them.
import { sql } from "kysely";
import type { EventType } from "../../domain/records.ts";
import { filterEquals, newestFirst, postFilter, whereIndexed, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";
import type { JobState } from "../tables.ts";
import type { JobError } from "./job-claims.ts";

export const STATE_AND_QUEUE = sql`(state || ' ' || queue)`;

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

/** The subscriber's oldest delivery that has failed at least twice, and will be tried again. */
export async function oldestFailingDelivery(
  store: Store,
  subscriber: string,
): Promise<{ createdAt: number; errors: JobError[] } | undefined> {
  const job = await store.read
    .selectFrom("jobs")
    .select(["createdAt", "errors"])
    .where("queue", "=", subscriber)
    .where("runAt", "is not", null)
    // `tries` counts a try that is still running.
    .where(postFilter(sql`errors is not null and tries >= case state when 'running' then 3 else 2 end`))
    .orderBy(sql`id + 0`)
    .limit(1)
    .executeTakeFirst();
  return job && { createdAt: job.createdAt, errors: JSON.parse(job.errors ?? "[]") as JobError[] };
}

async function deliveryIds(store: Store, filter: DeliveryFilter, slice: Slice<number>): Promise<number[]> {
  const { id, state, subscriber, orderId } = filter;
  const all = store.read.selectFrom("jobs").select("id");
  let queries;
  if (id !== undefined || orderId) {
    let query = orderId ? all.where("orderId", "=", orderId) : all;
    if (id !== undefined) query = query.where("id", "=", id);
    if (state ?? subscriber) query = query.where(filterEquals({ state, queue: subscriber }));
    queries = [newestFirst(query, sql`id + 0`, slice)];
  } else {
    queries = (await statesAndQueues(store))
      .filter((key) => key.startsWith(state ? `${state} ` : "") && key.endsWith(subscriber ? ` ${subscriber}` : ""))
      .map((key) =>
        newestFirst(whereIndexed(store, all.where("eventSequence", "is not", null), STATE_AND_QUEUE, key), "id", slice),
      );
  }
  const rows = await Promise.all(queries.map((query) => query.execute()));
  return rows
    .flatMap((jobs) => jobs.map((job) => job.id))
    .sort((a, b) => b - a)
    .slice(0, slice.limit);
}

/** The distinct values of `STATE_AND_QUEUE` among deliveries, by a skip scan of the index. */
async function statesAndQueues(store: Store): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    with recursive listed (name) as (
      select '' ${sql.raw(store.dialect === "postgres" ? 'collate "C"' : "")}
      union all select (
        select ${STATE_AND_QUEUE} from ${store.table("jobs")}
        where event_sequence is not null and ${STATE_AND_QUEUE} > listed.name order by 1 limit 1
      ) from listed where name is not null
    )
    select name from listed where name <> ''`.execute(store.read);
  return rows.map(({ name }) => name);
}
