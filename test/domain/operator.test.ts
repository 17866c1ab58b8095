import { expect, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { Desk, francs, OPERATOR, received, refunded, refusal, START } from "./desk.ts";

test("a person books a payment once, and the provider's report is then a repeat", () => {
  const desk = new Desk();
  const order = desk.order("A1");
  const { payment, created } = desk.book("T1", 100, "A1", { paidAt: START - DAY });

  expect(created).toBe(true);
  expect(payment).toMatchObject({ source: "operator", pinned: true, orderId: order.id, paidAt: START - DAY });
  expect(desk.written("act")).toMatchObject([{ action: "payment.book", target: payment.id, orderId: order.id }]);
  expect(desk.book("T1", 100, "A1")).toEqual({ payment, created: false });
  expect(desk.last).toEqual([]);
  expect(desk.callback(received("T1", 100, "A1"))).toBe("duplicate");
});

test("booking with no order leaves the money unmatched, and booking it again with one assigns it", () => {
  const desk = new Desk();
  desk.order("A1");
  expect(desk.book("T1", 100).payment).toMatchObject({ state: "unmatched", pinned: false });
  expect(desk.book("T1", 100).created).toBe(false);
  expect(desk.book("T1", 100, "A1")).toMatchObject({ created: false, payment: { orderReference: "A1" } });
  expect(desk.written("act").map(({ action }) => action)).toEqual(["payment.book", "payment.assign"]);
});

test("a person cannot put money where it cannot be", () => {
  const desk = new Desk();
  for (const reference of ["A1", "A2", "cancelled"]) desk.order(reference);
  desk.order("shillings", 100, { currency: "UGX" });
  desk.act("cancelOrder", { reference: "cancelled" });
  desk.callback([received("on", 100, "A1"), received("off", 100), received("spent", 100), received("gone", 5, "A2")]);
  desk.callback([refunded("R1", 100, "spent"), refunded("R2", 5, "gone")]);

  expect(refusal(() => desk.book("on", 90))).toBe("payment_differs");
  expect(refusal(() => desk.book("new", 100, "cancelled"))).toBe("order_closed at order");
  expect(refusal(() => desk.book("new", 100, "shillings"))).toBe("currency_differs at order");
  expect(refusal(() => desk.assign("off", "cancelled"))).toBe("order_closed at order");
  expect(refusal(() => desk.assign("off", "shillings"))).toBe("currency_differs at order");
  expect(refusal(() => desk.assign("on", "A2"))).toBe("payment_assigned");
  expect(refusal(() => desk.assign("spent", "A2"))).toBe("payment_refunded");
  expect(refusal(() => desk.unassign("gone"))).toBe("payment_refunded");
  expect(refusal(() => desk.act("unassign", { id: "pay_0" }))).toBe("payment_not_found");
});

test("unassigning posts the opposite entries, and matching then leaves the payment alone", () => {
  const desk = new Desk();
  const order = desk.order("A1", 100, { expiresAt: START });
  desk.callback([received("T1", 130, "A1"), refunded("R1", 10, "T1")]);

  expect(desk.unassign("T1")).toMatchObject({ state: "unmatched", orderId: null, late: false, unassignments: 1 });

  expect(desk.posted).toEqual(["unassignment 100: sales > unmatched", "unassignment 20: owed > unmatched"]);
  expect(desk.raised).toEqual(["payment.unapplied", "order.pending", "case.opened"]);
  expect(desk.written("act")).toMatchObject([{ action: "payment.unassign", orderId: order.id }]);
  expect(desk.troubles).toEqual(["unmatched: unassigned"]);
  desk.unassign("T1");
  expect(desk.last).toEqual([]);
  desk.row(received("T1", 130, desk.attempt("A1").id));
  expect(desk.payment("T1").state).toBe("unmatched");
});

test("what was forgiven leaves with its payment", () => {
  const desk = new Desk();
  desk.order("A1");
  desk.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1"), received("T2", 80, "A1")]);
  desk.unassign("T1");
  expect(desk.orderNamed("A1").status).toBe("partially_paid");
});

test.for(["plain", "till"])("a %s payment moved back and forth raises a new event each time", (account) => {
  const desk = new Desk(account);
  desk.order("A1");
  desk.order("wallet", null);
  desk.callback(received("T1", 100));
  for (const reference of ["A1", "A1", "wallet", "wallet"]) {
    expect(desk.assign("T1", reference)).toMatchObject({ orderReference: reference, pinned: true });
    expect(desk.troubles).toEqual([]);
    desk.unassign("T1");
    expect(desk.troubles).toEqual(["unmatched: unassigned"]);
  }
  expect(desk.events("payment.")).toHaveLength(8);
  expect(desk.events("order.paid")).toHaveLength(2);
});

test("a case is resolved once, in a person's name, and frees its notices", () => {
  const desk = new Desk();
  desk.callback(received("T1", 100));
  const [{ id, subject }] = desk.cases;
  desk.now += DAY;

  const resolved = desk.act("resolveCase", { id });

  expect(resolved).toMatchObject({ state: "resolved", resolvedAt: desk.now, resolvedBy: "operator", note: "Checked." });
  expect(desk.written("release_notices")).toEqual([{ type: "release_notices", subject, outcome: null }]);
  expect(desk.written("act")).toMatchObject([{ action: "case.resolve", target: id, orderId: null }]);
  expect(desk.act("resolveCase", { id })).toEqual(resolved);
  expect(desk.last).toEqual([]);
  desk.settle({ type: "closeCase", subject, note: "Passed." });
  expect(desk.last).toEqual([]);
  expect(refusal(() => desk.act("resolveCase", { id: "case_0" }))).toBe("case_not_found");
});

test("other features open and close cases, whose text is bounded", () => {
  const desk = new Desk();
  const terms = { subject: "trouble", kind: "restored", detail: "d".repeat(3000), transactionId: "t".repeat(300) };
  const opened = desk.settle({ type: "openCase", terms });
  expect([opened.detail.length, opened.transactionId.length]).toEqual([2000, 255]);
  expect(desk.events()[0].data.case).toMatchObject({ account: null, amount: null, payment: null, facts: null });
  desk.settle({ type: "openCase", terms: { ...terms, reopen: true } });
  expect(desk.last).toEqual([]);

  desk.settle({ type: "closeCase", subject: "trouble", note: "Passed." });
  expect(desk.all("cases")).toMatchObject([{ state: "resolved", note: "Passed." }]);
});

const missing = (key) => ({
  type: "openCase",
  terms: { subject: `missing/${key}`, kind: "missing_in_ledger", detail: "It is not booked.", money: francs(100) },
  until: { account: "plain", keys: [key, "transaction:other"] },
});

test("a case about a missing payment is closed by the payment, and not by an attempt", () => {
  const desk = new Desk();
  desk.order("A1");
  desk.settle(missing("transaction:T1"));
  desk.attempt("A1", { followed: true, providerRef: "T1" });
  expect(desk.troubles).toEqual(["missing_in_ledger"]);
  desk.callback(received("T1", 100, "A1"));
  expect(desk.troubles).toEqual([]);
  expect(desk.all("holds")).toEqual([]);
});

test.for(["transaction:T1", "refund:R1"])("a case that waits for %s is not opened if that is booked", (key) => {
  const desk = new Desk();
  desk.order("A1");
  desk.callback([received("T1", 100, "A1"), refunded("R1", 10, "T1")]);
  desk.settle(missing(key));
  expect(desk.troubles).toEqual([]);
  expect(desk.all("holds")).toEqual([]);
});

test("an act is recorded once, and a reconciliation raises one event, however often they are decided", () => {
  const desk = new Desk();
  for (const [id, target] of ["a7", "a7", "b8", "c8"])
    desk.settle({ type: "recordAct", id, actor: OPERATOR, action: "job.retry", target });
  for (const month of ["March", "March", "April"])
    desk.settle({ type: "reconciled", facts: [month], data: { reconciliation: { account: "plain", month } } });
  expect(desk.written("act")).toMatchObject(
    ["7", "8", "8"].map((target) => ({ actor: "operator", action: "job.retry", target })),
  );
  expect(desk.events("reconciliation.completed").map(({ data }) => data.reconciliation.month)).toEqual([
    "March",
    "April",
  ]);
});

test.for(["provider", "person"])("a case about a refund with no id is closed by any refund from a %s", (who) => {
  const desk = new Desk();
  desk.order("A1");
  desk.callback(received("T1", 100, "A1"));
  desk.settle(missing("refund:transaction:T1"));
  if (who === "provider") desk.callback(refunded("R1", 10, "T1"));
  else desk.recordRefund("T1", "10");
  expect(desk.all("cases")).toMatchObject([{ state: "resolved" }]);
});
