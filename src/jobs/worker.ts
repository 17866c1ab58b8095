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
const MAX_HELD = 500;
const AFTER_ERROR_MS = SECOND;

export interface WorkerParts {
  store: Store;
  booker: { currentBatch: Promise<void> };
  clock: Clock;
  random: Random;
  logger: Logger;
}

/** Works one queue on this node. */
export class Worker {
  readonly queue: Queue;
  /** Whether it claims jobs. It ends those that it holds either way. */
  claiming = false;
  private readonly parts: WorkerParts;
  private readonly tryParts: JobRunParts;
  private readonly onChange: () => void;
  private readonly lease: string;
  private ready: Job[] = [];
  private readonly running = new Set<JobRun>();
  private endings: [Job, JobResult][] = [];
  /** Every lease that it holds is good until this time plus `LEASE_MS`. */
  private renewedAt = 0;
  private mayHaveJobs = false;
  private turning = false;
  private woken = false;
  private cancelTimer: (() => void) | undefined;
  private nextAt: number | null = null;

  constructor(queue: Queue, parts: WorkerParts, onChange: () => void) {
    this.queue = queue;
    this.parts = parts;
    this.onChange = onChange;
    this.lease = parts.random.uuid().slice(-12);
    this.tryParts = { queue, ...parts, onEnd: (ended, ending) => this.end(ended, ending), onSleep: onChange };
  }

  /** The tries that are at work, or `true` while it is at the database. */
  get activity(): true | JobRun[] {
    return this.turning || [...this.running].filter((running) => !running.sleeping);
  }

  get holdsJobs(): boolean {
    return this.turning || this.running.size > 0;
  }

  /** Says that there may be jobs to claim. */
  wake(): void {
    this.mayHaveJobs = true;
    if (this.claiming) this.turn();
  }

  /** Claims no more, and gives back what has not started. */
  stopClaiming(): void {
    this.claiming = false;
    this.turn();
  }

  abortRunning(): void {
    for (const running of [...this.running]) running.abort(new Error("The worker is stopping."), { type: "untried" });
  }

  private end(ended: JobRun, ending: JobResult): void {
    this.running.delete(ended);
    this.endings.push([ended.job, ending]);
    if (ending.type === "failed") {
      const facts = {
        queue: this.queue.name,
        job: ended.job.id,
        tries: ended.job.tries,
        error: ending.errors.at(-1)?.message,
      };
      this.parts.logger.warn(facts, ending.retryAt === null ? "job is a dead letter" : "job failed");
    }
    this.mayHaveJobs = true;
    this.turn();
    this.startReady();
  }

  private startReady(): void {
    while (this.claiming && this.running.size < this.queue.concurrency && this.ready.length > 0) {
      // After a freeze these may be another worker's by now. The next turn will tell.
      if (this.parts.clock.now() >= this.renewedAt + LEASE_MS) return this.turn();
      const started = new JobRun(this.ready.shift() as Job, this.tryParts);
      this.running.add(started);
      started.start();
    }
  }

  private turn(): void {
    this.woken = true;
    if (this.turning) return;
    this.turning = true;
    void this.takeTurns();
  }

  private async takeTurns(): Promise<void> {
    const { store, booker, clock, logger } = this.parts;
    let failed = false;
    while (this.woken && !failed) {
      // Jobs that end together share a commit, and so does the claim of those that are about to be written.
      await new Promise(setImmediate);
      if (!store.concurrent) await booker.currentBatch;
      this.woken = false;
      await this.takeOneTurn().catch((error: unknown) => {
        logger.error({ queue: this.queue.name, error: messageOf(error) }, "jobs could not be claimed or ended");
        failed = true;
      });
    }
    this.turning = false;
    this.cancelTimer?.();
    const times = [
      failed && this.claiming ? clock.now() + AFTER_ERROR_MS : Infinity,
      !failed && this.running.size + this.ready.length > 0 ? this.renewedAt + RENEW_AFTER_MS : Infinity,
      !failed && this.claiming ? (this.nextAt ?? Infinity) : Infinity,
    ];
    const at = Math.min(...times);
    const ring = (): void => {
      this.mayHaveJobs = true;
      this.turn();
    };
    this.cancelTimer = at === Infinity ? undefined : clock.after(Math.max(at - clock.now(), 1), ring);
    this.onChange();
  }

  private async takeOneTurn(): Promise<void> {
    const { queue, lease } = this;
    const now = this.parts.clock.now();
    if (!this.claiming) for (const job of this.ready.splice(0)) this.endings.push([job, { type: "untried" }]);
    const held = [...this.ready, ...Array.from(this.running, ({ job }) => job)];
    const renew = now >= this.renewedAt + RENEW_AFTER_MS ? held.map(({ id }) => id) : [];
    const claim = this.room(now, held.length);
    if (claim === 0 && renew.length === 0 && this.endings.length === 0) return;

    const endings = this.endings.splice(0);
    if (claim > 0) this.mayHaveJobs = false;
    const turn = { queue: queue.name, lease, now, leaseEndsAt: now + LEASE_MS, endings, renew, claim };
    const { renewed, claimed, nextAt } = await completeAndClaim(this.parts.store, turn).catch((error: unknown) => {
      this.endings = [...endings.map((ended) => safeToRepeat(ended, now)), ...this.endings];
      throw error;
    });

    if (renew.length > 0 || held.length === 0) this.renewedAt = now;
    if (renewed.length < renew.length) this.drop(new Set(renew.filter((id) => !renewed.includes(id))));
    if (claim > 0) this.nextAt = nextAt;
    if (nextAt !== null && nextAt <= now) this.wake();
    this.ready.push(...claimed);
    if (!this.claiming && claimed.length > 0) this.turn();
    this.startReady();
    if (endings.some(([, ending]) => ending.type === "failed" && ending.retryAt === null)) await queue.onDeadLetter?.();
  }

  /** Enough to stay busy until the turn after next, judging by how many have just ended. */
  private room(now: number, held: number): number {
    const pausedUntil = this.queue.pausedUntil?.() ?? 0;
    if (pausedUntil > now) this.nextAt = pausedUntil;
    if (!this.claiming || !this.mayHaveJobs || pausedUntil > now) return 0;
    const wanted = Math.min(
      this.queue.concurrency + 2 * this.endings.length,
      Math.max(MAX_HELD, this.queue.concurrency),
    );
    if (wanted <= held) this.nextAt = null;
    return Math.max(wanted - held, 0);
  }

  private drop(lost: Set<number>): void {
    this.ready = this.ready.filter(({ id }) => !lost.has(id));
    for (const running of [...this.running]) {
      if (lost.has(running.job.id)) running.abort(new Error("The job's lease was lost."), { type: "untried" });
    }
    this.endings = this.endings.filter(([{ id }]) => !lost.has(id));
  }
}

/**
 * A turn that seemed to fail may have committed, and claimed a task again that was asked for while it ran. To end it a
 * second time would swallow that request, so it runs once more instead.
 */
function safeToRepeat([job, ending]: [Job, JobResult], now: number): [Job, JobResult] {
  if (job.task === null || (ending.type !== "done" && ending.type !== "again")) return [job, ending];
  return [job, { ...ending, type: "again", at: now }];
}
