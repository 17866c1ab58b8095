import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

describe.for(databases)("orders on $name", (database) => {
  test("creating is safe to repeat, even after an amendment", async () => {
    await using shop = await openShop(database);
    const terms = { reference: "a/b é", amount: "1450", currency: "NGN", metadata: { cart: 7, items: ["tea"] } };

    expect(await shop.api("POST /v1/orders", terms)).toMatchObject({
      status: 201,
      body: { amount: "1450.00", status: "pending" },
    });
    expect((await shop.api("POST /v1/orders", { ...terms, metadata: { items: ["tea"], cart: 7 } })).status).toBe(200);
    expect(await shop.api("POST /v1/orders", { ...terms, amount: "1" })).toMatchObject({
      status: 409,
      body: { code: "order_differs" },
    });

    await shop.api(`POST /v1/orders/${encodeURIComponent("a/b é")}/amend`, { amount: "1000" });
    expect(await shop.api("POST /v1/orders", terms)).toMatchObject({
      status: 200,
      body: { amount: "1000.00", version: 2 },
    });
  });

  test("an order expires on time, and late money still pays it", async () => {
    await using shop = await openShop(database);
    await shop.order("soon", "100", { expiresAt: "2027-03-01T09:00:05Z" });
    await shop.order("far", "100", { expiresAt: "2027-03-01T12:30:00+03:00" });

    await shop.clock.advance("5s");
    expect(await shop.events()).toMatchObject([{ type: "order.expired", timestamp: "2027-03-01T09:00:05.000Z" }]);
    await shop.clock.advance("1h");
    expect((await shop.events("order.expired"))[1]).toMatchObject({ timestamp: "2027-03-01T09:30:00.000Z" });

    await shop.send({ transactionId: "T1", reference: "soon", amount: "100" });
    expect(await shop.pay.orders.get("soon")).toMatchObject({ status: "paid", late: true, payments: [{ late: true }] });
    expect(await shop.pay.orders.amend("far", { expiresAt: null })).toMatchObject({ status: "pending" });
  });

  test("an order that is still short when its time runs out is shown to a person", async () => {
    await using shop = await openShop(database);
    await shop.order("A", "100", { expiresAt: "2027-03-01T09:10:00Z" });
    await shop.send({ transactionId: "T1", reference: "A", amount: "60" });
    await shop.clock.advance("10m");
    expect(await shop.cases()).toMatchObject([{ kind: "short", order: "A", amount: "40.00" }]);

    expect(await shop.pay.orders.amend("A", { amount: "50" })).toMatchObject({ status: "paid" });
    expect(await shop.cases()).toMatchObject([{ kind: "excess", amount: "10.00" }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "60.00", sales: "-50.00", owed: "-10.00" });
  });

  test("an order with money is neither cancelled nor amended", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.order("B");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });

    expect(await shop.api("POST /v1/orders/A/cancel")).toMatchObject({
      status: 409,
      body: { code: "order_has_money" },
    });
    expect(await shop.api("POST /v1/orders/A/amend", { amount: "5" })).toMatchObject({
      status: 409,
      body: { code: "order_closed" },
    });
    for (let repeat = 0; repeat < 2; repeat++) {
      expect(await shop.api("POST /v1/orders/B/cancel")).toMatchObject({
        status: 200,
        body: { status: "cancelled", version: 2 },
      });
    }
    expect(await shop.events("order.cancelled")).toHaveLength(1);
  });

  test("a waiting request is answered by a payment on another node, or when its wait is over", async () => {
    await using shop = await openShop(database);
    const other = await shop.node();
    await shop.order("A");
    await shop.order("B");

    const [paid, unpaid] = ["A", "B"].map((reference) => other.orders.get(reference, { afterVersion: 1, wait: "30s" }));
    await other.orders.get("B");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    expect(await paid).toMatchObject({ status: "paid", version: 2 });
    await shop.clock.advance("30s");
    expect(await unpaid).toMatchObject({ status: "pending", version: 1 });
  });
});
