import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import { Desk, received, refunded, refusal, START } from "./desk.ts";

const amend = (desk, amendment, reference = "A1") => desk.act("amendOrder", { reference, amendment });
const cancel = (desk, reference = "A1") => desk.act("cancelOrder", { reference });
const expire = (desk, reference = "A1") => desk.settle({ type: "expireOrder", reference });

describe("creating", () => {
  const terms = { reference: "A1", amountMinor: 100n, currency: "XOF", expiresAt: null };
  const metadata = { b: [1, { y: null, x: "text" }], a: 2, c: 3 };

  test("the same terms give the same order, in whatever order the metadata is written", () => {
    const desk = new Desk();
    const first = desk.settle({ type: "createOrder", terms: { ...terms, metadata } });
    const reordered = { c: 3, a: 2, b: [1, { x: "text", y: null }] };

    expect(first).toMatchObject({ created: true, order: { status: "pending", version: 1, late: false } });
    expect(first.order.id).toMatch(/^ord_/);
    expect(desk.settle({ type: "createOrder", terms: { ...terms, metadata: reordered } })).toEqual({
      order: first.order,
      created: false,
    });
    expect(desk.last).toEqual([]);
  });

  test.for([
    { amountMinor: 101n },
    { amountMinor: null },
    { currency: "UGX" },
    { expiresAt: START },
    { metadata: { ...metadata, a: 3 } },
    { metadata: { ...metadata, b: { 0: 1, 1: { y: null, x: "text" } } } },
  ])("other terms are refused (%#)", (change) => {
    const desk = new Desk();
    desk.order("A1", 100, { metadata });
    expect(refusal(() => desk.order("A1", 100, { metadata, ...change }))).toBe("order_differs");
  });

  test("creation can be repeated after amendments", () => {
    const desk = new Desk();
    desk.order("A1");
    amend(desk, { amount: "80" });
    amend(desk, { amount: "70" });
    expect(desk.order("A1", 100).amountMinor).toBe(70n);
    expect(desk.order("A1", 70).version).toBe(3);
  });
});

describe("money", () => {
  test("payments add up, and only a change of status raises an order event", () => {
    const desk = new Desk();
    desk.order("A1");
    desk.callback(received("T1", 40, "A1"));
    expect(desk.raised).toEqual(["payment.applied", "order.partially_paid"]);
    desk.callback(received("T2", 59, "A1"));
    expect(desk.raised).toEqual(["payment.applied"]);
    desk.callback(received("T3", 1, "A1"));
    expect(desk.raised).toEqual(["payment.applied", "order.paid"]);

    expect(desk.orderNamed("A1")).toMatchObject({ version: 4, paidMinor: 100n, late: false });
    expect(desk.orderNamed("A1").entered).toEqual({ partially_paid: 1, paid: 1 });
    expect(desk.troubles).toEqual([]);
  });

  test("excess is owed, in one case that follows the amount and closes when nothing is", () => {
    const desk = new Desk();
    desk.order("A1");
    desk.callback(received("T1", 130, "A1"));
    expect(desk.posted).toEqual(["payment 100: provider:plain > sales", "payment 30: provider:plain > owed"]);
    desk.now += HOUR;
    desk.callback(received("T2", 100, "A1"));

    expect(desk.raised).toEqual(["payment.applied"]);
    const paymentId = desk.payment("T2").id;
    expect(desk.cases).toMatchObject([
      { kind: "excess", amountMinor: 130n, orderReference: "A1", account: "plain", transactionId: "T2", paymentId },
    ]);
    expect(desk.cases[0]).toMatchObject({ occurrence: 1, openedAt: START });
    desk.callback(refunded("R1", 100, "T2"));
    expect(desk.cases).toMatchObject([{ amountMinor: 30n }]);
    desk.callback(refunded("R2", 30, "T1"));
    expect(desk.all("cases")).toMatchObject([{ state: "resolved", resolvedBy: null, resolvedAt: desk.now }]);
  });

  test("a resolved excess is reopened by more money, and not by less", () => {
    const desk = new Desk();
    desk.order("A1");
    desk.order("A2");
    desk.callback(received("T1", 130, "A1"));
    desk.callback(received("T9", 130, "A2"));
    expect(desk.troubles).toEqual(["excess", "excess"]);
    desk.resolveCases();
    desk.callback(refunded("R1", 10, "T1"));
    expect(desk.troubles).toEqual([]);

    desk.now += HOUR;
    desk.callback(received("T2", 5, "A1"));
    expect(desk.raised).toEqual(["payment.applied", "case.opened"]);
    expect(desk.cases).toMatchObject([{ occurrence: 2, amountMinor: 25n, openedAt: desk.now, resolvedBy: null }]);
    expect(desk.all("cases")).toHaveLength(2);
  });

  test("an open order takes any number of payments, and none is excess", () => {
    const desk = new Desk();
    desk.order("wallet", null);
    for (const id of ["T1", "T2"]) desk.callback(received(id, 100, "wallet"));
    desk.callback(refunded("R1", 100, "T1"));

    expect(desk.events().map(({ type }) => type)).toEqual(["payment.applied", "payment.applied", "payment.refunded"]);
    expect(desk.events()[2].data.order).toMatchObject({ status: "open", amount: null, expiresAt: null, version: 4 });
    expect(desk.events()[0].data.payment).toMatchObject({ payer: null, fee: null });
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
  });
});

