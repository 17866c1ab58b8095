// Faults that the simulation found, or that writing it showed, each as one plain story.
import { describe, expect, test } from "vitest";
import { runPairing } from "../../src/booking/pairing-job.ts";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

async function openTill(database: DatabaseKind) {
  const shop = await openShop(database, { simulated: { till: { provider: "mpesa", tillNumber: "700111" } } });
  const till = shop.simulators.till!;
  till.faults.down("error", { calls: ["listing"] });
  return Object.assign(shop, {
    till,
    /** Lets the pairing job run, and gives the statuses of these orders. */
    async statuses(...references: string[]) {
      await runPairing(shop.app.engine);
      return Promise.all(references.map(async (reference) => (await shop.pay.orders.get(reference)).status));
    },
    async ownPush(reference: string, phone: string) {
      await shop.order(reference);
      const { providerRef } = till.startedByShop({ amount: "100", phone });
      const follow = (told: { phone?: string }) =>
        shop.pay.attempts.create(reference, { account: "till", providerRef, idempotencyKey: "1", ...told });
      return { follow, payment: await till.request(providerRef).pay({ callbacks: "dropped" }) };
    },
  });
}

describe.for(databases)("on $name", (database) => {
  test.for(["before", "after"])("a stranger's receipt, %s a push's lookup, holds back no order", async (when) => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000002");
    await first.follow({});
    if (when === "before") await second.payment.callback("c2b-confirmation").deliver();
    await shop.pay.orders.check("first");
    await second.payment.callback("c2b-confirmation").deliver();
    expect(await shop.statuses("first")).toEqual(["paid"]);
    await first.payment.callback("c2b-confirmation").deliver();

    await second.follow({ phone: "254722000002" });
    await shop.pay.orders.check("second");

    expect(await shop.statuses("first", "second")).toEqual(["paid", "paid"]);
    expect(await shop.balances()).toEqual({ "provider:till": "200.00", sales: "-200.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a push that is followed over a week after its receipt pays its order, and counts once", async () => {
    await using shop = await openTill(database);
    const old = await shop.ownPush("old", "254722000001");
    await old.payment.callback("c2b-confirmation").deliver();
    await shop.app.close();
    await shop.clock.advance("8d");
    await shop.restart({ workers: false });

    await old.follow({});
    await shop.pay.orders.check("old");

    expect(await shop.statuses("old")).toEqual(["paid"]);
    expect(await shop.balances()).toEqual({ "provider:till": "100.00", sales: "-100.00" });
  });

  test.for([
    ["has", "refunded", 0],
    ["has not", "paid", 1],
  ] as const)("a reversal, where the stk callback %s come, leaves its order %s", async ([told, status, doubts]) => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000002");
    await first.follow({});
    await shop.pay.orders.check("first");
    for (const { payment } of [second, first]) await payment.callback("c2b-confirmation").deliver();
    await second.follow({});
    await shop.pay.orders.check("second");
    await shop.statuses();
    if (told === "has") await second.payment.callback("stk").deliver();

    await second.payment.refund();

    expect(await shop.statuses("first", "second")).toEqual(["paid", status]);
    expect(await shop.balances()).toMatchObject({ "provider:till": "100.00" });
    const ambiguous = (await shop.cases()).filter(({ kind }) => kind === "ambiguous");
    const naming = { reason: "reversed", orders: expect.arrayContaining(["second"]) };
    expect(ambiguous).toMatchObject(Array(doubts).fill({ facts: naming }));
  });

  test("a repeat payer's second push pays its order before either stk callback comes", async () => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000001");
    await first.follow({});
    await first.payment.callback("c2b-confirmation").deliver();
    await shop.pay.orders.check("first");
    await second.follow({});
    await shop.pay.orders.check("second");

    expect(await shop.statuses("first", "second")).toEqual(["paid", "paid"]);
    expect(await shop.balances()).toEqual({ "provider:till": "100.00", "clearing:till": "100.00", sales: "-200.00" });

    await second.payment.callback("stk").deliver();

    expect(await shop.balances()).toEqual({ "provider:till": "200.00", sales: "-200.00" });
  });

  test("a receipt that a person books with no order clears against its push once the provider reports it", async () => {
    await using shop = await openTill(database);
    const { follow, payment } = await shop.ownPush("1042", "254722000001");
    await follow({});
    await shop.clock.advance("1h");
    const { transactionId } = payment;
    await shop.pay.payments.create({ account: "till", transactionId, amount: "100", currency: "KES" });
    expect(await shop.statuses("1042")).toEqual(["paid"]);
    expect(await shop.balances()).toEqual({ "clearing:till": "200.00", sales: "-100.00", unmatched: "-100.00" });

    await payment.callback("c2b-confirmation").deliver();

    expect(await shop.statuses("1042")).toEqual(["paid"]);
    expect(await shop.balances()).toEqual({ "provider:till": "100.00", sales: "-100.00" });
  });

  test("a wallet whose push was paired with a stranger's receipt is not credited again by its own", async () => {
    await using shop = await openShop(database, { simulated: { paybill: "mpesa" } });
    const paybill = shop.simulators.paybill!;
    await shop.order("wallet", null);
    const stranger = await paybill.receive({ amount: "100", reference: "typo" });
    const push = paybill.startedByShop({ amount: "100", reference: "wallet" });
    const payment = await push.pay({ callbacks: "dropped" });
    const terms = { account: "paybill", amount: "100", providerRef: push.providerRef, idempotencyKey: "1" };
    await shop.pay.attempts.create("wallet", terms);
    await shop.pay.orders.check("wallet");
    await runPairing(shop.app.engine);

    await payment.callback("c2b-confirmation").deliver();
    await shop.clock.advance("10m");

    expect(await shop.balances()).toEqual({ "provider:paybill": "200.00", sales: "-100.00", unmatched: "-100.00" });
    expect(await shop.cases()).toContainEqual(expect.objectContaining({ transactionId: stranger.transactionId }));
  });

  test("an entry with a wrong amount and the push that it paid are one payment once the receipt corrects it", async () => {
    await using shop = await openTill(database);
    const { follow, payment } = await shop.ownPush("1042", "254722000001");
    await follow({});
    const { transactionId } = payment;
    await shop.pay.payments.create({ account: "till", transactionId, amount: "9100", currency: "KES", order: "1042" });
    await shop.pay.orders.check("1042");

    await payment.callback("c2b-confirmation").deliver();

    expect(await shop.balances()).toEqual({ "provider:till": "100.00", sales: "-100.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a counter payment that a person assigns to a wallet, beside a like push, leaves a case that names the wallet", async () => {
    await using shop = await openTill(database);
    const phone = "254722000001";
    await shop.order("wallet", null);
    const push = shop.till.startedByShop({ amount: "100", phone });
    await (await push.pay({ callbacks: "dropped" })).callback("c2b-confirmation").deliver();
    const terms = { account: "till", amount: "100", providerRef: push.providerRef, idempotencyKey: "1" };
    await shop.pay.attempts.create("wallet", terms);
    await shop.pay.orders.check("wallet");
    await shop.clock.advance("10m");
    const { transactionId } = await shop.till.receive({ amount: "100", phone });
    const counter = (await shop.payments()).find((payment) => payment.transactionId === transactionId)!;

    await shop.pay.payments.assign(counter.id, { order: "wallet" });
    await runPairing(shop.app.engine);

    expect(await shop.cases()).toContainEqual(
      expect.objectContaining({ kind: "ambiguous", facts: { reason: "paid_twice", orders: ["wallet"] } }),
    );
  });

  test.for(["before", "after"])("a Wave checkout booked by hand %s it is listed counts once", async (when) => {
    await using shop = await openShop(database, { simulated: { wave: "wave" } });
    await shop.pay.orders.create({ reference: "wallet", amount: null, currency: "XOF" });
    const checkout = shop.simulators.wave!.startedByShop({ amount: "1000", reference: "wallet" });
    const { transactionId } = await checkout.pay({ callbacks: "dropped" });
    const terms = { account: "wave", transactionId, amount: "1000", currency: "XOF", order: "wallet" };

    if (when === "before") await shop.pay.payments.create(terms);
    await shop.clock.advance("1h");

    if (when === "after")
      await expect(shop.pay.payments.create(terms)).rejects.toMatchObject({ code: "may_be_booked" });
    expect(await shop.balances()).toEqual({ "provider:wave": "990", fees: "10", sales: "-1000" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a case about days that were never swept still names the first of them after another failure", async () => {
    await using shop = await openTill(database);
    await shop.app.close();
    await shop.clock.advance("3d");
    await shop.restart();
    await shop.clock.advance("1m");

    expect(await shop.cases()).toMatchObject([
      { detail: expect.stringContaining("lists 2027-03-01T09:00:00.000Z to") },
    ]);
  });
});
