// Backs up and restores a shop's database by ordinary means, which leave no mark of ours.
import { copyFileSync, rmSync } from "node:fs";
import Database from "better-sqlite3";
import { query } from "../../scripts/services/postgres.ts";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import type { TestDatabase } from "../support/databases.ts";

/** Gives the function that puts the backup back. Stop every node before calling that. */
export async function backUp({ database, schema }: TestDatabase["settings"]): Promise<() => Promise<void>> {
  if (schema === undefined) {
    const copy = `${database}.backup`;
    const source = new Database(database, { readonly: true });
    source.prepare("vacuum into ?").run(copy);
    source.close();
    return async () => {
      for (const suffix of ["-wal", "-shm"]) rmSync(database + suffix, { force: true });
      copyFileSync(copy, database);
    };
  }

  // As a dump is loaded: the tables are made anew, and then filled from one snapshot.
  const copy = `${schema}_backup`;
  const store = await openStore(database, copy);
  await migrate(store, "test");
  await store.close();
  await query(
    database,
    `begin isolation level repeatable read; do $$ declare name text; serial record; begin
      delete from ${copy}.meta;
      delete from ${copy}.rollups;
      for name in select tablename from pg_tables where schemaname = '${schema}' loop
        execute format('insert into ${copy}.%1$I select * from ${schema}.%1$I on conflict do nothing', name);
      end loop;
      for serial in select * from pg_sequences where schemaname = '${schema}' and last_value is not null loop
        perform setval(format('${copy}.%I', serial.sequencename), serial.last_value);
      end loop;
    end $$; commit`,
  );
  return async () =>
    void (await query(database, `drop schema ${schema} cascade; alter schema ${copy} rename to ${schema}`));
}
