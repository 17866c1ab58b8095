import { HOUR, SECOND } from "../domain/time.ts";
import type { JobResult, Job } from "../store/jobs/job-claims.ts";

export type { Job };

export interface Running {
  /** Aborts when the job runs out of time, loses its lease or is cut short by a stop. */
  readonly signal: AbortSignal;
  sleep(delayMs: number): Promise<void>;
}

/** How a job that did not fail asks to run again. Undefined means that it is done. */
export type Requeue = Extract<JobResult, { type: "again" | "untried" }> | undefined;

/** One kind of job. Each queue has its own limits, so that a slow one delays no other. */
export interface Queue {
  name: string;
  concurrency: number;
  timeoutMs: number;
  /** The waits between tries, after which a job is a dead letter. Unset, it is tried for ever. */
  retryWaitsMs?: readonly number[];
  /** Its jobs may hang, so `Runner.idle` waits for them only briefly. */
  runsShopCode?: boolean;
  /** Once this aborts, a sleeping job goes back to the queue instead of delaying the shutdown. */
  stopping?: AbortSignal;
  run(job: Job, running: Running): Promise<Requeue>;
  /** Nothing is claimed before this time. */
  pausedUntil?(): number;
  /** Called after the commit that made a dead letter. */
  onDeadLetter?(): Promise<void>;
}

export class JobFailure extends Error {
  /** The minimum wait, or `never` for a dead letter at once. */
  readonly retryAfterMs: number | "never";

  constructor(message: string, retryAfterMs: number | "never") {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

export const LONGEST_WAIT_MS = 6 * HOUR;

/** 2 s, 8 s, 32 s and so on, after the first, second and third failure. */
export function backoffMs(failures: number, capMs = LONGEST_WAIT_MS): number {
  return Math.min(2 * SECOND * 4 ** (failures - 1), capMs);
}

/** Nineteen waits, which come to a little over three days. */
export const DEFAULT_RETRY_WAITS_MS = Array.from({ length: 19 }, (_wait, index) => backoffMs(index + 1));
