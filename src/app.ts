// Wires the store, the booker, intake and the job queues together.
import { connect } from "./collection/connect.ts";
import { expireOrders } from "./collection/expiry.ts";
import { checkCallbacks } from "./collection/health/callbacks.ts";
import { updateProblemCases } from "./collection/health/cases.ts";
import { checkLookup, LOOKUP_CHECK_EVERY_MS } from "./collection/health/lookup.ts";
import { ProviderClient } from "./collection/provider-client.ts";
import { lookupJobs } from "./collection/lookups.ts";
import { runPairing } from "./booking/pairing-job.ts";
import { reviewRestores } from "./collection/restores.ts";
import { listedPages, listingOf, sweepJobs, sweepTask } from "./collection/sweeps.ts";
import type { Config } from "./config/config.ts";
import { registerAccounts } from "./config/stored-accounts.ts";
import { OrderWatch } from "./delivery/order-watch.ts";
import { deliveryQueue } from "./delivery/queues.ts";
import { reviewSubscribers } from "./delivery/review.ts";
import type { AccountRules, RestoreWindow } from "./domain/unit-of-work.ts";
import { PaidOnceError } from "./domain/errors.ts";
import { EXPIRY_TASK, lookupQueue, PAIRING_QUEUE, PAIRING_TASK, UPKEEP_QUEUE } from "./domain/queues.ts";
import type { Task } from "./domain/records.ts";
import { DAY, HOUR, MINUTE, SECOND } from "./domain/time.ts";
import { Intake } from "./intake/intake.ts";
import { rereadHeldNotices } from "./intake/contents.ts";
import { decideUpgradeHolds } from "./intake/upgrade.ts";
import type { Queue } from "./jobs/queue.ts";
import { recurringQueue, type RecurringTasks } from "./jobs/recurring.ts";
import { Runner } from "./jobs/runner.ts";
import { dailyQueue, dailyTask, type ListFor } from "./reconciliation/daily-queue.ts";
import { systemClock, type Clock } from "./runtime/clock.ts";
import { idMaker, systemRandom, type Random } from "./runtime/ids.ts";
import { createLogger, type Logger } from "./runtime/logger.ts";
import { networkTransport, type Transport } from "./runtime/transport.ts";
import type { Engine } from "./booking/engine.ts";
import { scheduleRollupsWhenBusy, runRollups, ROLLUP_TASK } from "./booking/rollup-job.ts";
import { Booker } from "./booking/booker.ts";
import { CommitCounters } from "./booking/commit-counters.ts";
import type { StoredAccount } from "./store/records/accounts.ts";
import { storeSubscribers } from "./store/jobs/subscribers.ts";
import { missingTasks, scheduleTasks } from "./store/jobs/tasks.ts";
import { migrate, requireMigrated } from "./store/migrations/migrate.ts";
import { purge } from "./store/jobs/purge.ts";
import { detectRestore } from "./store/booking/restores.ts";
import { openStore } from "./store/open.ts";
import type { Store } from "./store/store.ts";
import { reopenOldNodesCallbacks } from "./store/booking/upgrade.ts";

const JOB_POLL_MS = 250;
const RETENTION_MS = 7 * DAY;
const STOP_GRACE_MS = 5 * SECOND;
const AFTER_CALLBACK_BUDGET_MS = 25 * SECOND;

/** What tests and simulations may put in place of the real thing. */
export interface Runtime {
  /** A virtual clock is told, through `onIdle`, how to wait for the work that its timers start. */
  clock?: Clock & { onIdle?(wait: () => Promise<void>): () => void };
  random?: Random;
  transport?: Transport;
  logger?: Logger;
  store?: Store;
  /** This is the only node, so there is no need to look for others' jobs. */
  alone?: boolean;
}

