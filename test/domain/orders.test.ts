import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import { InMemoryLedger, received, refunded, refusal, START } from "./in-memory-ledger.ts";

const amend = (ledger, amendment, reference = "A1") => ledger.act("amendOrder", { reference, amendment });
const cancel = (ledger, reference = "A1") => ledger.act("cancelOrder", { reference });
const expire = (ledger, reference = "A1") => ledger.decide({ type: "expireOrder", reference });

describe("creating", () => {
  const terms = { reference: "A1", amountMinor: 100n, currency: "XOF", expiresAt: null };
  const metadata = { b: [1, { y: null, x: "text" }], a: 2, c: 3 };

  test("the same terms give the same order, in whatever order the metadata is written", () => {
    const ledger = new InMemoryLedger();
    const first = ledger.decide({ type: "createOrder", terms: { ...terms, metadata } });
    const reordered = { c: 3, a: 2, b: [1, { x: "text", y: null }] };

    expect(first).toMatchObject({ created: true, order: { status: "pending", version: 1, late: false } });
    expect(first.order.id).toMatch(/^ord_/);
    expect(ledger.decide({ type: "createOrder", terms: { ...terms, metadata: reordered } })).toEqual({
      order: first.order,
      created: false,
    });
    expect(ledger.last).toEqual([]);
  });

  test.for([
    { amountMinor: 101n },
    { amountMinor: null },
    { currency: "UGX" },
    { expiresAt: START },
    { metadata: { ...metadata, a: 3 } },
    { metadata: { ...metadata, b: { 0: 1, 1: { y: null, x: "text" } } } },
  ])("other terms are refused (%#)", (change) => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", 100, { metadata });
    expect(refusal(() => ledger.order("A1", 100, { metadata, ...change }))).toBe("order_differs");
  });

  test("creation can be repeated after amendments", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    amend(ledger, { amount: "80" });
    amend(ledger, { amount: "70" });
    expect(ledger.order("A1", 100).amountMinor).toBe(70n);
    expect(ledger.order("A1", 70).version).toBe(3);
  });
});

describe("money", () => {
  test("payments add up, and only a change of status raises an order event", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 40, "A1"));
    expect(ledger.raised).toEqual(["payment.applied", "order.partially_paid"]);
    ledger.callback(received("T2", 59, "A1"));
    expect(ledger.raised).toEqual(["payment.applied"]);
    ledger.callback(received("T3", 1, "A1"));
    expect(ledger.raised).toEqual(["payment.applied", "order.paid"]);

    expect(ledger.orderNamed("A1")).toMatchObject({ version: 4, paidMinor: 100n, late: false });
    expect(ledger.orderNamed("A1").entered).toEqual({ partially_paid: 1, paid: 1 });
    expect(ledger.troubles).toEqual([]);
  });

  test("excess is owed, in one case that follows the amount and closes when nothing is", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback(received("T1", 130, "A1"));
    expect(ledger.posted).toEqual(["payment 100: provider:plain > sales", "payment 30: provider:plain > owed"]);
    ledger.now += HOUR;
    ledger.callback(received("T2", 100, "A1"));

    expect(ledger.raised).toEqual(["payment.applied"]);
    const paymentId = ledger.payment("T2").id;
    expect(ledger.cases).toMatchObject([
      { kind: "excess", amountMinor: 130n, orderReference: "A1", account: "plain", transactionId: "T2", paymentId },
    ]);
    expect(ledger.cases[0]).toMatchObject({ occurrence: 1, openedAt: START });
    ledger.callback(refunded("R1", 100, "T2"));
    expect(ledger.cases).toMatchObject([{ amountMinor: 30n }]);
    ledger.callback(refunded("R2", 30, "T1"));
    expect(ledger.all("cases")).toMatchObject([{ state: "resolved", resolvedBy: null, resolvedAt: ledger.now }]);
  });

  test("a resolved excess is reopened by more money, and not by less", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.order("A2");
    ledger.callback(received("T1", 130, "A1"));
    ledger.callback(received("T9", 130, "A2"));
    expect(ledger.troubles).toEqual(["excess", "excess"]);
    ledger.resolveCases();
    ledger.callback(refunded("R1", 10, "T1"));
    expect(ledger.troubles).toEqual([]);

    ledger.now += HOUR;
    ledger.callback(received("T2", 5, "A1"));
    expect(ledger.raised).toEqual(["payment.applied", "case.opened"]);
    expect(ledger.cases).toMatchObject([{ occurrence: 2, amountMinor: 25n, openedAt: ledger.now, resolvedBy: null }]);
    expect(ledger.all("cases")).toHaveLength(2);
  });

  test("an open order takes any number of payments, and none is excess", () => {
    const ledger = new InMemoryLedger();
    ledger.order("wallet", null);
    for (const id of ["T1", "T2"]) ledger.callback(received(id, 100, "wallet"));
    ledger.callback(refunded("R1", 100, "T1"));

    expect(ledger.events().map(({ type }) => type)).toEqual(["payment.applied", "payment.applied", "payment.refunded"]);
    expect(ledger.events()[2].data.order).toMatchObject({ status: "open", amount: null, expiresAt: null, version: 4 });
    expect(ledger.events()[0].data.payment).toMatchObject({ payer: null, fee: null });
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
  });
});

