import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const paid = (transactionId: string, amount: string, reference = "A") => ({ transactionId, reference, amount });
const refund = (transactionId: string, originalTransactionId: string, amount: string) => ({
  transactionId,
  originalTransactionId,
  amount,
  status: "refunded",
});

describe.for(databases)("refunds on $name", (database) => {
  test("take the excess first, and leave the order paid until nothing is left", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send(paid("T1", "130"));

    await shop.send(refund("R1", "T1", "50"));
    await shop.send(refund("R1", "T1", "50"));
    expect(await shop.pay.orders.get("A")).toMatchObject({
      status: "paid",
      amountPaid: "130.00",
      amountRefunded: "50.00",
    });
    expect(await shop.balances()).toEqual({ "provider:partner": "80.00", sales: "-80.00" });
    expect(await shop.cases()).toEqual([]);

    await shop.send(refund("R2", "T1", "80"));
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "refunded" });
    expect(await shop.events("payment.refunded")).toMatchObject([
      { data: { amount: "50.00" } },
      { data: { amount: "80.00" } },
    ]);
    expect(await shop.balances()).toEqual({});
  });

  test("may come before their payment", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send(refund("R1", "T1", "30"));
    expect(await shop.cases()).toMatchObject([{ kind: "refund_without_payment", transactionId: "R1" }]);
    expect(await shop.balances()).toEqual({});

    await shop.send(paid("T1", "100"));
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid", amountRefunded: "30.00" });
    expect(await shop.cases()).toEqual([]);
    expect((await shop.pay.notices.list()).data.map(({ outcome }) => outcome)).toEqual(["booked", "booked"]);
  });

  test("never take back more than was paid", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send(paid("T1", "100"));
    await shop.send(refund("R1", "T1", "70"));
    await shop.send(refund("R2", "T1", "70"));

    expect(await shop.cases()).toMatchObject([{ kind: "refund_exceeds_payment", transactionId: "R2" }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "30.00", sales: "-30.00" });
    const [{ id }] = await shop.payments();
    await expect(shop.pay.refunds.create(id, { idempotencyKey: "k", amount: "31" })).rejects.toMatchObject({
      code: "refund_exceeds_payment",
    });
  });

  test("of unmatched money close its case", async () => {
    await using shop = await openShop(database);
    await shop.send(paid("T1", "100", "nobody"));
    await shop.send(refund("R1", "T1", "100"));

    expect(await shop.cases()).toEqual([]);
    expect(await shop.order("nobody")).toMatchObject({ status: "pending" });
    expect(await shop.balances()).toEqual({});
  });

  test("that an operator recorded are adopted by the provider's report", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send(paid("T1", "100"));
    const [{ id }] = await shop.payments();
    const record = (amount: string) =>
      shop.api(`POST /v1/payments/${id}/refunds`, { amount }, { "idempotency-key": "k1" });

    expect((await record("40")).status).toBe(201);
    expect((await record("40.00")).status).toBe(200);
    expect(await record("41")).toMatchObject({ status: 409, body: { code: "idempotency_key_reused" } });
    await shop.send(refund("R1", "T1", "40"));
    expect((await shop.pay.payments.get(id)).refunds).toMatchObject([{ transactionId: "R1", amount: "40.00" }]);

    await shop.send(refund("R2", "T1", "40"));
    expect(await shop.balances()).toEqual({ "provider:partner": "20.00", sales: "-20.00" });
  });

  test("can be posted back", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send(paid("T1", "100"));
    await shop.send(refund("R1", "T1", "100"));
    const [{ id }] = await shop.payments();
    const [{ id: refundId }] = (await shop.pay.payments.get(id)).refunds;

    for (let repeat = 0; repeat < 2; repeat++) await shop.api(`POST /v1/payments/${id}/refunds/${refundId}/undo`);
    await shop.send(refund("R1", "T1", "100"));

    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid", amountRefunded: "0.00" });
    expect(await shop.events("payment.applied")).toHaveLength(2);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
  });
});
