// The database is the last guard: it refuses a double even if every lock and rule above it fails.
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import { databases } from "../support/databases.ts";

const UNIQUE = [
  ["accounts", "name"],
  ["accounts", "origin"],
  ["orders", "id"],
  ["orders", "normalised, reference"],
  ["attempts", "id"],
  ["attempts", "order_id, idempotency_key"],
  ["attempts", "account, provider_ref"],
  ["payments", "id"],
  ["refunds", "id"],
  ["refunds", "payment_id, idempotency_key"],
  ["keys", "account, kind, value"],
  ["cases", "id"],
  ["cases", "subject"],
  ["holds", "id"],
  ["rejections", "account, slot"],
  ["tallies", "hour, account, name"],
  ["failures", "origin, kind, activity"],
  ["subscribers", "name"],
  ["jobs", "queue, task"],
];

describe.for(databases)("$name", (kind) => {
  let database;
  let store;
  let rows = 0;

  beforeAll(async () => {
    database = await kind.create();
    store = await openStore(database.settings.database, database.settings.schema ?? "");
    await migrate(store, "test");
  });
  afterAll(async () => {
    await store.close();
    await database.drop();
  });

  /** Every required column has the row's own number, but for the `shared` ones, which have `number`. */
  async function insert(table, shared, number) {
    const required =
      store.dialect === "sqlite"
        ? sql`select name from pragma_table_info(${table}) where "notnull"`
        : sql`select attname as name from pg_attribute
            where attrelid = to_regclass(${`${store.schema}.${table}`}) and attnum > 0 and attnotnull and attidentity = ''`;
    const own = ++rows;
    const names = [...new Set([...(await required.execute(store.read)).rows.map(({ name }) => name), ...shared])];
    const values = names.map((name) => `'${shared.includes(name) ? number : own}'`);
    const statement = sql`insert into ${store.table(table)} ${sql.raw(`(${names}) values (${values})`)}`;
    await store.write((transaction) => statement.execute(transaction));
  }

  test.for(UNIQUE)("refuses two %s with one %s", async ([table, list]) => {
    const columns = list.split(", ");
    const number = ++rows;
    await insert(table, columns, number);
    for (const column of columns) await insert(table, columns.toSpliced(columns.indexOf(column), 1), number);

    await expect(insert(table, columns, number)).rejects.toThrow(/unique constraint/i);
  });
});
