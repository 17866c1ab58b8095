import { sql } from "kysely";
import { describe, expect, test, vi } from "vitest";
import { HOUR } from "../../src/domain/time.ts";
import { createPaidOnce } from "../../src/index.ts";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import type { Store } from "../../src/store/store.ts";
import { filledFrom } from "../formats/dumps.ts";
import { databases, postgres } from "../support/databases.ts";

describe.for(databases)("migrating $name", (kind) => {
  test.for([
    { books: "an empty database", format: 0, source: kind },
    { books: "books of format 1", format: 1, source: filledFrom("guessed-links", kind) },
  ])("$books is migrated by exactly one of several nodes that start together", async ({ format, source }) => {
    await using database = await source.create();
    const { database: url, schema = "" } = database.settings;
    const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(url, schema)));

    const results = await Promise.all(stores.map((store) => migrate(store, "test").finally(() => store.close())));

    expect(results.map(({ from }) => from).sort()).toEqual([format, 2, 2, 2, 2]);
  });

  test("refuses a database that is not ready, of the other mode, or from a newer version", async () => {
    await using database = await kind.create();
    const open = (settings = {}) => createPaidOnce({ mode: "test", ...database.settings, ...settings });

    await expect(open({ migrate: false })).rejects.toMatchObject({ code: "database_not_migrated" });
    await (await open()).close();
    await expect(open({ mode: "live" })).rejects.toThrow("this database is test for life");

    const store = await openStore(database.settings.database, database.settings.schema ?? "");
    await store.write((queries) =>
      queries.updateTable("meta").set({ value: "99" }).where("name", "=", "version").execute(),
    );
    await store.close();
    await expect(open()).rejects.toMatchObject({
      code: "database_too_new",
      message: expect.stringContaining("Upgrade paidonce"),
    });
  });
});

test("a migration on PostgreSQL outlasts the time limits of the pool and of the server", async () => {
  await using database = await filledFrom("format-1", postgres).create();
  const url = new URL(database.settings.database);
  url.searchParams.set("options", "-c statement_timeout=20s");
  const store = await openStore(url.href, database.settings.schema);
  const slow: Store["migration"] = (work) =>
    store.migration(async (transaction) => {
      vi.advanceTimersByTime(HOUR);
      expect((await sql`show statement_timeout`.execute(transaction)).rows).toEqual([{ statementTimeout: "0" }]);
      return work(transaction);
    });

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const migrated = migrate({ ...store, migration: slow }, "test").finally(() => (vi.useRealTimers(), store.close()));

  expect(await migrated).toEqual({ from: 1, to: 2 });
});
