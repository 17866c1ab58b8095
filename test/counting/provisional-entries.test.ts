// What a person books or records is provisional until the provider reports it. `shop.balances` also verifies the books.
import { describe, expect, test } from "vitest";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { confirm, FARE, openPaybill, openTill, orderEvents, paidPush, PHONE, review } from "./till.ts";

const NAIRA = { amount: "1450.00", currency: "NGN" };

function book(shop: Shop, transactionId: string, terms = {}) {
  return shop.api("POST /v1/payments", { account: "main", transactionId, ...FARE, order: "A", ...terms });
}

function recordRefund(shop: Shop, paymentId: string, key: string, terms = {}) {
  return shop.api(`POST /v1/payments/${paymentId}/refunds`, terms, { "idempotency-key": key });
}

function openPaystack(database: DatabaseKind) {
  return openShop(database, { accounts: {}, simulated: { main: "paystack" }, workers: false });
}

describe.for(databases)("a person's entry on $name", (database) => {
  test.for([
    { typed: "TA25 HAND 02", receipt: "TA25HAND02" },
    { typed: "TA25HAND03.", receipt: "TA25HAND03" },
    { typed: "\u200Eta25-hand-04", receipt: "TA25HAND04" },
  ])("an M-Pesa payment booked as $typed is counted once when its callback comes", async ({ typed, receipt }) => {
    await using shop = await openPaybill(database);
    await shop.order("A");

    expect(await book(shop, typed)).toMatchObject({ status: 201, body: { transactionId: receipt, receipt: "none" } });
    expect(await shop.balances()).toEqual({ "clearing:main": "100.00", sales: "-100.00" });
    await shop.simulators.main.receive({ ...FARE, transactionId: receipt, reference: "A" });

    expect(await shop.payments()).toMatchObject([{ transactionId: receipt, order: "A", receipt: "confirmed" }]);
    expect(await orderEvents(shop)).toEqual(["payment.applied", "order.paid"]);
    expect(await shop.cases()).toEqual([]);
    expect(await shop.balances()).toEqual({ "provider:main": "100.00", sales: "-100.00" });
  });

  test.for(["CheckoutRequestID", "attempt code"])(
    "a push that is booked under its %s is counted once",
    async (kind) => {
      await using shop = await openTill(database);
      const payment = await paidPush(shop, "A");
      const [attempt] = (await shop.pay.orders.get("A")).attempts;

      expect((await book(shop, kind === "attempt code" ? attempt.id.toLowerCase() : attempt.providerRef)).status).toBe(
        201,
      );
      await shop.pay.orders.check("A");
      await payment.deliver();
      await review(shop);

      expect(await shop.payments()).toMatchObject([{ transactionId: payment.transactionId, receipt: "confirmed" }]);
      expect(await shop.cases()).toEqual([]);
      expect(await shop.balances()).toEqual({ "provider:main": "100.00", sales: "-100.00" });
    },
  );

  test.for(["before", "after"])(
    "a payment booked under Paystack's reference, %s its callback, is counted once",
    async (when) => {
      await using shop = await openPaystack(database);
      await shop.order("A", NAIRA.amount, { currency: "NGN" });
      const payment = await shop.simulators.main.receive({
        ...NAIRA,
        reference: "T685312322670591",
        callbacks: "held",
      });

      if (when === "after") await payment.deliver();
      await book(shop, "T685312322670591", NAIRA);
      await payment.deliver();

      expect(await shop.payments()).toMatchObject([
        { transactionId: payment.transactionId, order: "A", receipt: "confirmed" },
      ]);
      expect(await shop.cases()).toEqual([]);
      expect(await shop.balances()).toMatchObject({ sales: "-1450.00" });
    },
  );

  test("a refund recorded under Paystack's reference is counted once when Paystack reports it", async () => {
    await using shop = await openPaystack(database);
    await shop.order("A", NAIRA.amount, { currency: "NGN" });
    const payment = await shop.simulators.main.receive({ ...NAIRA, reference: "A" });
    const [{ id }] = await shop.payments();

    const recorded = await recordRefund(shop, id, "1", { amount: "400", transactionId: payment.reference });
    expect(recorded).toMatchObject({ status: 201, body: { receipt: "none" } });
    expect(await shop.balances()).toMatchObject({ "clearing:main": "-400.00" });
    await payment.refund({ amount: "400" });
    await shop.pay.tick();
    await shop.clock.advance("6m");
    await shop.pay.tick();

    expect(await shop.pay.payments.get(id)).toMatchObject({
      amountRefunded: "400.00",
      refunds: [{ receipt: "inferred" }],
    });
    expect(await shop.events("payment.refunded")).toHaveLength(1);
    expect(await shop.balances()).not.toHaveProperty(["clearing:main"]);
  });

  test("15,000 typed for 1,500 is corrected by the receipt, with a case if the order stops being paid", async () => {
    await using shop = await openPaybill(database);
    await shop.order("A", "15000.00");
    await book(shop, "TA25HAND02", { amount: "15000" });
    await shop.simulators.main.receive({ amount: "1500", transactionId: "TA25HAND02", reference: "A" });

    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "partially_paid", amountPaid: "1500.00" });
    expect(await shop.events("payment.unapplied")).toMatchObject([{ data: { amount: "13500.00" } }]);
    expect((await shop.api("GET /v1/cases?kind=corrected")).body.data).toMatchObject([{ order: "A", state: "open" }]);
    expect(await shop.balances()).toEqual({ "provider:main": "1500.00", sales: "-1500.00" });
  });

  test("15,000 typed for 1,500 can be voided and booked again, but not once the provider has confirmed it", async () => {
    await using shop = await openPaybill(database);
    await shop.order("A", "1500.00");
    const { body: wrong } = await book(shop, "TA25HAND02", { amount: "15000" });

    const voided = await shop.api(`POST /v1/payments/${wrong.id}/void`, { note: "One zero too many." });
    expect(voided).toMatchObject({ status: 200, body: { state: "voided", order: null } });
    expect((await shop.api(`POST /v1/payments/${wrong.id}/void`, {})).status).toBe(200);
    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "pending", amountPaid: "0.00" });
    expect(await shop.cases()).toEqual([]);
    expect(await shop.balances()).toEqual({});

    const { body: right } = await book(shop, "TA25HAND02", { amount: "1500" });
    await shop.simulators.main.receive({ amount: "1500", transactionId: "TA25HAND02" });
    expect(await shop.api(`POST /v1/payments/${right.id}/void`, {})).toMatchObject({
      status: 409,
      body: { code: "payment_confirmed" },
    });
    const { data: acts } = await shop.pay.acts.list();
    expect(acts.filter(({ action }) => action === "payment.void")).toMatchObject([{ note: "One zero too many." }]);
    expect(await shop.balances()).toEqual({ "provider:main": "1500.00", sales: "-1500.00" });
  });

  test.for([{ order: "B" }, { order: null }])(
    "a second customer's payment of the same price is its own, with the order $order",
    async ({ order }) => {
      await using shop = await openTill(database);
      await paidPush(shop, "A");
      await shop.pay.orders.check("A");
      await shop.order("B");
      const second = await shop.simulators.main.receive({ ...FARE, callbacks: "held" });

      expect(await book(shop, second.transactionId, { order })).toMatchObject({ status: 201, body: { order } });
      await confirm(second);
      await review(shop);

      expect(await shop.payments()).toMatchObject([
        { order: "A", transactionId: null, receipt: "none" },
        { order, transactionId: second.transactionId, receipt: "confirmed" },
      ]);
      expect(await shop.balances()).toMatchObject({ "provider:main": "100.00", "clearing:main": "100.00" });
    },
  );

  test("an entry that may repeat a payment of its order is refused with that payment, until it is said to be another", async () => {
    await using shop = await openPaybill(database);
    await shop.order("A", null);
    const first = await shop.simulators.main.receive({ ...FARE, reference: "A" });

    expect(await book(shop, "TA25HAND02")).toMatchObject({
      status: 409,
      body: {
        code: "may_be_booked",
        records: { payments: [{ transactionId: first.transactionId }], attempts: [], refunds: [] },
      },
    });
    expect((await book(shop, "TA25HAND02", { another: true })).status).toBe(201);
    await shop.simulators.main.receive({ ...FARE, transactionId: "TA25HAND02", reference: "A" });

    expect(await shop.balances()).toEqual({ "provider:main": "200.00", sales: "-200.00" });
  });

  test("an entry that fits two attempts is refused with both, and is then the payment of the one that is named", async () => {
    await using shop = await openTill(database);
    const payment = await paidPush(shop, "A");
    await shop.pay.attempts.create("A", { account: "main", phone: "254722000111", idempotencyKey: "2" });

    const { status, body } = await book(shop, payment.transactionId);
    expect([status, body.code, body.records.attempts.length]).toEqual([409, "may_be_booked", 2]);
    const attempt = body.records.attempts.find(({ phone }) => phone === PHONE).id;
    expect(await book(shop, payment.transactionId, { attempt })).toMatchObject({ status: 201, body: { attempt } });
    await shop.pay.orders.check("A");

    expect(await shop.balances()).toEqual({ "clearing:main": "100.00", sales: "-100.00" });
  });

  test("a refund of 40 that the provider has reported is recorded again only if it is said to be another", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.send({ transactionId: "R1", originalTransactionId: "T1", amount: "40", status: "refunded" });
    const [{ id }] = await shop.payments();

    expect(await recordRefund(shop, id, "1", { amount: "40" })).toMatchObject({
      status: 409,
      body: { code: "may_be_booked", records: { refunds: [{ transactionId: "R1", receipt: "confirmed" }] } },
    });
    expect(await shop.balances()).toEqual({ "provider:partner": "60.00", sales: "-60.00" });

    expect((await recordRefund(shop, id, "1", { amount: "40", another: true })).status).toBe(201);
    expect(await shop.balances()).toEqual({
      "provider:partner": "60.00",
      "clearing:partner": "-40.00",
      sales: "-20.00",
    });
  });

  test("a refund that was undone can be recorded again under the same id", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    const [{ id }] = await shop.payments();
    const terms = { amount: "40", transactionId: "R1" };
    const { body: first } = await recordRefund(shop, id, "1", terms);
    await shop.pay.refunds.undo(id, first.id);

    expect(await recordRefund(shop, id, "2", terms)).toMatchObject({ status: 201, body: { undoneAt: null } });
    await shop.send({ ...terms, originalTransactionId: "T1", status: "refunded" });

    expect(await shop.pay.orders.get("A")).toMatchObject({ amountRefunded: "40.00" });
    expect(await shop.balances()).toEqual({ "provider:partner": "60.00", sales: "-60.00" });
  });

  test("an attempt does not ask again for what was refunded out of a paid order", async () => {
    await using shop = await openPaybill(database);
    await shop.order("A");
    for (const amount of ["60", "40"]) await shop.simulators.main.receive({ amount, reference: "A" });
    const [sixty, forty] = await shop.payments();
    await recordRefund(shop, sixty.id, "1", { amount: "30" });
    await shop.pay.payments.unassign(forty.id);

    const attempt = await shop.pay.attempts.create("A", { account: "main", phone: PHONE, idempotencyKey: "1" });
    expect(attempt.amount).toBe("40.00");
    await shop.simulators.main.request(attempt.id).pay();

    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid" });
    expect(await shop.balances()).toMatchObject({ "provider:main": "140.00", sales: "-70.00" });
  });
});
