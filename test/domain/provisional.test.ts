import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { amountDueOn } from "../../src/domain/rules/attempts.ts";
import { refundView } from "../../src/domain/views.ts";
import { InMemoryLedger, francs, received, refunded, refusal, START } from "./in-memory-ledger.ts";

const at = { occurredAt: START + MINUTE };
const lookUp = (ledger, providerRef) => ledger.lookup(received(null, null, null, { providerRef }));
const stk = (ledger, id, providerRef, minor = 100) =>
  ledger.callback(received(id, minor, null, { ...at, providerRef }));
const receipt = (ledger, id, reference = null, more = {}) =>
  ledger.callback(received(id, 100, reference, { ...at, ...more }));
const statusOf = (ledger, reference) => ledger.orderNamed(reference).status;

/** Each order has a push named after it. */
function pushed(orders, terms = {}, account = "till") {
  const ledger = new InMemoryLedger(account);
  for (const order of orders) {
    ledger.order(order, order === "wallet" ? null : 100);
    ledger.attempt(order, { providerRef: `P${order}`, ...terms });
  }
  ledger.now += 2 * MINUTE;
  return ledger;
}

describe("a push that a lookup proves", () => {
  test("pays its order through clearing, and its receipt confirms it with no event", () => {
    const ledger = pushed(["A"]);
    expect(lookUp(ledger, "PA")).toBe("booked");
    expect(ledger.posted).toEqual(["provisional_payment 100: clearing:till > sales"]);
    expect(ledger.raised).toEqual(["payment.applied", "order.paid"]);
    expect(ledger.shown).toEqual(["A - none"]);
    expect(lookUp(ledger, "PA")).toBe("duplicate");
    const [{ id }] = ledger.payments;

    expect(stk(ledger, "T1", "PA")).toBe("duplicate");
    expect(ledger.posted).toEqual(["payment 100: provider:till > clearing:till"]);
    expect(ledger.raised).toEqual([]);
    expect(ledger.payments).toMatchObject([{ id, transactionId: "T1", providerRef: "PA", provisional: false }]);
  });

  test("is corrected in one step by a receipt of another amount, with a case if its order stops being paid", () => {
    for (const [minor, raised, troubles] of [
      [70, ["payment.unapplied", "order.partially_paid", "case.opened"], ["corrected"]],
      [130, ["payment.applied", "case.opened"], ["excess"]],
    ]) {
      const ledger = pushed(["A"]);
      lookUp(ledger, "PA");
      stk(ledger, "T1", "PA", minor);
      expect([ledger.raised, ledger.troubles]).toEqual([raised, troubles]);
      expect(ledger.events("payment.").at(-1).data.amount).toBe("30");
      expect(stk(ledger, "T1", "PA", 99)).toBe("conflict");
    }
  });

  test("takes a second receipt as a second payment, once", () => {
    const ledger = pushed(["A"]);
    expect([stk(ledger, "T1", "PA"), stk(ledger, "T2", "PA"), stk(ledger, "T2", "PA")]).toEqual([
      "booked",
      "booked",
      "duplicate",
    ]);
    expect(ledger.balances).toEqual({ provider: -200, sales: 100, owed: 100 });
  });

  test.for([145_000, 145_100])("of 1,450.50 is the receipt of %i that names its order", (minor) => {
    const ledger = new InMemoryLedger("shillings");
    ledger.order("A", 145_050, { currency: "KES" });
    ledger.attempt("A", { followed: true, providerRef: "PA", amountMinor: 145_050n });
    lookUp(ledger, "PA");
    ledger.callback(received("T1", null, "A", { ...at, money: { minor: BigInt(minor), currency: "KES" } }));
    expect(ledger.orderNamed("A").paidMinor).toBe(BigInt(minor));
  });

  test("pays its order even if a person put its receipt on another, and a conflict names both", () => {
    const ledger = pushed(["A"]);
    ledger.order("B");
    receipt(ledger, "T1");
    ledger.assign("T1", "B");
    expect(stk(ledger, "T1", "PA")).toBe("conflict");
    expect(ledger.cases).toMatchObject([{ kind: "conflict", facts: { orders: ["B", "A"] } }]);
    expect(statusOf(ledger, "A")).toBe("paid");

    ledger.unassign("T1");
    ledger.assign("T1", "A");
    stk(ledger, "T1", "PA");
    expect(ledger.shown).toEqual(["A T1 confirmed"]);
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
  });
});

