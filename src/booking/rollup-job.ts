import { messageOf } from "../domain/errors.ts";
import { UPKEEP_QUEUE } from "../domain/queues.ts";
import type { Task } from "../domain/records.ts";
import { MINUTE } from "../domain/time.ts";
import { rollUp } from "../store/reports/rollups.ts";
import type { Engine } from "./engine.ts";

export const ROLLUP_TASK = "rollups";
const EVERY_MS = 10 * MINUTE;
/** A reader rolls up what the task has not, and can do about this many rows before a person notices. */
const EVERY_ROWS = 5000;

export async function runRollups({ store, clock }: Engine): Promise<number> {
  await rollUp(store);
  return clock.now() + EVERY_MS;
}

/** Calls the task forward when this node is busy. */
export function scheduleRollupsWhenBusy(
  { booker, clock, logger }: Engine,
  schedule: (task: Task) => Promise<void>,
): void {
  let rows = 0;
  booker.onCommit(({ changes: { appended } }) => {
    rows += appended.postings.length + appended.notices.length;
    if (rows < EVERY_ROWS) return;
    rows = 0;
    schedule({ queue: UPKEEP_QUEUE, key: ROLLUP_TASK, payload: null, runAt: clock.now() }).catch((error: unknown) => {
      logger.warn({ error: messageOf(error) }, "the rollups could not be called forward");
    });
  });
}
