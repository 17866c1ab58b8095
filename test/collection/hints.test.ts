import { describe, expect, test } from "vitest";
import type { Callback } from "../../src/testing/index.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const ELSEWHERE = ["192.0.2.1"];

function requestOf(callback: Callback) {
  const { url, ...rest } = callback.raw();
  return new Request(url, rest);
}

describe.for(databases)("hints on $name", (database) => {
  test("with waitUntil and no worker, a PayTech callback alone pays its order and runs its handler", async () => {
    const shipped: string[] = [];
    const subscribers = {
      ship: { events: ["order.paid"], handle: ({ type }: { type: string }) => shipped.push(type) },
    };
    await using shop = await openShop(database, { simulated: { main: "paytech" }, workers: false, subscribers });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "held" });

    const work: Promise<unknown>[] = [];
    const response = await shop.pay.hooks.fetch(requestOf(payment.callbacks[0]), {
      waitUntil: (promise) => void work.push(promise),
    });
    await Promise.all(work);

    expect(response.status).toBe(200);
    expect(await shop.pay.orders.get(reference)).toMatchObject({ status: "paid" });
    expect(shipped).toEqual(["order.paid"]);
  });

  test("a PayTech promotion that the callback reports first lowers the lookup's amount", async () => {
    await using shop = await openShop(database, { simulated: { main: "paytech" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await request.pay({ amount: "4000", promotion: true });

    expect(await counter.look(reference)).toMatchObject({ status: "partially_paid", amountPaid: "4000" });
    await counter.expectTruth();
  });

  test("a promotion that the callback reports after the lookup is a conflict", async () => {
    await using shop = await openShop(database, { simulated: { main: "paytech" } });
    const { reference, request } = await new TestAccount(shop).sale();
    const payment = await request.pay({ amount: "4000", promotion: true, callbacks: "held" });
    await shop.pay.orders.check(reference);
    await payment.deliver();

    expect(await shop.cases()).toMatchObject([{ kind: "conflict", order: reference, amount: "4000" }]);
  });

  test.for(["held", "still queued", "still queued at a check"])(
    "a promotion's callback that is %s when its payment is followed is not forgotten",
    async (state) => {
      await using shop = await openShop(database, { simulated: { main: "paytech" }, workers: false });
      const counter = new TestAccount(shop);
      const reference = await counter.order();
      const request = counter.provider.startedByShop({ reference });
      await request.pay({ amount: "4000", promotion: true });
      if (state === "held") await shop.pay.tick();
      await shop.pay.attempts.create(reference, {
        account: "main",
        idempotencyKey: "k",
        providerRef: request.providerRef,
      });
      if (state.endsWith("check")) await shop.pay.orders.check(reference);
      await shop.pay.tick();

      if (state.endsWith("check")) return expect(await shop.cases()).toMatchObject([{ kind: "conflict" }]);
      expect(await counter.look(reference)).toMatchObject({ status: "partially_paid", amountPaid: "4000" });
      expect(await shop.cases()).toEqual([]);
    },
  );

  test("a cheap sale's signed body, sent to another attempt's URL, does not lower that attempt", async () => {
    const main = { provider: "paytech", urlSecret: "0123456789abcdef" };
    await using shop = await openShop(database, { simulated: { main } });
    const counter = new TestAccount(shop);
    const cheap = await (await counter.sale({ amount: "100" })).request.pay({ callbacks: "held" });
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "held" });
    await fetch(payment.callbacks[0].raw().url, cheap.callbacks[0].raw());
    await payment.deliver();

    expect(await counter.look(reference)).toMatchObject({ status: "paid" });
  });

  test.for(["paystack", "stripe", "wave", "mpesa", "pawapay"])(
    "%s: a sender off the list books only what the provider confirms",
    async (provider) => {
      await using shop = await openShop(database, { simulated: { main: { provider, allowIps: ELSEWHERE } } });
      const counter = new TestAccount(shop);
      const [real, invented] = [await counter.sale(), await counter.sale()];
      await real.request.pay();
      await invented.request.forge({ credentials: "right" }).deliver();

      expect(await counter.look(real.reference)).toMatchObject({ status: "paid", payments: [{ source: "lookup" }] });
      await shop.clock.advance("12m");
      expect(await counter.look(invented.reference)).toMatchObject({ status: "pending" });
      const cases = (await shop.cases()).map(({ kind, order }) => `${kind} ${order}`);
      expect(new Set(cases)).toEqual(new Set([`held_notice ${invented.reference}`]));
      await counter.expectTruth();
    },
  );

  test.for(["stripe", "wave"])("%s: a stale signature is a hint", async (provider) => {
    await using shop = await openShop(database, { simulated: { main: provider }, polling: { after: "1h" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const stale = requestOf((await request.pay({ callbacks: "held" })).callbacks[0]);
    await shop.clock.advance("6m");

    expect((await fetch(stale)).status).toBe(200);
    expect(await counter.look(reference)).toMatchObject({ status: "paid", payments: [{ source: "lookup" }] });
    expect((await shop.pay.notices.list()).data.at(-1)).toMatchObject({ source: "callback", outcome: "confirmed" });
  });

  test("a typed M-Pesa payment from off the list is booked by the sweep that it causes", async () => {
    await using shop = await openShop(database, { simulated: { main: { provider: "mpesa", allowIps: ELSEWHERE } } });
    const counter = new TestAccount(shop);
    const reference = await counter.order();
    await counter.provider.receive({ reference });

    expect(await counter.look(reference)).toMatchObject({ status: "paid", payments: [{ source: "listing" }] });
    await shop.clock.advance("1m");
    expect(await shop.cases()).toEqual([]);
  });

  test("with no way to ask, a hint is held, and read again when the list changes", async () => {
    await using shop = await openShop(database, { simulated: { main: { provider: "hmac", allowIps: ELSEWHERE } } });
    const counter = new TestAccount(shop);
    const reference = await counter.order();
    await counter.provider.receive({ reference });
    await shop.restart();
    expect(await shop.cases()).toMatchObject([{ kind: "held_notice" }]);
    expect(await shop.payments()).toEqual([]);

    await shop.restart({ accounts: { main: { ...shop.settings.accounts.main, allowIps: ["127.0.0.1"] } } });

    expect(await counter.look(reference)).toMatchObject({ status: "paid" });
    expect(await shop.cases()).toEqual([]);
    await counter.expectTruth();
  });

  test("a hint that the lookup does not show yet is asked about again", async () => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await shop.clock.advance("20s");
    counter.provider.faults.lag("5s");
    await request.pay();
    expect(await counter.look(reference)).toMatchObject({ status: "pending" });

    await shop.clock.advance("10s");
    expect(await counter.look(reference)).toMatchObject({ status: "paid" });
  });
});