describe("pairing", () => {
  test("follows the till's example: any pair will do, and exact evidence pairs again", () => {
    const ledger = pushed(["A", "B"]);
    for (const id of ["R1", "R2", "R3"]) receipt(ledger, id);
    ledger.review();
    expect([ledger.balances, ledger.troubles]).toEqual([{ provider: -300, unmatched: 300 }, []]);
    for (const push of ["PA", "PB"]) lookUp(ledger, push);
    expect(ledger.balances).toEqual({ provider: -300, unmatched: 300, clearing: -200, sales: 200 });
    ledger.now += MINUTE;
    ledger.review();
    expect(ledger.shown).toEqual(["unmatched R3 confirmed", "A R1 inferred", "B R2 inferred"]);

    stk(ledger, "R2", "PA");
    ledger.review();
    expect(ledger.shown).toEqual(["unmatched R3 confirmed", "A R2 confirmed", "B R1 inferred"]);
    expect(ledger.balances).toEqual({ provider: -300, unmatched: 100, sales: 200 });
    expect(ledger.events("case.").map(({ data }) => data.case.transactionId)).toEqual(["R3"]);
  });

  test("holds a receipt's case back for six minutes at most, and only while a push that it fits has no result", () => {
    const ledger = pushed(["A"], { phone: "254700000001" });
    receipt(ledger, "stranger", null, { payer: { phone: "2547*****002" } });
    receipt(ledger, "like");
    ledger.review();
    expect(ledger.cases.map(({ transactionId }) => transactionId)).toEqual(["stranger"]);
    ledger.now += 6 * MINUTE;
    ledger.review();
    expect(ledger.cases.map(({ transactionId }) => transactionId)).toEqual(["stranger", "like"]);
  });

  test("gives a push another receipt, so that one which only that push's receipt fits has one too", () => {
    const ledger = pushed(["A"]);
    ledger.order("B");
    ledger.attempt("B", { providerRef: "PB", phone: "254700000002" });
    receipt(ledger, "R1", null, { payer: { phone: "254700000002" } });
    receipt(ledger, "R2", null, { payer: { phone: "254700000001" } });
    for (const push of ["PA", "PB"]) {
      lookUp(ledger, push);
      ledger.review();
    }
    expect(ledger.shown).toEqual(["A R2 inferred", "B R1 inferred"]);
  });

  test.for([
    ["is too early", { occurredAt: START - 5 * MINUTE - 1 }],
    ["is too late", { occurredAt: START + 20 * MINUTE + 1 }],
    ["has another amount", { money: francs(99) }],
    ["answers another push", { providerRef: "PZ" }],
  ])("leaves alone a receipt that %s", ([, facts]) => {
    const ledger = pushed(["A"]);
    lookUp(ledger, "PA");
    receipt(ledger, "R1", null, facts);
    ledger.review();
    expect(ledger.shown).toEqual(["A - none", "unmatched R1 confirmed"]);
  });

  test("never takes a person's entry, so a forged SMS stays without a receipt", () => {
    const ledger = new InMemoryLedger("till");
    ledger.order("A");
    receipt(ledger, "R1");
    ledger.now += HOUR;
    ledger.book("FORGED", 100, "A");
    ledger.review();
    expect(ledger.shown).toEqual(["unmatched R1 confirmed", "A FORGED none"]);
  });

  test("takes a walk-in from sales, and an assignment to another order undoes the pair", () => {
    const ledger = pushed(["A"], {}, "counter");
    ledger.order("B");
    receipt(ledger, "R1");
    ledger.review();
    expect([ledger.shown, ledger.troubles]).toEqual([["walk_in R1 confirmed"], []]);
    lookUp(ledger, "PA");
    ledger.review();
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });

    ledger.assign("R1", "B");
    expect(ledger.shown).toEqual(["B R1 confirmed", "A - none"]);
    expect(ledger.balances).toEqual({ provider: -100, clearing: -100, sales: 200 });
  });
});

