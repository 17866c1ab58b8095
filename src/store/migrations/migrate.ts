import { sql } from "kysely";
import { PaidOnceError } from "../../domain/errors.ts";
import type { Mode } from "../../domain/report.ts";
import { dialectWords, type DialectWords, type Step } from "./dialect-words.ts";
import { insight } from "./first-insight.ts";
import { reconciliationTables } from "./first-reconciliation.ts";
import { first } from "./first.ts";
import { second } from "./second.ts";
import { setMeta } from "../booking/restores.ts";
import type { Queries, Store } from "../store.ts";

const MIGRATIONS: ((words: DialectWords) => Step[])[] = [
  (words) => [...first(words), ...insight(words), ...reconciliationTables(words)],
  second,
];

export interface Migrated {
  from: number;
  to: number;
}

/** Safe when several nodes start together: one migrates, all or nothing, while the others wait. */
export async function migrate(store: Store, mode: Mode): Promise<Migrated> {
  const to = MIGRATIONS.length;
  if ((await versionIn(store, store.read, mode)) === to) return { from: to, to };
  return store.migration(async (transaction) => {
    const from = await versionIn(store, transaction, mode);
    const words = dialectWords(store);
    const steps = MIGRATIONS.slice(from).flatMap((migration) => migration(words));
    if (from === 0) {
      if (store.dialect === "postgres" && !(await hasSchema(store, transaction)))
        await transaction.schema.createSchema(store.schema).execute();
      steps.unshift(
        `create table ${words.name("meta")} (name ${words.text} primary key, value ${words.text} not null)`,
      );
    }
    for (const step of steps) await (typeof step === "string" ? sql.raw(step).execute(transaction) : step(transaction));
    await setMeta(transaction, "version", String(to));
    await setMeta(transaction, "mode", mode);
    return { from, to };
  });
}

export async function requireMigrated(store: Store, mode: Mode): Promise<void> {
  if ((await versionIn(store, store.read, mode)) === MIGRATIONS.length) return;
  throw new PaidOnceError("database_not_migrated", {
    detail: "The database is not ready for this version of paidonce.",
    remedy: "Run `paidonce migrate`.",
  });
}

/** Also refuses a database that this program must not touch. */
async function versionIn(store: Store, queries: Queries, mode: Mode): Promise<number> {
  const tables =
    store.dialect === "sqlite"
      ? sql`select 1 from sqlite_schema where name = 'meta'`
      : sql`select 1 from pg_tables where schemaname = ${store.schema} and tablename = 'meta'`;
  if ((await tables.execute(queries)).rows.length === 0) return 0;

  const meta = new Map(
    (await queries.selectFrom("meta").selectAll().execute()).map(({ name, value }) => [name, value]),
  );
  const version = Number(meta.get("version"));
  if (version > MIGRATIONS.length) {
    throw new PaidOnceError("database_too_new", {
      detail: `The database has format ${version}, from a newer paidonce; this one knows formats up to ${MIGRATIONS.length}.`,
      remedy: "Upgrade paidonce.",
    });
  }
  if (meta.get("mode") !== mode) {
    throw new PaidOnceError("invalid_configuration", {
      detail: `mode: the configuration says ${mode}, but this database is ${meta.get("mode")} for life.`,
      remedy: `Give ${mode} mode a database of its own.`,
      field: "mode",
    });
  }
  return version;
}

// `create schema if not exists` needs the right to create one even when it does exist.
async function hasSchema({ schema }: Store, queries: Queries): Promise<boolean> {
  return (await sql`select 1 from pg_namespace where nspname = ${schema}`.execute(queries)).rows.length > 0;
}
