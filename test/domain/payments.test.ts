import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { InMemoryLedger, francs, received, refusal, START } from "./in-memory-ledger.ts";

const PAYER = { phone: "221770000001", name: "A Customer", email: "customer@example.com" };

describe("keys", () => {
  test("a payment pays its order, with its fee, postings and events", () => {
    const ledger = new InMemoryLedger();
    const order = ledger.order("A1", 100, { metadata: { cart: 7 }, expiresAt: START + DAY });
    ledger.now += MINUTE;
    const more = { providerRef: "P1", fee: francs(2), payer: PAYER, occurredAt: START + 5, mode: "test" };

    expect(ledger.callback(received("T1", 100, "A1", more))).toBe("booked");

    const { id } = ledger.payment("T1");
    expect(id).toMatch(/^pay_/);
    expect(ledger.payment("T1")).toMatchObject({ identity: "transaction:T1", pinned: false, timeAssumed: false });
    const posting = { currency: "XOF", paymentId: id, postedAt: ledger.now };
    expect(ledger.written("posting")).toEqual([
      { ...posting, kind: "payment", debit: "provider:plain", credit: "sales", amountMinor: 100n, orderId: order.id },
      { ...posting, kind: "fee", debit: "fees", credit: "provider:plain", amountMinor: 2n, orderId: null },
    ]);
    const summary = {
      reference: "A1",
      status: "paid",
      version: 2,
      amount: "100",
      amountPaid: "100",
      amountRefunded: "0",
      currency: "XOF",
      late: false,
      expiresAt: "2026-03-05T09:00:00.000Z",
      metadata: { cart: 7 },
      createdAt: "2026-03-04T09:00:00.000Z",
    };
    const payment = {
      id,
      account: "plain",
      transactionId: "T1",
      providerRef: "P1",
      amount: "100",
      amountRefunded: "0",
      fee: "2",
      feeCurrency: "XOF",
      currency: "XOF",
      reference: "A1",
      payer: PAYER,
      paidAt: "2026-03-04T09:00:00.005Z",
      order: "A1",
      attempt: null,
      state: "applied",
      receipt: "confirmed",
      pairedWith: null,
      late: false,
      source: "callback",
    };
    const event = {
      id: expect.stringMatching(/^evt_[0-9a-f]{32}$/),
      orderId: order.id,
      held: null,
      createdAt: ledger.now,
    };
    expect(ledger.events()).toEqual([
      { ...event, type: "payment.applied", data: { payment, order: summary, amount: "100" } },
      { ...event, type: "order.paid", data: { order: summary } },
    ]);
    expect(ledger.notice).toMatchObject({ paymentId: id, orderId: order.id, subject: null, dealtAt: ledger.now });
  });

  test("a repeat from any source, years later, writes nothing", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    const report = received("T1", 100, "A1", { providerRef: "P1", fee: francs(2), payer: PAYER, occurredAt: START });
    ledger.callback(report);
    ledger.now += 1000 * DAY;

    expect(ledger.row(report)).toBe("duplicate");
    expect(ledger.last).toEqual([]);
    expect(ledger.row(received(null, null, null, { providerRef: "P1" }), "listing")).toBe("duplicate");
    expect(ledger.last).toEqual([]);
  });

  test("a later report adds what was missing, and replaces nothing", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 100));
    expect(ledger.payment("T1")).toMatchObject({
      paidAt: START,
      timeAssumed: true,
      late: false,
      typed: false,
      payerName: null,
    });
    ledger.row(received("T1", 100, null, { payer: {} }));
    expect(ledger.last).toEqual([]);

    const full = { providerRef: "P1", typed: true, fee: francs(2), payer: PAYER, occurredAt: START - 5 };
    ledger.row(received("T1", 100, "a 1", full));
    expect(ledger.posted).toEqual(["assignment 100: unmatched > sales", "fee 2: fees > provider:plain"]);
    const payer = { phone: "1", name: "2", email: "3" };
    ledger.row(received("T1", 100, "B2", { fee: francs(3), payer, occurredAt: START - 9 }));

    expect(ledger.last).toEqual([]);
    expect(ledger.payments).toMatchObject([
      {
        providerRef: "P1",
        moreKeys: null,
        reference: "a 1",
        typed: true,
        payerPhone: PAYER.phone,
        payerName: PAYER.name,
        payerEmail: PAYER.email,
        paidAt: START - 5,
        timeAssumed: false,
        feeMinor: 2n,
        orderReference: "A1",
      },
    ]);
    expect(ledger.troubles).toEqual([]);
  });

  test("a reference that a program adds later must still be equal", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 100));
    ledger.row(received("T1", 100, "a1"));
    expect(ledger.payments).toMatchObject([{ state: "unmatched", typed: false }]);
  });

  test("a fee of nothing leaves room for the real one", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100, null, { fee: francs(0) }));
    ledger.row(received("T1", 100, null, { fee: francs(2) }));
    expect(ledger.balances).toEqual({ provider: -98, fees: -2, unmatched: 100 });
  });

  test.for([
    ["amount", francs(90)],
    ["currency", { minor: 100n, currency: "UGX" }],
  ])("a shared key with another %s is a conflict that changes nothing", ([, money]) => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 100, "A1"));

    expect(ledger.callback(received("T1", null, "A1", { money, providerRef: "P1" }))).toBe("conflict");

    const [{ id, providerRef }] = ledger.payments;
    expect(providerRef).toBeNull();
    expect(ledger.cases).toMatchObject([
      { kind: "conflict", account: "plain", transactionId: "T1", paymentId: id, orderReference: "A1" },
    ]);
    expect(ledger.cases[0]).toMatchObject({ amountMinor: money.minor, currency: money.currency });
    expect(ledger.cases[0].facts).toEqual({
      source: "callback",
      reported: "received",
      reference: "A1",
      providerRef: "P1",
      originalTransactionId: null,
    });
    expect(ledger.notice).toMatchObject({
      subject: ledger.cases[0].subject,
      detail: ledger.cases[0].detail,
      dealtAt: null,
    });
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
  });

  test("one conflict is one case, whoever repeats it, and stays resolved", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 100, "A1"));
    ledger.callback(received("T1", 90, "A1"));
    ledger.row(received("T1", 90, "another spelling"));
    expect(ledger.troubles).toEqual(["conflict"]);

    ledger.resolveCases();
    ledger.callback(received("T1", 90, "A1"));
    expect(ledger.troubles).toEqual([]);
    expect(ledger.notice).toMatchObject({ outcome: "conflict", subject: null, dealtAt: ledger.now });
    ledger.callback(received("T1", 80, "A1"));
    expect(ledger.troubles).toEqual(["conflict"]);
  });

  test("keys that lead to two payments, and a request with a second transaction id, are conflicts", () => {
    const ledger = new InMemoryLedger();
    ledger.order("wallet", null);
    ledger.callback(received("T1", 100, "wallet"));
    ledger.callback(received("T2", 100, "wallet", { providerRef: "P2" }));

    expect(ledger.callback(received("T1", 100, "wallet", { providerRef: "P2" }))).toBe("conflict");
    expect(ledger.callback(received("T3", 100, "wallet", { providerRef: "P2" }))).toBe("conflict");
    expect(ledger.troubles).toEqual(["conflict", "conflict"]);
    expect(ledger.balances).toEqual({ provider: -200, sales: 200 });
  });

  test("a second request for one transaction is one more key of it", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100, null, { providerRef: "P1" }));
    ledger.callback(received("T1", 100, null, { providerRef: "P2" }));
    expect(ledger.lookup(received(null, 100, null, { providerRef: "P2" }))).toBe("duplicate");
    expect(ledger.payments).toMatchObject([{ providerRef: "P1", moreKeys: ["request:P2"] }]);
  });

  test("where sources spell ids differently, each spelling is a key of the one payment", () => {
    const ledger = new InMemoryLedger("respelling");
    for (const id of ["T1", "T_1", "t:1"]) ledger.row(received(id, 100, null, { providerRef: "P1" }));

    expect(ledger.row(received("T_1", 100))).toBe("duplicate");
    expect(ledger.row(received("t:1", 100))).toBe("duplicate");
    expect(ledger.payments).toMatchObject([
      { identity: "request:P1", transactionId: "T1", moreKeys: ["transaction:T_1", "transaction:t:1"] },
    ]);
  });

  test("one id at two accounts is two payments, and an unknown account is refused", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100));
    ledger.callback(received("T1", 100), { account: "mute" });
    expect(ledger.troubles).toHaveLength(2);
    expect(refusal(() => ledger.callback(received("T1", 100), { account: "gone" }))).toBe(
      "account_not_found at account",
    );
  });
});