describe("a reversal of a loose or paired receipt", () => {
  function reversed() {
    const ledger = pushed(["A", "B"]);
    for (const push of ["PA", "PB"]) lookUp(ledger, push);
    receipt(ledger, "R1");
    ledger.review();
    ledger.callback(refunded("V1", 100, "R1"));
    expect(ledger.raised).toEqual([]);
    ledger.review();
    expect(ledger.cases).toMatchObject([{ kind: "ambiguous", facts: { reason: "reversed", orders: ["A", "B"] } }]);
    return ledger;
  }

  test("reaches an order when a person assigns the receipt", () => {
    const ledger = reversed();
    const { id } = ledger.payments.find(({ orderReference }) => orderReference === "B");
    expect(ledger.assign("R1", "B")).toMatchObject({ id, refundedMinor: 100n });
    expect(ledger.shown).toContain("B R1 confirmed");
    expect(ledger.raised).toEqual(["payment.refunded", "order.refunded"]);
    ledger.review();
    expect([statusOf(ledger, "A"), ledger.troubles]).toEqual(["paid", []]);
    expect(ledger.callback(refunded("V1", 100, "R1"))).toBe("duplicate");
  });

  test("is the refund that a person had recorded on the push", () => {
    const ledger = reversed();
    const { id } = ledger.payments.find(({ orderReference }) => orderReference === "A");
    ledger.act("recordRefund", { id, terms: { idempotencyKey: "1", amount: null, transactionId: null } });
    stk(ledger, "R1", "PA");
    expect(ledger.raised).toEqual([]);
    expect(ledger.balances).toEqual({ clearing: -100, sales: 100 });
  });

  test.for(["before", "after"])("opens a case if a push on no order has its refund recorded %s it", (when) => {
    const ledger = pushed(["A"]);
    lookUp(ledger, "PA");
    const [{ id }] = ledger.payments;
    ledger.act("unassign", { id });
    for (const each of ["R1", "R2"]) receipt(ledger, each);
    const steps = [
      () => ledger.act("recordRefund", { id, terms: { idempotencyKey: "1", amount: null, transactionId: null } }),
      () => ledger.callback(refunded("V1", 100, "R1")),
    ];
    for (const step of when === "before" ? steps : steps.toReversed()) {
      ledger.review();
      step();
    }
    ledger.review();
    expect(ledger.cases).toMatchObject([{ paymentId: id, facts: { reason: "refunded_twice", payments: [id] } }]);

    const { id: refundId } = ledger.all("refunds").find(({ paymentId }) => paymentId === id);
    ledger.act("undoRefund", { id, refundId });
    ledger.act("void", { id });
    ledger.now += 15 * MINUTE;
    ledger.review();
    expect(ledger.troubles).toEqual(["unmatched: no_reference"]);
    expect(ledger.balances).toEqual({ provider: -100, unmatched: 100 });
  });

  test("needs nobody once each push has its own receipt", () => {
    const ledger = reversed();
    stk(ledger, "R2", "PA");
    stk(ledger, "R3", "PB");
    ledger.now += 15 * MINUTE;
    ledger.review();
    expect([ledger.troubles, ledger.events("order.").length]).toEqual([[], 2]);
  });

  test("stays resolved, until it fits a push of another order", () => {
    const ledger = reversed();
    ledger.resolveCases();
    ledger.now += 15 * MINUTE;
    ledger.review();
    expect(ledger.troubles).toEqual([]);
    ledger.order("C");
    ledger.attempt("C", { followed: true, providerRef: `PC@${START}` });
    lookUp(ledger, `PC@${START}`);
    ledger.review();
    expect(ledger.cases).toMatchObject([{ facts: { orders: ["A", "B", "C"] } }]);
  });
});

