import { expect, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { InMemoryLedger, francs, OPERATOR, received, refunded, refusal, START } from "./in-memory-ledger.ts";

test("a person books a payment once, and the provider's report is then a repeat", () => {
  const ledger = new InMemoryLedger();
  const order = ledger.order("A1");
  const { payment, created } = ledger.book("T1", 100, "A1", { paidAt: START - DAY });

  expect(created).toBe(true);
  expect(payment).toMatchObject({ source: "operator", pinned: true, orderId: order.id, paidAt: START - DAY });
  expect(ledger.written("act")).toMatchObject([{ action: "payment.book", target: payment.id, orderId: order.id }]);
  expect(ledger.book("T1", 100, "A1")).toEqual({ payment, created: false });
  expect(ledger.last).toEqual([]);
  expect(ledger.callback(received("T1", 100, "A1"))).toBe("duplicate");
});

test("booking with no order leaves the money unmatched, and booking it again with one assigns it", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  expect(ledger.book("T1", 100).payment).toMatchObject({ state: "unmatched", pinned: false });
  expect(ledger.book("T1", 100).created).toBe(false);
  expect(ledger.book("T1", 100, "A1")).toMatchObject({ created: false, payment: { orderReference: "A1" } });
  expect(ledger.written("act").map(({ action }) => action)).toEqual(["payment.book", "payment.assign"]);
});

test("a person cannot put money where it cannot be", () => {
  const ledger = new InMemoryLedger();
  for (const reference of ["A1", "A2", "cancelled"]) ledger.order(reference);
  ledger.order("shillings", 100, { currency: "UGX" });
  ledger.act("cancelOrder", { reference: "cancelled" });
  ledger.callback([received("on", 100, "A1"), received("off", 100), received("spent", 100), received("gone", 5, "A2")]);
  ledger.callback([refunded("R1", 100, "spent"), refunded("R2", 5, "gone")]);

  expect(refusal(() => ledger.book("on", 90))).toBe("payment_differs");
  expect(refusal(() => ledger.book("new", 100, "cancelled"))).toBe("order_closed at order");
  expect(refusal(() => ledger.book("new", 100, "shillings"))).toBe("currency_differs at order");
  expect(refusal(() => ledger.assign("off", "cancelled"))).toBe("order_closed at order");
  expect(refusal(() => ledger.assign("off", "shillings"))).toBe("currency_differs at order");
  expect(refusal(() => ledger.assign("on", "A2"))).toBe("payment_assigned");
  expect(refusal(() => ledger.assign("spent", "A2"))).toBe("payment_refunded");
  expect(refusal(() => ledger.unassign("gone"))).toBe("payment_refunded");
  expect(refusal(() => ledger.act("unassign", { id: "pay_0" }))).toBe("payment_not_found");
});

test("unassigning posts the opposite entries, and matching then leaves the payment alone", () => {
  const ledger = new InMemoryLedger();
  const order = ledger.order("A1", 100, { expiresAt: START });
  ledger.callback([received("T1", 130, "A1"), refunded("R1", 10, "T1")]);

  expect(ledger.unassign("T1")).toMatchObject({ state: "unmatched", orderId: null, late: false, unassignments: 1 });

  expect(ledger.posted).toEqual(["unassignment 100: sales > unmatched", "unassignment 20: owed > unmatched"]);
  expect(ledger.raised).toEqual(["payment.unapplied", "order.pending", "case.opened"]);
  expect(ledger.written("act")).toMatchObject([{ action: "payment.unassign", orderId: order.id }]);
  expect(ledger.troubles).toEqual(["unmatched: unassigned"]);
  ledger.unassign("T1");
  expect(ledger.last).toEqual([]);
  ledger.row(received("T1", 130, ledger.attempt("A1").id));
  expect(ledger.payment("T1").state).toBe("unmatched");
});

test("what was forgiven leaves with its payment", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  ledger.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1"), received("T2", 80, "A1")]);
  ledger.unassign("T1");
  expect(ledger.orderNamed("A1").status).toBe("partially_paid");
});

test.for(["plain", "till"])("a %s payment moved back and forth raises a new event each time", (account) => {
  const ledger = new InMemoryLedger(account);
  ledger.order("A1");
  ledger.order("wallet", null);
  ledger.callback(received("T1", 100));
  for (const reference of ["A1", "A1", "wallet", "wallet"]) {
    expect(ledger.assign("T1", reference)).toMatchObject({ orderReference: reference, pinned: true });
    expect(ledger.troubles).toEqual([]);
    ledger.unassign("T1");
    expect(ledger.troubles).toEqual(["unmatched: unassigned"]);
  }
  expect(ledger.events("payment.")).toHaveLength(8);
  expect(ledger.events("order.paid")).toHaveLength(2);
});

