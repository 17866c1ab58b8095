import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { ACCOUNTS, everythingIn } from "./books.ts";
import { factsOf, filledFrom, FIXTURES } from "./dumps.ts";

const formats = [...new Set(readdirSync(FIXTURES).flatMap((name) => /^format-\d+/.exec(name) ?? []))];

describe.for(formats)("a filled database of %s", (format) => {
  test.for(databases)("opens whole, and goes on counting ($name)", async (kind) => {
    const handled: string[] = [];
    const subscribers = {
      shop: { events: ["order.paid"], handle: ({ data }) => void handled.push(data.order.reference) },
    };
    await using shop = await openShop(filledFrom(format, kind), { accounts: ACCOUNTS, subscribers, workers: false });

    // A later version may add fields, and a loaded copy adds the case that says so, but nothing may be lost or changed.
    const stored: Record<string, object[]> = factsOf(format, kind);
    const read = await everythingIn(shop.pay);
    read.cases = read.cases.filter((found) => found.kind !== "restored");
    read.events = read.events.slice(0, stored.events.length);
    expect(Object.values(stored).every((rows) => rows.length > 0)).toBe(true);
    if (format === "format-1") moveHandBookingToClearing(stored);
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

/** The one change that the second migration makes to these books. */
function moveHandBookingToClearing({ balances, postings }) {
  const provider = balances.find(({ ledgerAccount }) => ledgerAccount === "provider:nairobi");
  balances.unshift({ ...provider, ledgerAccount: "clearing:nairobi" });
  provider.balance = "0.00";
  postings.push({ debit: "clearing:nairobi", credit: "provider:nairobi", amount: "40.00" });
}