describe("matching", () => {
  test.for([
    ["A1", false, "A1"],
    ["a1", false, "unknown_order"],
    [" a-1. ", true, "A1"],
    ["Ａ１", true, "A1"],
    ["A2", true, "unknown_order"],
    [null, true, "no_reference"],
    ["b1", true, "several_orders"],
    ["B-1", false, "B-1"],
    ["--", true, "--"],
    ["..", true, "unknown_order"],
    ["cancelled", false, "cancelled_order"],
    ["shillings", false, "other_currency"],
  ])("the reference %j (typed: %s) leads to %s", ([reference, typed, expected]) => {
    const ledger = new InMemoryLedger();
    for (const each of ["A1", "B1", "B-1", "--", "cancelled"]) ledger.order(each);
    ledger.order("shillings", 100, { currency: "UGX" });
    ledger.act("cancelOrder", { reference: "cancelled" });

    ledger.callback(received("T1", 100, reference, { typed }));

    const payment = ledger.payment("T1");
    expect(payment.orderReference ?? ledger.cases[0].facts.reason).toBe(expected);
    expect(ledger.balances).toEqual({ provider: -100, [payment.orderId ? "sales" : "unmatched"]: 100 });
    expect(payment.waitingFor !== null).toBe(expected === "unknown_order");
  });

  test("unmatched money is shown to a person, and the shop hears of the case", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100, "A1"));

    expect(ledger.posted).toEqual(["payment 100: provider:plain > unmatched"]);
    expect(ledger.events()).toMatchObject([{ type: "case.opened", orderId: null }]);
    expect(ledger.events()[0].data.case).toEqual({
      id: expect.stringMatching(/^case_/),
      kind: "unmatched",
      state: "open",
      account: "plain",
      transactionId: "T1",
      payment: ledger.payment("T1").id,
      order: null,
      amount: "100",
      currency: "XOF",
      detail: "A payment of 100 XOF belongs to no order: no order has its reference.",
      facts: { reason: "unknown_order", reference: "A1" },
      openedAt: "2026-03-04T09:00:00.000Z",
      resolvedAt: null,
      resolvedBy: null,
      note: null,
    });
  });

  test.for([
    [false, DAY, 40, "partially_paid"],
    [false, DAY + 1, 100, "pending"],
    [true, 10 * MINUTE, 100, "paid"],
    [true, 10 * MINUTE + 1, 100, "pending"],
    [true, 0, 40, "pending"],
  ])("a payment (typed: %s) that comes %i ms before its order of 100, for %i, leaves it %s", (given) => {
    const [typed, lead, minor, status] = given;
    const called = new InMemoryLedger();
    called.callback(received("T1", minor, "A1", { typed, occurredAt: START - 9 * DAY }));
    called.now += lead;

    expect(called.order("A1").status).toBe(status);
    expect(called.cases).toHaveLength(status === "pending" ? 1 : 0);
    expect(called.payment("T1").waitingFor).toBeNull();
  });

  test.for([
    [START - DAY, false, 100, []],
    [START - DAY - 1, false, 100, ["unmatched: too_early"]],
    [START - 1, true, 40, ["unmatched: too_early"]],
    [START, true, 40, []],
    [null, true, 40, []],
  ])("a row's window runs from the provider's time (%s, typed: %s)", ([occurredAt, typed, minor, troubles]) => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.now += 5 * DAY;
    ledger.row(received("T1", minor, "A1", { typed, occurredAt }));
    expect(ledger.troubles).toEqual(troubles);
  });

  test("a callback that finds its order did not come early, whatever this node's clock says", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.now -= 1000;
    ledger.callback(received("T1", 40, "A1", { typed: true }));
    expect(ledger.orderNamed("A1").status).toBe("partially_paid");
  });

  test("an old payment whose reference comes later does not pay a new order", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100));
    ledger.now += 2 * DAY;
    ledger.order("A1");
    ledger.row(received("T1", 100, "A1"));
    expect(ledger.orderNamed("A1").status).toBe("pending");
  });

  test("a row dated in the future is seen now", () => {
    const ledger = new InMemoryLedger();
    ledger.row(received("T1", 100, "A1", { occurredAt: START + DAY }));
    expect(ledger.payment("T1")).toMatchObject({ seenAt: START, paidAt: START + DAY });
  });

  test("payments that waited pay their order oldest first, and a similar order leaves them waiting", () => {
    const ledger = new InMemoryLedger();
    ledger.row(received("T2", 100, "A1", { occurredAt: START - HOUR }));
    ledger.row(received("T1", 100, "A1", { occurredAt: START - 2 * HOUR }));
    ledger.row(received("T3", 100, "A1", { occurredAt: START }));
    expect(ledger.order("a-1").status).toBe("pending");
    expect(ledger.posted).toEqual([]);

    ledger.order("A1");

    expect(ledger.events("payment.").map(({ data }) => data.payment.transactionId)).toEqual(["T1", "T2", "T3"]);
    expect(ledger.troubles).toEqual(["excess"]);
    expect(ledger.balances).toEqual({ provider: -300, sales: 100, owed: 200 });
  });

  test("matching again does not reopen a case that a person resolved", () => {
    const ledger = new InMemoryLedger();
    ledger.callback(received("T1", 100, "A1"));
    ledger.resolveCases();
    ledger.order("a-1");
    expect(ledger.troubles).toEqual([]);
  });
});

