// A worker's visit to one queue: it ends jobs, renews leases and claims more, all in one commit.
import { sql, type RawBuilder } from "kysely";
import type { StoredEvent } from "../../domain/records.ts";
import type { Queries, Store } from "../store.ts";

export interface JobError {
  at: string;
  message: string;
}

export interface Job {
  id: number;
  /** This try's number. */
  tries: number;
  task: string | null;
  payload: unknown;
  errors: JobError[];
  event: StoredEvent | null;
}

export type JobResult =
  | { type: "done" }
  /** A task that is not over. */
  | { type: "again"; at: number; payload?: object }
  /** A null `retryAt` makes it a dead letter. */
  | { type: "failed"; retryAt: number | null; errors: JobError[] }
  /** It was not tried, so the try is given back. */
  | { type: "untried" };

export interface ClaimRequest {
  queue: string;
  lease: string;
  now: number;
  leaseEndsAt: number;
  endings: [Job, JobResult][];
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

/** Turns on one queue never overlap, so a job cannot be parked behind another just as that one ends. */
export function completeAndClaim(store: Store, turn: ClaimRequest): Promise<ClaimResult> {
  return store.write(async (transaction) => {
    await end(store, transaction, turn);
    const renewed = turn.renew.length > 0 ? await renew(store, transaction, turn) : [];
    return { renewed, ...(turn.claim > 0 ? await claim(store, transaction, turn) : { claimed: [], nextAt: null }) };
  }, queueLock(turn.queue));
}

export function queueLock(queue: string): string {
  return `queue/${queue}`;
}

async function end(store: Store, transaction: Queries, { queue, lease, now, endings }: ClaimRequest): Promise<void> {
  const idsOf = (test: (job: Job, ending: JobResult) => boolean): number[] =>
    endings.filter(([job, ending]) => test(job, ending)).map(([job]) => job.id);
  // A worker that has lost its lease changes nothing.
  const ours = transaction.updateTable("jobs").set({ lease: null, againAt: null }).where("lease", "=", lease);

  const delivered = idsOf((job, { type }) => type === "done" && job.task === null);
  if (delivered.length > 0) {
    await ours.set({ state: "done", runAt: null, finishedAt: now }).where(store.among("id", delivered)).execute();
    await unpark(store, transaction, queue, delivered, now);
  }
  const over = idsOf((job, { type }) => type === "done" && job.task !== null);
  if (over.length > 0) {
    const those = store.among("id", over);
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
  for (const [job, ending] of endings) {
    const one = ours.where("id", "=", job.id);
    if (ending.type === "again") {
      const payload = JSON.stringify(ending.payload ?? job.payload);
      await one.set({ state: "queued", runAt: sooner(ending.at), payload, tries: 0, errors: null }).execute();
    } else if (ending.type === "failed") {
      const next =
        ending.retryAt === null
          ? ({ state: "dead", runAt: null } as const)
          : ({ state: "queued", runAt: sooner(ending.retryAt) } as const);
      await one.set({ ...next, errors: JSON.stringify(ending.errors) }).execute();
    }
  }
}

/** Lets the next job of each of these jobs' orders run. */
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

async function renew(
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

interface ClaimedRow {
  id: number;
  lease: string | null;
  tries: number;
  task: string | null;
  payload: string | null;
  errors: string | null;
  eventSequence: number | null;
}

async function claim(store: Store, transaction: Queries, turn: ClaimRequest): Promise<Omit<ClaimResult, "renewed">> {
  const { queue, lease, now, leaseEndsAt } = turn;
  const jobs = store.table("jobs");
  // A job behind an unfinished one of its order is parked, so that no later claim has to step over it again.
  // SQLite plans a statement anew each time if its limit is a bare parameter.
  const { rows } = await sql<ClaimedRow>`
    with due as materialized (
      select job.id as due_id, job.order_id is not null and job.id > (
        select min(earlier.id) from ${jobs} as earlier
        where earlier.order_id = job.order_id and earlier.queue = job.queue and earlier.finished_at is null
      ) as behind
      from ${jobs} as job where job.queue = ${queue} and job.run_at <= ${now}
      order by job.run_at, job.id limit ${turn.claim} + 0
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
  const events = await eventsAt(
    store,
    transaction,
    ours.flatMap(({ eventSequence }) => eventSequence ?? []),
  );
  const claimed = ours.map(({ id, tries, task, payload, errors, eventSequence }) => ({
    id,
    tries,
    task,
    payload: payload === null ? null : (JSON.parse(payload) as unknown),
    errors: errors === null ? [] : (JSON.parse(errors) as JobError[]),
    event: events.get(eventSequence ?? 0) ?? null,
  }));
  if (rows.length === turn.claim) return { claimed, nextAt: now };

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

/** Those of the queues that had a job to claim at that time. */
export async function dueQueues(store: Store, queues: string[], time: number): Promise<string[]> {
  const firsts = await firstRunTimes(store, queues);
  return firsts.filter(({ runAt }) => runAt !== null && runAt <= time).map(({ queue }) => queue);
}
