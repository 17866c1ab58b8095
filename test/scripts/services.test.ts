import { expect, test } from "vitest";
import { query, startPostgres } from "../../scripts/services/postgres.ts";
import { postgresFolder } from "../../scripts/services/programs.ts";

// Someone who names a PostgreSQL in the environment need not have its programs installed.
const withPrograms = test.runIf(postgresFolder());

withPrograms("a throwaway PostgreSQL keeps its commits through a crash, and a standby can take over", async () => {
  await using primary = await startPostgres({ fsync: false });
  await query(primary.url, "create table notes as select 'kept' as note");

  await primary.crash();
  await expect(query(primary.url, "select 1")).rejects.toThrow("ECONNREFUSED");
  await primary.restart();

  await using standby = await startPostgres({ fsync: false, standbyOf: primary });
  await primary.crash();
  await query(standby.url, "select pg_promote()");
  await query(standby.url, "insert into notes values ('added')");
  expect(await query(standby.url, "select note from notes order by note")).toEqual([
    { note: "added" },
    { note: "kept" },
  ]);
});

withPrograms("a server that cannot start says why", async () => {
  await expect(startPostgres({ fsync: false, settings: { no_such_setting: 1 } })).rejects.toThrow("no_such_setting");
});
