import { repeat, resolvesWithin } from "../runtime/repeat.ts";
import { dueQueues } from "../store/jobs/job-claims.ts";
import type { Queue } from "./queue.ts";
import type { JobRun } from "./job-run.ts";
import { Worker, type WorkerParts } from "./worker.ts";

/** How long `idle` waits for one call of the shop's code, which may be hung. */
const HUNG_AFTER_MS = 1000;

/** Runs this node's workers: continuously after `start`, or for a limited time in `tick`. */
export class Runner {
  private readonly workers = new Map<string, Worker>();
  private readonly parts: WorkerParts;
  private readonly watchers = new Set<() => void>();
  private readonly hung = new WeakSet<JobRun>();
  /** Counts `start` and each `tick` in progress. Workers claim jobs while it is above zero. */
  private activations = 0;
  private stopPolling: (() => void) | undefined;

  constructor(queues: Queue[], parts: WorkerParts) {
    this.parts = parts;
    const changed = (): void => this.watchers.forEach((watcher) => watcher());
    for (const queue of queues) this.workers.set(queue.name, new Worker(queue, parts, changed));
  }

  /** `pollMs` is how often to check for jobs that other nodes wrote. */
  start(pollMs: number | null): void {
    if (this.stopPolling) return;
    const names = [...this.workers.keys()];
    const poll = async (): Promise<void> => this.wake(await dueQueues(this.parts.store, names, this.parts.clock.now()));
    this.stopPolling = pollMs === null ? () => undefined : repeat(pollMs, poll);
    this.activate(names);
  }

  wake(queues: Iterable<string>): void {
    for (const name of queues) this.workers.get(name)?.wake();
  }

  /** Runs the due jobs of `queues`, and any jobs that they create, until none is due or the budget is spent. */
  async tick(budgetMs: number, queues: Iterable<string> = this.workers.keys()): Promise<{ finished: boolean }> {
    this.activate(queues);
    const finished = await this.waitForAll(budgetMs, (worker) => !worker.holdsJobs);
    if (--this.activations === 0) await this.drain(0);
    return { finished };
  }

  /** Running jobs get `graceMs` to end. The rest are given back untried. */
  async stop(graceMs: number): Promise<void> {
    this.stopPolling?.();
    if (this.stopPolling) this.activations--;
    this.stopPolling = undefined;
    await this.drain(graceMs);
  }

  /** For a virtual clock: resolves once everything that is due has run. */
  async idle(): Promise<void> {
    const awaited = ({ activity }: Worker): true | JobRun[] =>
      activity === true || activity.filter((run) => !this.hung.has(run));
    const quiet = (worker: Worker): boolean => {
      const busy = awaited(worker);
      return busy !== true && busy.length === 0;
    };
    for (;;) {
      const shopRuns = [...this.workers.values()].filter(({ queue }) => queue.runsShopCode).map(awaited);
      if (await this.waitForAll(HUNG_AFTER_MS, quiet)) return;
      for (const runs of shopRuns) if (runs !== true) for (const run of runs) this.hung.add(run);
    }
  }

  private activate(queues: Iterable<string>): void {
    this.activations++;
    for (const worker of this.workers.values()) worker.claiming = true;
    this.wake(queues);
  }

  private async drain(graceMs: number): Promise<void> {
    for (const worker of this.workers.values()) worker.stopClaiming();
    if (await this.waitForAll(graceMs, (worker) => !worker.holdsJobs)) return;
    for (const worker of this.workers.values()) if (!worker.claiming) worker.abortRunning();
    await this.waitForAll(null, (worker) => worker.claiming || !worker.holdsJobs);
  }

  private async waitForAll(limitMs: number | null, test: (worker: Worker) => boolean): Promise<boolean> {
    let watcher = (): void => undefined;
    const met = new Promise<void>((resolve) => {
      watcher = () => void ([...this.workers.values()].every(test) && resolve());
    });
    this.watchers.add(watcher);
    watcher();
    try {
      return await (limitMs === null ? met.then(() => true) : resolvesWithin(limitMs, met));
    } finally {
      this.watchers.delete(watcher);
    }
  }
}
