import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import * as schemas from "../../src/reports/schemas.ts";
import { rollUp } from "../../src/store/reports/rollups.ts";
import { databases } from "../support/databases.ts";
import { openShop, PARTNER_SECRET, type Shop } from "../support/shop.ts";

const partnerIn = (timezone: string) => ({
  accounts: { partner: { provider: "hmac", secret: PARTNER_SECRET, timezone } },
});

/** The overview, which must be the same before and after its tail is rolled up. */
async function overview(shop: Shop, days = 30) {
  const before = await shop.pay.insight.overview({ days });
  const balances = await shop.balances();
  await rollUp(shop.app.engine.store);
  expect(schemas.Overview.parse((await shop.api(`GET /v1/overview?days=${days}`)).body)).toEqual(before);
  expect(await shop.balances()).toEqual(balances);
  return before;
}

function bookRows(
  shop: Shop,
  count: number,
  source: "listing" | "statement",
  reference = (index: number) => `R${index}`,
) {
  const money = { minor: 15000n, currency: "KES" };
  return shop.app.engine.booker.bookAll(
    Array.from({ length: count }, (_, index) => {
      const reading = {
        kind: "received",
        transactionId: `${source}${index}`,
        reference: reference(index),
        money,
      } as const;
      return { type: "row", account: "partner", source, reading } as const;
    }),
  );
}

