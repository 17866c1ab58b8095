import { hash } from "node:crypto";
import pg from "pg";
import { ensure } from "../../domain/working-set.ts";
import { messageOf, PaidOnceError } from "../../domain/errors.ts";
import { databaseUnavailable } from "../store.ts";
import { END_ABANDONED } from "./locks.ts";
import { Pipeline, type TextRow } from "./pipeline.ts";

const POOL_SIZE = 10;
const CONNECT_LIMIT_MS = 5000;
// Connection faults, exhausted resources, shutdowns, I/O errors, the idle time limit, and a read-only standby.
const UNAVAILABLE = /^(08|53|57|58|25P03|25006)/;
// A pooler in transaction mode hands each transaction a different server, which may or may not know a statement.
const POOLER_ERRORS = new Set(["26000", "42P05"]);
const LOCK_TABLE_FULL = "53200";
const DEADLOCK = "40P01";
const LOCK_TIMEOUT = "55P03";

export type Prepared = [sql: string, ...values: Buffer[]];

export interface Session {
  query: (sql: string, values?: readonly unknown[]) => Promise<pg.QueryResult>;
  /** For the hot path: one round trip, with each statement planned once for each connection. Gives each one's rows. */
  pipeline(statements: Prepared[]): Promise<TextRow[][]>;
}

/** Our own pool, with our own type parsers, so that the shop's use of `pg` is untouched. */
export class Connections {
  private readonly pool: pg.Pool;
  private readonly statementNames = new Map<string, string>();
  private behindPooler = false;

  constructor(connectionString: string) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.pool = new pg.Pool({
      connectionString,
      types,
      max: POOL_SIZE,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
      fallback_application_name: "paidonce",
    });
    // A lost connection already fails its queries. Without a listener, its error event would end the process.
    const ignore = (): void => undefined;
    this.pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  }

  /** `work` is run again after a failure that PostgreSQL has rolled back and that will not recur. */
  async use<T>(limitMs: number | null, work: (session: Session) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.useOnce(limitMs, work);
      } catch (error) {
        const code = error instanceof pg.DatabaseError ? (error.code ?? "") : "";
        if (POOLER_ERRORS.has(code)) this.behindPooler = true;
        else if (code === LOCK_TIMEOUT) await this.useOnce(CONNECT_LIMIT_MS, ({ query }) => query(END_ABANDONED));
        else if (code !== DEADLOCK) throw error;
        if (tries === 3) throw databaseUnavailable(messageOf(error), error);
      }
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async useOnce<T>(limitMs: number | null, work: (session: Session) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw databaseUnavailable(messageOf(error), error);
    });
    const { stream } = client.connection;
    // A half-open connection would otherwise hold its batch for as long as the kernel cares to wait.
    const watchdog = limitMs === null ? undefined : setTimeout(() => stream.destroy(), limitMs);
    let last: Promise<unknown> = Promise.resolve();
    // Statements queued behind a failed one fail too, and are never sent.
    const enqueue = <Answer>(ask: () => Promise<Answer>): Promise<Answer> =>
      (last = last.then(() => ask().catch(throwTranslated))) as Promise<Answer>;
    let failed = false;
    try {
      return await work({
        query: (text, values = []) => enqueue(() => client.query(text, values as unknown[])),
        pipeline: (prepared) => {
          const statements = prepared.map(([text, ...values]) => ({ name: this.nameFor(text), text, values }));
          return enqueue(
            () => new Promise((resolve, reject) => client.query(new Pipeline(statements, resolve, reject))),
          );
        },
      });
    } catch (error) {
      failed = true;
      throw error;
    } finally {
      clearTimeout(watchdog);
      // Dropping the connection ends whatever the failure left open on it.
      client.release(failed);
    }
  }

  private nameFor(sql: string): string {
    if (this.behindPooler) return "";
    return ensure(this.statementNames, sql, () => `paidonce_${hash("sha256", sql).slice(0, 24)}`);
  }
}

function throwTranslated(error: unknown): never {
  // Not an outage: a smaller batch may fit, so the other waiting callbacks must not be turned away.
  if (error instanceof pg.DatabaseError && error.code === LOCK_TABLE_FULL)
    throw new PaidOnceError("overloaded", { detail: "The database has no room for more locks.", cause: error });
  const refused = error instanceof pg.DatabaseError && !UNAVAILABLE.test(error.code ?? "");
  throw refused ? error : databaseUnavailable(messageOf(error), error);
}
