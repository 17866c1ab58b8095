import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { query } from "../../scripts/services/postgres.ts";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { ACCOUNTS, DUMPED_SCHEMA, everythingIn, FIXTURES } from "./books.ts";

const formats = [...new Set(readdirSync(FIXTURES).map((name) => name.split(".")[0]))];
const fixture = (name: string) => gunzipSync(readFileSync(new URL(`${name}.gz`, FIXTURES)));

function filledFrom(format: string, kind: DatabaseKind): DatabaseKind {
  return {
    name: kind.name,
    async create() {
      const created = await kind.create();
      const { database, schema } = created.settings;
      if (schema === undefined) writeFileSync(database, fixture(`${format}.sqlite.db`));
      else await query(database, String(fixture(`${format}.postgresql.sql`)).replaceAll(DUMPED_SCHEMA, schema));
      return created;
    },
  };
}

describe.for(formats)("a filled database of %s", (format) => {
  test.for(databases)("opens whole, and goes on counting ($name)", async (kind) => {
    const handled: string[] = [];
    const subscribers = {
      shop: { events: ["order.paid"], handle: ({ data }) => void handled.push(data.order.reference) },
    };
    await using shop = await openShop(filledFrom(format, kind), { accounts: ACCOUNTS, subscribers, workers: false });

    // A later version may add fields, and a loaded copy adds the case that says so, but nothing may be lost or changed.
    const stored: Record<string, object[]> = JSON.parse(String(fixture(`${format}.${kind.name.toLowerCase()}.json`)));
    const read = await everythingIn(shop.pay);
    read.cases = read.cases.filter((found) => found.kind !== "restored");
    read.events = read.events.slice(0, stored.events.length);
    expect(Object.values(stored).every((rows) => rows.length > 0)).toBe(true);
    expect(read).toMatchObject(stored);

    const before = await shop.balances();
    await shop.send({ transactionId: "T0", reference: "paid", amount: "100" });
    expect(await shop.balances()).toEqual(before);

    await shop.send({ transactionId: "T-late", reference: "wallet", amount: "20" });
    expect(await shop.pay.orders.get("wallet")).toMatchObject({ amountPaid: "85.50", amountRefunded: "10.00" });
    await shop.clock.advance("2s");
    await shop.pay.jobs.retryAll();
    await shop.pay.tick();
    expect(handled).toEqual(["dead", "expired"]);
  });
});
