// One payment can be several stored rows. Every read shows it once.
import { describe, expect, test } from "vitest";
import { PaymentPage } from "../../src/reports/schemas.ts";
import { confirm, FARE, openTill, paidPush, pairedPush, PHONE, review } from "../counting/till.ts";
import { databases } from "../support/databases.ts";
import type { Shop } from "../support/shop.ts";

async function listed(shop: Shop, query: string) {
  const { body } = await shop.api(`GET /v1/payments?${query}`);
  PaymentPage.parse(body);
  return body.data.map(({ id }) => id);
}

async function postingKinds(shop: Shop, payment: string) {
  return (await shop.pay.ledger.postings({ payment })).data.map(({ kind }) => kind);
}

describe.for(databases)("reading provisional payments on $name", (database) => {
  test("a pair is listed, found and counted as one payment, with its receipt's fee, postings and callback", async () => {
    await using shop = await openTill(database);
    const { transactionId, providerRef } = await pairedPush(shop, "A");
    const money = { minor: 10_000n, currency: "KES" };
    const reading = { kind: "received", transactionId, money, fee: { ...money, minor: 55n } } as const;
    await shop.app.engine.booker.book({ type: "row", account: "main", source: "statement", reading });

    const [{ id, pairedWith }] = await shop.payments();
    const shown = { id, transactionId, order: "A", receipt: "inferred", fee: "0.55", feeCurrency: "KES" };
    expect(await shop.payments()).toMatchObject([shown]);
    expect(await shop.pay.payments.get(id)).toMatchObject(shown);
    expect((await shop.pay.orders.get("A")).payments).toMatchObject([shown]);
    expect(await listed(shop, "account=main")).toEqual([id]);
    for (const q of [transactionId, providerRef, pairedWith, PHONE, "100", "A"])
      expect((await shop.pay.insight.search({ q })).payments, q).toMatchObject([shown]);
    expect((await shop.pay.insight.search({ q: transactionId })).orders).toMatchObject([{ reference: "A" }]);
    expect(await shop.pay.payments.get(pairedWith)).toMatchObject({ state: "paired", pairedWith: id });

    expect(await postingKinds(shop, id)).toEqual(["provisional_payment", "payment", "pairing", "fee"]);
    for (const { entries } of [await shop.pay.insight.paymentStory(id), await shop.pay.insight.orderStory("A")]) {
      const types = entries.map(({ type }) => type);
      expect(types).toEqual(expect.arrayContaining(["attempt", "lookup", "callback"]));
      expect(types.filter((type) => type === "posting")).toHaveLength(4);
    }
    expect(await shop.pay.insight.overview()).toMatchObject({ counts: { payments: 1 }, provisional: [] });
  });

  test("either id of two merged rows gives the one payment, with the postings and callbacks of both", async () => {
    await using shop = await openTill(database);
    const payment = await paidPush(shop, "A");
    await shop.pay.orders.check("A");
    await confirm(payment);
    const ids = (await shop.payments()).map(({ id }) => id);
    expect(ids).toHaveLength(2);
    await payment.callback("stk").deliver();

    const payments = await shop.payments();
    expect(payments).toMatchObject([{ transactionId: payment.transactionId, order: "A", receipt: "confirmed" }]);
    const everyPosting = (await shop.pay.ledger.postings()).data;
    for (const id of ids) {
      expect(await shop.pay.payments.get(id)).toEqual({ ...payments[0], refunds: [] });
      expect(await listed(shop, `q=${id}`)).toEqual([payments[0].id]);
      expect((await shop.pay.ledger.postings({ payment: id })).data).toEqual(everyPosting);
      const types = (await shop.pay.insight.paymentStory(id)).entries.map(({ type }) => type);
      expect(types.filter((type) => ["payment", "callback", "lookup"].includes(type))).toEqual([
        "callback",
        "callback",
        "lookup",
        "payment",
      ]);
      expect(await shop.pay.payments.assign(id, { order: "A" })).toEqual(payments[0]);
    }
    for (const q of [PHONE, "100"]) expect(await listed(shop, `q=${q}`), q).toEqual([payments[0].id]);
    expect((await shop.pay.insight.overview()).counts.payments).toBe(1);
  });

  test("the receipt filter and the overview find what is provisional, and leave out what is voided", async () => {
    await using shop = await openTill(database);
    await pairedPush(shop, "A");
    await shop.simulators.main.receive(FARE);
    const book = (transactionId: string) => shop.pay.payments.create({ account: "main", transactionId, ...FARE });
    for (const transactionId of ["TA25HAND01", "TA25HAND02", "TA25HAND03"]) await book(transactionId);
    const [inferred, confirmed, first, second, voided] = (await shop.payments()).map(({ id }) => id);
    await shop.pay.payments.void(voided);
    await review(shop);

    for (const also of ["", "&account=main", "&q=100"]) {
      expect(await listed(shop, `receipt=none${also}`), also).toEqual([second, first]);
      expect(await listed(shop, `receipt=inferred${also}`), also).toEqual([inferred]);
      expect(await listed(shop, `receipt=confirmed${also}`), also).toEqual([confirmed]);
      expect(await listed(shop, `state=voided${also}`), also).toEqual([voided]);
    }
    expect(await listed(shop, `receipt=none&after=${second}`)).toEqual([first]);
    expect(await listed(shop, "receipt=none&state=voided")).toEqual([voided]);
    expect(await listed(shop, "receipt=none&order=A")).toEqual([]);
    expect(await listed(shop, "q=ta25+hand-01")).toEqual([first]);
    expect((await shop.pay.insight.suggestions(voided)).data).toEqual([]);
    expect(await shop.pay.insight.overview()).toMatchObject({
      days: [{ payments: 2, received: "200.00" }],
      provisional: [{ account: "main", currency: "KES", amount: "200.00" }],
    });
  });

  test("a paired receipt that a person assigns to its own order is still listed as inferred", async () => {
    await using shop = await openTill(database);
    await pairedPush(shop, "A");
    const [{ pairedWith }] = await shop.payments();
    const { id, receipt } = await shop.pay.payments.assign(pairedWith, { order: "A" });

    expect(receipt).toBe("inferred");
    expect(await listed(shop, "receipt=inferred")).toEqual([id]);
    expect(await listed(shop, "receipt=confirmed")).toEqual([]);
  });

  test("a recorded refund's typed id finds its payment", async () => {
    await using shop = await openTill(database);
    await shop.simulators.main.receive(FARE);
    const [{ id }] = await shop.payments();
    await shop.pay.refunds.create(id, { idempotencyKey: "1", transactionId: "TA25BACK01" });

    expect(await listed(shop, "q=ta25back01")).toEqual([id]);
    expect((await shop.pay.insight.overview()).provisional).toMatchObject([{ amount: "-100.00" }]);
  });
});