describe("expiry", () => {
  test.for([100, null])("an order of %s expires once, at its time, and late money still counts", (amount) => {
    const desk = new Desk();
    desk.order("A1", amount, { expiresAt: START + HOUR });
    amend(desk, { expiresAt: START + 2 * HOUR });
    desk.now += 2 * HOUR - 1;
    expire(desk);
    expect(desk.last).toEqual([]);
    desk.now += 1;
    expect(expire(desk)).toMatchObject({ status: "expired", dueAt: null, expiredAt: desk.now });
    expect(desk.raised).toEqual(["order.expired"]);
    expire(desk);
    expect(desk.last).toEqual([]);

    desk.now -= 5;
    desk.callback(received("T1", 100, "A1"));
    expect(desk.orderNamed("A1")).toMatchObject({ status: amount ? "paid" : "expired", late: true });
    expect(desk.payment("T1").late).toBe(true);
    expect(desk.troubles).toEqual([]);
  });

  test("money is late from the order's time on, even before the expiry is noticed", () => {
    const desk = new Desk();
    desk.order("A1", 100, { expiresAt: START + 1 });
    desk.callback(received("T1", 50, "A1"));
    desk.now += 1;
    desk.callback(received("T2", 50, "A1"));
    expect(desk.payments.map(({ late }) => late)).toEqual([false, true]);
  });

  test("an order that was paid in time neither expires nor is made late by a second payment", () => {
    const desk = new Desk();
    desk.order("A1", 100, { expiresAt: START + HOUR });
    desk.callback(received("T1", 100, "A1"));
    desk.now += 2 * HOUR;
    expire(desk);
    desk.callback(received("T2", 100, "A1"));
    expect(desk.orderNamed("A1")).toMatchObject({ status: "paid", late: false, expiredAt: null });
  });

  test("a part payment needs a person only once the time has run out", () => {
    const desk = new Desk();
    for (const reference of ["A1", "A2"]) {
      desk.order(reference, 100, { expiresAt: START + HOUR });
      desk.callback(received(`for-${reference}`, 40, reference));
    }
    desk.now += HOUR;
    expire(desk);
    expect(desk.cases).toMatchObject([{ kind: "short", amountMinor: 60n, currency: "XOF", orderReference: "A1" }]);
    expect(desk.orderNamed("A1").dueAt).toBeNull();
    desk.callback(received("T2", 10, "A1"));
    expire(desk, "A2");
    expect(desk.cases).toMatchObject([{ amountMinor: 50n }, { amountMinor: 60n }]);
    desk.callback(received("T3", 50, "A1"));
    expect(desk.cases).toMatchObject([{ orderReference: "A2" }]);
  });

  test("only an expiry that is near calls the expiry task forward", () => {
    const desk = new Desk();
    desk.order("never");
    desk.order("far", 100, { expiresAt: START + 2 * MINUTE + 1 });
    desk.order("near", 100, { expiresAt: START + 2 * MINUTE });
    amend(desk, { expiresAt: START + 5 }, "far");
    desk.callback(received("T1", 100, "near"));
    desk.unassign("T1");

    const task = { queue: "paidonce:upkeep", key: "expiry", payload: null };
    expect(desk.written("task")).toEqual([2 * MINUTE, 5, 2 * MINUTE].map((ms) => ({ ...task, runAt: START + ms })));
  });
});

