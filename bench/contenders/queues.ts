// Job queues, each with a backlog to drain. All run in this process.
import assert from "node:assert/strict";
import { Queue, Worker } from "bullmq";
import { Logger, run as runGraphile, runMigrations } from "graphile-worker";
import { Redis } from "ioredis";
import { query } from "../../scripts/services/postgres.ts";
import { createPaidOnce } from "../programs/built.ts";
import { type Run, waitFor } from "./contender.ts";
import { type Database, WEBHOOK_SECRET } from "./server.ts";

export interface Backlog {
  count: number;
  concurrency: number;
  /** Each job is a call of this function, or a POST to this URL. */
  work: (() => void) | string;
}

export interface Draining {
  start(): Promise<void>;
  /** Resolves once every job is recorded as finished, and throws if one is not. */
  stop(): Promise<void>;
}

export interface JobQueue {
  id: string;
  name: string;
  fill(run: Run, backlog: Backlog): Promise<Draining>;
}

/** About the size of one of our events. */
function payload(index: number): object {
  const order = {
    reference: `order-${index}`,
    status: "paid",
    version: 2,
    amount: "1450.00",
    amountPaid: "1450.00",
    currency: "NGN",
  };
  return {
    id: `evt_${String(index).padStart(32, "0")}`,
    type: "order.paid",
    timestamp: new Date().toISOString(),
    data: { order },
  };
}

function taskFor({ work }: Backlog): (data: unknown) => Promise<void> {
  if (typeof work !== "string") return async () => work();
  return async (data) => void (await (await fetch(work, { method: "POST", body: JSON.stringify(data) })).arrayBuffer());
}

export const bullmq: JobQueue = {
  id: "bullmq",
  name: "BullMQ",
  async fill(run, backlog) {
    const connect = (): Redis => {
      const redis = new Redis(run.bench.redis.url, { maxRetriesPerRequest: null });
      run.defer(() => redis.flushall().finally(() => redis.disconnect()));
      return redis;
    };
    const queue = new Queue("drain", { connection: connect() });
    await queue.addBulk(
      Array.from({ length: backlog.count }, (_, index) => ({
        name: "job",
        data: payload(index),
        opts: { removeOnComplete: true },
      })),
    );
    const task = taskFor(backlog);
    const worker = new Worker("drain", ({ data }) => task(data), {
      connection: connect(),
      concurrency: backlog.concurrency,
      autorun: false,
    });
    await worker.waitUntilReady();
    return {
      start: async () => void worker.run(),
      async stop() {
        await worker.close();
        assert.equal(await queue.getJobCountByTypes("waiting", "active", "failed"), 0);
      },
    };
  },
};

export const graphile: JobQueue = {
  id: "graphile",
  name: "graphile-worker",
  async fill(run, backlog) {
    const shared = { connectionString: await run.createDatabase(), logger: new Logger(() => () => undefined) };
    await runMigrations(shared);
    const spec = `row('job', '${JSON.stringify(payload(0))}', null, null, null, null, null, null)::graphile_worker.job_spec`;
    await query(
      shared.connectionString,
      `select count(*) from graphile_worker.add_jobs(array(select ${spec} from generate_series(1, ${backlog.count}))); analyze`,
    );
    let runner: Awaited<ReturnType<typeof runGraphile>>;
    return {
      async start() {
        // Each of its workers takes a connection, so its own guidance is about this many.
        runner = await runGraphile({
          ...shared,
          concurrency: 24,
          maxPoolSize: 25,
          noHandleSignals: true,
          taskList: { job: taskFor(backlog) },
        });
      },
      async stop() {
        await runner.stop();
        await waitFor(
          async () => (await query(shared.connectionString, "select 1 from graphile_worker.jobs limit 1")).length === 0,
        );
      },
    };
  },
};

export function ours({ id, name, create }: Database): JobQueue {
  return {
    id,
    name: `paidonce on ${name}`,
    async fill(run, { count, concurrency, work }) {
      const target = typeof work === "string" ? { url: work, secret: WEBHOOK_SECRET } : { handle: work };
      const pay = await createPaidOnce({
        mode: "test",
        database: await create(run),
        subscribers: { shop: { ...target, concurrency } },
      });
      run.defer(() => pay.close());
      // Cancelling is the cheapest way to one real event for each order.
      const indexes = Array.from({ length: count }).keys();
      const caller = async (): Promise<void> => {
        for (const index of indexes) {
          await pay.orders.create({ reference: `order-${index}`, amount: "1450.00", currency: "NGN" });
          await pay.orders.cancel(`order-${index}`);
        }
      };
      await Promise.all(Array.from({ length: 128 }, caller));
      return {
        start: () => pay.start(),
        async stop() {
          await pay.tick();
          for (const state of ["queued", "running", "dead"] as const)
            assert.deepEqual((await pay.jobs.list({ state, limit: 1 })).data, []);
        },
      };
    },
  };
}
