import { describe, expect, test } from "vitest";
import { HOUR } from "../../src/domain/time.ts";
import { InMemoryLedger, received, refunded, refusal, START } from "./in-memory-ledger.ts";

const inFull = (transactionId = null, original = "T1") => refunded(transactionId, null, original, { inFull: true });

function paid(account = "plain") {
  const ledger = new InMemoryLedger(account);
  ledger.order("A1");
  ledger.callback(received("T1", 100, "A1"));
  return ledger;
}

describe("from the provider", () => {
  test("a paid order stays paid until nothing is left", () => {
    const ledger = paid();
    ledger.now += HOUR;
    expect(ledger.callback(refunded("R1", 30, "T1", { occurredAt: START + 5 }))).toBe("booked");
    expect(ledger.posted).toEqual(["refund 30: sales > provider:plain"]);
    expect(ledger.raised).toEqual(["payment.refunded"]);
    expect(ledger.notice.paymentId).toBe(ledger.payment("T1").id);
    ledger.callback(refunded("R2", 30, "T1"));
    expect(ledger.raised).toEqual(["payment.refunded"]);
    expect(ledger.row(refunded("R1", 30, "T1"))).toBe("duplicate");
    expect(ledger.row(refunded("R1", 30, null))).toBe("duplicate");

    ledger.row(refunded("R3", 40, "T1"));

    expect(ledger.raised).toEqual(["payment.refunded", "order.refunded"]);
    expect(ledger.all("refunds")).toMatchObject([
      { id: expect.stringMatching(/^ref_/), key: "refund:R1", transactionId: "R1", refundedAt: START + 5 },
      { source: "callback", refundedAt: ledger.now },
      { source: "statement" },
    ]);
    expect(ledger.balances).toEqual({});
    ledger.callback(received("T2", 40, "A1"));
    expect(ledger.orderNamed("A1").status).toBe("partially_paid");
  });

  test("the excess goes first, and is not forgiven", () => {
    const ledger = paid();
    ledger.callback(received("T2", 50, "A1"));
    ledger.callback(refunded("R1", 20, "T1"));
    expect(ledger.orderNamed("A1").forgivenMinor).toBe(0n);
    ledger.callback(refunded("R2", 40, "T1"));
    expect(ledger.posted).toEqual(["refund 10: sales > provider:plain", "refund 30: owed > provider:plain"]);
    expect(ledger.orderNamed("A1")).toMatchObject({ status: "paid", forgivenMinor: 10n });
  });

  test("more money does not make what was forgiven due again", () => {
    const ledger = paid();
    ledger.callback([refunded("R1", 30, "T1"), received("T2", 10, "A1")]);
    expect(ledger.orderNamed("A1").status).toBe("paid");
  });

  test("what a short order gives back is due again", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback([received("T1", 60, "A1"), refunded("R1", 20, "T1"), received("T2", 40, "A1")]);
    expect(ledger.orderNamed("A1").status).toBe("partially_paid");
  });

  test("a refund that comes before its payment waits for it", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    expect(ledger.callback(refunded("R1", 30, "T1", { providerRef: "P1" }))).toBe("held");
    ledger.callback(refunded("R1", 30, "T1", { providerRef: "P1" }));
    expect(ledger.written("put", ledger.last)).toEqual([]);
    expect(ledger.callback(inFull(null, "T2"))).toBe("held");
    expect(ledger.cases).toMatchObject([
      { kind: "refund_without_payment", transactionId: "R1", facts: { originalTransactionId: "T1" } },
      { kind: "refund_without_payment", transactionId: "T2" },
    ]);
    const [{ subject }] = ledger.cases;
    ledger.now += HOUR;

    ledger.callback(received("T1", 100, "A1"));
    expect(ledger.written("release_notices")).toEqual([{ type: "release_notices", subject, outcome: "booked" }]);
    ledger.callback(received("T2", 10));

    expect(ledger.all("refunds")).toMatchObject([{ amountMinor: 30n, refundedAt: START }, { amountMinor: 10n }]);
    expect(ledger.balances).toEqual({ provider: -70, sales: 70 });
    expect(ledger.all("holds")).toEqual([]);
    expect(ledger.troubles).toEqual([]);
  });

  test("a waiting refund outlives its case, and is booked when its payment gains the id that it names", () => {
    const ledger = paid();
    ledger.callback(refunded("R1", 30, null, { providerRef: "P1" }));
    ledger.resolveCases();
    ledger.row(received("T1", 100, "A1", { providerRef: "P1" }));
    expect(ledger.balances).toEqual({ provider: -70, sales: 70 });
  });

  test("a refund that names no payment is explained when a source or a person says which", () => {
    const ledger = paid();
    ledger.callback([refunded("R1", 30, null), refunded("R2", 20, null)]);
    ledger.row(refunded("R1", 30, "T1"));
    expect(ledger.cases).toMatchObject([{ transactionId: "R2" }]);
    ledger.recordRefund("T1", "20", { transactionId: "R2" });
    expect(ledger.troubles).toEqual([]);
    expect(ledger.balances).toEqual({ provider: -50, sales: 50 });
  });

  test("where refunds are whole, the payment's key is the refund's", () => {
    const ledger = paid();
    expect(ledger.callback(inFull())).toBe("booked");
    expect(ledger.row(inFull("V1"))).toBe("duplicate");
    expect(ledger.all("refunds")).toMatchObject([{ key: "refund:transaction:T1", amountMinor: 100n }]);
  });

  test("a whole refund is the same refund when another source gives it by its own id", () => {
    const ledger = paid();
    ledger.callback(inFull("V1"));
    expect(ledger.row(refunded("V1", 100, "T1"))).toBe("duplicate");
    expect(ledger.troubles).toEqual([]);
  });

  test("a second whole refund, after the first was undone, is shown to a person", () => {
    const ledger = paid();
    ledger.callback(inFull("V1"));
    expect(ledger.callback(inFull("V1-respelt"))).toBe("duplicate");
    ledger.undoRefund();
    expect(ledger.callback(inFull("V1"))).toBe("duplicate");
    expect(ledger.callback(inFull())).toBe("duplicate");
    expect(ledger.callback(inFull("V2"))).toBe("conflict");
  });

  test.for([
    ["another amount", refunded("R1", 31, "T1"), "conflict"],
    ["another amount, and no payment", refunded("R1", 31, null), "conflict"],
    ["another payment", refunded("R1", 30, "T2"), "conflict"],
    ["two payments", refunded("R2", 30, "T1", { providerRef: "P2" }), "conflict"],
    ["another currency", refunded("R2", 1, "T1", { money: { minor: 1n, currency: "UGX" } }), "conflict"],
    ["more than is left", refunded("R2", 71, "T1"), "refund_exceeds_payment"],
  ])("a refund with %s books nothing", ([, report, kind]) => {
    const ledger = paid();
    ledger.order("A2");
    ledger.callback([received("T2", 100, "A2", { providerRef: "P2" }), refunded("R1", 30, "T1")]);

    expect(ledger.callback(report)).toBe("conflict");
    const paymentId = ledger.payment(report.originalTransactionId)?.id ?? null;
    expect(ledger.cases).toMatchObject([{ kind, paymentId }]);
    expect(ledger.posted).toEqual([]);
  });

  test("money that no order has is refunded from where it lies, and only what is left can pay", () => {
    const ledger = new InMemoryLedger("prefixed");
    ledger.callback([received("T1", 100, "shop-1"), received("T2", 100, "shop-1"), received("T3", 100, "bar")]);
    ledger.callback([refunded("R1", 30, "T1"), refunded("R2", 100, "T2"), refunded("R3", 10, "T3")]);

    expect(ledger.posted).toEqual([
      "refund 30: unmatched > provider:prefixed",
      "refund 100: unmatched > provider:prefixed",
      "refund 10: other > provider:prefixed",
    ]);
    expect(ledger.cases).toMatchObject([{ transactionId: "T1" }]);
    expect(ledger.order("shop-1")).toMatchObject({ status: "partially_paid", paidMinor: 100n, refundedMinor: 30n });
    ledger.undoRefund();
    expect(ledger.troubles).toEqual([]);
    expect(ledger.balances).toEqual({ provider: -170, sales: 70, other: 100 });
  });
});