describe("amending and cancelling", () => {
  test("a lower amount can pay an order, and makes the rest owed", () => {
    const desk = new Desk();
    const { id } = desk.order("A1");
    desk.callback(received("T1", 80, "A1"));

    expect(amend(desk, { amount: "70" })).toMatchObject({ status: "paid", amountMinor: 70n });

    expect(desk.raised).toEqual(["order.paid", "case.opened"]);
    expect(desk.balances).toEqual({ provider: -80, sales: 70, owed: 10 });
    expect(desk.written("posting", desk.last)).toMatchObject([{ kind: "amendment", paymentId: null, orderId: id }]);
    expect(desk.written("act")).toEqual([
      { actor: "operator", note: "Checked.", action: "order.amend", target: "A1", orderId: id, actedAt: START },
    ]);
    amend(desk, { amount: "70" });
    expect(desk.last).toEqual([]);
  });

  test.for([
    [{ expiresAt: START + 1 }, "pending"],
    [{ expiresAt: null }, "pending"],
    [{ expiresAt: START }, "expired"],
    [{ amount: "70" }, "expired"],
  ])("amending an expired order with %j leaves it %s", ([amendment, status]) => {
    const desk = new Desk();
    desk.order("A1", 100, { expiresAt: START - 1 });
    expire(desk);
    expect(amend(desk, amendment).status).toBe(status);
  });

  test("an order stays late once late money has paid some of it", () => {
    const desk = new Desk();
    desk.order("A1", 100, { expiresAt: START });
    desk.callback(received("T1", 40, "A1"));
    amend(desk, { expiresAt: null });
    desk.callback(received("T2", 60, "A1"));
    expect(desk.orderNamed("A1").late).toBe(true);
  });

  test("what cannot be amended or cancelled is refused", () => {
    const desk = new Desk();
    for (const reference of ["paid", "refunded", "cancelled", "short"]) desk.order(reference);
    desk.order("wallet", null);
    desk.callback([received("T1", 100, "paid"), received("T2", 100, "refunded"), received("T3", 1, "short")]);
    desk.callback(refunded("R2", 100, "T2"));
    cancel(desk, "cancelled");

    for (const reference of ["paid", "refunded", "cancelled"])
      expect(refusal(() => amend(desk, { amount: "5" }, reference))).toBe("order_closed");
    for (const reference of ["paid", "refunded", "short"])
      expect(refusal(() => cancel(desk, reference))).toBe("order_has_money");
    expect(refusal(() => amend(desk, { amount: "5" }, "wallet"))).toBe("invalid_request at amount");
    expect(refusal(() => amend(desk, { amount: "0" }, "short"))).toBe("invalid_amount at amount");
    expect(refusal(() => cancel(desk, "PAID"))).toBe("order_not_found");
  });

  test("an order is cancelled once, and an open one keeps its money", () => {
    const desk = new Desk();
    desk.order("A1", null, { expiresAt: START + HOUR });
    desk.callback(received("T1", 100, "A1"));

    expect(cancel(desk)).toMatchObject({ status: "cancelled", dueAt: null, paidMinor: 100n });
    expect(desk.raised).toEqual(["order.cancelled"]);
    expect(desk.written("act")).toMatchObject([{ action: "order.cancel", target: "A1" }]);
    cancel(desk);
    expect(desk.last).toEqual([]);
  });
});
