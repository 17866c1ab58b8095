import { createHmac } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import type { App } from "../../src/app.ts";
import { sweepTask } from "../../src/collection/sweeps.ts";
import { storedAccount } from "../../src/store/records/accounts.ts";
import { listNotices } from "../../src/store/records/notices.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases } from "../support/databases.ts";
import { openShop, START, type Shop } from "../support/shop.ts";

const LISTED = ["mpesa", "paystack", "stripe", "wave", "orange-sonatel", "flutterwave"];
const dropped = { callbacks: "dropped" } as const;

async function sweptTo({ app }: Shop) {
  return (await storedAccount(app.engine.store, "main"))?.sweptTo;
}

/** Time passes with no worker running. */
async function pause(shop: Shop, span: string, meanwhile = async () => {}) {
  await shop.restart({ workers: false });
  await meanwhile();
  await shop.clock.advance(span);
  await shop.restart({ workers: true });
}

/** A tick whose budget ends just as its jobs have to wait for the rate limit. */
async function tickUntilAsleep({ app, clock }: Shop) {
  await app.schedule(sweepTask("main", clock.now()));
  const ticking = app.runner.tick(60_000, ["sweep:main"]);
  await app.idle();
  await app.runner.stop(0);
  await ticking;
}

describe.for(databases)("sweeps on $name", (database) => {
  test.for(LISTED)("%s: every page is read, and a failed page does not advance the sweep", async (provider) => {
    const main = { provider, claims: "attempts", ...(provider === "flutterwave" && { currency: "NGN" }) };
    await using shop = await openShop(database, { simulated: { main } });
    const counter = new TestAccount(shop);
    const count = provider === "orange-sonatel" ? 510 : 130;
    for (let index = 0; index < count; index++) await counter.provider.receive(dropped);
    counter.provider.faults.down("html", { calls: ["listing"], after: 1 });
    await shop.clock.advance("61s");

    expect((await shop.payments()).length).toBeGreaterThan(0);
    expect((await shop.payments()).length).toBeLessThan(count);
    expect(await sweptTo(shop)).toBe(null);

    counter.provider.faults.clear();
    await shop.clock.advance("20s");
    await counter.expectTruth();
    expect(await sweptTo(shop)).toBeGreaterThan(Date.parse(START));
  });

  test.for(LISTED)("%s: a row that is listed late is found by the overlap", async (provider) => {
    await using shop = await openShop(database, { simulated: { main: provider } });
    const counter = new TestAccount(shop);
    counter.provider.faults.lag("45m");
    await counter.provider.receive(dropped);
    await shop.clock.advance("44m");
    expect(await shop.payments()).toEqual([]);

    await shop.clock.advance("20m");
    await counter.expectTruth();
    expect(await shop.cases()).toMatchObject([{ kind: "unmatched" }]);
  });

  test.for(LISTED)("%s: history before the first start is not swept until since asks for it", async (provider) => {
    await using shop = await openShop(database, { simulated: { main: provider }, workers: false });
    const counter = new TestAccount(shop);
    await counter.provider.receive(dropped);
    await shop.clock.advance("10m");
    const since = (time: number) => ({ main: { ...counter.provider.account, since: new Date(time).toISOString() } });
    await shop.restart({ workers: true, accounts: since(shop.clock.now()) });
    const recent = await counter.provider.receive(dropped);
    await shop.clock.advance("6m");
    expect([recent.transactionId, ...recent.otherIds]).toEqual(
      expect.arrayContaining((await shop.payments()).map(({ transactionId }) => transactionId)),
    );
    expect(await shop.payments()).toHaveLength(1);

    await shop.restart({ accounts: since(Date.parse(START)) });
    await shop.clock.advance("6m");
    await counter.expectTruth();
  });

  test("a listing's calls keep to the rate limit, however many a page takes", async () => {
    const main = { provider: "flutterwave", currency: "NGN", callsPerMinute: 6 };
    await using shop = await openShop(database, { simulated: { main } });
    const counter = new TestAccount(shop);
    for (let count = 0; count < 10; count++) await (await counter.provider.receive(dropped)).refund(dropped);
    await shop.clock.advance("4m");

    const times = counter.provider.log.map(({ at }) => at);
    expect(Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + 60_000).length))).toBe(6);
    await counter.expectTruth();
  });

  test("a sweep that is longer than any tick is finished by several", async () => {
    const main = { provider: "paystack", claims: "attempts", callsPerMinute: 9 };
    await using shop = await openShop(database, { simulated: { main }, workers: false });
    const counter = new TestAccount(shop);
    for (let hour = 0; hour < 8; hour++) {
      for (let count = 0; count < 45; count++) await counter.provider.receive(dropped);
      await shop.clock.advance("1h");
    }

    // Each tick has the three calls that need no wait, and the listing takes five.
    for (let count = 0; count < 30 && (await shop.payments()).length < 360; count++) {
      await tickUntilAsleep(shop);
      await shop.clock.advance("1m");
    }
    await counter.expectTruth();
    expect(await shop.cases()).toEqual([]);
  });

  test("a sweep that no tick can finish opens a case, until one does", async () => {
    const main = { provider: "paystack", callsPerMinute: 1 };
    await using shop = await openShop(database, { simulated: { main }, workers: false });
    for (let count = 0; count < 15; count++) {
      await tickUntilAsleep(shop);
      await shop.clock.advance("2m");
    }
    expect(await shop.cases()).toMatchObject([{ detail: expect.stringContaining("larger budget") }]);

    await shop.restart({ workers: true });
    await shop.clock.advance("5m");
    expect(await shop.cases()).toEqual([]);
  });

  test("a stop requeues a sweep that is waiting for the rate limit", async () => {
    await using shop = await openShop(database, { simulated: { main: { provider: "paystack", callsPerMinute: 1 } } });
    await shop.clock.advance("61s");
    const sweepJob = ({ engine }: App) =>
      engine.store.read.selectFrom("jobs").select(["state", "tries"]).where("queue", "=", "sweep:main").execute();
    expect(await sweepJob(shop.app)).toEqual([{ state: "running", tries: 1 }]);

    // With real timers stopped, the time of grace would never end.
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    await shop.app.close().finally(() => vi.useRealTimers());
    expect(await sweepJob(await shop.otherApp())).toEqual([{ state: "queued", tries: 0 }]);
  });

  test("Paystack: a second refund of one amount with no id opens a case while the listing is down", async () => {
    await using shop = await openShop(database, { simulated: { main: "paystack" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const payment = await request.pay();
    await payment.refund({ amount: "2" });
    await shop.clock.advance("2m");
    counter.provider.faults.down("error", { calls: ["listing"] });
    await payment.refund({ amount: "2" });
    await shop.clock.advance("2m");
    expect(await shop.cases()).toMatchObject([{ kind: "held_notice" }]);

    counter.provider.faults.clear();
    await shop.clock.advance("15m");
    expect(Number((await counter.look(reference)).amountRefunded)).toBe(4);
    expect(await shop.cases()).toEqual([]);
  });

  test("Paystack: a repeated refund callback opens no case, once a later sweep shows no other", async () => {
    await using shop = await openShop(database, { simulated: { main: "paystack" } });
    const { request } = await new TestAccount(shop).sale();
    const refund = await (await request.pay()).refund({ amount: "2" });
    await shop.clock.advance("2m");
    await refund.deliver();
    await shop.clock.advance("1h");
    expect(await shop.events("case.opened")).toEqual([]);
    expect(await listNotices(shop.app.engine.store, { waiting: true }, { limit: 1 })).toEqual([]);
  });

  test("M-Pesa: what Pull no longer lists after 48 hours opens a case, and the rest is booked", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const { provider } = new TestAccount(shop);
    await pause(shop, "40h", async () => {
      await provider.receive({ ...dropped, transactionId: "TOO0OLD000" });
      await shop.clock.advance("20h");
      await provider.receive({ ...dropped, transactionId: "TINREACH00" });
    });

    expect(await shop.payments()).toMatchObject([{ transactionId: "TINREACH00" }]);
    expect(await shop.cases()).toMatchObject([
      { kind: "unexplained", detail: expect.stringContaining("never swept") },
      { kind: "unmatched" },
    ]);
  });

  test.for(["paystack", "stripe", "pawapay", "flutterwave"])(
    "%s: two part refunds of one amount are two, however often they are reported",
    async (provider) => {
      await using shop = await openShop(database, { simulated: { main: provider } });
      const counter = new TestAccount(shop);
      const { reference, request } = await counter.sale();
      const payment = await request.pay();
      for (let count = 0; count < 2; count++) {
        await counter.look(reference);
        const refund = await payment.refund({ amount: "2" });
        await counter.look(reference);
        await refund.deliver();
      }
      await shop.clock.advance("2m");

      expect(Number((await counter.look(reference)).amountRefunded)).toBe(4);
      expect(await shop.events("payment.refunded")).toHaveLength(2);
      expect((await shop.cases()).filter(({ kind }) => kind !== "unexplained")).toEqual([]);
      await counter.expectTruth();
    },
  );

  test.for(["wave", "paystack", "stripe", "flutterwave"])(
    "%s: a refund that no callback reports is found, days later",
    async (provider) => {
      await using shop = await openShop(database, { simulated: { main: provider } });
      const counter = new TestAccount(shop);
      const { reference, request } = await counter.sale();
      const payment = await request.pay();
      await pause(shop, "4d");
      await payment.refund(dropped);
      await shop.clock.advance("11m");

      expect(await counter.look(reference)).toMatchObject({ status: "refunded" });
      expect(await shop.cases()).toEqual([]);
      await counter.expectTruth();
    },
  );

  test.for(["stripe", "paystack"])("%s: a lost dispute opens a case, and is one refund", async (provider) => {
    await using shop = await openShop(database, { simulated: { main: provider } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await (await request.pay()).refund({ dispute: true });
    await shop.clock.advance("2m");

    expect(await shop.cases()).toMatchObject([{ kind: "dispute", order: reference }]);
    expect(await shop.events("order.refunded")).toHaveLength(1);
    await counter.expectTruth();
  });

  test("Stripe: a refund that is undone opens a case, and once posted back is not booked again", async () => {
    await using shop = await openShop(database, { simulated: { main: "stripe" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const refund = await (await request.pay()).refund();
    const { url, body: succeeded } = refund.callback("refund.updated").raw();
    const body = succeeded.replace('"succeeded"', '"failed"').replace("refund.updated", "refund.failed");
    const seconds = shop.clock.now() / 1000;
    const secret = String(counter.provider.account.webhookSecret);
    const signature = createHmac("sha256", secret).update(`${seconds}.${body}`).digest("hex");
    await fetch(url, { method: "POST", body, headers: { "stripe-signature": `t=${seconds},v1=${signature}` } });
    expect(await shop.cases()).toMatchObject([{ kind: "refund_undone", order: reference }]);

    const { id, refunds } = await shop.pay.payments.get((await shop.payments())[0].id);
    await shop.pay.refunds.undo(id, refunds[0].id);
    await refund.deliver();

    expect(await counter.look(reference)).toMatchObject({ status: "paid", amountRefunded: "0.00" });
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });
});
