import { existsSync } from "node:fs";
import type { App } from "../app.ts";
import { configFrom, type Config } from "../config/config.ts";
import { invalidConfiguration } from "../config/faults.ts";
import { loadConfig } from "../config/file.ts";
import { requireMigrated } from "../store/migrations/migrate.ts";
import { isPostgres, openStore } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import type { GlobalOptions } from "./command.ts";

export async function checkedConfig({ config }: GlobalOptions): Promise<Config> {
  return configFrom(loadConfig(config));
}

/** Opening a SQLite file that is not there would create an empty database. */
export function requireDatabase({ database }: Config): void {
  if (isPostgres(database) || existsSync(database)) return;
  throw invalidConfiguration(
    "database",
    `there is no file at ${database}`,
    "Check the path, or run `paidonce migrate`.",
  );
}

/** For commands that only read the books, or that fix what keeps the app from starting. */
export async function withStore<T>(
  options: GlobalOptions,
  work: (store: Store, config: Config) => Promise<T>,
): Promise<T> {
  const config = await checkedConfig(options);
  requireDatabase(config);
  const store = await openStore(config.database, config.schema);
  try {
    await requireMigrated(store, config.mode);
    return await work(store, config);
  } finally {
    await store.close();
  }
}

/** The app, without workers: the jobs that a command writes are left to the server. */
export async function withApp<T>(options: GlobalOptions, work: (app: App) => Promise<T>): Promise<T> {
  const app = await (await import("../app.ts")).openApp(await checkedConfig(options));
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}