describe("expiry", () => {
  test.for([100, null])("an order of %s expires once, at its time, and late money still counts", (amount) => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", amount, { expiresAt: START + HOUR });
    amend(ledger, { expiresAt: START + 2 * HOUR });
    ledger.now += 2 * HOUR - 1;
    expire(ledger);
    expect(ledger.last).toEqual([]);
    ledger.now += 1;
    expect(expire(ledger)).toMatchObject({ status: "expired", dueAt: null, expiredAt: ledger.now });
    expect(ledger.raised).toEqual(["order.expired"]);
    expire(ledger);
    expect(ledger.last).toEqual([]);

    ledger.now -= 5;
    ledger.callback(received("T1", 100, "A1"));
    expect(ledger.orderNamed("A1")).toMatchObject({ status: amount ? "paid" : "expired", late: true });
    expect(ledger.payment("T1").late).toBe(true);
    expect(ledger.troubles).toEqual([]);
  });

  test("money is late from the order's time on, even before the expiry is noticed", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", 100, { expiresAt: START + 1 });
    ledger.callback(received("T1", 50, "A1"));
    ledger.now += 1;
    ledger.callback(received("T2", 50, "A1"));
    expect(ledger.payments.map(({ late }) => late)).toEqual([false, true]);
  });

  test("an order that was paid in time neither expires nor is made late by a second payment", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", 100, { expiresAt: START + HOUR });
    ledger.callback(received("T1", 100, "A1"));
    ledger.now += 2 * HOUR;
    expire(ledger);
    ledger.callback(received("T2", 100, "A1"));
    expect(ledger.orderNamed("A1")).toMatchObject({ status: "paid", late: false, expiredAt: null });
  });

  test("a part payment needs a person only once the time has run out", () => {
    const ledger = new InMemoryLedger();
    for (const reference of ["A1", "A2"]) {
      ledger.order(reference, 100, { expiresAt: START + HOUR });
      ledger.callback(received(`for-${reference}`, 40, reference));
    }
    ledger.now += HOUR;
    expire(ledger);
    expect(ledger.cases).toMatchObject([{ kind: "short", amountMinor: 60n, currency: "XOF", orderReference: "A1" }]);
    expect(ledger.orderNamed("A1").dueAt).toBeNull();
    ledger.callback(received("T2", 10, "A1"));
    expire(ledger, "A2");
    expect(ledger.cases).toMatchObject([{ amountMinor: 50n }, { amountMinor: 60n }]);
    ledger.callback(received("T3", 50, "A1"));
    expect(ledger.cases).toMatchObject([{ orderReference: "A2" }]);
  });

  test("only an expiry that is near calls the expiry task forward", () => {
    const ledger = new InMemoryLedger();
    ledger.order("never");
    ledger.order("far", 100, { expiresAt: START + 2 * MINUTE + 1 });
    ledger.order("near", 100, { expiresAt: START + 2 * MINUTE });
    amend(ledger, { expiresAt: START + 5 }, "far");
    ledger.callback(received("T1", 100, "near"));
    ledger.unassign("T1");

    const task = { queue: "paidonce:upkeep", key: "expiry", payload: null };
    expect(ledger.written("task")).toEqual([2 * MINUTE, 5, 2 * MINUTE].map((ms) => ({ ...task, runAt: START + ms })));
  });
});