describe("a receipt on a followed push's order", () => {
  function standing(order = "A") {
    const ledger = pushed([order], { followed: true });
    receipt(ledger, "T1", order);
    expect(lookUp(ledger, `P${order}`)).toBe("duplicate");
    expect(ledger.shown).toEqual([`${order} T1 inferred`]);
    return ledger;
  }

  test("stands for the push until its own receipt comes", () => {
    const ledger = standing("wallet");
    stk(ledger, "T2", "Pwallet");
    expect(ledger.raised).toEqual(["payment.applied"]);
    expect(ledger.shown).toEqual(["wallet T1 confirmed", "wallet T2 confirmed"]);
  });

  test("stands for it even once it is reversed", () => {
    const ledger = pushed(["A"], { followed: true });
    receipt(ledger, "T1", "A");
    ledger.callback(refunded("V1", 100, "T1"));
    lookUp(ledger, "PA");
    expect(statusOf(ledger, "A")).toBe("refunded");
  });

  test("leaves the push on the order when a person takes the receipt off", () => {
    const ledger = standing();
    ledger.unassign("T1");
    expect(ledger.shown).toEqual(["unmatched T1 confirmed", "A - none"]);
    expect(ledger.events("case.").map(({ data }) => data.case.kind)).toEqual(["unmatched"]);
    expect(ledger.events("order.")).toHaveLength(1);
  });

  test("opens a case if a loose receipt fits the push too", () => {
    const ledger = standing();
    receipt(ledger, "T2");
    ledger.review();
    expect(ledger.troubles).toEqual(["unmatched: no_reference", "ambiguous: paid_twice"]);
    ledger.assign("T2", "A");
    expect(ledger.troubles).toEqual(["excess"]);
  });

  test.for([
    [`P@${START + 5 * DAY}`, 200n, []],
    ["P", 100n, ["ambiguous: old_receipt"]],
  ])("from five days before push %s leaves %s on the wallet, with %j", ([providerRef, paidMinor, troubles]) => {
    const ledger = new InMemoryLedger("till");
    ledger.order("wallet", null);
    receipt(ledger, "T1", "wallet");
    ledger.now += 5 * DAY;
    ledger.attempt("wallet", { followed: true, providerRef });
    lookUp(ledger, providerRef);
    ledger.review();
    expect([ledger.orderNamed("wallet").paidMinor, ledger.troubles]).toEqual([paidMinor, troubles]);
  });
});

