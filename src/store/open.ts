import type { Store } from "./store.ts";

export function isPostgres(database: string): boolean {
  return /^postgres(ql)?:\/\//.test(database);
}

/** Loads only the driver that is needed. */
export async function openStore(database: string, schema: string): Promise<Store> {
  if (isPostgres(database)) return (await import("./postgres/store.ts")).openPostgres(database, schema);
  return (await import("./sqlite/store.ts")).openSqlite(database);
}