describe("amending and cancelling", () => {
  test("a lower amount can pay an order, and makes the rest owed", () => {
    const ledger = new InMemoryLedger();
    const { id } = ledger.order("A1");
    ledger.callback(received("T1", 80, "A1"));

    expect(amend(ledger, { amount: "70" })).toMatchObject({ status: "paid", amountMinor: 70n });

    expect(ledger.raised).toEqual(["order.paid", "case.opened"]);
    expect(ledger.balances).toEqual({ provider: -80, sales: 70, owed: 10 });
    expect(ledger.written("posting", ledger.last)).toMatchObject([{ kind: "amendment", paymentId: null, orderId: id }]);
    expect(ledger.written("act")).toEqual([
      { actor: "operator", note: "Checked.", action: "order.amend", target: "A1", orderId: id, actedAt: START },
    ]);
    amend(ledger, { amount: "70" });
    expect(ledger.last).toEqual([]);
  });

  test.for([
    [{ expiresAt: START + 1 }, "pending"],
    [{ expiresAt: null }, "pending"],
    [{ expiresAt: START }, "expired"],
    [{ amount: "70" }, "expired"],
  ])("amending an expired order with %j leaves it %s", ([amendment, status]) => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", 100, { expiresAt: START - 1 });
    expire(ledger);
    expect(amend(ledger, amendment).status).toBe(status);
  });

  test("an order stays late once late money has paid some of it", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", 100, { expiresAt: START });
    ledger.callback(received("T1", 40, "A1"));
    amend(ledger, { expiresAt: null });
    ledger.callback(received("T2", 60, "A1"));
    expect(ledger.orderNamed("A1").late).toBe(true);
  });

  test("what cannot be amended or cancelled is refused", () => {
    const ledger = new InMemoryLedger();
    for (const reference of ["paid", "refunded", "cancelled", "short"]) ledger.order(reference);
    ledger.order("wallet", null);
    ledger.callback([received("T1", 100, "paid"), received("T2", 100, "refunded"), received("T3", 1, "short")]);
    ledger.callback(refunded("R2", 100, "T2"));
    cancel(ledger, "cancelled");

    for (const reference of ["paid", "refunded", "cancelled"])
      expect(refusal(() => amend(ledger, { amount: "5" }, reference))).toBe("order_closed");
    for (const reference of ["paid", "refunded", "short"])
      expect(refusal(() => cancel(ledger, reference))).toBe("order_has_money");
    expect(refusal(() => amend(ledger, { amount: "5" }, "wallet"))).toBe("invalid_request at amount");
    expect(refusal(() => amend(ledger, { amount: "0" }, "short"))).toBe("invalid_amount at amount");
    expect(refusal(() => cancel(ledger, "PAID"))).toBe("order_not_found");
  });

  test("an order is cancelled once, and an open one keeps its money", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1", null, { expiresAt: START + HOUR });
    ledger.callback(received("T1", 100, "A1"));

    expect(cancel(ledger)).toMatchObject({ status: "cancelled", dueAt: null, paidMinor: 100n });
    expect(ledger.raised).toEqual(["order.cancelled"]);
    expect(ledger.written("act")).toMatchObject([{ action: "order.cancel", target: "A1" }]);
    cancel(ledger);
    expect(ledger.last).toEqual([]);
  });
});