describe("a person's entry", () => {
  function entered(typed = "T1", minor = 100, order = "A") {
    const ledger = new InMemoryLedger();
    ledger.order(order, order === "wallet" ? null : 100);
    ledger.now += HOUR;
    ledger.book(typed, minor, order);
    return ledger;
  }

  test.for(["T1", "t-1", "REF 7"])("as %j is confirmed by any of the provider's ids", (typed) => {
    const ledger = entered(typed);
    expect(receipt(ledger, "T1", null, { providerRef: "ref_7" })).toBe("duplicate");
    expect(ledger.shown).toEqual(["A T1 confirmed"]);
    expect(ledger.book(typed, 100, "A").created).toBe(false);
  });

  test("under a wrong id is stood for by a receipt on its order, until that id comes", () => {
    const ledger = entered("T9", 100, "wallet");
    receipt(ledger, "T1", "wallet");
    expect(ledger.shown).toEqual(["wallet T1 inferred"]);
    receipt(ledger, "T9");
    expect(ledger.shown).toEqual(["wallet T1 confirmed", "wallet T9 confirmed"]);
  });

  test("is voided with the opposite postings, and booked under a new event id if the provider reports it", () => {
    const ledger = entered("T1", 1500, "wallet");
    const { id } = ledger.payment("T1");
    expect(ledger.act("void", { id })).toMatchObject({ state: "voided", orderId: null });
    expect([ledger.posted, ledger.raised]).toEqual([["void 1500: sales > clearing:plain"], ["payment.unapplied"]]);
    expect(refusal(() => ledger.assign("T1", "wallet"))).toBe("payment_voided");
    ledger.act("void", { id: ledger.book("T1", 150, "wallet").payment.id });

    expect(receipt(ledger, "T1", "wallet")).toBe("booked");
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
    expect(refusal(() => ledger.act("void", { id: ledger.payment("T1").id }))).toBe("payment_confirmed");
  });

  test("cannot be voided while it has a refund", () => {
    const ledger = entered();
    ledger.recordRefund("T1", "10");
    expect(refusal(() => ledger.act("void", { id: ledger.payment("T1").id }))).toBe("payment_refunded");
  });

  test("gives way to the provider's currency", () => {
    const ledger = entered();
    receipt(ledger, "T1", null, { money: { minor: 100n, currency: "UGX" } });
    expect(ledger.shown).toEqual(["voided T1 none", "unmatched T1 confirmed"]);
  });

  test("loses a recorded refund for which the provider's amount leaves no room, with a case", () => {
    const ledger = entered("T1", 1000);
    ledger.recordRefund("T1", "900");
    receipt(ledger, "T1");
    expect([ledger.balances, ledger.troubles]).toEqual([{ provider: -100, sales: 100 }, ["refund_exceeds_payment"]]);
  });

  test("is the payment of its order's one attempt, whose lookup then adds nothing", () => {
    const ledger = pushed(["A"]);
    ledger.book("T1", 100, "A");
    expect(lookUp(ledger, "PA")).toBe("duplicate");
    receipt(ledger, "T1");
    expect([ledger.shown, ledger.balances]).toEqual([["A T1 confirmed"], { provider: -100, sales: 100 }]);
  });

  test("is asked about if its order has several attempts or a like payment", () => {
    const ledger = pushed(["A"]);
    const second = ledger.attempt("A", { providerRef: "P2" });
    expect(refusal(() => ledger.book("T1", 100, "A"))).toBe("may_be_booked");
    expect(refusal(() => ledger.book("T1", 100, "A", { attempt: "ZP0" }))).toBe("attempt_not_found at attempt");
    expect(ledger.book("T1", 100, "A", { attempt: second.id }).payment.attemptId).toBe(second.id);
    expect(refusal(() => ledger.book("T2", 100, "A"))).toBe("may_be_booked");
    ledger.book("T2", 100, "A", { another: true });
    lookUp(ledger, "PA");
    expect(ledger.orderNamed("A").paidMinor).toBe(300n);
  });

  test("is the payment of a push that the shop follows afterwards", () => {
    const ledger = new InMemoryLedger("till");
    ledger.order("A");
    ledger.now += HOUR;
    ledger.book("T1", 100, "A");
    ledger.attempt("A", { followed: true, providerRef: "PA" });
    expect(lookUp(ledger, "PA")).toBe("duplicate");
    expect(ledger.shown).toEqual(["A T1 none"]);
  });
});

describe("a recorded refund", () => {
  function paid() {
    const ledger = new InMemoryLedger();
    ledger.order("A");
    receipt(ledger, "T1", "A");
    return ledger;
  }
  const receipts = (ledger) => ledger.all("refunds").map((refund) => refundView(refund).receipt);

  test.for([
    ["r 1", "confirmed"],
    ["the payment's reference", "inferred"],
    [null, "inferred"],
  ])("under %j goes through clearing, and is %s when the provider reports it", ([transactionId, state]) => {
    const ledger = paid();
    ledger.recordRefund("T1", "40", { transactionId });
    expect([ledger.posted, receipts(ledger)]).toEqual([["provisional_refund 40: sales > clearing:plain"], ["none"]]);
    expect(ledger.callback(refunded("R1", 40, "T1"))).toBe("duplicate");
    expect([ledger.posted, receipts(ledger)]).toEqual([["refund 40: clearing:plain > provider:plain"], [state]]);
  });

  test("takes the provider's amount if its id is the same", () => {
    const ledger = paid();
    ledger.recordRefund("T1", "40", { transactionId: "R1" });
    ledger.callback(refunded("R1", 4, "T1"));
    expect(ledger.balances).toEqual({ provider: -96, sales: 96 });
  });

  test("is asked about if the payment has one of that amount", () => {
    const ledger = paid();
    ledger.callback(refunded("R1", 40, "T1"));
    expect(refusal(() => ledger.recordRefund("T1", "40"))).toBe("may_be_booked");
    expect(ledger.recordRefund("T1", "40", { transactionId: "r1" }).created).toBe(false);
    ledger.recordRefund("T1", "40", { another: true });
    ledger.callback(refunded("R2", 40, "T1"));
    expect(ledger.balances).toEqual({ provider: -20, sales: 20 });
  });

  test.for(["person", "provider"])("that a %s told of can be recorded again after an undo", (who) => {
    const ledger = paid();
    const record = (idempotencyKey) => ledger.recordRefund("T1", "40", { transactionId: "R1", idempotencyKey });
    if (who === "person") record("first");
    else ledger.callback(refunded("R1", 40, "T1"));
    ledger.undoRefund();
    if (who === "person") expect(refusal(() => record("first"))).toBe("idempotency_key_reused");
    expect(record("second").created).toBe(true);
    expect(ledger.callback(refunded("R1", 40, "T1"))).toBe("duplicate");
    expect(ledger.balances).toEqual({ provider: -60, sales: 60 });
  });
});

