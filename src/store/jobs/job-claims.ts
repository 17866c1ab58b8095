// In one commit, a worker stores its job results, renews its leases and claims more jobs.
import { sql, type RawBuilder } from "kysely";
import type { StoredEvent } from "../../domain/records.ts";
import type { Queries, Store } from "../store.ts";
import type { JobRow } from "../tables.ts";

export interface JobError {
  at: string;
  message: string;
}

export interface Job {
  id: number;
  /** Counts this run too. */
  tries: number;
  task: string | null;
  payload: unknown;
  errors: JobError[];
  event: StoredEvent | null;
}

export type JobResult =
  | { type: "done" }
  /** The task runs again at `at`. */
  | { type: "again"; at: number; payload?: object }
  /** A null `retryAt` makes it a dead letter. */
  | { type: "failed"; retryAt: number | null; errors: JobError[] }
  /** The job goes back to the queue, and the run does not count in `tries`. */
  | { type: "untried" };

export interface ClaimRequest {
  queue: string;
  lease: string;
  now: number;
  leaseEndsAt: number;
  results: [Job, JobResult][];
  renew: number[];
  claim: number;
}

export interface ClaimResult {
  /** Of the leases to renew, those that were still ours. */
  renewed: number[];
  claimed: Job[];
  /** When there may be more to claim. */
  nextAt: number | null;
}

/** Takes the queue's lock. Otherwise a job could be parked behind one that is just finishing, and never run. */
export function completeAndClaim(store: Store, request: ClaimRequest): Promise<ClaimResult> {
  return store.write(async (transaction) => {
    await storeResults(store, transaction, request);
    const renewed = request.renew.length > 0 ? await renewLeases(store, transaction, request) : [];
    return {
      renewed,
      ...(request.claim > 0 ? await claimJobs(store, transaction, request) : { claimed: [], nextAt: null }),
    };
  }, queueLock(request.queue));
}

export function queueLock(queue: string): string {
  return `queue/${queue}`;
}

async function storeResults(
  store: Store,
  transaction: Queries,
  { queue, lease, now, results }: ClaimRequest,
): Promise<void> {
  const idsOf = (test: (job: Job, result: JobResult) => boolean): number[] =>
    results.filter(([job, result]) => test(job, result)).map(([job]) => job.id);
  // A worker that has lost its lease changes nothing.
  const ours = transaction.updateTable("jobs").set({ lease: null, againAt: null }).where("lease", "=", lease);

  const delivered = idsOf((job, { type }) => type === "done" && job.task === null);
  if (delivered.length > 0) {
    await ours.set({ state: "done", runAt: null, finishedAt: now }).where(store.among("id", delivered)).execute();
    await unpark(store, transaction, queue, delivered, now);
  }
  const doneTasks = idsOf((job, { type }) => type === "done" && job.task !== null);
  if (doneTasks.length > 0) {
    const those = store.among("id", doneTasks);
    await transaction.deleteFrom("jobs").where(those).where("lease", "=", lease).where("againAt", "is", null).execute();
    await ours
      .set((row) => ({ state: "queued", runAt: row.ref("againAt"), tries: 0 }))
      .where(those)
      .execute();
  }
  const untried = idsOf((_job, { type }) => type === "untried");
  if (untried.length > 0) {
    await ours
      .set((row) => ({ state: "queued", runAt: now, tries: row("tries", "-", 1) }))
      .where(store.among("id", untried))
      .execute();
  }

  const sooner = (at: number): RawBuilder<number> => sql`case when again_at < ${at} then again_at else ${at} end`;
  for (const [job, result] of results) {
    const one = ours.where("id", "=", job.id);
    if (result.type === "again") {
      const payload = JSON.stringify(result.payload ?? job.payload);
      await one.set({ state: "queued", runAt: sooner(result.at), payload, tries: 0, errors: null }).execute();
    } else if (result.type === "failed") {
      const next =
        result.retryAt === null
          ? ({ state: "dead", runAt: null } as const)
          : ({ state: "queued", runAt: sooner(result.retryAt) } as const);
      await one.set({ ...next, errors: JSON.stringify(result.errors) }).execute();
    }
  }
}

