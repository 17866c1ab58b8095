import { messageOf } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Random } from "../runtime/ids.ts";
import type { Logger } from "../runtime/logger.ts";
import { completeAndClaim, type JobResult } from "../store/jobs/job-claims.ts";
import type { Store } from "../store/store.ts";
import type { Job, Queue } from "./queue.ts";
import { JobRun, type JobRunParts } from "./job-run.ts";

// Short, so that a crashed node's jobs soon run elsewhere. A live worker renews it for as long as a job takes.
const LEASE_MS = 10 * SECOND;
const RENEW_AFTER_MS = 3 * SECOND;
const MAX_LEASED = 500;
const RETRY_MS = SECOND;

export interface WorkerParts {
  store: Store;
  booker: { currentBatch: Promise<void> };
  clock: Clock;
  random: Random;
  logger: Logger;
}

/** Claims and runs one queue's jobs on this node. A claim leases a job, so that no other worker runs it. */
export class Worker {
  readonly queue: Queue;
  /** While false, the worker claims nothing new but still stores the results of its jobs. */
  claiming = false;
  private readonly parts: WorkerParts;
  private readonly runParts: JobRunParts;
  private readonly onChange: () => void;
  private readonly lease: string;
  private ready: Job[] = [];
  private readonly running = new Set<JobRun>();
  private results: [Job, JobResult][] = [];
  /** Every lease held is valid until this time plus `LEASE_MS`. */
  private renewedAt = 0;
  private mayHaveJobs = false;
  private looping = false;
  private claimRequested = false;
  private cancelTimer: (() => void) | undefined;
  private nextAt: number | null = null;

  constructor(queue: Queue, parts: WorkerParts, onChange: () => void) {
    this.queue = queue;
    this.parts = parts;
    this.onChange = onChange;
    this.lease = parts.random.uuid().slice(-12);
    this.runParts = { queue, ...parts, onEnd: this.recordResult.bind(this), onSleep: onChange };
  }

  /** The runs that are not sleeping, or `true` while a claim is in progress. */
  get activity(): true | JobRun[] {
    return this.looping || [...this.running].filter((running) => !running.sleeping);
  }

  get holdsJobs(): boolean {
    return this.looping || this.running.size > 0;
  }

  wake(): void {
    this.mayHaveJobs = true;
    if (this.claiming) this.requestClaim();
  }

  /** Jobs that were claimed but have not started go back to the queue. */
  stopClaiming(): void {
    this.claiming = false;
    this.requestClaim();
  }

  abortRunning(): void {
    for (const running of [...this.running]) running.abort(new Error("The worker is stopping."), { type: "untried" });
  }

  private recordResult(run: JobRun, result: JobResult): void {
    this.running.delete(run);
    this.results.push([run.job, result]);
    if (result.type === "failed") {
      const { id, tries } = run.job;
      const facts = { queue: this.queue.name, job: id, tries, error: result.errors.at(-1)?.message };
      this.parts.logger.warn(facts, result.retryAt === null ? "job is a dead letter" : "job failed");
    }
    this.mayHaveJobs = true;
    this.requestClaim();
    this.startReady();
  }

  private startReady(): void {
    while (this.claiming && this.running.size < this.queue.concurrency && this.ready.length > 0) {
      // If the process froze, the leases may have passed to another worker. Renew them before starting.
      if (this.parts.clock.now() >= this.renewedAt + LEASE_MS) return this.requestClaim();
      const run = new JobRun(this.ready.shift() as Job, this.runParts);
      this.running.add(run);
      run.start();
    }
  }

  private requestClaim(): void {
    this.claimRequested = true;
    if (this.looping) return;
    this.looping = true;
    void this.claimLoop();
  }

