import { sql } from "kysely";
import type { Store } from "./store.ts";

/** The database server's own time. Null for SQLite, which has ours. */
export async function databaseTime({ dialect, read }: Store): Promise<number | null> {
  if (dialect === "sqlite") return null;
  const now = sql<{ now: number }>`select (extract(epoch from clock_timestamp()) * 1000)::float8 as now`;
  const { rows } = await now.execute(read);
  return rows[0]?.now ?? null;
}