test("a followed id must be a request's id, and a booked payment's must be followed for its amount", () => {
  for (const [account, providerRef, amountMinor, answer] of [
    ["till", "T1", 100n, "invalid_request at providerRef"],
    ["till", "P1", 99n, "payment_differs at amount"],
    ["intents", "T1", 99n, "payment_differs at amount"],
    ["intents", "T1", 100n, "not refused"],
  ]) {
    const ledger = new InMemoryLedger(account);
    ledger.order("A");
    stk(ledger, "T1", "P1");
    expect(refusal(() => ledger.attempt("A", { followed: true, providerRef, amountMinor }))).toBe(answer);
    expect(statusOf(ledger, "A")).toBe(answer === "not refused" ? "paid" : "pending");
  }
});

test("what a paid order gave back is not asked for again", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A");
  ledger.callback([received("T1", 60, "A"), received("T2", 40, "A"), refunded("R1", 30, "T1")]);
  ledger.unassign("T2");
  expect(amountDueOn(ledger.orderNamed("A"))).toBe(40n);
});

test("an entry that is corrected to a push's amount stands for that push", () => {
  const ledger = pushed(["A"]);
  ledger.book("T1", 9100, "A");
  lookUp(ledger, "PA");
  receipt(ledger, "T1");
  expect([ledger.balances, ledger.troubles]).toEqual([{ provider: -100, sales: 100 }, []]);
});

test("a push that a person took off its order stays off when its receipt comes", () => {
  const ledger = pushed(["A"]);
  lookUp(ledger, "PA");
  receipt(ledger, "T1");
  ledger.review();
  ledger.act("unassign", { id: ledger.payments[0].id });
  stk(ledger, "T1", "PA");
  expect(ledger.shown).toEqual(["unmatched T1 confirmed"]);
});

test("assigning a second receipt to a paired push's order asks whether the customer paid twice", () => {
  const ledger = pushed(["wallet"]);
  lookUp(ledger, "Pwallet");
  for (const id of ["R1", "R2"]) receipt(ledger, id);
  ledger.review();
  ledger.assign("R2", "wallet");
  ledger.review();
  expect(ledger.troubles).toContain("ambiguous: paid_twice");
  ledger.assign("R1", "wallet");
  expect([ledger.balances, ledger.troubles]).toEqual([{ provider: -200, sales: 200 }, []]);
});

