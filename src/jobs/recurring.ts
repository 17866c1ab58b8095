import { HOUR } from "../domain/time.ts";
import type { Queue } from "./queue.ts";

/** Each gives the time of its next run. As a job, it survives a crash and runs on one node at a time. */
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
