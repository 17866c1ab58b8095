// M-Pesa's lookup proves that a push was paid, but gives no receipt. `shop.balances` also verifies the books.
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import type { Shop } from "../support/shop.ts";
import { confirm, FARE, openPaybill, openTill, orderEvents, paidPush, PHONE, push, review } from "./till.ts";

async function statuses(shop: Shop, ...references: string[]) {
  return Promise.all(references.map(async (reference) => (await shop.pay.orders.get(reference)).status));
}

async function receiptOf(shop: Shop, reference: string) {
  const [{ transactionId, receipt }] = (await shop.pay.orders.get(reference)).payments;
  return [transactionId, receipt];
}

function follow(shop: Shop, reference: string, providerRef: string, terms = {}) {
  return shop.pay.attempts.create(reference, { account: "main", idempotencyKey: providerRef, providerRef, ...terms });
}

describe.for(databases)("provisional pushes on $name", (database) => {
  test("two pushes and a walk-in at a till: both orders are paid at once, and a wrong pair rights itself", async () => {
    await using shop = await openTill(database);
    const [a, b] = [await push(shop, "A"), await push(shop, "B", "254722000111")];
    const r1 = await b.pay({ callbacks: "held" });
    await shop.clock.advance("2s");
    const r2 = await a.pay({ callbacks: "held" });
    await shop.clock.advance("2s");
    const r3 = await shop.simulators.main.receive({ ...FARE, callbacks: "held" });

    for (const payment of [r1, r2, r3]) {
      // With no payer, nothing rules a pair out.
      const { url, body, ...rest } = payment.callback("c2b-confirmation").raw();
      await fetch(url, { ...rest, body: JSON.stringify({ ...JSON.parse(body), MSISDN: "" }) });
    }
    expect(await statuses(shop, "A", "B")).toEqual(["pending", "pending"]);
    expect(await shop.balances()).toEqual({ "provider:main": "300.00", unmatched: "-300.00" });

    for (const reference of ["A", "B"]) await shop.pay.orders.check(reference);
    expect(await statuses(shop, "A", "B")).toEqual(["paid", "paid"]);
    expect(await shop.balances()).toEqual({
      "provider:main": "300.00",
      "clearing:main": "200.00",
      unmatched: "-300.00",
      sales: "-200.00",
    });
    const events = await orderEvents(shop);

    await review(shop);
    const paired = { "provider:main": "300.00", unmatched: "-100.00", sales: "-200.00" };
    expect(await shop.balances()).toEqual(paired);
    expect(await receiptOf(shop, "A")).toEqual([r1.transactionId, "inferred"]);
    expect(await receiptOf(shop, "B")).toEqual([r2.transactionId, "inferred"]);

    await r2.callback("stk").deliver();
    await shop.clock.advance("10m");
    await review(shop);
    expect(await receiptOf(shop, "A")).toEqual([r2.transactionId, "confirmed"]);
    expect(await receiptOf(shop, "B")).toEqual([r1.transactionId, "inferred"]);
    expect(await orderEvents(shop)).toEqual(events);
    expect(await shop.cases()).toMatchObject([{ kind: "unmatched", transactionId: r3.transactionId }]);
    expect(await shop.balances()).toEqual(paired);
  });

  test.for([
    { lost: "a third", losesEvery: 3 },
    { lost: "all", losesEvery: 1 },
  ])(
    "a one-fare till with walk-ins and repeat payers pays every order when $lost of the stk callbacks are lost",
    async ({ losesEvery }) => {
      await using shop = await openTill(database, {}, { workers: true });
      const walkIns = [];
      for (let index = 0; index < 24; index++) {
        const phone = `25471234560${index % 5}`;
        const payment = await paidPush(shop, `order-${index}`, phone);
        await confirm(payment);
        if (index % losesEvery !== 0) await payment.callback("stk").deliver();
        if (index % 4 === 0) walkIns.push(await shop.simulators.main.receive({ ...FARE, phone }));
        await shop.clock.advance("20s");
      }
      await shop.clock.advance("10m");

      expect((await shop.pay.orders.list({ status: "paid" })).data).toHaveLength(24);
      expect(await shop.events("order.paid")).toHaveLength(24);
      expect(await shop.payments()).toHaveLength(30);
      expect((await shop.cases()).map(({ kind }) => kind)).toEqual(walkIns.map(() => "unmatched"));
      expect(await shop.balances()).toEqual({ "provider:main": "3000.00", unmatched: "-600.00", sales: "-2400.00" });
    },
  );

  test.for(["before", "after"])(
    "an order stays paid when its customer also paid at the counter, %s the push, and that duplicate is reversed",
    async (when) => {
      await using shop = await openTill(database);
      const atCounter = () => shop.simulators.main.receive({ ...FARE, phone: PHONE, callbacks: "held" });
      await shop.order("A", FARE.amount, { expiresAt: new Date(shop.clock.now() + 300_000).toISOString() });
      await shop.pay.attempts.create("A", { account: "main", phone: PHONE, idempotencyKey: "1" });
      const pushed = await shop.simulators.main.request().pay({ callbacks: "held" });
      const duplicate = await atCounter();
      await shop.pay.orders.check("A");
      for (const payment of when === "before" ? [duplicate, pushed] : [pushed, duplicate]) {
        await confirm(payment);
        await review(shop);
      }
      await shop.clock.advance("30m");
      await duplicate.refund();
      await review(shop);

      expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid", amountRefunded: "0.00" });
      expect(await receiptOf(shop, "A")).toEqual([pushed.transactionId, "inferred"]);
      expect(await orderEvents(shop)).toEqual(["payment.applied", "order.paid"]);
      expect(await shop.balances()).toEqual({ "provider:main": "100.00", sales: "-100.00" });
    },
  );

  test("a reversed receipt that fits a push opens one case, which suggests the order, and assigning it refunds the order", async () => {
    await using shop = await openTill(database);
    await shop.order("bystander");
    const payment = await paidPush(shop, "A");
    await shop.pay.orders.check("A");
    await confirm(payment);
    await review(shop);
    await payment.refund();
    await review(shop);

    expect(await statuses(shop, "A")).toEqual(["paid"]);
    const cases = await shop.cases();
    expect(cases).toMatchObject([{ kind: "ambiguous", order: "A", facts: { reason: "reversed", orders: ["A"] } }]);
    expect((await shop.pay.insight.suggestions(cases[0].payment)).data).toMatchObject([{ order: { reference: "A" } }]);

    await shop.pay.payments.assign(cases[0].payment, { order: "A" });
    await review(shop);
    expect(await shop.pay.orders.get("A")).toMatchObject({ amountPaid: "100.00", amountRefunded: "100.00" });
    expect(await shop.cases()).toEqual([]);
    expect(await shop.balances()).toEqual({});
  });

  test.for([
    { sources: ["lookup", "c2b-confirmation", "stk"] },
    { sources: ["c2b-confirmation", "lookup", "stk"] },
    { sources: ["lookup", "stk", "c2b-confirmation"] },
  ])("an order of 1,450.50 that was pushed as 1,451 and followed is booked as 1,451: $sources", async ({ sources }) => {
    await using shop = await openPaybill(database);
    await shop.order("A", "1450.50");
    const request = shop.simulators.main.startedByShop({ reference: "A", amount: "1451" });
    await follow(shop, "A", request.providerRef);
    const payment = await request.pay({ callbacks: "held" });

    for (const source of sources) {
      await (source === "lookup" ? shop.pay.orders.check("A") : payment.callback(source).deliver());
      expect(await shop.pay.orders.get("A"), source).toMatchObject({ status: "paid", amountPaid: "1451.00" });
    }
    expect(await shop.balances()).toEqual({ "provider:main": "1451.00", sales: "-1450.50", owed: "-0.50" });
  });

  test("a wallet's followed push is counted beside a typed top-up of the same amount from five days before", async () => {
    await using shop = await openPaybill(database);
    await shop.order("wallet", null);
    await shop.simulators.main.receive({ ...FARE, reference: "wallet", phone: PHONE });
    await shop.clock.advance("5d");
    const request = shop.simulators.main.startedByShop({ ...FARE, reference: "wallet", phone: PHONE });
    await follow(shop, "wallet", request.providerRef, { amount: FARE.amount });
    const payment = await request.pay({ callbacks: "held" });

    expect(await shop.pay.orders.check("wallet")).toMatchObject({ amountPaid: "200.00" });
    await confirm(payment);
    expect(await shop.pay.orders.get("wallet")).toMatchObject({ amountPaid: "200.00" });
    expect(await shop.balances()).toEqual({ "provider:main": "200.00", sales: "-200.00" });
  });

  test("a shop's key cannot take a stranger's payment by following its receipt, or its request for another amount", async () => {
    await using shop = await openTill(database);
    const { key } = await shop.pay.keys.create({ name: "checkout", role: "shop" });
    await shop.order("A");
    const { transactionId } = await shop.simulators.main.receive(FARE);
    const request = shop.simulators.main.startedByShop({ amount: "500" });
    await request.pay();
    const followed = (providerRef: string) =>
      shop.api(
        "POST /v1/orders/A/attempts",
        { account: "main", providerRef },
        { authorization: `Bearer ${key}`, "idempotency-key": providerRef },
      );

    expect(await followed(transactionId)).toMatchObject({ status: 400, body: { field: "providerRef" } });
    expect(await followed(request.providerRef)).toMatchObject({ status: 409, body: { code: "payment_differs" } });
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "pending", payments: [], attempts: [] });
    expect(await shop.balances()).toEqual({ "provider:main": "600.00", unmatched: "-600.00" });
  });

  test.for(["its callback", "its lookup"])(
    "a till's receipt opens no case while its push is in flight, nor after %s",
    async (source) => {
      await using shop = await openTill(database, {}, { workers: true });
      const payment = await paidPush(shop, "A");
      await confirm(payment);
      await shop.clock.advance("10s");
      if (source === "its callback") await payment.callback("stk").deliver();
      await shop.clock.advance("10m");

      expect(await statuses(shop, "A")).toEqual(["paid"]);
      expect(await shop.events("case.opened")).toEqual([]);
      expect(await shop.balances()).toEqual({ "provider:main": "100.00", sales: "-100.00" });
    },
  );

  test("a walk-in's case opens at once with no push in flight, and within minutes behind one that nobody answers", async () => {
    await using shop = await openTill(database, {}, { workers: true });
    const first = await shop.simulators.main.receive({ ...FARE, phone: PHONE });
    await shop.clock.advance("1s");
    expect(await shop.cases()).toMatchObject([{ kind: "unmatched", transactionId: first.transactionId }]);

    await push(shop, "A");
    const second = await shop.simulators.main.receive({ ...FARE, phone: PHONE });
    await shop.clock.advance("30s");
    expect(await shop.cases()).toHaveLength(1);
    await shop.clock.advance("6m");
    expect(await shop.cases()).toMatchObject([{}, { kind: "unmatched", transactionId: second.transactionId }]);
    expect(await shop.balances()).toEqual({ "provider:main": "200.00", unmatched: "-200.00" });
  });

  test("with walkIns: sales, money with no reference is sales with no case, and can still be paired or assigned", async () => {
    await using shop = await openTill(database, {}, { workers: true });
    await shop.restart({ accounts: { main: { ...shop.settings.accounts.main, walkIns: "sales" } } });
    await shop.order("B");
    await confirm(await paidPush(shop, "A"));
    await shop.simulators.main.receive(FARE);
    await shop.clock.advance("10m");

    const { data: walkIns } = await shop.pay.payments.list({ state: "walk_in" });
    expect(walkIns).toHaveLength(1);
    await shop.pay.payments.assign(walkIns[0].id, { order: "B" });
    expect(await statuses(shop, "A", "B")).toEqual(["paid", "paid"]);
    expect(await shop.events("case.opened")).toEqual([]);
    expect(await shop.balances()).toEqual({ "provider:main": "200.00", sales: "-200.00" });
  });
});
