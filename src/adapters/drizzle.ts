import { sql, type SQL } from "drizzle-orm";
import { onceSynchronously, type SynchronousDatabase } from "./drizzle-synchronous.ts";
import { type HandledRow, insertRow, selectRow } from "./handled-table.ts";
import { type OnceHandler, type OnceOutcome, onceWith, type OnceWork } from "./once.ts";
import { refuseSingleConnection } from "./single-connection.ts";
import { guardDrizzle } from "./transaction-guard.ts";

export type { OnceContext, OnceHandler, OnceOutcome } from "./once.ts";

/** Drizzle has a database class for each dialect. This much is common to them all. */
interface DrizzleDatabase<Tx> {
  transaction(body: (tx: Tx) => never): unknown;
  $client?: object;
}

interface Transaction {
  execute(query: SQL): Promise<unknown>;
}

interface AsynchronousDatabase {
  transaction(body: (tx: Transaction) => Promise<OnceOutcome>): Promise<OnceOutcome>;
}

/**
 * Makes a handler that runs `work` once for each subscriber and event, in a transaction of `db`.
 * On better-sqlite3, whose transactions cannot wait, `work` must be synchronous.
 */
export function once<Tx, Event extends { id: string }>(
  db: DrizzleDatabase<Tx>,
  work: OnceWork<Tx, Event>,
): OnceHandler<Event> {
  const untyped = work as OnceWork<unknown, Event>;
  // Of Drizzle's dialects only SQLite has `run`, and only PostgreSQL has `selectDistinctOn`.
  if ("run" in db) return onceSynchronously(db as unknown as SynchronousDatabase, untyped);
  const mysql = !("selectDistinctOn" in db);
  if (db.$client) refuseSingleConnection(db.$client);
  return onceWith<Transaction, Event>(
    {
      transact: (body) => (db as unknown as AsynchronousDatabase).transaction(body),
      ...(mysql ? MYSQL : POSTGRES),
      guarded: guardDrizzle,
    },
    untyped,
  );
}

/** postgres.js gives the rows themselves; the other PostgreSQL drivers wrap them. */
async function postgresRows(tx: Transaction, query: SQL): Promise<unknown[]> {
  const result = (await tx.execute(query)) as unknown[] | { rows: unknown[] };
  return Array.isArray(result) ? result : result.rows;
}

const POSTGRES = {
  insert: async (tx: Transaction, row: HandledRow) =>
    (await postgresRows(tx, sql`${insertRow(sql, row)} returning event_id`)).length,
  select: (tx: Transaction, row: HandledRow) => postgresRows(tx, selectRow(sql, row)),
};

const MYSQL = {
  insert: async (tx: Transaction, row: HandledRow) =>
    ((await tx.execute(insertRow(sql, row, { mysql: true }))) as { affectedRows: number }[])[0]?.affectedRows,
  select: async (tx: Transaction, row: HandledRow) => ((await tx.execute(selectRow(sql, row))) as [unknown[]])[0],
};
