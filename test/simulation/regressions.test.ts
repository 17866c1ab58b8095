// Faults that the simulation found, or that writing it showed, each as one plain story.
import { describe, expect, test } from "vitest";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

async function openTill(database: DatabaseKind) {
  const shop = await openShop(database, { simulated: { till: { provider: "mpesa", tillNumber: "700111" } } });
  const till = shop.simulators.till!;
  till.faults.down("error", { calls: ["listing"] });
  return Object.assign(shop, {
    till,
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
  test.for(["before", "after"])("a receipt guessed for the wrong push, %s its lookup, counts once", async (when) => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000002");
    await first.follow({});
    if (when === "before") await second.payment.callback("c2b-confirmation").deliver();
    await shop.pay.orders.check("first");
    await second.payment.callback("c2b-confirmation").deliver();
    await first.payment.callback("c2b-confirmation").deliver();

    await second.follow({ phone: "254722000002" });
    await shop.pay.orders.check("second");

    expect(await shop.balances()).toMatchObject({ "provider:till": "200.00" });
    expect((await shop.cases()).map(({ kind }) => kind)).toEqual(["unmatched", "ambiguous"]);
  });

  test("a push that is followed over a week after its receipt counts once, and a new one is not held up", async () => {
    await using shop = await openTill(database);
    const old = await shop.ownPush("old", "254722000001");
    await old.payment.callback("c2b-confirmation").deliver();
    await shop.app.close();
    await shop.clock.advance("8d");
    await shop.restart({ workers: false });

    await old.follow({});
    expect(await shop.pay.orders.check("old")).toMatchObject({ status: "pending" });
    expect(await shop.balances()).toMatchObject({ "provider:till": "100.00" });
    const fresh = await shop.ownPush("fresh", "254722000001");
    await fresh.follow({});
    expect(await shop.pay.orders.check("fresh")).toMatchObject({ status: "paid" });

    await shop.pay.payments.assign((await shop.payments())[0].id, { order: "old" });
    expect(await shop.balances()).toEqual({ "provider:till": "200.00", sales: "-200.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test.for([
    [true, "paid", "refunded"],
    [false, "refunded", "pending"],
  ] as const)("a reversal of swapped receipts (the provider has told of it: %s)", async ([told, ...statuses]) => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000002");
    await first.follow({});
    await shop.pay.orders.check("first");
    for (const { payment } of [second, first]) await payment.callback("c2b-confirmation").deliver();
    await second.follow({});
    await shop.pay.orders.check("second");
    if (told) await second.payment.callback("stk").deliver();

    await second.payment.refund();

    const orders = await Promise.all(["first", "second"].map((reference) => shop.pay.orders.get(reference)));
    expect(orders.map(({ status }) => status)).toEqual(statuses);
    expect(await shop.balances()).toMatchObject({ "provider:till": "100.00" });
  });

  test("a guess that the push's own callback confirms holds nothing back", async () => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    const second = await shop.ownPush("second", "254722000001");
    await first.follow({});
    await first.payment.callback("c2b-confirmation").deliver();
    await shop.pay.orders.check("first");
    await second.follow({});
    expect(await shop.pay.orders.check("second")).toMatchObject({ status: "pending" });

    await first.payment.callback("stk").deliver();

    expect(await shop.pay.orders.get("second")).toMatchObject({ status: "paid" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a receipt that a person books hours later, with no time or order, joins the push that it paid", async () => {
    await using shop = await openTill(database);
    const { follow, payment } = await shop.ownPush("1042", "254722000001");
    await follow({});
    await shop.clock.advance("1h");

    const { transactionId } = payment;
    await shop.pay.payments.create({ account: "till", transactionId, amount: "100", currency: "KES" });

    expect(await shop.payments()).toMatchObject([{ transactionId, order: "1042" }]);
  });

  test("a receipt booked by hand, and guessed to be an older push's, is not counted again by its own push", async () => {
    await using shop = await openTill(database);
    const first = await shop.ownPush("first", "254722000001");
    await first.follow({});
    await shop.clock.advance("3h");
    const second = await shop.ownPush("second", "254722000002");
    const { transactionId } = second.payment;
    await shop.pay.payments.create({ account: "till", transactionId, amount: "100", currency: "KES" });

    await second.follow({ phone: "254722000002" });
    await shop.pay.orders.check("second");
    await first.payment.callback("c2b-confirmation").deliver();

    expect(await shop.balances()).toMatchObject({ "provider:till": "200.00" });
  });

  test("an order whose push was guessed to be a stranger's receipt is not credited again by its own", async () => {
    await using shop = await openShop(database, { simulated: { paybill: "mpesa" } });
    const paybill = shop.simulators.paybill!;
    await shop.order("wallet", null);
    await paybill.receive({ amount: "100", reference: "typo" });
    const push = paybill.startedByShop({ amount: "100", reference: "wallet" });
    const payment = await push.pay({ callbacks: "dropped" });
    const terms = { account: "paybill", amount: "100", providerRef: push.providerRef, idempotencyKey: "1" };
    await shop.pay.attempts.create("wallet", terms);
    await shop.pay.orders.check("wallet");
    await shop.order("typo");

    await payment.callback("c2b-confirmation").deliver();

    expect(await shop.balances()).toEqual({ "provider:paybill": "200.00", sales: "-100.00", unmatched: "-100.00" });
    expect(await shop.cases()).toMatchObject([{ kind: "unmatched", transactionId: payment.transactionId }]);
  });

  test.for(["before", "after"])("a Wave checkout booked by hand %s it is listed counts once", async (when) => {
    await using shop = await openShop(database, { simulated: { wave: "wave" } });
    await shop.pay.orders.create({ reference: "wallet", amount: null, currency: "XOF" });
    const checkout = shop.simulators.wave!.startedByShop({ amount: "1000", reference: "wallet" });
    const { transactionId } = await checkout.pay({ callbacks: "dropped" });
    const terms = { account: "wave", transactionId, amount: "1000", currency: "XOF", order: "wallet" };

    if (when === "before") await shop.pay.payments.create(terms);
    await shop.clock.advance("1h");

    if (when === "before") expect(await shop.cases()).toMatchObject([{ kind: "ambiguous" }]);
    else await expect(shop.pay.payments.create(terms)).rejects.toMatchObject({ code: "payment_differs" });
    expect(await shop.pay.orders.get("wallet")).toMatchObject({ amountPaid: "1000" });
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
