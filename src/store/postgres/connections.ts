import { hash } from "node:crypto";
import pg from "pg";
import { ensure } from "../../domain/books.ts";
import { messageOf } from "../../domain/errors.ts";
import { databaseUnavailable } from "../store.ts";
import { END_ABANDONED } from "./locks.ts";

const POOL_SIZE = 10;
const CONNECT_LIMIT_MS = 5000;
// Connection faults, exhausted resources, shutdowns, I/O errors, the idle time limit, and a read-only standby.
const UNAVAILABLE = /^(08|53|57|58|25P03|25006)/;
// A pooler in transaction mode hands each transaction a different server, which may or may not know a statement.
const POOLER_SIGNS = new Set(["26000", "42P05"]);
const DEADLOCK = "40P01";
const AFTER_FAILURE = "25P02";
const LOCK_TIMEOUT = "55P03";

export interface Session {
  /** Sends at once, without waiting for earlier answers. Parameters that are Buffers travel as binary. */
  query: (sql: string, values?: readonly unknown[]) => Promise<pg.QueryResult>;
  /** As `query`, for the hot path: planned once for each connection, with rows as arrays. */
  prepared(sql: string, values?: readonly unknown[]): Promise<unknown[][]>;
  /** Sends all that `send` asks for in one packet. */
  together<T>(send: () => T): T;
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
      pipeline: true,
      max: POOL_SIZE,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
      fallback_application_name: "paidonce",
    });
    // A lost connection fails its queries, which is how we hear of it. Unheard, the event would end the process.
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
        if (POOLER_SIGNS.has(code)) this.behindPooler = true;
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
    let cause: unknown;
    const explain = (failure: unknown): never => {
      // Statements that were sent behind a failed one say only that it failed, and may be the first to be awaited.
      if (!(failure instanceof pg.DatabaseError && failure.code === AFTER_FAILURE)) cause = failure;
      const error = cause ?? failure;
      const refused = error instanceof pg.DatabaseError && !UNAVAILABLE.test(error.code ?? "");
      throw refused ? error : databaseUnavailable(messageOf(error), error);
    };
    let failed = false;
    try {
      return await work({
        query: (text, values = []) => client.query(text, values as unknown[]).catch(explain),
        prepared: (text, values = []) =>
          new Promise<unknown[][]>((resolve, reject) => {
            const query = { name: this.nameFor(text), text, values: values as unknown[], rowMode: "array" } as const;
            client.query(query, (error, result) => (error ? reject(error) : resolve(result.rows)));
          }).catch(explain),
        together(send) {
          stream.cork();
          try {
            return send();
          } finally {
            stream.uncork();
          }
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

  private nameFor(sql: string): string | undefined {
    if (this.behindPooler) return undefined;
    return ensure(this.statementNames, sql, () => `paidonce_${hash("sha256", sql).slice(0, 24)}`);
  }
}