describe("claims", () => {
  test.for([
    ["prefixed", "shop-1", false, "sales"],
    ["prefixed", "SHOP 1", true, "sales"],
    ["prefixed", "shop-2", false, "unmatched"],
    ["prefixed", "SHOP-1", false, "other"],
    ["prefixed", "bar-1", true, "other"],
    ["prefixed", null, false, "other"],
    ["attemptsOnly", "shop-1", false, "other"],
  ])("at the %s account, %j (typed: %s) goes to %s", ([account, reference, typed, ledgerAccount]) => {
    const ledger = new InMemoryLedger(account);
    ledger.order("shop-1");
    ledger.callback(received("T1", 100, reference, { typed }));

    expect(ledger.balances).toEqual({ provider: -100, [ledgerAccount]: 100 });
    expect(ledger.events().length === 0).toBe(ledgerAccount === "other");
  });

  test("another business's money becomes ours by an attempt, a reference or a person", () => {
    const ledger = new InMemoryLedger("prefixed");
    ledger.order("wallet", null);
    for (const id of ["T1", "T2", "T3"]) ledger.callback(received(id, 100, null, { providerRef: `for-${id}` }));

    ledger.attempt("wallet", { followed: true, providerRef: "for-T1" });
    expect(ledger.posted).toEqual(["assignment 100: other > sales"]);
    ledger.row(received("T2", 100, "shop-9"));
    expect(ledger.posted).toEqual(["assignment 100: other > unmatched"]);
    ledger.assign("T3", "wallet");
    expect(ledger.balances).toEqual({ provider: -300, sales: 200, unmatched: 100 });
    expect(ledger.troubles).toEqual(["unmatched: unknown_order"]);
  });

  test("money that was once shown as unmatched is not hidden when the claims narrow", () => {
    const ledger = new InMemoryLedger("prefixed");
    const rules = ledger.accounts.get("prefixed");
    ledger.accounts.set("prefixed", { ...rules, claims: "all" });
    ledger.callback(received("T1", 100));
    ledger.accounts.set("prefixed", rules);
    ledger.row(received("T1", 100, "bar-1"));
    expect(ledger.balances).toEqual({ provider: -100, unmatched: 100 });
  });
});

test("a row can be rehearsed, or let in only if its payment is booked already", () => {
  const ledger = new InMemoryLedger();
  const row = (type, reading) => ledger.decide({ type, account: "plain", source: "statement", reading });
  const withFee = received("T1", 100, null, { fee: francs(2) });

  expect(row("dryRunRow", withFee)).toMatchObject({ outcome: "booked", changes: true });
  expect(row("knownRow", withFee)).toBe(false);
  expect(ledger.balances).toEqual({});
  ledger.callback(received("T1", 100));
  expect(row("knownRow", withFee)).toBe(true);
  expect(ledger.balances.fees).toBe(-2);
  expect(row("dryRunRow", withFee)).toMatchObject({ outcome: "duplicate", changes: false });
});