test("a case is resolved once, in a person's name, and frees its notices", () => {
  const ledger = new InMemoryLedger();
  ledger.callback(received("T1", 100));
  const [{ id, subject }] = ledger.cases;
  ledger.now += DAY;

  const resolved = ledger.act("resolveCase", { id });

  expect(resolved).toMatchObject({
    state: "resolved",
    resolvedAt: ledger.now,
    resolvedBy: "operator",
    note: "Checked.",
  });
  expect(ledger.written("release_notices")).toEqual([{ type: "release_notices", subject, outcome: null }]);
  expect(ledger.written("act")).toMatchObject([{ action: "case.resolve", target: id, orderId: null }]);
  expect(ledger.act("resolveCase", { id })).toEqual(resolved);
  expect(ledger.last).toEqual([]);
  ledger.decide({ type: "closeCase", subject, note: "Passed." });
  expect(ledger.last).toEqual([]);
  expect(refusal(() => ledger.act("resolveCase", { id: "case_0" }))).toBe("case_not_found");
});

test("other features open and close cases, whose text is bounded", () => {
  const ledger = new InMemoryLedger();
  const terms = { subject: "trouble", kind: "restored", detail: "d".repeat(3000), transactionId: "t".repeat(300) };
  ledger.decide({ type: "openCase", terms });
  const [opened] = ledger.cases;
  expect([opened.detail.length, opened.transactionId.length]).toEqual([2000, 255]);
  expect(ledger.events()[0].data.case).toMatchObject({ account: null, amount: null, payment: null, facts: null });
  ledger.decide({ type: "openCase", terms: { ...terms, reopen: true } });
  expect(ledger.last).toEqual([]);

  ledger.decide({ type: "closeCase", subject: "trouble", note: "Passed." });
  expect(ledger.all("cases")).toMatchObject([{ state: "resolved", note: "Passed." }]);
});

const missing = (key) => ({
  type: "openCase",
  terms: { subject: `missing/${key}`, kind: "missing_in_ledger", detail: "It is not booked.", money: francs(100) },
  until: { account: "plain", keys: [key, "transaction:other"] },
});

test("a case about a missing payment is closed by the payment, and not by an attempt", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  ledger.decide(missing("transaction:T1"));
  ledger.attempt("A1", { followed: true, providerRef: "T1" });
  expect(ledger.troubles).toEqual(["missing_in_ledger"]);
  ledger.callback(received("T1", 100, "A1"));
  expect(ledger.troubles).toEqual([]);
  expect(ledger.all("holds")).toEqual([]);
});

test.for(["transaction:T1", "refund:R1"])("a case that waits for %s is not opened if that is booked", (key) => {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  ledger.callback([received("T1", 100, "A1"), refunded("R1", 10, "T1")]);
  ledger.decide(missing(key));
  expect(ledger.troubles).toEqual([]);
  expect(ledger.all("holds")).toEqual([]);
});

test("an act is recorded once, and a reconciliation raises one event, however often they are decided", () => {
  const ledger = new InMemoryLedger();
  for (const [id, target] of ["a7", "a7", "b8", "c8"])
    ledger.decide({ type: "recordAct", id, actor: OPERATOR, action: "job.retry", target });
  for (const month of ["March", "March", "April"])
    ledger.decide({ type: "reconciled", facts: [month], data: { reconciliation: { account: "plain", month } } });
  expect(ledger.written("act")).toMatchObject(
    ["7", "8", "8"].map((target) => ({ actor: "operator", action: "job.retry", target })),
  );
  expect(ledger.events("reconciliation.completed").map(({ data }) => data.reconciliation.month)).toEqual([
    "March",
    "April",
  ]);
});

test.for(["provider", "person"])("a case about a refund with no id is closed by any refund from a %s", (who) => {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  ledger.callback(received("T1", 100, "A1"));
  ledger.decide(missing("refund:transaction:T1"));
  if (who === "provider") ledger.callback(refunded("R1", 10, "T1"));
  else ledger.recordRefund("T1", "10");
  expect(ledger.all("cases")).toMatchObject([{ state: "resolved" }]);
});
