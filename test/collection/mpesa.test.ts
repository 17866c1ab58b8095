// One M-Pesa payment has four sources, and the query's answer shares no id with a confirmation or a Pull row.
import { describe, expect, test } from "vitest";
import { lookUp } from "../../src/collection/lookups.ts";
import { runPairing } from "../../src/booking/pairing-job.ts";
import { sweep } from "../../src/collection/sweeps.ts";
import { attemptById } from "../../src/store/records/orders.ts";
import type { SimulatedPayment } from "../../src/testing/index.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";

const TILL = { tillNumber: "700111" };
const PHONE = "254712345678";

function openMpesa(database: DatabaseKind, settings = {}) {
  const simulated = { main: { provider: "mpesa", callsPerMinute: 100_000, ...settings } };
  return openShop(database, { accounts: {}, simulated, workers: false });
}

function permutations<T>(items: T[]): T[][] {
  if (items.length === 0) return [[]];
  return items.flatMap((item) => permutations(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));
}

/** Asks even if the attempt is paid, as a query that was already in flight would. */
async function query({ app, pay }: Shop, reference: string) {
  const [{ id }] = (await pay.orders.get(reference)).attempts;
  return lookUp(app.engine, app.client("main"), await attemptById(app.engine.store, id), null);
}

function pull({ app, clock }: Shop, from: number) {
  return sweep(app.engine, app.client("main"), { from, to: clock.now() + 1000, since: 0 }, () => Promise.resolve());
}

async function follow(counter: TestAccount, reference: string, providerRef: string) {
  const { amount } = counter.provider.market;
  await counter.shop.pay.attempts.create(reference, {
    account: "main",
    idempotencyKey: "k",
    providerRef,
    amount,
  });
}

async function paidQuietly(counter: TestAccount, phone = PHONE) {
  const { reference, request } = await counter.sale({ phone });
  return { reference, payment: await request.pay({ callbacks: "held" }) };
}

const confirm = (payment: SimulatedPayment) => payment.callback("c2b-confirmation").deliver();

async function expectReceipts(counter: TestAccount, ...sales: { reference: string; payment: SimulatedPayment }[]) {
  await runPairing(counter.shop.app.engine);
  for (const { reference, payment } of sales) {
    expect(await counter.look(reference)).toMatchObject({
      status: "paid",
      payments: [{ transactionId: payment.transactionId }],
      attempts: [{ status: "succeeded" }],
    });
  }
  expect(await counter.shop.cases()).toEqual([]);
  await counter.expectTruth();
}

