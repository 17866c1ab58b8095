import { repeat, within } from "../runtime/repeat.ts";
import { dueQueues } from "../store/jobs/job-claims.ts";
import type { Queue } from "./queue.ts";
import type { JobRun } from "./job-run.ts";
import { Worker, type WorkerParts } from "./worker.ts";

/** How long `idle` waits for one call of the shop's code, which may be hung. */
const FOREIGN_PATIENCE_MS = 1000;

/** Runs this node's queues, for good after `start`, or for a while in `tick`. */
export class Runner {
  private readonly workers = new Map<string, Worker>();
  private readonly parts: WorkerParts;
  private readonly watchers = new Set<() => void>();
  private readonly waitedOut = new WeakSet<JobRun>();
  /** The start, and each tick, that wants jobs to be claimed. */
  private users = 0;
  private stopLooking: (() => void) | undefined;

  constructor(queues: Queue[], parts: WorkerParts) {
    this.parts = parts;
    const changed = (): void => this.watchers.forEach((watcher) => watcher());
    for (const queue of queues) this.workers.set(queue.name, new Worker(queue, parts, changed));
  }

  /** `lookEveryMs` is how often to look for jobs that other nodes wrote. */
  start(lookEveryMs: number | null): void {
    if (this.stopLooking) return;
    const names = [...this.workers.keys()];
    const look = async (): Promise<void> => this.wake(await dueQueues(this.parts.store, names, this.parts.clock.now()));
    this.stopLooking = lookEveryMs === null ? () => undefined : repeat(lookEveryMs, look);
    this.use(names);
  }

  wake(queues: Iterable<string>): void {
    for (const name of queues) this.workers.get(name)?.wake();
  }

  /** Works until nothing is due, or the budget is spent. It begins with `queues`, and takes on whatever they cause. */
  async tick(budgetMs: number, queues: Iterable<string> = this.workers.keys()): Promise<{ finished: boolean }> {
    this.use(queues);
    const finished = await this.until(budgetMs, (worker) => !worker.holdsJobs);
    if (--this.users === 0) await this.windDown(0);
    return { finished };
  }

  /** Running jobs get `graceMs` to end. The rest are given back untried. */
  async stop(graceMs: number): Promise<void> {
    this.stopLooking?.();
    if (this.stopLooking) this.users--;
    this.stopLooking = undefined;
    await this.windDown(graceMs);
  }

  /** For a virtual clock: resolves once everything that is due has run. */
  async idle(): Promise<void> {
    const awaited = ({ activity }: Worker): true | JobRun[] =>
      activity === true || activity.filter((running) => !this.waitedOut.has(running));
    const quiet = (worker: Worker): boolean => {
      const busy = awaited(worker);
      return busy !== true && busy.length === 0;
    };
    for (;;) {
      const foreign = [...this.workers.values()].filter(({ queue }) => queue.foreign).map(awaited);
      if (await this.until(FOREIGN_PATIENCE_MS, quiet)) return;
      for (const tries of foreign) if (tries !== true) for (const running of tries) this.waitedOut.add(running);
    }
  }

  private use(queues: Iterable<string>): void {
    this.users++;
    for (const worker of this.workers.values()) worker.claiming = true;
    this.wake(queues);
  }

  private async windDown(graceMs: number): Promise<void> {
    for (const worker of this.workers.values()) worker.stopClaiming();
    if (await this.until(graceMs, (worker) => !worker.holdsJobs)) return;
    for (const worker of this.workers.values()) if (!worker.claiming) worker.abortRunning();
    await this.until(null, (worker) => worker.claiming || !worker.holdsJobs);
  }

  private async until(limitMs: number | null, holds: (worker: Worker) => boolean): Promise<boolean> {
    let watcher = (): void => undefined;
    const met = new Promise<void>((resolve) => {
      watcher = () => void ([...this.workers.values()].every(holds) && resolve());
    });
    this.watchers.add(watcher);
    watcher();
    try {
      return await (limitMs === null ? met.then(() => true) : within(limitMs, met));
    } finally {
      this.watchers.delete(watcher);
    }
  }
}
