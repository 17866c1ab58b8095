import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

describe.for(databases)("an operator on $name", (database) => {
  test("assigns, unassigns and assigns again, each with its own events", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.order("B");
    await shop.send({ transactionId: "T1", reference: "typo", amount: "100" });
    const [{ id }] = await shop.payments();
    const act = (action: string, body = {}) =>
      shop.api(`POST /v1/payments/${id}/${action}`, { note: "She phoned.", ...body });

    await act("assign", { order: "A" });
    expect(await act("assign", { order: "A" })).toMatchObject({ status: 200, body: { order: "A" } });
    expect(await act("assign", { order: "B" })).toMatchObject({ status: 409, body: { code: "payment_assigned" } });
    expect(await shop.cases()).toEqual([]);

    await act("unassign");
    await act("unassign");
    await shop.order("typo");
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "pending", amountPaid: "0.00" });
    expect(await shop.cases()).toMatchObject([{ kind: "unmatched", facts: { reason: "unassigned" } }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", unmatched: "-100.00" });

    await act("assign", { order: "A" });
    const types = (await shop.events()).map(({ type }) => type).filter((type) => type !== "case.opened");
    expect(types).toEqual([
      "payment.applied",
      "order.paid",
      "payment.unapplied",
      "order.pending",
      "payment.applied",
      "order.paid",
    ]);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
  });

  test("cannot assign to a cancelled order, or across currencies", async () => {
    await using shop = await openShop(database);
    await shop.order("naira", "100", { currency: "NGN" });
    await shop.order("gone");
    await shop.pay.orders.cancel("gone");
    await shop.send({ transactionId: "T1", amount: "100" });
    const [{ id }] = await shop.payments();

    await expect(shop.pay.payments.assign(id, { order: "naira" })).rejects.toMatchObject({ code: "currency_differs" });
    await expect(shop.pay.payments.assign(id, { order: "gone" })).rejects.toMatchObject({ code: "order_closed" });
    const booking = { account: "partner", transactionId: "T2", amount: "100", currency: "KES", order: "naira" };
    await expect(shop.pay.payments.create(booking)).rejects.toMatchObject({ code: "currency_differs" });
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", unmatched: "-100.00" });
  });

  test("books by hand, and the provider's own report adds nothing", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    const booking = {
      account: "partner",
      transactionId: " T1 ",
      amount: "100",
      currency: "KES",
      order: "A",
      note: "Seen in the portal.",
    };

    expect(await shop.api("POST /v1/payments", booking)).toMatchObject({
      status: 201,
      body: { source: "operator", order: "A" },
    });
    expect((await shop.api("POST /v1/payments", booking)).status).toBe(200);
    expect(await shop.api("POST /v1/payments", { ...booking, amount: "90" })).toMatchObject({
      status: 409,
      body: { code: "payment_differs" },
    });
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });

    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
    expect(await shop.cases()).toEqual([]);
    const acts = await shop.app.engine.store.read.selectFrom("acts").selectAll().execute();
    expect(acts).toMatchObject([{ actor: "admin", action: "payment.book", note: "Seen in the portal." }]);
  });
});
