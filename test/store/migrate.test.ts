import { describe, expect, test } from "vitest";
import { createPaidOnce } from "../../src/index.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import { databases } from "../support/databases.ts";

describe.for(databases)("migrating $name", (kind) => {
  test("is done by exactly one of several nodes that start together", async () => {
    await using database = await kind.create();
    const { database: url, schema = "" } = database.settings;
    const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(url, schema)));

    const results = await Promise.all(stores.map((store) => migrate(store, "test").finally(() => store.close())));

    expect(results.map(({ from }) => from).sort()).toEqual([0, 1, 1, 1, 1]);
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
