import type { Expression, Kysely, RawBuilder, SqlBool } from "kysely";
import { PaidOnceError } from "../domain/errors.ts";
import type { Index, RowQuery, Rows, Table } from "../domain/row-queries.ts";
import type { Changes } from "./booking/changes.ts";
import type { Logs, Tables } from "./tables.ts";

export type Queries = Kysely<Tables>;

/** Rolled back unless `commit` is called. */
export interface BookingTransaction {
  /**
   * Takes the locks, then runs the queries in order. Only the first call waits for locks. A later wait could deadlock,
   * so a later call returns null if any lock is held elsewhere.
   */
  load(locks: string[], queries: Map<Index, RowQuery[]>): Promise<Rows[Table][][] | null>;
  /** Also writes a delivery job for each event and subscriber. Returns the subscribers that have new jobs. */
  commit(changes: Changes): Promise<string[]>;
}

/** Detects that the database was restored from a backup. */
export interface RestoreDetector {
  /** Stays the same unless the database is replaced. */
  name(): Promise<string>;
  /** Whether a record outside the database is missing, or shows events that the database lacks. */
  isBehind(): boolean;
  /** Accepts the database as it now is. */
  markCurrent(): void;
}

/** All that differs between the databases. Each call throws `database_unavailable` if the database cannot be used. */
export interface Store {
  dialect: "sqlite" | "postgres";
  schema: string;
  /** Whether booking transactions can overlap. If not, they need no locks. */
  concurrent: boolean;
  restoreDetector: RestoreDetector;
  read: Queries;
  /** A transaction. No two that name one `lock` overlap, on any node. */
  write<T>(work: (transaction: Queries) => Promise<T>, lock?: string): Promise<T>;
  /** A transaction with no time limit, since its work grows with the books. No two overlap, on any node. */
  migration<T>(work: (transaction: Queries) => Promise<T>): Promise<T>;
  /** Reads that all see one instant, with no time limit. */
  snapshot<T>(work: (transaction: Queries) => Promise<T>): Promise<T>;
  book<T>(work: (transaction: BookingTransaction) => Promise<T>): Promise<T>;
  /** A sequence number such that no row at or below it can still be committed. */
  committedWatermark(table: keyof Logs): Promise<number>;
  /** `column in (values)`, as one parameter however many there are. */
  among(column: string, values: readonly (string | number)[]): Expression<SqlBool>;
  /** Our table, for raw SQL. */
  table(name: keyof Tables): RawBuilder<unknown>;
  close(): Promise<void>;
}

export function databaseUnavailable(reason: string, cause?: unknown): PaidOnceError {
  return new PaidOnceError("database_unavailable", { detail: `The database is unavailable: ${reason}.`, cause });
}
