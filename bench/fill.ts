// Large books for the scenarios that need them: filled once in a run, through the real settler, and copied for each use.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../scripts/services/daemon.ts";
import { query } from "../scripts/services/postgres.ts";
import { openApp, type App } from "../src/app.ts";
import { configFrom } from "../src/config/config.ts";
import { ensure } from "../src/domain/working-set.ts";
import { DAY } from "../src/domain/time.ts";
import { systemClock } from "../src/runtime/clock.ts";
import { isPostgres } from "../src/store/open.ts";
import { purge } from "../src/store/jobs/purge.ts";
import { rollUp } from "../src/store/reports/rollups.ts";
import { openSqlite } from "../src/store/sqlite/store.ts";
import type { Run } from "./contenders/contender.ts";
import { type Database, usualSettings } from "./contenders/server.ts";
import { callbackInput, MPESA_ACCOUNT, orderInput, pastSale, WALLET } from "./history.ts";

const SPAN_MS = 90 * DAY;
const KEPT_FOR_MS = 7 * DAY;
/** With its duplicates, one batch. A million sales then leave no quarter of an hour empty. */
const STEP = 110;
const STEPS_BETWEEN_UPKEEP = 200;

type Settings = Record<string, unknown>;

/** The usual settings and an M-Pesa account, without which filled books refuse to start. */
export async function filledSettings(run: Run, database: string): Promise<Settings> {
  const usual = await usualSettings(run, database);
  const mpesa = { provider: "mpesa", urlSecret: "only-for-the-benchmark", shortCode: "600000" };
  return { ...usual, accounts: { ...(usual.accounts as Settings), [MPESA_ACCOUNT]: mpesa } };
}

const originals = new Map<string, Promise<string>>();

/** Gives this run its own copy of books that hold `count` payments. */
export async function filledDatabase(run: Run, { id }: Database, count: number): Promise<string> {
  const { url } = run.bench.postgres;
  const original = await ensure(originals, `${id} ${count}`, async () => {
    // Both places go when the benchmark ends.
    const name = `filled_${count}`;
    if (id === "postgres") await query(url, `create database ${name}`);
    const database = id === "postgres" ? new URL(name, url).href : join(temporaryFolder("filled").path, "paidonce.db");
    await fill(await filledSettings(run, database), count);
    // What autovacuum would have done over those months.
    if (id === "postgres") await query(database, "vacuum analyze");
    return id === "postgres" ? name : database;
  });
  if (id === "postgres") return run.createDatabase(original);
  const copy = join(run.folder, "paidonce.db");
  copyFileSync(original, copy);
  return copy;
}

/** Ninety days of orders and their callbacks, up to now, a tenth of them delivered twice. */
async function fill(settings: Settings, count: number): Promise<void> {
  const config = await configFrom(settings);
  const start = Date.now() - SPAN_MS;
  let now = start;
  // Nothing is timed here, and a crash loses only this.
  const store = isPostgres(config.database) ? undefined : await openSqlite(config.database, "off");
  const app = await openApp(config, { store, clock: { ...systemClock, now: () => now } });
  const { booker } = app.engine;
  try {
    await booker.book(orderInput(WALLET, null, "KES"));
    for (let from = 0; from < count; from += STEP) {
      const sales = Array.from({ length: Math.min(STEP, count - from) }, (_, index) => pastSale(from + index));
      now = start + Math.floor((SPAN_MS * (from + sales.length)) / count);
      const orders = sales.flatMap(({ reference, report: { money } }) =>
        reference === null ? [] : orderInput(reference, money.minor, money.currency),
      );
      await Promise.all(orders.map((input) => booker.book(input)));
      const deliveries = [...sales, ...sales.filter((_sale, index) => index % 10 === 0)];
      await Promise.all(deliveries.map((sale) => booker.book(callbackInput(sale, now))));
      if ((from / STEP) % STEPS_BETWEEN_UPKEEP === 0) await keepUp(app);
    }
    await keepUp(app);
  } finally {
    await app.close();
  }
}

/** What workers would have done meanwhile. Deliveries are only marked as made. */
async function keepUp({ engine: { store, clock } }: App): Promise<void> {
  await store.write((transaction) =>
    transaction
      .updateTable("jobs")
      .set((job) => ({ state: "done", tries: 1, runAt: null, finishedAt: job.ref("createdAt") }))
      .where("runAt", "is not", null)
      .where("eventSequence", "is not", null)
      .execute(),
  );
  await rollUp(store);
  for (const table of ["notices", "jobs"] as const) await purge(store, table, clock.now() - KEPT_FOR_MS);
}
