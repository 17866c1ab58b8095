import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { messageOf } from "../../domain/errors.ts";
import type { Execute } from "../queries.ts";
import { databaseUnavailable } from "../store.ts";

const BUSY_LIMIT_MS = 10_000;
const MAX_STATEMENTS = 500;
const UNAVAILABLE = /^SQLITE_(BUSY|LOCKED|FULL|IOERR|CANTOPEN|READONLY|CORRUPT|NOTADB|NOMEM|PROTOCOL)/;

export class Connection {
  readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  /** The driver's busy wait blocks the whole process, so a writer passes 0 and uses `whenFree`. */
  constructor(path: string, busyTimeoutMs: number) {
    try {
      this.database = new Database(path, { timeout: busyTimeoutMs });
    } catch (error) {
      throw databaseUnavailable(`${path} cannot be opened (${messageOf(error)})`, error);
    }
  }

  prepare(sql: string): Database.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      if (this.statements.size >= MAX_STATEMENTS) this.statements.clear();
      this.statements.set(sql, (statement = this.database.prepare(sql)));
    }
    return statement;
  }

  // eslint-disable-next-line @typescript-eslint/require-await
  readonly execute: Execute = async (sql, parameters) => {
    try {
      const statement = this.prepare(sql);
      if (statement.reader) return { rows: statement.all(parameters) };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    } catch (error) {
      throw this.translateError(error);
    }
  };

  /** Runs a statement as soon as no other process holds the file. */
  async whenFree(sql: string): Promise<void> {
    for (const started = Date.now(); ; await sleep(1 + Math.random() * 4)) {
      try {
        return void this.prepare(sql).run();
      } catch (error) {
        if (!codeOf(error).startsWith("SQLITE_BUSY") || Date.now() - started > BUSY_LIMIT_MS)
          throw this.translateError(error);
      }
    }
  }

  translateError(error: unknown): unknown {
    return UNAVAILABLE.test(codeOf(error)) || !this.database.open
      ? databaseUnavailable(messageOf(error), error)
      : error;
  }
}

function codeOf(error: unknown): string {
  return error instanceof Database.SqliteError ? error.code : "";
}
