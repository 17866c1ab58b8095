import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop, PARTNER_SECRET } from "../support/shop.ts";

describe.for(databases)("payments on $name", (database) => {
  test("a callback that comes many times at once is booked once", async () => {
    await using shop = await openShop(database);
    await shop.order("1042", "1450.00");
    const callback = { transactionId: "T1", reference: "1042", amount: "1450.00" };

    const answers = await Promise.all(Array.from({ length: 20 }, () => shop.send(callback)));

    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
    expect(await shop.pay.orders.get("1042")).toMatchObject({
      status: "paid",
      version: 2,
      amountPaid: "1450.00",
      late: false,
      payments: [{ transactionId: "T1", order: "1042" }],
    });
    expect((await shop.events()).map(({ type }) => type)).toEqual(["payment.applied", "order.paid"]);
    expect(await shop.balances()).toEqual({ "provider:partner": "1450.00", sales: "-1450.00" });
    const outcomes = (await shop.pay.notices.list()).data.map(({ outcome }) => outcome).reverse();
    expect(outcomes).toEqual(["booked", ...Array(19).fill("duplicate")]);
  });

  test("a second payment for a paid order is owed to the customer", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.send({ transactionId: "T2", reference: "A", amount: "100" });

    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid", amountPaid: "200.00", version: 3 });
    expect(await shop.balances()).toEqual({ "provider:partner": "200.00", sales: "-100.00", owed: "-100.00" });
    expect(await shop.cases()).toMatchObject([{ kind: "excess", transactionId: "T2", order: "A", amount: "100.00" }]);
    expect(await shop.events("order.paid")).toHaveLength(1);
  });

  test("short payments add up", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "99.99" });
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "partially_paid" });

    await shop.send({ transactionId: "T2", reference: "A", amount: "0.01" });
    expect((await shop.events()).map(({ type }) => type)).toEqual([
      "payment.applied",
      "order.partially_paid",
      "payment.applied",
      "order.paid",
    ]);
    expect(await shop.cases()).toEqual([]);
  });

  test.for([
    ["unknown_order", { reference: "nobody" }],
    ["unknown_order", { reference: "a" }],
    ["no_reference", {}],
    ["other_currency", { reference: "A", currency: "NGN" }],
    ["cancelled_order", { reference: "gone" }],
  ] as const)("money is unmatched, with a case: %s %o", async ([reason, fields]) => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.order("gone");
    await shop.pay.orders.cancel("gone");
    await shop.send({ transactionId: "T1", amount: "100", ...fields });

    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", unmatched: "-100.00" });
    expect(await shop.cases()).toMatchObject([
      { kind: "unmatched", account: "partner", transactionId: "T1", facts: { reason } },
    ]);
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "pending", version: 1 });
  });

  test("a payment that beats its order is matched for a day, and no longer", async () => {
    await using shop = await openShop(database, { workers: false });
    await shop.send({ transactionId: "T1", reference: "soon", amount: "100" });
    await shop.send({ transactionId: "T2", reference: "later", amount: "100" });

    await shop.clock.advance("24h");
    expect(await shop.order("soon")).toMatchObject({ status: "paid", payments: [{ transactionId: "T1" }] });
    await shop.clock.advance(1);
    expect(await shop.order("later")).toMatchObject({ status: "pending" });
    await shop.send({ transactionId: "T2", reference: "later", amount: "100" });

    expect(await shop.cases()).toMatchObject([{ transactionId: "T2" }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "200.00", sales: "-100.00", unmatched: "-100.00" });
  });

  test("a repeat that brings the reference matches the payment", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", amount: "100" });
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });

    expect(await shop.payments()).toMatchObject([{ reference: "A", order: "A" }]);
    expect(await shop.cases()).toEqual([]);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
  });

  test("one id with other money changes nothing, and opens one case", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "50" });
    for (let repeat = 0; repeat < 2; repeat++) await shop.send({ transactionId: "T1", reference: "A", amount: "100" });

    const cases = await shop.cases();
    expect(cases).toMatchObject([{ kind: "conflict", transactionId: "T1", amount: "100.00" }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "50.00", sales: "-50.00" });

    await shop.pay.cases.resolve(cases[0].id, { note: "The portal shows 50." });
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    expect(await shop.cases()).toEqual([]);
    expect((await shop.pay.notices.list()).data.filter(({ dealtAt }) => dealtAt === null)).toEqual([]);
  });

  test("the same id on two accounts is two payments", async () => {
    const accounts = {
      partner: { provider: "hmac", secret: PARTNER_SECRET },
      second: { provider: "hmac", secret: "another" },
    };
    await using shop = await openShop(database, { accounts });
    await shop.order("wallet", null);
    await shop.send({ transactionId: "T1", reference: "wallet", amount: "10" });
    await shop.send(
      { transactionId: "T1", reference: "wallet", amount: "10" },
      { account: "second", secret: "another" },
    );

    expect(await shop.pay.orders.get("wallet")).toMatchObject({ status: "open", amount: null, amountPaid: "20.00" });
    expect(await shop.balances()).toEqual({ "provider:partner": "10.00", "provider:second": "10.00", sales: "-20.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test("money outside the account's claims is set aside quietly, and can be assigned", async () => {
    const accounts = { partner: { provider: "hmac", secret: PARTNER_SECRET, claims: { prefix: "shop-" } } };
    await using shop = await openShop(database, { accounts });
    await shop.order("77");
    await shop.send({ transactionId: "T1", reference: "77", amount: "100" });
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", other: "-100.00" });
    expect(await shop.events()).toEqual([]);

    await shop.send({ transactionId: "T2", reference: "shop-1", amount: "5" });
    await shop.pay.payments.assign((await shop.payments())[0].id, { order: "77" });
    expect(await shop.balances()).toEqual({ "provider:partner": "105.00", sales: "-100.00", unmatched: "-5.00" });
  });

  test("a typed reference ignores case and punctuation, if exactly one order fits", async () => {
    await using shop = await openShop(database, { simulated: { nairobi: "mpesa" } });
    for (const reference of ["ORD-77", "B-1", "B1"]) await shop.order(reference);
    await shop.simulators.nairobi.receive({ reference: " ord 77.", amount: "100" });
    await shop.simulators.nairobi.receive({ reference: "b1", amount: "100" });

    expect(await shop.payments()).toMatchObject([{ order: "ORD-77" }, { order: null }]);
    expect(await shop.cases()).toMatchObject([{ facts: { reason: "several_orders" } }]);
  });

  test("a typed reference waits for its order only ten minutes, and at the same amount", async () => {
    await using shop = await openShop(database, { simulated: { nairobi: "mpesa" } });
    for (const reference of ["a1", "a2", "a3"]) await shop.simulators.nairobi.receive({ reference, amount: "100" });

    await shop.clock.advance("10m");
    expect(await shop.order("A-1")).toMatchObject({ status: "paid" });
    expect(await shop.order("A-2", "150")).toMatchObject({ status: "pending" });
    await shop.clock.advance("1s");
    expect(await shop.order("A-3")).toMatchObject({ status: "pending" });
  });

  test("a fee is posted once, and an id past 2^53 stays exact", async () => {
    await using shop = await openShop(database, { simulated: { lagos: "paystack" } });
    await shop.order("A", "1000", { currency: "NGN" });
    const payment = await shop.simulators.lagos.receive({
      reference: "A",
      amount: "1000",
      transactionId: "9007199254740993",
    });
    await payment.deliver();
    await shop.clock.advance("2m");

    const [{ fee }] = shop.simulators.lagos.payments();
    expect(await shop.payments()).toMatchObject([{ transactionId: "9007199254740993", fee }]);
    expect(await shop.balances()).toEqual({
      "provider:lagos": (1000 - Number(fee)).toFixed(2),
      fees: fee,
      sales: "-1000.00",
    });
  });
});