export async function openApp(config: Config, runtime: Runtime = {}): Promise<App> {
  const { mode } = config;
  const { clock = systemClock, random = systemRandom, transport = networkTransport() } = runtime;
  const logger = runtime.logger ?? (await createLogger(config.logLevel));
  const store = runtime.store ?? (await openStore(config.database, config.schema));
  try {
    await (config.migrate ? migrate(store, mode) : requireMigrated(store, mode));
    await detectRestore(store, clock.now());
    const stored = await registerAccounts(store, config.accounts, clock.now());
    await storeSubscribers(store, config.subscribers);
    const accounts = new Map(stored.map((account) => [account.name, rulesFor(account, config)]));
    const newId = idMaker(clock, random);
    const restoreWindows: RestoreWindow[] = [];
    const booker = new Booker(store, () => ({ now: clock.now(), mode, accounts, restoreWindows, newId }));
    const engine = { mode, accounts, store, booker, restoreWindows, clock, random, transport, logger };
    const app = new App(config, engine, stored, runtime);
    await reviewRestores(engine);
    await decideUpgradeHolds(engine, [...app.clients.keys()]);
    await reopenOldNodesCallbacks(store);
    for (const { account } of app.clients.values()) await rereadHeldNotices(engine, account, config.proxies);
    return app;
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** An account that has been retired has no settings, but its payments can still be assigned and refunded. */
function rulesFor({ name, origin }: StoredAccount, { accounts }: Config): AccountRules {
  const settings = accounts.find((account) => account.name === name);
  const { provider, claims = "all", walkIns = "case", baseUrl = null } = settings ?? {};
  const canAsk = baseUrl !== null && (provider?.lookup ?? provider?.listing) !== undefined;
  return { name, origin, claims, walkIns, canAsk, ...provider?.traits };
}

export class App {
  readonly config: Config;
  readonly engine: Engine;
  readonly clients = new Map<string, ProviderClient>();
  readonly intake: Intake;
  readonly orderWatch: OrderWatch;
  readonly runner: Runner;
  readonly totals = new CommitCounters();
  private readonly runtime: Runtime;
  /** The recurring tasks, with when each first runs. */
  private readonly recurring: Task[] = [];
  private readonly removeIdleHook: (() => void) | undefined;
  private readonly stopping = new AbortController();
  private closing: Promise<void> | undefined;

  constructor(config: Config, engine: Engine, stored: StoredAccount[], runtime: Runtime) {
    this.config = config;
    this.engine = engine;
    this.runtime = runtime;
    for (const settings of config.accounts) {
      const { createdAt = engine.clock.now(), origin = settings.name } =
        stored.find(({ name }) => name === settings.name) ?? {};
      const account = connect(engine, settings, config.publicUrl, createdAt);
      this.clients.set(settings.name, new ProviderClient(engine, account, origin));
    }
    const accounts = new Map(Array.from(this.clients, ([name, { account }]) => [name, account]));
    this.intake = new Intake(engine, { accounts, proxies: config.proxies, publicUrl: config.publicUrl });
    this.orderWatch = new OrderWatch(engine);
    const deliveries = config.subscribers.map((subscriber) => deliveryQueue(engine, subscriber));
    this.runner = new Runner(
      [
        this.upkeepQueue(),
        this.recurringQueue(PAIRING_QUEUE, { [PAIRING_TASK]: () => runPairing(engine) }),
        ...deliveries,
        ...[...this.clients.values()]
          .flatMap((client) => this.queuesOf(client))
          .map((queue) => ({ ...queue, stopping: this.stopping.signal })),
      ],
      engine,
    );
    engine.booker.onCommit(({ queues }) => this.runner.wake(queues));
    engine.booker.onCommit((committed) => this.totals.add(committed));
    scheduleRollupsWhenBusy(engine, (task) => this.schedule(task));
    this.removeIdleHook = runtime.clock?.onIdle?.(() => this.idle());
  }

  client(account: string): ProviderClient {
    const client = this.clients.get(account);
    if (client) return client;
    throw new PaidOnceError("account_not_found", {
      detail: `No account is named ${JSON.stringify(account)}.`,
      field: "account",
    });
  }

  async start(): Promise<void> {
    if (!this.config.workers) return;
    await this.seedRecurring();
    await this.reviewSubscribers(0);
    this.runner.start(this.runtime.alone ? null : JOB_POLL_MS);
  }

  async tick(budgetMs: number): Promise<{ finished: boolean }> {
    await this.seedRecurring();
    return this.runner.tick(budgetMs);
  }

  /** Runs the lookups and handlers that a callback to this account may have caused. */
  async runJobsAfterCallback(account: string): Promise<void> {
    await this.runner.tick(AFTER_CALLBACK_BUDGET_MS, [
      lookupQueue(account),
      PAIRING_QUEUE,
      ...this.config.subscribers.map(({ name }) => name),
    ]);
  }

  async schedule(...tasks: Task[]): Promise<void> {
    await scheduleTasks(this.engine.store, tasks, this.engine.clock.now());
    this.runner.wake(tasks.map(({ queue }) => queue));
  }

  /** Resolves once all that is due has been done. */
  async idle(): Promise<void> {
    do {
      await this.engine.booker.busy;
      await this.runner.idle();
    } while (this.engine.booker.busy);
  }

  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const { booker, transport, store } = this.engine;
      this.removeIdleHook?.();
      this.orderWatch.close();
      this.stopping.abort();
      await this.runner.stop(STOP_GRACE_MS);
      await booker.busy;
      await this.intake.rejections.flush();
      if (!this.runtime.transport) await transport.close();
      await store.close();
    })());
  }

  private upkeepQueue(): Queue {
    const { store, clock } = this.engine;
    const clients = [...this.clients.values()];
    const tasks: RecurringTasks = {
      [EXPIRY_TASK]: () => expireOrders(this.engine),
      [ROLLUP_TASK]: () => runRollups(this.engine),
      purge: async () => {
        for (const table of ["notices", "jobs"] as const) await purge(store, table, clock.now() - RETENTION_MS);
        return clock.now() + HOUR;
      },
      health: async () => {
        await this.reviewSubscribers(MINUTE);
        await this.intake.rejections.flush();
        await checkCallbacks(this.engine, clients);
        await updateProblemCases(this.engine, clients, { closeRetired: true });
        return clock.now() + 5 * MINUTE;
      },
      lookups: async () => {
        for (const client of clients) await checkLookup(this.engine, client);
        return clock.now() + LOOKUP_CHECK_EVERY_MS;
      },
    };
    return this.recurringQueue(UPKEEP_QUEUE, tasks);
  }

  private recurringQueue(queue: string, tasks: RecurringTasks): Queue {
    for (const key of Object.keys(tasks))
      this.recurring.push({ queue, key, payload: null, runAt: this.engine.clock.now() });
    return recurringQueue(queue, tasks);
  }

  private queuesOf(client: ProviderClient): Queue[] {
    const { engine, config } = this;
    const { account } = client;
    const { clock } = engine;
    const listing = listingOf(account);
    const firstRunAt = clock.now() + (account.since === null ? config.polling.after : 0);
    const queues = [lookupJobs(engine, client, () => this.schedule(sweepTask(account.name, clock.now())))];
    if (listing) {
      this.recurring.push(sweepTask(account.name, firstRunAt));
      queues.push(sweepJobs(engine, client, config.polling.sweepEvery));
    }
    if (listing || account.statements.length > 0) {
      const listFor: ListFor = (running) => (window) =>
        listedPages(engine, client, window, (delayMs) => running.sleep(delayMs));
      this.recurring.push(dailyTask(account.name, firstRunAt));
      queues.push(dailyQueue(engine, account, config.reconciliation.at, listing && listFor));
    }
    return queues;
  }

  private async seedRecurring(): Promise<void> {
    await this.schedule(...(await missingTasks(this.engine.store, this.recurring)));
    this.recurring.length = 0;
  }

  private reviewSubscribers(overdueMs: number): Promise<void> {
    return reviewSubscribers(this.engine, new Set(this.config.subscribers.map(({ name }) => name)), overdueMs);
  }
}
