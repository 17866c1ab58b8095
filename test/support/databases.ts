import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import { query } from "../../scripts/services/postgres.ts";

export interface TestDatabase extends AsyncDisposable {
  /** The configuration keys that select this database. */
  settings: { database: string; schema?: string };
  drop(): Promise<void>;
}

export interface DatabaseKind {
  name: "SQLite" | "PostgreSQL";
  /** Names a place that nothing else uses. The file or schema itself is left for the code under test to create. */
  create(): Promise<TestDatabase>;
}

function disposable(settings: TestDatabase["settings"], drop: () => Promise<void>): TestDatabase {
  return { settings, drop, [Symbol.asyncDispose]: drop };
}

export const sqlite: DatabaseKind = {
  name: "SQLite",
  async create() {
    const folder = temporaryFolder("sqlite");
    return disposable({ database: join(folder.path, "paidonce.db") }, async () => folder.remove());
  },
};

export const postgres: DatabaseKind = {
  name: "PostgreSQL",
  async create() {
    const database = process.env.PAIDONCE_TEST_POSTGRES;
    if (!database)
      throw new Error("PAIDONCE_TEST_POSTGRES is not set. Run the tests with this project's vitest.config.ts.");
    const schema = `test_${randomBytes(8).toString("hex")}`;
    return disposable(
      { database, schema },
      async () => void (await query(database, `drop schema if exists ${schema} cascade`)),
    );
  },
};

export const databases = [sqlite, postgres];
