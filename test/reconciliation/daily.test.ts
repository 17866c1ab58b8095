import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { book, compare, named, PARTNER, pause } from "./books.ts";

const polling = { sweepEvery: "12h" };

async function states(shop: Shop, count: number) {
  const { data } = await shop.pay.reconciliations.calendar({ month: "2027-03" });
  return data[0]?.days.slice(0, count).map(({ state }) => state);
}

async function runs(shop: Shop) {
  return (await shop.pay.reconciliations.list()).data.reverse();
}

describe.for(databases)("the daily job on $name", (database) => {
  test.for(["mpesa", "paystack", "stripe", "wave", "flutterwave", "orange-sonatel"])(
    "it fetches %s's day at the set time in the account's zone",
    async (provider) => {
      await using shop = await openShop(database, {
        accounts: {},
        simulated: { main: { provider, timezone: "Africa/Nairobi", claims: "attempts" } },
        polling,
      });
      const simulator = shop.simulators.main!;
      await shop.clock.advance("5s");
      await simulator.receive({ amount: simulator.market.amount, callbacks: "dropped" });
      await book(shop, [{ id: "PHANTOM", at: "2027-03-01 15:00:00" }], "main");

      await pause(shop, "1078m");
      expect(await runs(shop)).toEqual([]);
      await shop.clock.advance("1m");

      expect(await runs(shop)).toMatchObject([
        { source: "listing", by: null, matched: 1, gapCount: 1, to: "2027-03-01T21:00:00.000Z" },
      ]);
      expect(named(await shop.cases())).toEqual(["missing_on_statement PHANTOM"]);
      expect(await shop.events("reconciliation.completed")).toHaveLength(1);
      expect(await states(shop, 3)).toEqual(["gaps", "today", "future"]);
    },
  );

  test("days missed while the server was down are caught up, after the sweep", async () => {
    await using shop = await openShop(database, {
      accounts: {},
      simulated: { main: { provider: "paystack", claims: "attempts" } },
      polling,
    });
    await shop.restart({ workers: false });
    for (let day = 0; day < 5; day++) {
      await shop.simulators.main!.receive({ amount: "100.00", callbacks: "dropped" });
      await shop.clock.advance("1d");
    }

    await shop.restart({ workers: true });
    await shop.clock.advance("1m");

    expect((await runs(shop)).map(({ matched, gapCount }) => [matched, gapCount])).toEqual(Array(5).fill([1, 0]));
    expect((await shop.pay.cases.list()).data).toEqual([]);
    expect(await states(shop, 6)).toEqual([...Array(5).fill("clean"), "today"]);
  });

  test("one dropped connection delays the day's run by only seconds", async () => {
    const main = { provider: "orange-sonatel", timezone: "Africa/Nairobi" };
    await using shop = await openShop(database, { accounts: {}, simulated: { main }, polling });
    await pause(shop, "1078m");
    shop.simulators.main!.faults.down("reset", { calls: ["listing"], times: 1 });

    await shop.clock.advance("1m");
    expect(await runs(shop)).toEqual([]);
    await shop.clock.advance("2s");

    expect(await runs(shop)).toMatchObject([{ source: "listing", gapCount: 0 }]);
  });

  test("today's listing is not yet expected to have the last few minutes' payments", async () => {
    await using shop = await openShop(database, {
      accounts: {},
      simulated: { main: { provider: "paystack", claims: "attempts" } },
    });
    const booked = [
      { id: "EARLIER", at: "2027-03-01 11:45:00" },
      { id: "JUST_NOW", at: "2027-03-01 11:59:00" },
    ];
    await book(shop, booked, "main");

    const { gaps } = await shop.pay.reconciliations.fetch("main", { date: "2027-03-01" });

    expect(named(gaps)).toEqual(["missing_on_statement EARLIER"]);
  });

  test("a listing that fails is tried again, and a person can repair from it", async () => {
    const main = { provider: "paystack", claims: "attempts", since: "2027-03-01T12:00:00Z" };
    await using shop = await openShop(database, { accounts: {}, simulated: { main }, polling });
    const { faults } = shop.simulators.main!;
    await shop.simulators.main!.receive({ amount: "100.00", callbacks: "dropped" });
    await pause(shop, "19h");
    faults.down("html", { calls: "listing" });
    await pause(shop, "2h");
    await shop.clock.advance("15m");
    await expect(shop.pay.reconciliations.fetch("main")).rejects.toMatchObject({ code: "provider_unavailable" });
    expect(await runs(shop)).toEqual([]);

    faults.clear();
    await pause(shop, "2h");
    expect(await runs(shop)).toMatchObject([{ matched: 0, gapCount: 0, from: "2027-03-01T12:00:00.000Z" }]);

    const { body: run } = await shop.api("POST /v1/accounts/main/reconciliations", { date: "2027-03-01" });
    expect(run.gaps).toMatchObject([{ kind: "missing_in_ledger" }]);
    const { body: repaired } = await shop.api(`POST /v1/reconciliations/${run.id}/repair`, {});
    expect(repaired).toMatchObject({ matched: 1, gaps: [], booked: { payments: 1 }, by: "admin" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a day with payments and no file is overdue after three days, until a file covers it", async () => {
    await using shop = await openShop(database, { accounts: { partner: PARTNER } });
    const [first, second] = [
      { id: "A", at: "2027-03-01 13:00:00" },
      { id: "B", at: "2027-03-01 18:00:00" },
    ];
    await book(shop, [first, second, { id: "Before", at: "2027-02-20 12:00:00" }]);

    await pause(shop, "3d");
    expect([await shop.cases(), await states(shop, 4)]).toEqual([[], ["waiting", "quiet", "quiet", "today"]]);
    await pause(shop, "3d");
    expect(await shop.cases()).toMatchObject([{ kind: "statement_overdue", facts: { date: "2027-03-01" } }]);

    await compare(shop, [first]);
    expect(await states(shop, 1)).toEqual(["overdue"]);
    await compare(shop, [second]);
    expect([await shop.cases(), await states(shop, 1)]).toEqual([[], ["clean"]]);
  });
});
