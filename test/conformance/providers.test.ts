// One suite for every provider. Each scenario is judged against what the simulator knows really happened.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { sweepTask } from "../../src/collection/sweeps.ts";
import { formatAmount, parseMoney } from "../../src/domain/money.ts";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { OUTAGES } from "../../src/testing/index.ts";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { TestAccount } from "./test-account.ts";

const accounts = [
  ...BUILT_IN_PROVIDERS.map(({ id }) => ({ name: id, settings: { provider: id } })),
  { name: "mpesa till", settings: { provider: "mpesa", tillNumber: "700111" } },
  { name: "pawapay signed", settings: { provider: "pawapay", signedCallbacks: true } },
];
const subjects = accounts.flatMap((account) => databases.map((database) => ({ ...account, database })));

describe.for(subjects)("$name on $database.name", ({ settings, database }) => {
  let shop: Shop;
  let counter: TestAccount;

  beforeAll(async () => {
    // Sweeps run only where a scenario asks, so that elsewhere a callback or a lookup must do the work.
    shop = await openShop(database, { accounts: {}, simulated: { main: settings }, polling: { sweepEvery: "1d" } });
    counter = new TestAccount(shop);
    await shop.clock.advance("60s");
  });

  afterEach(async () => {
    counter.provider.faults.clear();
    for (const { id } of await shop.cases()) await shop.pay.cases.resolve(id);
  });

  afterAll(() => shop[Symbol.asyncDispose]());

  const supports = () => counter.provider.market.supports;

  function times(factor: number) {
    const { amount, currency } = counter.provider.market;
    return formatAmount((parseMoney(amount, currency).minor * BigInt(factor * 10)) / 10n, currency);
  }

  async function sweepNow() {
    const before = counter.provider.calls.listing;
    await shop.app.schedule(sweepTask("main", shop.clock.now()));
    await shop.clock.advance("5s");
    expect(counter.provider.calls.listing).toBeGreaterThan(before);
  }

  async function expectEnd(reference: string, status: string, paid: number, cases: string[] = []) {
    expect(await counter.look(reference)).toMatchObject({ status, amountPaid: times(paid) });
    expect(await counter.paidEvents(reference)).toBe(status === "paid" ? 1 : 0);
    expect((await shop.cases()).map(({ kind }) => kind)).toEqual(cases);
    await counter.expectTruth();
  }

  test("a paid attempt pays its order", async () => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay();

    await expectEnd(reference, "paid", 1);
    expect(payment.callbacks.flatMap(({ answers }) => answers).filter(({ status }) => status !== 200)).toEqual([]);
    expect(await counter.look(reference)).toMatchObject({
      payments: [{ transactionId: payment.transactionId }],
      attempts: supports().start ? [{ status: "succeeded" }] : [],
    });
  });

  test("a callback sent 4 times counts once", async () => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "held" });
    await Promise.all([payment.deliver(), payment.deliver(), payment.deliver()]);
    await counter.look(reference);
    await payment.deliver();

    await expectEnd(reference, "paid", 1);
  });

  test("a payment whose callback is lost is still booked", async () => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "dropped" });
    await shop.clock.advance("59s");
    expect(await counter.look(reference)).toMatchObject({ status: "pending" });

    await shop.clock.advance("1s");
    // A sender that cannot be asked must send it again.
    if (!supports().lookup) await payment.deliver();
    await expectEnd(reference, "paid", 1);

    await payment.deliver();
    await expectEnd(reference, "paid", 1);
  });

  test("a callback that comes before the start's answer counts once", async () => {
    const { provider } = counter;
    const reference = await counter.order();
    if (supports().start) {
      provider.faults.duringStart(async (request) => {
        await request.pay();
        await shop.clock.advance(0);
      });
      await counter.start(reference);
      await shop.clock.advance("2s");
    } else {
      // If paidonce starts no attempt, test a callback that comes before its order instead.
      await provider.receive({ reference: "early" });
      await shop.order("early", provider.market.amount, { currency: provider.market.currency });
    }

    await expectEnd(supports().start ? reference : "early", "paid", 1);
  });

  test("a callback and a lookup at the same time count once", async () => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "held" });
    const other = await shop.node();
    await Promise.all([
      shop.pay.orders.check(reference),
      other.orders.check(reference),
      ...payment.callbacks.map((callback) => callback.deliver()),
    ]);
    await other.close();

    await expectEnd(reference, "paid", 1);
  });

  test("a success after a failure pays the order", async () => {
    const { reference, request } = await counter.sale();
    const failure = await request.fail();
    await shop.pay.orders.check(reference);
    await expectEnd(reference, "pending", 0);
    if (!supports().failureThenSuccess) expect((await counter.look(reference)).attempts[0].status).toBe("failed");

    await (supports().failureThenSuccess ? request : await counter.start(reference, { idempotencyKey: "again" })).pay();
    await counter.look(reference);
    await failure.deliver();

    await expectEnd(reference, "paid", 1);
  });

  test("a success after a failure is booked though its callback is lost", async () => {
    const { reference, request } = await counter.sale();
    await request.fail();
    await shop.clock.advance("60s");
    const retry = supports().failureThenSuccess ? request : await counter.start(reference, { idempotencyKey: "again" });
    const payment = await retry.pay({ callbacks: "dropped" });
    await shop.clock.advance("4m");
    // At a paybill the success is typed by hand, and the push's own lookup still says that it failed.
    if (supports().unsolicited === "typed") await sweepNow();
    if (!supports().lookup) await payment.deliver();

    await expectEnd(reference, "paid", 1);
  });

  test("both payments are booked when the customer pays twice", async () => {
    const { reference, request } = await counter.sale();
    const second = supports().secondPayment ? request : await counter.start(reference, { idempotencyKey: "again" });
    await request.pay();
    await counter.look(reference);
    await second.pay();

    await expectEnd(reference, "paid", 2, ["excess"]);
  });

  test("a wrong amount is booked as it was paid", async () => {
    const reference = await counter.order();
    // If the customer cannot change the amount, underpay by asking for less.
    const request = await counter.start(reference, supports().otherAmount ? {} : { amount: times(0.8) });
    const { transactionId } = await request.pay({ amount: times(0.8) });
    await expectEnd(reference, "partially_paid", 0.8);

    const money = parseMoney(times(1), counter.provider.market.currency);
    const reading = { kind: "received", transactionId, money } as const;
    await shop.app.engine.booker.book({ type: "row", account: "main", source: "statement", reading });
    await expectEnd(reference, "partially_paid", 0.8, ["conflict"]);
  });

  test("a payment is booked after an outage of the provider", async () => {
    const { provider } = counter;
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "dropped" });
    for (const outage of OUTAGES.toReversed()) {
      provider.faults.down(outage);
      const { status, attempts } = await shop.pay.orders.check(reference);
      expect([outage, status, ...attempts.map((attempt) => attempt.status)]).toEqual([
        outage,
        "pending",
        ...(supports().start ? ["pending"] : []),
      ]);
    }
    await shop.clock.advance("70s");
    await expect(counter.look(reference)).resolves.toMatchObject({ status: "pending" });

    provider.faults.clear();
    await shop.clock.advance("3m");
    if (!supports().lookup) await payment.deliver();
    await expectEnd(reference, "paid", 1);
  });

  test("a crash during the start loses no payment", async () => {
    const { provider } = counter;
    const reference = await counter.order();
    const [terms, starts] = [counter.terms(), provider.calls.start];
    const node = await shop.node();
    // Its database goes while the provider holds the call, so the node can write nothing more, as if it were dead.
    provider.faults.duringStart(() => node.close());
    await expect(node.attempts.create(reference, terms)).rejects.toThrow();
    await node.close();
    await shop.clock.advance("30s");

    if (supports().start) {
      expect(await shop.pay.attempts.create(reference, terms)).toMatchObject({ status: "pending", redirectUrl: null });
      expect(provider.calls.start).toBe(starts + 1);
    }
    const request = supports().start ? provider.request() : await counter.start(reference);
    // A page whose address was lost reaches no customer, who tries again. A prompt is on the phone already.
    await (request.redirectUrl ? await counter.start(reference, { idempotencyKey: "again" }) : request).pay();
    await shop.clock.advance("2m");

    await expectEnd(reference, "paid", 1);
  });

  test("a payment that the shop started is followed, with no callback", async () => {
    const { provider } = counter;
    const reference = await counter.order();
    const request = provider.startedByShop();
    const payment = await request.pay({ callbacks: "dropped" });
    const { providerRef, amount, token } = request;
    const details = settings.provider === "orange-webpay" ? { payToken: token ?? "" } : undefined;
    await shop.pay.attempts.create(reference, { account: "main", idempotencyKey: "k", providerRef, amount, details });
    await shop.pay.orders.check(reference);
    if (!supports().lookup) await payment.deliver();
    await expectEnd(reference, "paid", 1);

    await payment.deliver();
    await expectEnd(reference, "paid", 1);
  });

  test.for(["transactionId", "providerRef"] as const)("booked by hand under its %s, then reported", async (field) => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay({ callbacks: "held" });
    const { amount, currency } = payment;
    const transactionId = ` ${payment[field]}.`;
    await shop.pay.payments.create({ account: "main", transactionId, amount, currency, order: reference });
    await payment.deliver();
    await shop.clock.advance("2m");

    await expectEnd(reference, "paid", 1);
    expect((await counter.look(reference)).payments).toMatchObject([{ receipt: expect.not.stringMatching("none") }]);
  });

  test("a forged callback books nothing", async () => {
    const { reference, request } = await counter.sale();
    const answers = await request.forge().deliver();
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));

    // If the credentials do not sign the body, whoever has seen one callback can write another.
    if (supports().hints) await request.forge({ credentials: "right" }).deliver();
    await shop.clock.advance("10s");
    await expectEnd(reference, "pending", 0);
  });

  test("a sweep adds nothing to what is booked, and finds the refunds", async () => {
    const { reference, request } = await counter.sale();
    const payment = await request.pay();
    await counter.look(reference);
    if (supports().refunds !== "none") await payment.refund();
    if (supports().listing) await sweepNow();

    expect((await counter.look(reference)).status).toBe(supports().refunds === "none" ? "paid" : "refunded");
    await counter.expectTruth();
  });

  test("no credential is stored, logged or shown", () => counter.expectNoSecrets());
});
