// The library's settings, as types. The same keys go in the configuration file.
import type { z } from "zod";
import type { commonSchema } from "../config/accounts.ts";
import type { Handler } from "../delivery/subscriber.ts";
import type { EventType } from "../domain/records.ts";
import type { Mode } from "../domain/report.ts";
import type { BUILT_IN_PROVIDERS } from "../providers/index.ts";
import type { Clock } from "../runtime/clock.ts";
import type { LOG_LEVELS, Logger } from "../runtime/logger.ts";

type Common = z.input<typeof commonSchema>;
type BuiltIn = (typeof BUILT_IN_PROVIDERS)[number];

type BuiltInAccount = {
  [Each in BuiltIn as Each["id"]]: { provider: Each["id"] } & Common & z.input<Each["settings"]>;
}[BuiltIn["id"]];

/** An id that is known only when the program runs, such as a simulator's, is checked at start-up instead. */
type SettingsOf<Given> = Given extends { settings: infer Schema }
  ? z.input<Schema>
  : string extends Given
    ? Record<string, unknown>
    : never;

/** An account's settings follow from its `provider`: the id of a built-in one, or what `defineProvider` gave. */
export type AccountOptions<Given = never> =
  BuiltInAccount | ({ provider: Given } & Common & NoInfer<SettingsOf<Given>>);

export interface SubscriberOptions<Events = unknown> {
  /** Default: all. */
  events?: Events & readonly EventType[];
  /** Gets each event at least once. Wrap it in `once` for exactly once. */
  handle?: Handler<Events extends readonly EventType[] ? Events[number] : EventType>;
  /** In place of `handle`: deliver by Standard Webhooks. */
  url?: string;
  secret?: string | string[] | undefined;
  /** Replaces the waits between tries, such as `["1s", "5s"]`. */
  retry?: string[];
  /** For each try. Default `30s`. */
  timeout?: string;
  /** On each node. Default 10. */
  concurrency?: number;
}

export interface PaidOnceOptions<Subscribers = Record<string, unknown>, Providers = Record<string, never>> {
  mode: Mode;
  /** A SQLite file or a `postgres://` URL. Default `./paidonce.db`; an explicit undefined is refused. */
  database?: string | undefined;
  /** Our schema in PostgreSQL. Default `paidonce`. */
  schema?: string | undefined;
  /** False leaves migrating to `paidonce migrate`. */
  migrate?: boolean;
  /** Only the server listens. */
  listen?: string;
  publicUrl?: string | undefined;
  trustProxy?: string[];
  adminKey?: string | string[] | undefined;
  /** False makes `start` do nothing: this node writes jobs and leaves them to others. */
  workers?: boolean;
  logLevel?: (typeof LOG_LEVELS)[number];
  polling?: { after?: string; sweepEvery?: string };
  reconciliation?: { at?: string };
  accounts?: { [Name in keyof Providers]: AccountOptions<Providers[Name]> };
  subscribers?: { [Name in keyof Subscribers]: SubscriberOptions<Subscribers[Name]> };
  /** Your own, such as pino's. Default: JSON lines on standard error. */
  logger?: Logger;
  /** For tests: a `VirtualClock` from `paidonce/testing`. */
  clock?: Clock;
}
