import { reconciliationQueue } from "../domain/queues.ts";
import type { Task } from "../domain/records.ts";
import { HOUR } from "../domain/time.ts";
import type { Queue, Running } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import type { List } from "./listing-statement.ts";

export type ListFor = (running: Running) => List;

export function dailyTask(account: string, runAt: number): Task {
  return { queue: reconciliationQueue(account), key: "daily", payload: null, runAt };
}

/** `listFor` is null for an account with no listing. The import is deferred to keep start-up fast. */
export function dailyQueue(engine: Engine, account: Account, at: string, listFor: ListFor | null): Queue {
  return {
    name: reconciliationQueue(account.name),
    concurrency: 1,
    timeoutMs: 6 * HOUR,
    async run({ payload }, running) {
      const { reconcileDueDays } = await import("./daily.ts");
      const list = listFor?.(running) ?? null;
      return {
        type: "again",
        ...(await reconcileDueDays(engine, account, { at, list, signal: running.signal }, payload ?? {})),
      };
    },
  };
}