/** Makes the next parked job of each finished job's order due. */
export async function unpark(
  store: Store,
  transaction: Queries,
  queue: string,
  finished: number[],
  now: number,
): Promise<void> {
  const jobs = store.table("jobs");
  await sql`
    update ${jobs} set run_at = ${now} where run_at is null and state = 'queued' and id in (
      select (
        select min(later.id) from ${jobs} as later
        where later.order_id = finished.order_id and later.queue = ${queue} and later.finished_at is null
      ) from ${jobs} as finished where ${store.among("finished.id", finished)}
    )`.execute(transaction);
}

async function renewLeases(
  store: Store,
  transaction: Queries,
  { lease, leaseEndsAt, renew }: ClaimRequest,
): Promise<number[]> {
  const kept = transaction
    .updateTable("jobs")
    .set({ runAt: leaseEndsAt })
    .where(store.among("id", renew))
    .where("lease", "=", lease);
  return (await kept.returning("id").execute()).map(({ id }) => id);
}

type ClaimedRow = Pick<JobRow, "lease" | "task" | "payload" | "errors" | "eventSequence"> & Pick<Job, "id" | "tries">;

async function claimJobs(
  store: Store,
  transaction: Queries,
  request: ClaimRequest,
): Promise<Omit<ClaimResult, "renewed">> {
  const { queue, lease, now, leaseEndsAt } = request;
  const jobs = store.table("jobs");
  // An order's events are delivered in sequence, so a job behind an unfinished one is parked (`run_at` null), and later
  // claims skip it. `+ 0`: SQLite replans a statement each time if its limit is a bare parameter.
  const { rows } = await sql<ClaimedRow>`
    with due as materialized (
      select job.id as due_id, job.order_id is not null and job.id > (
        select min(earlier.id) from ${jobs} as earlier
        where earlier.order_id = job.order_id and earlier.queue = job.queue and earlier.finished_at is null
      ) as behind
      from ${jobs} as job where job.queue = ${queue} and job.run_at <= ${now}
      order by job.run_at, job.id limit ${request.claim} + 0
    )
    update ${jobs} set
      state = case when behind then 'queued' else 'running' end,
      run_at = case when behind then null else cast(${leaseEndsAt} as bigint) end,
      lease = case when behind then null else ${lease} end,
      tries = case when behind then tries else tries + 1 end,
      again_at = null
    from due where id = due_id
    returning id, lease, tries, task, payload, errors, event_sequence`.execute(transaction);

  const ours = rows.filter((row) => row.lease !== null).sort((left, right) => left.id - right.id);
  const sequences = ours.flatMap(({ eventSequence }) => eventSequence ?? []);
  const events = await eventsAt(store, transaction, sequences);
  const claimed = ours.map(({ id, tries, task, payload, errors, eventSequence }) => ({
    id,
    tries,
    task,
    payload: payload === null ? null : (JSON.parse(payload) as unknown),
    errors: errors === null ? [] : (JSON.parse(errors) as JobError[]),
    event: events.get(eventSequence ?? 0) ?? null,
  }));
  if (rows.length === request.claim) return { claimed, nextAt: now };

  const waiting = transaction
    .selectFrom("jobs")
    .select("runAt")
    .where("queue", "=", queue)
    .where("runAt", "is not", null);
  return { claimed, nextAt: (await waiting.orderBy("runAt").limit(sql.lit(1)).executeTakeFirst())?.runAt ?? null };
}

async function eventsAt(store: Store, queries: Queries, sequences: number[]): Promise<Map<number, StoredEvent>> {
  if (sequences.length === 0) return new Map();
  const events = await queries.selectFrom("events").selectAll().where(store.among("sequence", sequences)).execute();
  return new Map(events.map((event) => [event.sequence, event]));
}

/** When the first job of each queue may be claimed. */
export async function firstRunTimes(
  store: Store,
  queues: string[],
): Promise<{ queue: string; runAt: number | null }[]> {
  const { rows } = await sql<{ queue: string; runAt: number | null }>`
    select column1 as queue,
      (select min(run_at) from ${store.table("jobs")} where queue = column1 and run_at is not null) as run_at
    from (values ${sql.join(queues.map((queue) => sql`(${queue})`))}) as queues`.execute(store.read);
  return rows;
}

export async function dueQueues(store: Store, queues: string[], time: number): Promise<string[]> {
  const firsts = await firstRunTimes(store, queues);
  return firsts.filter(({ runAt }) => runAt !== null && runAt <= time).map(({ queue }) => queue);
}
