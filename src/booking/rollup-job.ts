import { messageOf } from "../domain/errors.ts";
import { UPKEEP_QUEUE } from "../domain/queues.ts";
import type { Task } from "../domain/records.ts";
import { MINUTE } from "../domain/time.ts";
import { rollUp } from "../store/reports/rollups.ts";
import type { Engine } from "./engine.ts";

export const ROLLUP_TASK = "rollups";
const EVERY_MS = 10 * MINUTE;
/** A report first rolls up whatever is left, and more rows than this would make it noticeably slow. */
const EVERY_ROWS = 5000;

export async function runRollups({ store, clock }: Engine): Promise<number> {
  await rollUp(store);
  return clock.now() + EVERY_MS;
}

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
      logger.warn({ error: messageOf(error) }, "the rollups could not be scheduled");
    });
  });
}