describe.for(databases)("M-Pesa on $name", (database) => {
  test.for([
    { name: "a paybill", settings: {} },
    { name: "a till", settings: TILL },
    { name: "the shop's own push, with the order's reference", settings: {}, own: "order" },
    { name: "the shop's own push, with another reference", settings: {}, own: "other" },
    { name: "the shop's own push to a till", settings: TILL, own: "other" },
  ])("all 24 orders of four sources give one payment with its receipt: $name", async ({ settings, own }) => {
    await using shop = await openMpesa(database, settings);
    const counter = new TestAccount(shop);
    const sales = [];
    for (const order of permutations(["query", "callback", "confirmation", "pull"] as const)) {
      await shop.clock.advance("2s");
      const reference = await counter.order();
      const request = own
        ? counter.provider.startedByShop({ reference: own === "order" ? reference : "SHOP" })
        : await counter.start(reference);
      if (own) await follow(counter, reference, request.providerRef);
      const payment = await request.pay({ callbacks: "held" });
      const sources = {
        query: () => query(shop, reference),
        callback: () => payment.callback("stk").deliver(),
        confirmation: () => confirm(payment),
        pull: () => pull(shop, payment.at),
      };
      sales.push({ reference, payment });
      for (const source of order) {
        await sources[source]();
        await runPairing(shop.app.engine);
        expect((await shop.payments()).length, `${order.join()} at ${source}`).toBe(sales.length);
      }
    }

    await expectReceipts(counter, ...sales);
    expect(await shop.events("order.paid")).toHaveLength(24);
  });

  test("a till's query and confirmation, at the same instant on two nodes, are one payment", async () => {
    await using shop = await openMpesa(database, TILL);
    const [counter, other] = [new TestAccount(shop), await shop.node()];
    const sales = [];
    for (let index = 10; index < 30; index++) sales.push(await paidQuietly(counter, `2547123456${index}`));

    await Promise.all(sales.flatMap(({ reference, payment }) => [other.orders.check(reference), confirm(payment)]));

    await expectReceipts(counter, ...sales);
  });

  test.for(["an order", "a wallet", "nothing"])(
    "a push that names %s, followed hours late, is one payment",
    async (kind) => {
      await using shop = await openMpesa(database);
      const counter = new TestAccount(shop);
      const reference = await counter.order(kind === "a wallet" ? null : undefined);
      const request = counter.provider.startedByShop({ reference: kind === "nothing" ? "SHOP" : reference });
      await confirm(await request.pay({ callbacks: "held" }));
      await shop.clock.advance("5h");
      await follow(counter, reference, request.providerRef);

      // A receipt that is on no order is not the order's money until the lookup says that the push was paid.
      expect(await query(shop, reference)).toBe(kind === "nothing" ? "booked" : "duplicate");
      await runPairing(shop.app.engine);
      expect(await shop.payments()).toMatchObject([{ order: reference }]);
      await counter.expectTruth();
    },
  );

  test("a push that is followed hours late takes its receipt from a later Pull", async () => {
    await using shop = await openMpesa(database);
    const counter = new TestAccount(shop);
    const reference = await counter.order();
    const request = counter.provider.startedByShop({ reference });
    const payment = await request.pay({ callbacks: "dropped" });
    await shop.clock.advance("5h");
    await follow(counter, reference, request.providerRef);
    await query(shop, reference);
    await pull(shop, payment.at);

    await expectReceipts(counter, { reference, payment });
  });

  describe.for(["receipts", "queries"])("two pushes from one phone, whose %s come first and are crossed", (earlier) => {
    test.for(["a later callback", "assigning", "booking by hand"])(
      "both orders are paid at once, and the receipts are paired by %s",
      async (remedy) => {
        await using shop = await openMpesa(database, TILL);
        const counter = new TestAccount(shop);
        const [first, second] = [await paidQuietly(counter), await paidQuietly(counter)];
        const receipts = async () => {
          for (const { payment } of [second, first]) await confirm(payment);
        };
        if (earlier === "receipts") await receipts();
        for (const { reference } of [first, second]) expect(await query(shop, reference)).toBe("booked");
        expect(await shop.events("order.paid")).toHaveLength(2);
        if (earlier === "queries") await receipts();
        await runPairing(shop.app.engine);
        expect(await shop.cases()).toEqual([]);
        await counter.expectTruth();

        const { transactionId, amount, currency } = second.payment;
        const [crossed] = (await counter.look(first.reference)).payments;
        expect(crossed).toMatchObject({ transactionId, receipt: "inferred" });
        const order = second.reference;
        if (remedy === "a later callback") await second.payment.callback("stk").deliver();
        else if (remedy === "assigning") await shop.pay.payments.assign(crossed.pairedWith, { order });
        else await shop.pay.payments.create({ account: "main", transactionId, amount, currency, order });

        await expectReceipts(counter, first, second);
        expect(await shop.events("order.paid")).toHaveLength(2);
      },
    );
  });

  test.for([
    ["hashed", null],
    ["masked", (phone: string) => `${phone.slice(0, 4)} ***** ${phone.slice(-3)}`],
  ] as const)("a %s payer rules out the other candidate", async ([, mask]) => {
    await using shop = await openMpesa(database, TILL);
    const counter = new TestAccount(shop);
    const sales = [await paidQuietly(counter), await paidQuietly(counter, "254722000111")];
    for (const { reference } of sales) await query(shop, reference);
    for (const { payment } of sales.toReversed()) {
      const { url, body, ...rest } = payment.callback("c2b-confirmation").raw();
      const shown = JSON.parse(body);
      await fetch(url, { ...rest, body: JSON.stringify({ ...shown, MSISDN: mask?.(payment.phone) ?? shown.MSISDN }) });
    }

    await expectReceipts(counter, ...sales);
  });

  test("a stranger's payment of the same amount is not taken for the query's", async () => {
    await using shop = await openMpesa(database, TILL);
    const counter = new TestAccount(shop);
    const { reference } = await paidQuietly(counter);
    await counter.provider.receive({ phone: "254722000111" });

    expect(await query(shop, reference)).toBe("booked");
    await runPairing(shop.app.engine);
    expect(await shop.payments()).toMatchObject([{ order: null }, { order: reference, transactionId: null }]);
  });

  test("a receipt that was paired with the wrong push does not swallow the right one", async () => {
    await using shop = await openMpesa(database, TILL);
    const counter = new TestAccount(shop);
    const [first, second] = [await paidQuietly(counter), await paidQuietly(counter)];
    await query(shop, first.reference);
    await confirm(second.payment);
    await runPairing(shop.app.engine);
    await second.payment.callback("stk").deliver();
    await shop.pay.orders.check(second.reference);
    await confirm(first.payment);

    expect(await shop.events("order.paid")).toHaveLength(2);
    await expectReceipts(counter, first, second);
  });
});
