import { databaseUnavailable } from "../store.ts";
import { Connection } from "./connection.ts";

const BUSY_MS = 10_000;

/**
 * Copies one instant of the database into an empty file, and checks the copy's structure. SQLite's backup API would
 * start again at each of a busy server's commits.
 */
export function copySqlite(from: string, to: string): void {
  withConnection(from, ({ database }) => database.prepare("vacuum into ?").run(to));
  const verdict = withConnection(to, ({ database }) => database.pragma("integrity_check(1)", { simple: true }));
  if (verdict !== "ok") throw databaseUnavailable(`its copy is damaged (${String(verdict)})`);
}

function withConnection<T>(path: string, work: (connection: Connection) => T): T {
  const connection = new Connection(path, BUSY_MS);
  try {
    return work(connection);
  } catch (error) {
    throw connection.translateError(error);
  } finally {
    connection.database.close();
  }
}