describe("from a person", () => {
  test("a request is recorded once, and cannot be reused for another refund", () => {
    const ledger = paid();
    ledger.callback(received("T2", 100));
    const terms = { idempotencyKey: "first", transactionId: "R1" };
    const { refund, created } = ledger.recordRefund("T1", "30", terms);

    expect(created).toBe(true);
    expect(refund).toMatchObject({
      key: null,
      entryKey: "entry:refund/R1",
      amountMinor: 30n,
      source: "operator",
      refundedAt: START,
    });
    expect(ledger.written("act")).toMatchObject([{ action: "payment.refund", orderId: ledger.orderNamed("A1").id }]);
    expect(ledger.recordRefund("T1", "30", { idempotencyKey: "first" })).toEqual({ refund, created: false });
    expect(ledger.recordRefund("T1", null, { transactionId: "R1" })).toEqual({ refund, created: false });
    expect(refusal(() => ledger.recordRefund("T1", "31", terms))).toBe("idempotency_key_reused");
    expect(refusal(() => ledger.recordRefund("T2", "30", terms))).toBe("payment_differs");
    expect(refusal(() => ledger.recordRefund("T1", "71"))).toBe("refund_exceeds_payment at amount");
    expect(ledger.recordRefund("T1", null).refund).toMatchObject({ amountMinor: 70n, key: null });
    expect(refusal(() => ledger.recordRefund("T1", null))).toBe("refund_exceeds_payment at amount");
  });

  test("the provider's report adopts one recorded refund of its amount, and no undone one", () => {
    const ledger = paid();
    ledger.recordRefund("T1", "20");
    ledger.undoRefund();
    ledger.recordRefund("T1", "30");

    expect(ledger.callback(refunded("R1", 20, "T1"))).toBe("booked");
    expect(ledger.callback(refunded("R2", 30, "T1"))).toBe("duplicate");
    expect(ledger.callback(refunded("R3", 30, "T1"))).toBe("booked");
    expect(ledger.all("refunds")[1]).toMatchObject({ key: "refund:R2", transactionId: "R2", source: "operator" });
    expect(ledger.balances).toEqual({ provider: -20, sales: 20 });
  });

  test.for([null, "V1", "V2"])(
    "a whole refund recorded with its id is the one that the provider reports as %s",
    (id) => {
      const ledger = paid();
      ledger.recordRefund("T1", null, { transactionId: "V1" });
      expect(ledger.callback(inFull(id))).toBe("duplicate");
      expect(ledger.troubles).toEqual([]);
    },
  );

  test("a whole refund with no id adopts a recorded whole, and not an undone part", () => {
    const ledger = paid();
    ledger.recordRefund("T1", "30");
    ledger.undoRefund();
    ledger.recordRefund("T1", null);
    ledger.callback(inFull());
    expect(ledger.all("refunds").at(-1)).toMatchObject({ source: "operator", key: "refund:transaction:T1" });
  });

  test("a whole refund is neither a recorded part nor a mistake that was posted back", () => {
    const ledger = paid();
    ledger.recordRefund("T1", null, { transactionId: "mistake" });
    ledger.undoRefund();
    ledger.recordRefund("T1", "30", { transactionId: "part" });
    expect(ledger.callback(inFull())).toBe("booked");
    expect(ledger.all("refunds").filter(({ undoneAt }) => undoneAt === null)).toMatchObject([{ amountMinor: 100n }]);
    expect(ledger.troubles).toEqual(["refund_exceeds_payment"]);
  });

  test("posting back returns the money once, under event ids of its own, and closes the provider's alert", () => {
    const ledger = paid();
    ledger.callback([refunded("R1", 50, "T1"), refunded("R2", 50, "T1")]);
    ledger.callback({ kind: "alert", about: "refund_undone", id: "R1", transactionId: "T1", detail: "It bounced." });
    const [first, second] = ledger.all("refunds");

    expect(ledger.undoRefund(first).undoneAt).toBe(START);
    expect(ledger.posted).toEqual(["refund_undone 50: provider:plain > sales"]);
    expect(ledger.troubles).toEqual([]);
    ledger.undoRefund(first);
    expect(ledger.last).toEqual([]);
    ledger.undoRefund(second);

    expect(ledger.raised).toEqual(["payment.applied"]);
    expect(ledger.events("order.paid")).toHaveLength(2);
    expect(ledger.written("act")).toMatchObject([{ action: "refund.undo" }, { action: "refund.undo" }]);
    expect(ledger.callback(refunded("R1", 50, "T1"))).toBe("duplicate");
    expect(refusal(() => ledger.undoRefund({ ...first, id: "ref_0" }))).toBe("refund_not_found");
  });

  test("posting back takes back what was forgiven", () => {
    const ledger = paid();
    ledger.callback([refunded("R1", 10, "T1"), refunded("R2", 30, "T1")]);
    ledger.undoRefund();
    expect(ledger.orderNamed("A1")).toMatchObject({ status: "paid", refundedMinor: 10n, forgivenMinor: 10n });
  });

  test("posting back the refund that emptied a paid order makes it paid again", () => {
    const ledger = paid();
    ledger.callback([refunded("R1", 30, "T1"), refunded("R2", 70, "T1")]);
    ledger.undoRefund();
    expect(ledger.orderNamed("A1").status).toBe("paid");
  });

  test("unmatched money that comes back needs a person again, who is told why", () => {
    const ledger = new InMemoryLedger();
    ledger.callback([received("T1", 100), refunded("R1", 100, "T1")]);
    ledger.undoRefund();
    expect(ledger.troubles).toEqual(["unmatched: refund_undone"]);
  });
});
