import { sql } from "kysely";
import { PaidOnceError } from "../../domain/errors.ts";
import type { RestoreDetector, Queries } from "../store.ts";

/** Loading a dump changes our tables' OIDs. Point-in-time recovery, or a failover, starts a new WAL timeline. */
export function postgresRestoreDetector(read: Queries, schema: string): RestoreDetector {
  const valueOf = async (expression: ReturnType<typeof sql>): Promise<string | undefined> =>
    (await sql<{ value: string }>`select cast(${expression} as text) as value`.execute(read)).rows[0]?.value;
  return {
    async name() {
      const table = await valueOf(sql`cast(to_regclass(${`"${schema}".events`}) as oid)`);
      const timeline = await valueOf(sql`left(pg_walfile_name(pg_current_wal_lsn()), 8)`).catch((error: unknown) => {
        if (error instanceof PaidOnceError) throw error;
        // Some hosts forbid the WAL functions.
        return "";
      });
      return `${table}/${timeline}`;
    },
    isBehind: () => false,
    markCurrent: () => undefined,
  };
}
