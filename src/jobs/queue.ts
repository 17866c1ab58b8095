import { HOUR, SECOND } from "../domain/time.ts";
import type { JobResult, Job } from "../store/jobs/job-claims.ts";

export type { Job };

export interface Running {
  /** Aborts when the job runs out of time, loses its lease or is cut short by a stop. */
  readonly signal: AbortSignal;
  /** Waits on the clock. */
  sleep(delayMs: number): Promise<void>;
}

/** What a job that did not fail may ask for. Nothing means that it is done. */
export type Next = Extract<JobResult, { type: "again" | "untried" }> | undefined;

/** One kind of work, with limits of its own, so that it can delay no other. */
export interface Queue {
  name: string;
  concurrency: number;
  timeoutMs: number;
  /** The waits between tries, after which a job is a dead letter. Unset, it is tried for ever. */
  retryWaitsMs?: readonly number[];
  /** It runs the shop's own code, which may never end. */
  foreign?: boolean;
  /** Once this aborts, a job that sleeps is given back, rather than waited for. */
  stopping?: AbortSignal;
  run(job: Job, running: Running): Promise<Next>;
  /** Nothing is claimed before this time. */
  pausedUntil?(): number;
  /** Called after the commit that made a dead letter. */
  onDeadLetter?(): Promise<void>;
}

/** A failure that says more about when to try again. */
export class JobFailure extends Error {
  /** The least wait, or `never` for a dead letter at once. */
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
