import { z } from "zod";
import type { Subscriber } from "../delivery/subscriber.ts";
import type { Mode } from "../domain/report.ts";
import type { AccountSettings } from "../providers/account.ts";
import { secrets } from "../providers/shared/secrets.ts";
import { AddressList } from "../runtime/addresses.ts";
import { LOG_LEVELS } from "../runtime/logger.ts";
import { isPostgres } from "../store/open.ts";
import { accountFrom } from "./accounts.ts";
import { invalidConfiguration, settingsFrom } from "./faults.ts";
import { refuseShortSecrets, refuseUnsafePublicUrl } from "./safety.ts";
import { subscriberFrom } from "./subscribers.ts";
import { addresses, duration, flag, hasNoPassword, webUrl } from "./values.ts";

export const name = z.string().regex(/^[A-Za-z0-9][\w-]{0,39}$/, "must be a name of up to 40 letters, digits, - and _");

/** YAML gives null for a heading with nothing under it. */
function section<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema>, z.input<Schema> | null | undefined> {
  return z.preprocess((value: z.input<Schema> | null | undefined) => value ?? {}, schema);
}

const LISTEN = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d{1,5})$/;
const listen = z
  .preprocess(
    (value: string | number) => String(value),
    z.string().regex(LISTEN, "must be a host and port, such as 127.0.0.1:8080"),
  )
  .transform((text) => {
    const [, ipv6, host, port] = LISTEN.exec(text) ?? [];
    return { host: ipv6 ?? (host || "127.0.0.1"), port: Number(port) };
  })
  .refine(({ port }) => port <= 65535, "has a port above 65535");

/** A connection string in another form must not become the name of a new, empty SQLite file. */
export function isFilePath(database: string): boolean {
  return !/^$|^:|^[\w+]{2,}:|:\/\/|\b(host|password|dbname)=/i.test(database);
}

const database = z
  .string({ error: "must be a file's path or a postgres:// URL" })
  .min(1, { error: "is empty", abort: true })
  .refine((text) => text !== ":memory:", {
    error: "must be a file, or a crash would lose acknowledged payments",
    abort: true,
  })
  .refine((text) => isPostgres(text) || isFilePath(text), "must be a file's path or a postgres:// URL")
  .refine(
    // With no host, as in postgres://user@/name?host=/socket, it is still a URL to the driver.
    (text) => !isPostgres(text) || (URL.canParse(text.replace("@/", "@host/")) && !text.includes("#")),
    "is not a valid URL; in a password, write # as %23, / as %2F and ? as %3F",
  );

const configSchema = z.strictObject({
  mode: z.enum(["test", "live"], { error: "must be test or live" }),
  database: database.optional(),
  schema: z
    .string()
    .regex(/^[a-z_][a-z0-9_]{0,62}$/, "must be lower-case letters, digits and _")
    .default("paidonce"),
  migrate: flag.default(true),
  listen: listen.prefault("127.0.0.1:8080"),
  publicUrl: webUrl
    .refine((url) => !/[?#]/.test(url) && hasNoPassword(url), "must have no query, fragment or password")
    .optional(),
  trustProxy: addresses.optional(),
  adminKey: secrets().optional(),
  workers: flag.default(true),
  logLevel: z.enum(LOG_LEVELS, { error: `must be one of: ${LOG_LEVELS.join(", ")}` }).default("info"),
  polling: section(
    z.strictObject({
      after: duration.prefault("60s"),
      sweepEvery: duration.refine((everyMs) => everyMs >= 1000, "must be at least 1s").prefault("5m"),
    }),
  ),
  reconciliation: section(
    z.strictObject({
      at: z
        .string()
        .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'must be a time of day, such as "06:00"')
        .default("06:00"),
    }),
  ),
  accounts: section(z.record(name, z.looseObject({}, { error: "must have settings, such as provider" }))),
  subscribers: section(z.record(name, z.unknown())),
});

type Checked = z.output<typeof configSchema>;

export interface Config extends Pick<
  Checked,
  "schema" | "migrate" | "listen" | "workers" | "logLevel" | "polling" | "reconciliation"
> {
  mode: Mode;
  database: string;
  /** With no slash at its end. */
  publicUrl: string | null;
  proxies: AddressList;
  adminKeys: string[];
  accounts: AccountSettings[];
  subscribers: Subscriber[];
}

export const DEFAULT_DATABASE = "./paidonce.db";

/** Checks the settings of a file or of the library, which are the same. */
export async function configFrom(given: unknown): Promise<Config> {
  const { accounts, subscribers, trustProxy, adminKey, ...checked } = settingsFrom(
    configSchema,
    given,
    [],
    Object.keys(configSchema.shape),
  );
  const { mode } = checked;
  // `database: process.env.DATABASE_URL` with the variable unset must not quietly open a file instead.
  if (checked.database === undefined && Object.hasOwn(given as object, "database")) {
    throw invalidConfiguration("database", "is missing", "Set it, or the environment variable that it reads.");
  }
  const publicUrl = checked.publicUrl?.replace(/\/+$/, "") ?? null;
  if (publicUrl !== null) refuseUnsafePublicUrl(publicUrl, mode);
  refuseShortSecrets("adminKey", adminKey ?? [], mode);

  return {
    ...checked,
    database: checked.database ?? DEFAULT_DATABASE,
    publicUrl,
    proxies: new AddressList(trustProxy ?? []),
    adminKeys: adminKey ?? [],
    accounts: await Promise.all(
      Object.entries(accounts).map(([key, account]) => accountFrom(key, account, { mode, publicUrl, trustProxy })),
    ),
    subscribers: Object.entries(subscribers).map(([key, subscriber]) => subscriberFrom(key, subscriber)),
  };
}