describe("what a person does to a payment that stands for two records", () => {
  test("moving the receipt leaves the entry that it stood for on its order", () => {
    const ledger = new InMemoryLedger();
    for (const order of ["A", "B"]) ledger.order(order);
    ledger.now += HOUR;
    ledger.book("T1", 100, "A");
    receipt(ledger, "T2", "A");
    ledger.unassign("T2");
    ledger.assign("T2", "B");
    receipt(ledger, "T1");
    expect(ledger.shown).toEqual(["B T2 confirmed", "A T1 confirmed"]);
  });

  test("voiding the entry leaves the push that a lookup proved", () => {
    const ledger = pushed(["A"]);
    const { id } = ledger.book("FORGED", 100, "A").payment;
    lookUp(ledger, "PA");
    ledger.act("void", { id });
    receipt(ledger, "T1");
    ledger.review();
    expect(ledger.shown).toEqual(["voided FORGED none", "A T1 inferred"]);
    expect(ledger.events("order.")).toHaveLength(1);
  });

  test("a refund that they recorded on it is shown to them when it turns out to be two payments", () => {
    const ledger = pushed(["wallet"], { followed: true });
    lookUp(ledger, "Pwallet");
    receipt(ledger, "T2", "wallet");
    ledger.recordRefund("T2", "100");
    stk(ledger, "T1", "Pwallet");
    expect(ledger.troubles).toEqual(["conflict"]);
  });
});

test("an entry's receipt in another currency never joins its order", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A");
  ledger.now += HOUR;
  ledger.book("T1", 100, "A");
  receipt(ledger, "T2", "A");
  receipt(ledger, "T1", null, { money: { minor: 5n, currency: "GNF" } });
  expect(ledger.shown).toEqual(["A T2 confirmed", "unmatched T1 confirmed"]);
});

test.for([
  [1000, null],
  [10, 100],
])("a whole refund of an entry of %i, stated as %s, waits for the receipt's amount", ([typed, stated]) => {
  const ledger = new InMemoryLedger();
  ledger.order("A");
  ledger.book("T1", typed, "A");
  expect(ledger.row(refunded(null, stated, "T1", { inFull: true }))).toBe("held");
  receipt(ledger, "T1", "A");
  expect([statusOf(ledger, "A"), ledger.balances]).toEqual(["refunded", {}]);
});

test("the provider's refund takes the place of a recorded one that leaves it no room", () => {
  const ledger = new InMemoryLedger();
  ledger.order("A");
  receipt(ledger, "T1", "A");
  ledger.recordRefund("T1", "40");
  ledger.callback(refunded("R1", 100, "T1"));
  expect([statusOf(ledger, "A"), ledger.balances, ledger.troubles]).toEqual([
    "refunded",
    {},
    ["refund_exceeds_payment"],
  ]);
});

test("two rows whose refunds have one idempotency key can be merged", () => {
  const ledger = pushed(["A"]);
  lookUp(ledger, "PA");
  receipt(ledger, "T1");
  ledger.recordRefund(null, "40", { idempotencyKey: "same" });
  ledger.recordRefund("T1", "30", { idempotencyKey: "same" });
  stk(ledger, "T1", "PA");
  expect(ledger.all("refunds").map(({ idempotencyKey }) => idempotencyKey)).toEqual(["same", null]);
});

test("a receipt stops standing for an entry once its own time shows that it cannot", () => {
  const ledger = new InMemoryLedger();
  ledger.order("wallet", null);
  ledger.book("T1", 100, "wallet", { paidAt: START - 3 * DAY });
  ledger.callback(received("T2", 100, "wallet"));
  expect(ledger.balances.sales).toBe(100);
  ledger.row(received("T2", 100, "wallet", { occurredAt: START }));
  expect(ledger.balances.sales).toBe(200);
});

test("an entry that the provider has reversed stands apart from another receipt on its wallet", () => {
  const ledger = pushed(["wallet"]);
  ledger.book("T2", 100, "wallet");
  ledger.callback(refunded("R2", 100, "T2"));
  receipt(ledger, "T1", "wallet");
  lookUp(ledger, "Pwallet");
  expect(ledger.orderNamed("wallet")).toMatchObject({ paidMinor: 200n, refundedMinor: 100n });
});

test("a refund that was recorded on both rows of one payment is confirmed once", () => {
  const ledger = pushed(["A"]);
  lookUp(ledger, "PA");
  ledger.recordRefund(null, "100");
  receipt(ledger, "T1");
  ledger.recordRefund("T1", "100", { transactionId: "R1" });
  stk(ledger, "T1", "PA");
  ledger.row(refunded("R1", 100, null));
  expect([ledger.balances, ledger.troubles]).toEqual([{}, []]);
});