  private async claimLoop(): Promise<void> {
    const { store, booker, clock, logger } = this.parts;
    let failed = false;
    while (this.claimRequested && !failed) {
      // Wait, so that jobs that end together share one commit. On SQLite also wait for the booker's batch, so that this
      // claim sees the jobs that it writes.
      await new Promise(setImmediate);
      if (!store.concurrent) await booker.currentBatch;
      this.claimRequested = false;
      await this.claimOnce().catch((error: unknown) => {
        logger.error({ queue: this.queue.name, error: messageOf(error) }, "jobs could not be claimed or ended");
        failed = true;
      });
    }
    this.looping = false;
    this.cancelTimer?.();
    const at = Math.min(
      failed && this.claiming ? clock.now() + RETRY_MS : Infinity,
      !failed && this.running.size + this.ready.length > 0 ? this.renewedAt + RENEW_AFTER_MS : Infinity,
      !failed && this.claiming ? (this.nextAt ?? Infinity) : Infinity,
    );
    const onTimer = (): void => {
      this.mayHaveJobs = true;
      this.requestClaim();
    };
    this.cancelTimer = at === Infinity ? undefined : clock.after(Math.max(at - clock.now(), 1), onTimer);
    this.onChange();
  }

  private async claimOnce(): Promise<void> {
    const { queue, lease } = this;
    const now = this.parts.clock.now();
    if (!this.claiming) for (const job of this.ready.splice(0)) this.results.push([job, { type: "untried" }]);
    const leased = [...this.ready, ...Array.from(this.running, ({ job }) => job)];
    const renew = now >= this.renewedAt + RENEW_AFTER_MS ? leased.map(({ id }) => id) : [];
    const claim = this.claimLimit(now, leased.length);
    if (claim === 0 && renew.length === 0 && this.results.length === 0) return;

    const results = this.results.splice(0);
    if (claim > 0) this.mayHaveJobs = false;
    const request = { queue: queue.name, lease, now, leaseEndsAt: now + LEASE_MS, results, renew, claim };
    const { renewed, claimed, nextAt } = await completeAndClaim(this.parts.store, request).catch((error: unknown) => {
      this.results = [...results.map((each) => safeToRepeat(each, now)), ...this.results];
      throw error;
    });

    if (renew.length > 0 || leased.length === 0) this.renewedAt = now;
    if (renewed.length < renew.length) this.dropLostJobs(new Set(renew.filter((id) => !renewed.includes(id))));
    if (claim > 0) this.nextAt = nextAt;
    if (nextAt !== null && nextAt <= now) this.wake();
    this.ready.push(...claimed);
    if (!this.claiming && claimed.length > 0) this.requestClaim();
    this.startReady();
    if (results.some(([, result]) => result.type === "failed" && result.retryAt === null)) await queue.onDeadLetter?.();
  }

  /** Enough jobs to stay busy for two more claims, judging by how many have just ended. */
  private claimLimit(now: number, leased: number): number {
    const pausedUntil = this.queue.pausedUntil?.() ?? 0;
    if (pausedUntil > now) this.nextAt = pausedUntil;
    if (!this.claiming || !this.mayHaveJobs || pausedUntil > now) return 0;
    const wanted = Math.min(
      this.queue.concurrency + 2 * this.results.length,
      Math.max(MAX_LEASED, this.queue.concurrency),
    );
    if (wanted <= leased) this.nextAt = null;
    return Math.max(wanted - leased, 0);
  }

  private dropLostJobs(lost: Set<number>): void {
    this.ready = this.ready.filter(({ id }) => !lost.has(id));
    for (const running of [...this.running]) {
      if (lost.has(running.job.id)) running.abort(new Error("The job's lease was lost."), { type: "untried" });
    }
    this.results = this.results.filter(([{ id }]) => !lost.has(id));
  }
}

/**
 * A claim that threw may still have committed, and claimed the same task for a new request. Storing the old result
 * again would cancel that request, so the task is run once more instead.
 */
function safeToRepeat([job, result]: [Job, JobResult], now: number): [Job, JobResult] {
  if (job.task === null || (result.type !== "done" && result.type !== "again")) return [job, result];
  return [job, { ...result, type: "again", at: now }];
}
