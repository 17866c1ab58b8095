import { copyFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { recover } from "../../src/collection/recover.ts";
import type { PaidOnceEvent } from "../../src/domain/views.ts";
import { Consumer } from "../simulation/consumer.ts";
import { databases, sqlite, type DatabaseKind } from "../support/databases.ts";
import { openShop, START } from "../support/shop.ts";
import { backUp } from "./backup.ts";

/** A shop whose own records, kept as `once` keeps them, survive the restore. */
async function openTradingShop(database: DatabaseKind) {
  const consumer = new Consumer();
  const shop = await openShop(database, {
    simulated: {
      paybill: "mpesa",
      till: { provider: "mpesa", tillNumber: "700111" },
      lagos: "paystack",
      dakar: "wave",
    },
    subscribers: { shop: { handle: (event: PaidOnceEvent) => consumer.act(event) } },
  });
  const { paybill, till, lagos, dakar } = shop.simulators;
  let putBack: () => Promise<void>;
  return Object.assign(shop, {
    paybill: paybill!,
    till: till!,
    lagos: lagos!,
    dakar: dakar!,
    async backUp() {
      await shop.clock.advance("1s");
      putBack = await backUp(shop.database.settings);
      await shop.clock.advance("1s");
    },
    async restore(beforeStart = () => undefined as unknown) {
      await shop.clock.advance("1s");
      await shop.app.close();
      await putBack();
      beforeStart();
      await shop.clock.advance("3h");
      await shop.restart();
    },
    async recover(restored = false) {
      const clients = [...shop.app.clients.values()];
      const since = () => Date.parse(START);
      const recovery = await recover(shop.app.engine, { clients, everyAccount: true, since, restored });
      await shop.app.idle();
      return recovery;
    },
    async prompt(reference: string, account: string, amount?: string) {
      const simulator = shop.simulators[account]!;
      const terms = { account, amount, idempotencyKey: `${shop.clock.now()}`, ...simulator.customer() };
      return simulator.request((await shop.pay.attempts.create(reference, terms)).id);
    },
    async own(reference: string) {
      await shop.app.idle();
      return consumer.orders.get(reference);
    },
    heldJobs: async () => (await shop.pay.jobs.list({ state: "held" })).data.reverse(),
    caseKinds: async () => (await shop.cases()).map(({ kind }) => kind),
  });
}

describe.for(databases)("after a restore on $name", (database) => {
  test("the books are whole again, with the same event ids, and nothing is held", async () => {
    await using shop = await openTradingShop(database);
    await shop.order("typed", "300.00");
    await shop.order("card", "500.00", { currency: "NGN" });
    await shop.order("wallet", null, { currency: "NGN" });
    await shop.order("wave", "5000", { currency: "XOF" });
    const [card, wave] = [await shop.prompt("card", "lagos"), await shop.prompt("wave", "dakar")];
    await shop.backUp();

    for (const amount of ["100", "100", "100"]) await shop.paybill.receive({ amount, reference: "TYPED" });
    await (await card.pay()).refund({ amount: "120.00" });
    await shop.lagos.receive({ amount: "70.00", reference: "wallet" });
    await wave.pay();
    await shop.clock.advance("10m");
    const [balances, events] = [await shop.balances(), await shop.events()];
    await shop.restore();

    expect(await shop.recover()).toMatchObject({ restored: true, held: 0 });
    expect(await shop.balances()).toEqual(balances);
    const idsOf = (some: PaidOnceEvent[]) => some.flatMap(({ type, id }) => (type === "case.opened" ? [] : id)).sort();
    expect(idsOf(await shop.events())).toEqual(idsOf(events));
    expect(await shop.own("typed")).toMatchObject({ balance: 30000n, shipments: 1 });
    expect(await shop.own("card")).toMatchObject({ balance: 38000n, shipments: 1 });
    expect(await shop.cases()).toEqual([]);
  });

  test.for(["lookup", "receipt"])("an M-Pesa payment first booked by its %s is acted on once", async (first) => {
    await using shop = await openTradingShop(database);
    await shop.order("1042");
    const prompt = await shop.prompt("1042", "paybill");
    await shop.backUp();
    const payment = await prompt.pay({ callbacks: first === "lookup" ? "dropped" : "delivered" });
    shop.paybill.faults.down("error", { calls: ["listing"] });
    await shop.clock.advance("2m");
    expect(await shop.own("1042")).toMatchObject({ balance: 10000n });

    shop.paybill.faults.clear();
    shop.paybill.faults.down("error", { calls: [first === "lookup" ? "lookup" : "listing"] });
    await shop.restore();
    await shop.recover();

    expect(await shop.payments()).toMatchObject([{ transactionId: first === "lookup" ? payment.transactionId : null }]);
    expect(await shop.own("1042")).toMatchObject({ balance: 10000n, shipments: 1 });
    expect(await shop.heldJobs()).toEqual([]);
  });

  test("a wallet's M-Pesa payments are held, with no need for recover to have run", async () => {
    await using shop = await openTradingShop(database);
    await shop.order("wallet", null);
    const prompt = await shop.prompt("wallet", "paybill", "100");
    await shop.backUp();
    await prompt.pay();
    await shop.clock.advance("1s");
    await shop.paybill.receive({ amount: "20", reference: "wallet", callbacks: "dropped" });
    await shop.restore();
    await shop.paybill.receive({ amount: "3", reference: "wallet" });

    expect(await shop.own("wallet")).toMatchObject({ balance: 10000n });
    expect(await shop.caseKinds()).toEqual(["restored", "held_events"]);
    const listed = await shop.events("payment.applied");
    expect(listed.map(({ held }) => held !== undefined)).toEqual([true, true, false]);
    expect(await shop.pay.jobs.retryAll()).toEqual({ count: 0 });

    for (const job of await shop.heldJobs()) {
      const { data } = listed.find(({ id }) => id === job.event.id)!;
      await shop.pay.jobs["amount" in data && data.amount === "100.00" ? "discard" : "retry"](job.id);
    }
    expect(await shop.own("wallet")).toMatchObject({ balance: 12300n });
    expect(await shop.caseKinds()).toEqual(["restored"]);

    await shop.pay.subscribers.replay("shop", { after: 0 });
    expect(await shop.heldJobs()).toHaveLength(2);
    expect(await shop.pay.jobs.discardAll({ state: "held" })).toEqual({ count: 2 });
  });

  test("money that a person assigns again ships nothing until it is released", async () => {
    await using shop = await openTradingShop(database);
    await Promise.all([shop.order("first"), shop.order("second")]);
    await shop.send({ transactionId: "T1", reference: "typo", amount: "100.00" });
    const { id } = (await shop.payments())[0]!;
    await shop.backUp();
    await shop.pay.payments.assign(id, { order: "first" });
    await shop.restore();

    await shop.pay.payments.assign(id, { order: "second" });
    expect(await shop.own("second")).toBeUndefined();
    expect(await shop.recover()).toMatchObject({ held: 2 });
    await shop.pay.jobs.retryAll({ state: "held" });
    expect(await shop.own("second")).toMatchObject({ shipments: 1 });
  });

  test("an order that only seems to be paid a second time does not ship again", async () => {
    await using shop = await openTradingShop(database);
    await shop.order("1042");
    await shop.backUp();
    const [first, second] = ["T1", "T2"].map((transactionId) => ({ transactionId, reference: "1042", amount: "100" }));
    const refund = { ...first, transactionId: "R1", originalTransactionId: "T1", status: "refunded" };
    for (const callback of [first, second, refund]) await shop.send(callback!);
    await shop.restore();

    for (const callback of [first, refund, second]) await shop.send(callback!);
    expect(await shop.own("1042")).toMatchObject({ balance: 10000n, shipments: 1 });
    expect(await shop.heldJobs()).toMatchObject([{ event: { type: "order.paid" } }]);
  });

  test("an order that was paid in the restore window does not expire before recover has run", async () => {
    await using shop = await openTradingShop(database);
    for (const reference of ["paid", "unpaid"])
      await shop.order(reference, "100", { expiresAt: "2027-03-01T10:00:00Z" });
    await shop.backUp();
    await shop.paybill.receive({ amount: "100", reference: "paid" });
    await shop.restore(() => shop.paybill.faults.down());
    await shop.clock.advance("2m");
    expect(await shop.events("order.expired")).toEqual([]);

    shop.paybill.faults.clear();
    await shop.clock.advance("10m");
    await shop.recover();
    await shop.clock.advance("1m");
    expect(await shop.own("paid")).toMatchObject({ status: "paid" });
    expect(await shop.own("unpaid")).toMatchObject({ status: "expired" });
  });

  test.for(["paybill", "till"])("forgotten orders and pushes at a %s find their money again", async (account) => {
    await using shop = await openTradingShop(database);
    await shop.backUp();
    await Promise.all([shop.order("pushed"), shop.order("typed", "70")]);
    const prompt = await shop.prompt("pushed", account);
    await prompt.pay();
    await shop.paybill.receive({ amount: "70", reference: "Typed" });
    const balances = await shop.balances();
    await shop.restore();

    await Promise.all([shop.order("pushed"), shop.order("typed", "70")]);
    await shop.pay.attempts.create("pushed", { account, providerRef: prompt.providerRef, idempotencyKey: "again" });
    expect(await shop.recover()).toMatchObject({ held: 0 });

    expect(await shop.balances()).toEqual(balances);
    expect(await shop.own("pushed")).toMatchObject({ balance: 10000n, shipments: 1 });
    expect(await shop.own("typed")).toMatchObject({ balance: 7000n, shipments: 1 });
    expect(await shop.cases()).toEqual([]);
  });
});

test.for(databases)("recover holds nothing on books that were only offline ($name)", async (database) => {
  await using shop = await openTradingShop(database);
  await shop.order("wallet", null);
  await shop.paybill.receive({ amount: "1", reference: "wallet" });
  await shop.app.close();
  await shop.paybill.receive({ amount: "20", reference: "wallet", callbacks: "dropped" });
  await shop.clock.advance("3h");
  await shop.restart();

  expect(await shop.recover()).toMatchObject({ restored: false, held: 0 });
  expect(await shop.own("wallet")).toMatchObject({ balance: 2100n });
  expect(await shop.cases()).toEqual([]);
});

test("a snapshot of the whole disk leaves no trace, so recover is told of it", async () => {
  await using shop = await openTradingShop(sqlite);
  const witness = `${shop.database.settings.database}-witness`;
  await shop.order("wallet", null);
  await shop.backUp();
  copyFileSync(witness, `${witness}.backup`);
  await shop.paybill.receive({ amount: "20", reference: "wallet" });
  shop.settings.workers = false;
  await shop.restore(() => copyFileSync(`${witness}.backup`, witness));
  expect(await shop.cases()).toEqual([]);

  expect(await shop.recover(true)).toMatchObject({ restored: true, held: 1 });
});