test("a paired receipt that turns out to answer a push which nobody follows gets its case", () => {
  const ledger = pushed(["A"]);
  lookUp(ledger, "PA");
  receipt(ledger, "T1");
  ledger.review();
  stk(ledger, "T1", "unknown");
  ledger.review();
  expect(ledger.troubles).toEqual(["unmatched: no_reference"]);
});

test("an attempt whose push was voided names the entry that its receipt confirms", () => {
  const ledger = pushed(["A"], { codeTravels: true });
  lookUp(ledger, "PA");
  ledger.act("void", { id: ledger.payments[0].id });
  const { id } = ledger.book("X", 100, "A").payment;
  receipt(ledger, "T1", ledger.all("attempts")[0].id);
  expect(ledger.all("attempts")[0].paymentId).toBe(id);
});

test.for([
  ["before", 200n],
  ["after", 100n],
])("a further payment, beside a push that was followed %s its entry, leaves %s on the wallet", ([when, paidMinor]) => {
  const ledger = new InMemoryLedger("till");
  ledger.order("wallet", null);
  const follow = () => {
    ledger.now += MINUTE;
    ledger.attempt("wallet", { followed: true, providerRef: "P" });
    lookUp(ledger, "P");
  };
  if (when === "before") follow();
  ledger.now += MINUTE;
  ledger.book("T1", 100, "wallet", { another: true });
  if (when === "after") follow();
  expect(ledger.orderNamed("wallet").paidMinor).toBe(paidMinor);
  receipt(ledger, "T1");
  expect(ledger.orderNamed("wallet").paidMinor).toBe(paidMinor);
});

test("a reversed receipt that is assigned to a wallet joins the push on which its refund was recorded", () => {
  const ledger = pushed(["wallet"]);
  ledger.attempt("wallet", { providerRef: "P2" });
  for (const push of ["Pwallet", "P2"]) lookUp(ledger, push);
  const { id } = ledger.payments[1];
  ledger.act("recordRefund", { id, terms: { idempotencyKey: "1", amount: null, transactionId: null } });
  receipt(ledger, "T1");
  ledger.callback(refunded("R1", 100, "T1"));
  expect(ledger.assign("T1", "wallet").id).toBe(id);
  expect(ledger.orderNamed("wallet")).toMatchObject({ paidMinor: 200n, refundedMinor: 100n });
});

test("a time from after a payment was booked is not taken for its own", () => {
  const ledger = new InMemoryLedger();
  ledger.callback(received("T1", 100));
  ledger.now += HOUR;
  ledger.row(received("T1", 100, null, { occurredAt: ledger.now }));
  expect(ledger.payment("T1")).toMatchObject({ paidAt: START, timeAssumed: true });
});

test.for(["before", "after"])("a push's code, typed with another amount %s its lookup, is a second payment", (when) => {
  const ledger = pushed(["A"], { codeTravels: true });
  const [{ id: code }] = ledger.all("attempts");
  if (when === "after") lookUp(ledger, "PA");
  receipt(ledger, "typed", code, { money: francs(7), typed: true });
  lookUp(ledger, "PA");
  expect(ledger.orderNamed("A").paidMinor).toBe(107n);
  receipt(ledger, "own", code, { typed: true });
  expect([ledger.balances, ledger.events("order.paid").length]).toEqual([{ provider: -107, sales: 100, owed: 7 }, 1]);
});

test("the receipt of an entry that was made before a push does not stand for that push", () => {
  const ledger = new InMemoryLedger("till");
  ledger.order("wallet", null);
  ledger.now += MINUTE;
  ledger.book("T1", 100, "wallet");
  ledger.now += 2 * MINUTE;
  ledger.attempt("wallet", { providerRef: "P" });
  lookUp(ledger, "P");
  receipt(ledger, "T1");
  expect(ledger.shown).toEqual(["wallet T1 confirmed", "wallet - none"]);
});
