import { openApp, type App } from "../app.ts";
import { configFrom } from "../config/config.ts";
import { wholeNumber } from "../config/values.ts";
import { adminFor, type Admin } from "../http/admin.ts";
import { hooksFor, type Hooks } from "../http/hooks.ts";
import { operationsFor, type Operations } from "../operations/index.ts";
import { identifier, parse } from "../operations/input.ts";
import type { PaidOnceOptions } from "./options.ts";

export interface PaidOnce extends Operations {
  /** Takes providers' callbacks. Mount it before any body parser. */
  hooks: Hooks;
  admin: Admin;
  /** The same operations, with acts recorded under this person's name rather than "library". */
  as(name: string): Operations;
  /** Runs jobs until `close`. */
  start(): Promise<void>;
  /** Runs the jobs that are due, for a host with no long-lived process. `finished` is false if time ran out first. */
  tick(options?: { budgetMs?: number }): Promise<{ finished: boolean }>;
  close(): Promise<void>;
}

/** Checks the settings, and opens and migrates the database. It runs no job before `start` or `tick`. */
export async function createPaidOnce<const Subscribers, const Providers>(
  options: PaidOnceOptions<Subscribers, Providers>,
): Promise<PaidOnce> {
  const { logger, clock, ...settings } = options;
  return libraryOver(await openApp(await configFrom(settings), { logger, clock }));
}

export function libraryOver(app: App): PaidOnce {
  return {
    ...operationsFor({ app, name: "library" }),
    hooks: hooksFor(app),
    admin: adminFor(app),
    as: (name) => operationsFor({ app, name: parse(identifier, name, "name") }),
    start: () => app.start(),
    tick: async ({ budgetMs = 25_000 } = {}) => app.tick(parse(wholeNumber(1, 2 ** 31 - 1), budgetMs, "budgetMs")),
    close: () => app.close(),
  };
}
