import { HOUR } from "../domain/time.ts";
import type { Queue } from "./queue.ts";

/** Each returns its next run time. Being jobs, they survive a crash and run on one node at a time. */
export type RecurringTasks = Record<string, () => Promise<number>>;

export function recurringQueue(name: string, tasks: RecurringTasks): Queue {
  return {
    name,
    concurrency: Object.keys(tasks).length,
    timeoutMs: HOUR,
    async run({ task }) {
      const run = tasks[task ?? ""];
      return run && { type: "again", at: await run() };
    },
  };
}
