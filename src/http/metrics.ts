// What Prometheus scrapes. Labels hold only configured names and our own codes, never anything that a caller sent.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { App } from "../app.ts";
import { problemsOf } from "../collection/health/problems.ts";
import { lookupQueue, sweepQueue, UPKEEP_QUEUE } from "../domain/queues.ts";
import { ACCOUNT_PROBLEM_KINDS, CASE_KINDS } from "../domain/records.ts";
import { SECOND } from "../domain/time.ts";
import { resolvesWithin } from "../runtime/repeat.ts";
import type { Samples } from "../booking/commit-counters.ts";
import { storedAccounts } from "../store/records/accounts.ts";
import { storedFailures } from "../store/records/failures.ts";
import { deadLetterCounts } from "../store/jobs/dead-letters.ts";
import { firstRunTimes } from "../store/jobs/job-claims.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { lastActivity, openCaseCounts } from "../store/reports/overview.ts";

/** Within the ten seconds that Prometheus waits by default. */
const DATABASE_TIMEOUT_MS = 8 * SECOND;

interface MetricOptions {
  name: string;
  help: string;
  labelNames: string[];
  registers: Registry[];
}

export interface Metrics {
  contentType: string;
  read(): Promise<string>;
}

export function metricsOf(app: App): Metrics {
  const { store, clock, booker } = app.engine;
  // The global registry belongs to the shop's process.
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  const options = (name: string, help: string, ...labelNames: string[]): MetricOptions => ({
    name: `paidonce_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = (...given: Parameters<typeof options>): ((samples: Samples) => void) =>
    setterFor(new Counter(options(...given)));
  const gauge = (...given: Parameters<typeof options>): ((samples: Samples) => void) =>
    setterFor(new Gauge(options(...given)));

  const notices = counter(
    "notices_total",
    "Callbacks and lookups that this node stored.",
    "account",
    "source",
    "outcome",
  );
  const payments = counter("payments_total", "Payments that this node booked.", "account", "source", "state");
  const rejections = counter("rejections_total", "Callbacks that this node refused as not authentic.", "account");
  const up = gauge("database_up", "Whether the database answered this scrape.");
  const lastCallback = gauge(
    "last_callback_timestamp_seconds",
    "The last authentic callback, or else the account's first start.",
    "account",
  );
  const lastPayment = gauge(
    "last_payment_timestamp_seconds",
    "The latest payment, or else the account's first start.",
    "account",
  );
  const lastSweep = gauge("last_sweep_timestamp_seconds", "How far the provider's listing has been read.", "account");
  const paused = gauge("account_paused", "Whether calls to the provider are held back.", "account");
  const problems = gauge("account_problem", "Whether this has failed, and not worked since.", "account", "kind");
  const cases = gauge("open_cases", "Cases that wait for a person.", "kind");
  const deadLetters = gauge("dead_letters", "Deliveries that were given up on.", "subscriber");
  const oldestJob = gauge(
    "oldest_due_job_seconds",
    "How long the oldest job that is due has waited for a worker.",
    "queue",
  );

  const buckets = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
  const waits = new Histogram({
    ...options("commit_wait_seconds", "For each commit, its first callback's wait."),
    buckets,
  });
  booker.onCommit(({ changes }) => {
    const first = changes.appended.notices.find(({ source }) => source === "callback");
    if (first) waits.observe((clock.now() - first.receivedAt) / SECOND);
  });

  async function setDatabaseGauges(): Promise<void> {
    const [stored, activity, failures, open, dead, due] = await Promise.all([
      storedAccounts(store.read),
      lastActivity(store),
      storedFailures(store),
      openCaseCounts(store),
      deadLetterCounts(store),
      queuesOf(app).then((queues) => firstRunTimes(store, queues)),
    ]);
    const now = clock.now();
    const accounts = stored
      .filter(({ retiredAt }) => retiredAt === null)
      .map((account) => ({ ...account, ...activity.find(({ name }) => name === account.name) }));
    const each = (valueOf: (account: (typeof accounts)[number]) => number | null): Samples =>
      accounts.flatMap((account): Samples => {
        const value = valueOf(account);
        return value === null ? [] : [[{ account: account.name }, value]];
      });
    lastCallback(each(({ lastCallbackAt, createdAt }) => (lastCallbackAt ?? createdAt) / SECOND));
    lastPayment(each(({ lastPaymentAt, createdAt }) => (lastPaymentAt ?? createdAt) / SECOND));
    lastSweep(each(({ sweptTo }) => sweptTo && sweptTo / SECOND));
    paused(each(({ nextCallAt }) => Number(nextCallAt > now)));
    problems(
      [...app.clients.values()].flatMap(({ account, origin }): Samples => {
        const kinds = problemsOf(account, origin, failures).map(({ kind }) => kind);
        return ACCOUNT_PROBLEM_KINDS.map((kind) => [{ account: account.name, kind }, Number(kinds.includes(kind))]);
      }),
    );
    cases(CASE_KINDS.map((kind) => [{ kind }, open.find((row) => row.kind === kind)?.count ?? 0]));
    deadLetters(dead.map(({ subscriber, count }) => [{ subscriber }, count]));
    oldestJob(due.map(({ queue, runAt }) => [{ queue }, Math.max(now - (runAt ?? now), 0) / SECOND]));
  }

  return {
    contentType: registry.contentType,
    async read() {
      // In an outage the scrape still succeeds, and the gauges read from the database keep their last values.
      const answered = await resolvesWithin(DATABASE_TIMEOUT_MS, setDatabaseGauges()).catch(() => false);
      up([[{}, Number(answered)]]);
      notices(app.totals.notices());
      payments(app.totals.payments());
      rejections(
        Array.from(app.clients.keys(), (account) => [{ account }, app.intake.rejections.totals.get(account) ?? 0]),
      );
      return registry.metrics();
    },
  };
}

async function queuesOf({ engine, clients }: App): Promise<string[]> {
  const subscribers = (await storedSubscribers(engine.store)).map(({ name }) => name);
  return [
    UPKEEP_QUEUE,
    ...subscribers,
    ...[...clients.keys()].flatMap((name) => [lookupQueue(name), sweepQueue(name)]),
  ];
}

function setterFor(metric: Counter | Gauge): (samples: Samples) => void {
  return (samples) => {
    metric.reset();
    for (const [labels, value] of samples) metric.inc(labels, value);
  };
}
