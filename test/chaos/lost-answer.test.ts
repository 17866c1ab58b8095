import { expect, test } from "vitest";
import { Worker } from "../../src/jobs/worker.ts";
import { scheduleTasks } from "../../src/store/jobs/tasks.ts";
import { databaseUnavailable } from "../../src/store/store.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

test.for(databases)(
  "a task that is asked for while it runs does run again, though the answer to its ending is lost ($name)",
  async (database) => {
    await using shop = await openShop(database);
    const { store, clock } = shop.app.engine;
    const ask = () =>
      scheduleTasks(store, [{ queue: "own", key: "k", payload: null, runAt: clock.now() }], clock.now());
    let runs = 0;
    let loseAnswer = false;
    const write = async (work, lock) => {
      const result = await store.write(work, lock);
      if (!loseAnswer) return result;
      loseAnswer = false;
      throw databaseUnavailable("the connection was cut");
    };
    const run = async () => {
      if (++runs === 1) loseAnswer = await ask().then(() => true);
      return undefined;
    };
    const queue = { name: "own", concurrency: 1, timeoutMs: 60_000, run };
    const worker = new Worker(queue, { ...shop.app.engine, store: { ...store, write } }, () => undefined);
    const rested = () => expect.poll(() => worker.holdsJobs, { timeout: 30_000 }).toBe(false);

    await ask();
    worker.claiming = true;
    worker.wake();
    await rested();
    await shop.clock.advance("1s");
    await rested();

    expect(runs).toBe(2);
  },
);
