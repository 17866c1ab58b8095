import { messageOf } from "../domain/errors.ts";
import { clip } from "../domain/text.ts";
import { isoTime, MINUTE } from "../domain/time.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Random } from "../runtime/ids.ts";
import type { JobResult } from "../store/jobs/job-claims.ts";
import { backoffMs, JobFailure, LONGEST_WAIT_MS, type Job, type Queue, type Running } from "./queue.ts";

export const ERRORS_KEPT = 5;
const MAX_ERROR_LENGTH = 500;
const TASK_WAIT_CAP_MS = 10 * MINUTE;

export interface JobRunParts {
  queue: Queue;
  clock: Clock;
  random: Random;
  onEnd: (run: JobRun, result: JobResult) => void;
  onSleep: () => void;
}

/** One run of one job. Only the first result counts, so a handler that returns after its timeout is ignored. */
export class JobRun implements Running {
  readonly job: Job;
  sleeping = false;
  private readonly parts: JobRunParts;
  private controller: AbortController | undefined;
  private cancelTimer: (() => void) | undefined;
  private ended = false;

  constructor(job: Job, parts: JobRunParts) {
    this.job = job;
    this.parts = parts;
  }

  // Created lazily: most handlers never use it, and it costs more than an empty job.
  get signal(): AbortSignal {
    return (this.controller ??= new AbortController()).signal;
  }

  start(): void {
    const { queue, clock } = this.parts;
    // A claim counts as a try, so a job that keeps crashing its worker becomes a dead letter too.
    if (queue.retryWaitsMs && this.job.tries > queue.retryWaitsMs.length + 1) {
      return this.fail(new Error("The worker stopped during the last try."));
    }
    this.cancelTimer = clock.after(queue.timeoutMs, () =>
      this.abort(new Error(`It did not end within ${queue.timeoutMs} ms.`)),
    );
    queue.run(this.job, this).then(
      (next) => this.end(next ?? { type: "done" }),
      (error: unknown) => this.fail(error),
    );
  }

  async sleep(delayMs: number): Promise<void> {
    const { signal } = this;
    const { stopping } = this.parts.queue;
    const release = (): void => this.abort(new Error("The worker is stopping."), { type: "untried" });
    if (stopping?.aborted) release();
    signal.throwIfAborted();
    stopping?.addEventListener("abort", release);
    this.sleeping = true;
    this.parts.onSleep();
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        cancel();
        signal.removeEventListener("abort", wake);
        stopping?.removeEventListener("abort", release);
        this.sleeping = false;
        resolve();
      };
      const cancel = this.parts.clock.after(delayMs, wake);
      signal.addEventListener("abort", wake);
    });
    signal.throwIfAborted();
  }

  /** Without a `result`, the run counts as failed. */
  abort(reason: Error, result?: JobResult): void {
    if (result) this.end(result);
    else this.fail(reason);
    (this.controller ??= new AbortController()).abort(reason);
  }

  private fail(error: unknown): void {
    if (this.ended) return;
    const { queue, clock, random } = this.parts;
    const { tries, errors } = this.job;
    const retryAfter = error instanceof JobFailure ? error.retryAfterMs : 0;
    const waitMs = queue.retryWaitsMs ? queue.retryWaitsMs[tries - 1] : backoffMs(tries, TASK_WAIT_CAP_MS);
    const retryAt =
      waitMs === undefined || retryAfter === "never"
        ? null
        : clock.now() +
          Math.max(waitMs + random.below(Math.floor(waitMs / 5) + 1), Math.min(retryAfter, LONGEST_WAIT_MS));
    const latest = { at: isoTime(clock.now()), message: clip(messageOf(error), MAX_ERROR_LENGTH) };
    this.end({ type: "failed", retryAt, errors: [...errors, latest].slice(-ERRORS_KEPT) });
  }

  private end(result: JobResult): void {
    if (this.ended) return;
    this.ended = true;
    this.cancelTimer?.();
    this.parts.onEnd(this, result);
  }
}