describe.for(databases)("the overview on $name", (database) => {
  test("sums money by the account's own day, whatever its zone becomes", async () => {
    await using shop = await openShop(database, { ...partnerIn("Africa/Nairobi"), workers: false });
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "150" });
    await shop.clock.advance("9h");
    await shop.clock.advance("45m");
    await shop.send({ transactionId: "T2", amount: "5000", currency: "XOF" });
    await overview(shop);
    await shop.clock.advance("135m");
    await shop.send({ transactionId: "T3", amount: "20" });
    const [{ id }] = await shop.payments();
    for (const amount of ["60", "5"])
      await shop.send({ transactionId: `R${amount}`, originalTransactionId: "T1", amount, status: "refunded" });
    await shop.pay.refunds.undo(id, (await shop.pay.payments.get(id)).refunds[1].id);
    await shop.pay.refunds.create(id, { amount: "7", idempotencyKey: "1" });

    const row = { account: "partner", payments: 1, currency: "KES", fees: "0.00" };
    expect((await overview(shop)).days).toEqual([
      { ...row, day: "2027-03-01", received: "150.00", refunded: "0.00" },
      { ...row, day: "2027-03-01", currency: "XOF", received: "5000", refunded: "0", fees: "0" },
      { ...row, day: "2027-03-02", received: "20.00", refunded: "60.00" },
    ]);
    expect(await overview(shop, 1)).toMatchObject({
      counts: { payments: 1, callbacks: 3 },
      provisional: [{ account: "partner", currency: "KES", amount: "-7.00" }],
      accounts: [{ firstDay: "2027-03-02", today: "2027-03-02", lastCallbackAt: "2027-03-01T21:00:00.000Z" }],
      attention: { cases: [{ kind: "unmatched", count: 2 }] },
    });

    await shop.restart(partnerIn("Asia/Kolkata"));
    expect((await overview(shop)).days.map(({ day, currency }) => `${day} ${currency}`)).toEqual([
      "2027-03-01 KES",
      "2027-03-02 KES",
      "2027-03-02 XOF",
    ]);
  });

  test("follows a day that the clocks shorten", async () => {
    await using shop = await openShop(database, { ...partnerIn("Europe/Paris"), workers: false });
    for (const [index, time] of ["27T22:59", "27T23:00", "28T21:59", "28T22:00"].entries()) {
      await shop.clock.advance(Date.parse(`2027-03-${time}:00Z`) - shop.clock.now());
      await shop.send({ transactionId: `T${index}`, amount: "1" });
    }
    expect((await overview(shop)).days).toMatchObject([
      { day: "2027-03-27", payments: 1 },
      { day: "2027-03-28", payments: 2 },
      { day: "2027-03-29", payments: 1 },
    ]);
  });

  test("keeps its counts when the notices are purged, and counts the next ones", async () => {
    await using shop = await openShop(database);
    const payment = { transactionId: "T1", amount: "100" };
    for (let count = 0; count < 3; count++) await shop.send(payment);
    await shop.send(payment, { secret: "a-wrong-secret" });
    const first = await overview(shop);
    expect(first.counts).toMatchObject({ payments: 1, callbacks: 3, duplicates: 2, rejected: 1 });
    expect(first.accounts[0].rejections).toMatchObject([{ reason: expect.stringMatching(/signature/i) }]);

    await shop.restart({ workers: false });
    await shop.send(payment);
    await shop.clock.advance("8d");
    await shop.pay.tick();
    expect((await shop.pay.notices.list()).data).toEqual([]);
    await shop.send(payment);
    expect((await overview(shop)).counts).toMatchObject({ payments: 1, callbacks: 5, duplicates: 4, rejected: 1 });
  });

  test("counts a lookup as a recovery only if no callback asked for it", async () => {
    await using shop = await openShop(database, { simulated: { kampala: "mtn-momo", lagos: "paystack" } });
    const { kampala, lagos } = shop.simulators;
    for (const callbacks of ["delivered", "dropped"] as const) {
      await shop.order(callbacks, kampala.market.amount, { currency: kampala.market.currency });
      await shop.pay.attempts.create(callbacks, { account: "kampala", idempotencyKey: "1", ...kampala.customer() });
      await kampala.request().pay({ callbacks });
      await shop.clock.advance("3m");
    }
    const lost = await lagos.receive({ amount: "1000.00", reference: "lost", callbacks: "dropped" });
    await shop.clock.advance("1h");
    await bookRows(shop, 2, "statement");

    const { accounts, days } = await overview(shop);
    expect(accounts).toMatchObject([
      { name: "kampala", sweeps: false, counts: { payments: 2, callbacks: 1, recoveredByLookup: 1 } },
      {
        name: "lagos",
        lastCallbackAt: null,
        lastSweepAt: expect.any(String),
        counts: { payments: 1, recoveredBySweep: 1 },
      },
      { name: "partner", counts: { payments: 2, recoveredByStatement: 2 } },
    ]);
    const truth = lagos.payments().find(({ transactionId }) => transactionId === lost.transactionId);
    expect(days[1]).toMatchObject({ account: "lagos", received: "1000.00", fees: truth?.fee });
  });

  test("reports refused credentials, a paused account and dead letters", async () => {
    const subscribers = {
      shop: { events: ["order.paid"], retry: ["1s"], handle: () => Promise.reject(new Error("Down")) },
    };
    await using shop = await openShop(database, { simulated: { dakar: "wave", lagos: "paystack" }, subscribers });
    shop.simulators.dakar.faults.revokeCredentials();
    shop.simulators.lagos.faults.throttle("10m", { times: 1 });
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.clock.advance("5m");

    expect(await overview(shop)).toMatchObject({
      accounts: [
        { name: "dakar", credentialsRefused: true, pausedUntil: null },
        { name: "lagos", credentialsRefused: false, pausedUntil: expect.any(String) },
        { name: "partner", lastPaymentAt: "2027-03-01T09:00:00.000Z" },
      ],
      attention: { deadLetters: [{ subscriber: "shop", count: 1 }] },
    });
    await shop.clock.advance("10m");
    expect((await overview(shop)).accounts[1]).toMatchObject({ pausedUntil: null });
  });

  test("is exact while several nodes write and roll up, and for a payment that two slices share", async () => {
    await using shop = await openShop(database, { workers: false });
    const other = await shop.node();
    await shop.send({ transactionId: "odd", amount: "1" });
    await Promise.all(Array.from({ length: 700 }, (_, index) => shop.order(`R${index}`)));
    await bookRows(shop, 600, "listing");
    await Promise.all([
      other.insight.overview(),
      shop.pay.ledger.balances(),
      bookRows(shop, 100, "statement", (index) => `R${600 + index}`),
      other.tick(),
    ]);

    expect(await overview(shop)).toMatchObject({
      days: [{ payments: 701, received: "105001.00" }],
      counts: { recoveredBySweep: 600, recoveredByStatement: 100 },
    });
    expect(await shop.balances()).toEqual({
      "provider:partner": "105001.00",
      sales: "-70000.00",
      owed: "-35000.00",
      unmatched: "-1.00",
    });
  });

  test.for([
    ["rollup_balances", "flows", "set amount_minor = amount_minor + 1"],
    ["rollup_takings", "takings", "set payments = 2"],
    ["rollup_takings", "takings", "set refunded_minor = 1"],
    ["rollup_events", "orderEvents", "set sequence = sequence + 100"],
  ] as const)("verify reports %s after a change to %s", async ([check, table, change]) => {
    await using shop = await openShop(database);
    const { store } = shop.app.engine;
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.clock.advance("10m");
    await store.write((transaction) => sql`update ${store.table(table)} ${sql.raw(change)}`.execute(transaction));
    expect(await shop.pay.ledger.verify()).toMatchObject([{ check }]);
  });
});
