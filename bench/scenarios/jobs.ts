import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { alternate } from "../alternate.ts";
import { get, Run, waitFor } from "../contenders/contender.ts";
import { type Backlog, bullmq, graphile, type JobQueue, ours } from "../contenders/queues.ts";
import { DATABASES } from "../contenders/server.ts";
import { createPaidOnce } from "../programs/built.ts";
import type { Bench, Scenario, Table } from "../scenario.ts";
import { percentile } from "../statistics.ts";
import { whole } from "../time-load.ts";

const ENDPOINT = [`--import=${import.meta.resolve("tsx")}`, join(import.meta.dirname, "../programs/endpoint.ts")];

type Counted = { work: Backlog["work"]; done(): Promise<number> };

/** The first queue is the baseline. */
async function compareDrains(
  bench: Bench,
  queues: JobQueue[],
  count: number,
  prepare: (run: Run) => Promise<Counted>,
): Promise<Table> {
  const results = await alternate(bench, queues, async (queue) => {
    await using run = new Run(bench);
    const { work, done } = await prepare(run);
    const draining = await queue.fill(run, { count, concurrency: 64, work });
    const startedAtMs = performance.now();
    await draining.start();
    await waitFor(async () => (await done()) >= count);
    const rate = (count * 1000) / (performance.now() - startedAtMs);
    await draining.stop();
    assert.equal(await done(), count);
    return { rate };
  });
  const [baseline] = results;
  return [...results].map(([{ name }, { rate }]) => ({
    Queue: name,
    "Jobs a second": whole(rate),
    [`Against ${baseline?.[0].name}`]: (rate / (baseline?.[1].rate ?? NaN)).toFixed(2),
  }));
}

export const drain: Scenario = {
  name: "drain",
  about: "Draining 30,000 jobs that do nothing, timed to the last one's handler.",
  run: (bench) =>
    compareDrains(bench, [graphile, bullmq, ...DATABASES.map(ours)], bench.sized(30_000), async () => {
      let done = 0;
      return { work: () => void done++, done: async () => done };
    }),
};

export const deliveries: Scenario = {
  name: "deliveries",
  about: "Draining 15,000 jobs to an HTTP endpoint, 64 at a time. BullMQ uses fetch, and signs nothing.",
  run: (bench) =>
    compareDrains(bench, [bullmq, ...DATABASES.map(ours)], bench.sized(15_000), async (run) => {
      const port = await run.startServer((port) => [...ENDPOINT, String(port)]);
      return { work: `http://127.0.0.1:${port}/paid`, done: async () => Number(await get(port, "/")) };
    }),
};

export const handlerDelay: Scenario = {
  name: "handler-delay",
  about: "On an idle system, from a payment's commit to the call of its handler.",
  async run(bench) {
    const results = await alternate(bench, DATABASES, async ({ create }) => {
      await using run = new Run(bench);
      let called: (atMs: number) => void = () => undefined;
      const pay = await createPaidOnce({
        mode: "test",
        database: await create(run),
        accounts: { partner: { provider: "hmac", secret: "only-for-the-benchmark" } },
        subscribers: { shop: { events: ["order.paid"], handle: () => called(performance.now()) } },
      });
      run.defer(() => pay.close());
      await pay.start();
      const delaysMs: number[] = [];
      for (let index = 0; index < bench.sized(100); index++) {
        const terms = { amount: "1", currency: "KES" };
        await pay.orders.create({ reference: `A${index}`, ...terms });
        await sleep(10);
        const calledAtMs = new Promise<number>((resolve) => (called = resolve));
        await pay.payments.create({ account: "partner", transactionId: `T${index}`, order: `A${index}`, ...terms });
        const committedAtMs = performance.now();
        delaysMs.push((await calledAtMs) - committedAtMs);
      }
      return { p50: percentile(delaysMs, 50), p99: percentile(delaysMs, 99) };
    });
    return [...results].map(([{ name }, { p50, p99 }]) => ({
      Database: name,
      p50: `${p50.toFixed(1)} ms`,
      p99: `${p99.toFixed(1)} ms`,
    }));
  },
};
