import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { dueOn } from "../../src/domain/rules/attempts.ts";
import { refundView } from "../../src/domain/views.ts";
import { Desk, francs, received, refunded, refusal, START } from "./desk.ts";

const at = { occurredAt: START + MINUTE };
const lookUp = (desk, providerRef) => desk.lookup(received(null, null, null, { providerRef }));
const stk = (desk, id, providerRef, minor = 100) => desk.callback(received(id, minor, null, { ...at, providerRef }));
const receipt = (desk, id, reference = null, more = {}) =>
  desk.callback(received(id, 100, reference, { ...at, ...more }));
const statusOf = (desk, reference) => desk.orderNamed(reference).status;

/** Each order has a push named after it. */
function pushed(orders, terms = {}, account = "till") {
  const desk = new Desk(account);
  for (const order of orders) {
    desk.order(order, order === "wallet" ? null : 100);
    desk.attempt(order, { providerRef: `P${order}`, ...terms });
  }
  desk.now += 2 * MINUTE;
  return desk;
}

describe("a push that a lookup proves", () => {
  test("pays its order through clearing, and its receipt confirms it with no event", () => {
    const desk = pushed(["A"]);
    expect(lookUp(desk, "PA")).toBe("booked");
    expect(desk.posted).toEqual(["provisional_payment 100: clearing:till > sales"]);
    expect(desk.raised).toEqual(["payment.applied", "order.paid"]);
    expect(desk.shown).toEqual(["A - none"]);
    expect(lookUp(desk, "PA")).toBe("duplicate");
    const [{ id }] = desk.payments;

    expect(stk(desk, "T1", "PA")).toBe("duplicate");
    expect(desk.posted).toEqual(["payment 100: provider:till > clearing:till"]);
    expect(desk.raised).toEqual([]);
    expect(desk.payments).toMatchObject([{ id, transactionId: "T1", providerRef: "PA", provisional: false }]);
  });

  test("is corrected in one step by a receipt of another amount, with a case if its order stops being paid", () => {
    for (const [minor, raised, troubles] of [
      [70, ["payment.unapplied", "order.partially_paid", "case.opened"], ["corrected"]],
      [130, ["payment.applied", "case.opened"], ["excess"]],
    ]) {
      const desk = pushed(["A"]);
      lookUp(desk, "PA");
      stk(desk, "T1", "PA", minor);
      expect([desk.raised, desk.troubles]).toEqual([raised, troubles]);
      expect(desk.events("payment.").at(-1).data.amount).toBe("30");
      expect(stk(desk, "T1", "PA", 99)).toBe("conflict");
    }
  });

  test("takes a second receipt as a second payment, once", () => {
    const desk = pushed(["A"]);
    expect([stk(desk, "T1", "PA"), stk(desk, "T2", "PA"), stk(desk, "T2", "PA")]).toEqual([
      "booked",
      "booked",
      "duplicate",
    ]);
    expect(desk.balances).toEqual({ provider: -200, sales: 100, owed: 100 });
  });

  test.for([145_000, 145_100])("of 1,450.50 is the receipt of %i that names its order", (minor) => {
    const desk = new Desk("shillings");
    desk.order("A", 145_050, { currency: "KES" });
    desk.attempt("A", { followed: true, providerRef: "PA", amountMinor: 145_050n });
    lookUp(desk, "PA");
    desk.callback(received("T1", null, "A", { ...at, money: { minor: BigInt(minor), currency: "KES" } }));
    expect(desk.orderNamed("A").paidMinor).toBe(BigInt(minor));
  });

  test("pays its order even if a person put its receipt on another, and a conflict names both", () => {
    const desk = pushed(["A"]);
    desk.order("B");
    receipt(desk, "T1");
    desk.assign("T1", "B");
    expect(stk(desk, "T1", "PA")).toBe("conflict");
    expect(desk.cases).toMatchObject([{ kind: "conflict", facts: { orders: ["B", "A"] } }]);
    expect(statusOf(desk, "A")).toBe("paid");

    desk.unassign("T1");
    desk.assign("T1", "A");
    stk(desk, "T1", "PA");
    expect(desk.shown).toEqual(["A T1 confirmed"]);
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
  });
});

describe("pairing", () => {
  test("follows the till's example: any pair will do, and exact evidence pairs again", () => {
    const desk = pushed(["A", "B"]);
    for (const id of ["R1", "R2", "R3"]) receipt(desk, id);
    desk.review();
    expect([desk.balances, desk.troubles]).toEqual([{ provider: -300, unmatched: 300 }, []]);
    for (const push of ["PA", "PB"]) lookUp(desk, push);
    expect(desk.balances).toEqual({ provider: -300, unmatched: 300, clearing: -200, sales: 200 });
    desk.now += MINUTE;
    desk.review();
    expect(desk.shown).toEqual(["unmatched R3 confirmed", "A R1 inferred", "B R2 inferred"]);

    stk(desk, "R2", "PA");
    desk.review();
    expect(desk.shown).toEqual(["unmatched R3 confirmed", "A R2 confirmed", "B R1 inferred"]);
    expect(desk.balances).toEqual({ provider: -300, unmatched: 100, sales: 200 });
    expect(desk.events("case.").map(({ data }) => data.case.transactionId)).toEqual(["R3"]);
  });

  test("holds a receipt's case back for six minutes at most, and only while a push that it fits has no result", () => {
    const desk = pushed(["A"], { phone: "254700000001" });
    receipt(desk, "stranger", null, { payer: { phone: "2547*****002" } });
    receipt(desk, "like");
    desk.review();
    expect(desk.cases.map(({ transactionId }) => transactionId)).toEqual(["stranger"]);
    desk.now += 6 * MINUTE;
    desk.review();
    expect(desk.cases.map(({ transactionId }) => transactionId)).toEqual(["stranger", "like"]);
  });

  test("gives a push another receipt, so that one which only that push's receipt fits has one too", () => {
    const desk = pushed(["A"]);
    desk.order("B");
    desk.attempt("B", { providerRef: "PB", phone: "254700000002" });
    receipt(desk, "R1", null, { payer: { phone: "254700000002" } });
    receipt(desk, "R2", null, { payer: { phone: "254700000001" } });
    for (const push of ["PA", "PB"]) {
      lookUp(desk, push);
      desk.review();
    }
    expect(desk.shown).toEqual(["A R2 inferred", "B R1 inferred"]);
  });

  test.for([
    ["is too early", { occurredAt: START - 5 * MINUTE - 1 }],
    ["is too late", { occurredAt: START + 20 * MINUTE + 1 }],
    ["has another amount", { money: francs(99) }],
    ["answers another push", { providerRef: "PZ" }],
  ])("leaves alone a receipt that %s", ([, facts]) => {
    const desk = pushed(["A"]);
    lookUp(desk, "PA");
    receipt(desk, "R1", null, facts);
    desk.review();
    expect(desk.shown).toEqual(["A - none", "unmatched R1 confirmed"]);
  });

  test("never takes a person's entry, so a forged SMS stays without a receipt", () => {
    const desk = new Desk("till");
    desk.order("A");
    receipt(desk, "R1");
    desk.now += HOUR;
    desk.book("FORGED", 100, "A");
    desk.review();
    expect(desk.shown).toEqual(["unmatched R1 confirmed", "A FORGED none"]);
  });

  test("takes a walk-in from sales, and an assignment to another order undoes the pair", () => {
    const desk = pushed(["A"], {}, "counter");
    desk.order("B");
    receipt(desk, "R1");
    desk.review();
    expect([desk.shown, desk.troubles]).toEqual([["walk_in R1 confirmed"], []]);
    lookUp(desk, "PA");
    desk.review();
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });

    desk.assign("R1", "B");
    expect(desk.shown).toEqual(["B R1 confirmed", "A - none"]);
    expect(desk.balances).toEqual({ provider: -100, clearing: -100, sales: 200 });
  });
});

describe("a reversal of a loose or paired receipt", () => {
  function reversed() {
    const desk = pushed(["A", "B"]);
    for (const push of ["PA", "PB"]) lookUp(desk, push);
    receipt(desk, "R1");
    desk.review();
    desk.callback(refunded("V1", 100, "R1"));
    expect(desk.raised).toEqual([]);
    desk.review();
    expect(desk.cases).toMatchObject([{ kind: "ambiguous", facts: { reason: "reversed", orders: ["A", "B"] } }]);
    return desk;
  }

  test("reaches an order when a person assigns the receipt", () => {
    const desk = reversed();
    const { id } = desk.payments.find(({ orderReference }) => orderReference === "B");
    expect(desk.assign("R1", "B")).toMatchObject({ id, refundedMinor: 100n });
    expect(desk.shown).toContain("B R1 confirmed");
    expect(desk.raised).toEqual(["payment.refunded", "order.refunded"]);
    desk.review();
    expect([statusOf(desk, "A"), desk.troubles]).toEqual(["paid", []]);
    expect(desk.callback(refunded("V1", 100, "R1"))).toBe("duplicate");
  });

  test("is the refund that a person had recorded on the push", () => {
    const desk = reversed();
    const { id } = desk.payments.find(({ orderReference }) => orderReference === "A");
    desk.act("recordRefund", { id, terms: { idempotencyKey: "1", amount: null, transactionId: null } });
    stk(desk, "R1", "PA");
    expect(desk.raised).toEqual([]);
    expect(desk.balances).toEqual({ clearing: -100, sales: 100 });
  });

  test("needs nobody once each push has its own receipt", () => {
    const desk = reversed();
    stk(desk, "R2", "PA");
    stk(desk, "R3", "PB");
    desk.now += 15 * MINUTE;
    desk.review();
    expect([desk.troubles, desk.events("order.").length]).toEqual([[], 2]);
  });

  test("stays resolved, until it fits a push of another order", () => {
    const desk = reversed();
    desk.resolveCases();
    desk.now += 15 * MINUTE;
    desk.review();
    expect(desk.troubles).toEqual([]);
    desk.order("C");
    desk.attempt("C", { followed: true, providerRef: `PC@${START}` });
    lookUp(desk, `PC@${START}`);
    desk.review();
    expect(desk.cases).toMatchObject([{ facts: { orders: ["A", "B", "C"] } }]);
  });
});

describe("a receipt on a followed push's order", () => {
  function standing(order = "A") {
    const desk = pushed([order], { followed: true });
    receipt(desk, "T1", order);
    expect(lookUp(desk, `P${order}`)).toBe("duplicate");
    expect(desk.shown).toEqual([`${order} T1 inferred`]);
    return desk;
  }

  test("stands for the push until its own receipt comes", () => {
    const desk = standing("wallet");
    stk(desk, "T2", "Pwallet");
    expect(desk.raised).toEqual(["payment.applied"]);
    expect(desk.shown).toEqual(["wallet T1 confirmed", "wallet T2 confirmed"]);
  });

  test("stands for it even once it is reversed", () => {
    const desk = pushed(["A"], { followed: true });
    receipt(desk, "T1", "A");
    desk.callback(refunded("V1", 100, "T1"));
    lookUp(desk, "PA");
    expect(statusOf(desk, "A")).toBe("refunded");
  });

  test("leaves the push on the order when a person takes the receipt off", () => {
    const desk = standing();
    desk.unassign("T1");
    expect(desk.shown).toEqual(["unmatched T1 confirmed", "A - none"]);
    expect(desk.events("order.")).toHaveLength(1);
  });

  test("opens a case if a loose receipt fits the push too", () => {
    const desk = standing();
    receipt(desk, "T2");
    desk.review();
    expect(desk.troubles).toEqual(["unmatched: no_reference", "ambiguous: paid_twice"]);
    desk.assign("T2", "A");
    expect(desk.troubles).toEqual(["excess"]);
  });

  test.for([
    [`P@${START + 5 * DAY}`, 200n, []],
    ["P", 100n, ["ambiguous: old_receipt"]],
  ])("from five days before push %s leaves %s on the wallet, with %j", ([providerRef, paidMinor, troubles]) => {
    const desk = new Desk("till");
    desk.order("wallet", null);
    receipt(desk, "T1", "wallet");
    desk.now += 5 * DAY;
    desk.attempt("wallet", { followed: true, providerRef });
    lookUp(desk, providerRef);
    desk.review();
    expect([desk.orderNamed("wallet").paidMinor, desk.troubles]).toEqual([paidMinor, troubles]);
  });
});

describe("a person's entry", () => {
  function entered(typed = "T1", minor = 100, order = "A") {
    const desk = new Desk();
    desk.order(order, order === "wallet" ? null : 100);
    desk.now += HOUR;
    desk.book(typed, minor, order);
    return desk;
  }

  test.for(["T1", "t-1", "REF 7"])("as %j is confirmed by any of the provider's ids", (typed) => {
    const desk = entered(typed);
    expect(receipt(desk, "T1", null, { providerRef: "ref_7" })).toBe("duplicate");
    expect(desk.shown).toEqual(["A T1 confirmed"]);
    expect(desk.book(typed, 100, "A").created).toBe(false);
  });

  test("under a wrong id is stood for by a receipt on its order, until that id comes", () => {
    const desk = entered("T9", 100, "wallet");
    receipt(desk, "T1", "wallet");
    expect(desk.shown).toEqual(["wallet T1 inferred"]);
    receipt(desk, "T9");
    expect(desk.shown).toEqual(["wallet T1 confirmed", "wallet T9 confirmed"]);
  });

  test("is voided with the opposite postings, and booked under a new event id if the provider reports it", () => {
    const desk = entered("T1", 1500, "wallet");
    const { id } = desk.payment("T1");
    expect(desk.act("void", { id })).toMatchObject({ state: "voided", orderId: null });
    expect([desk.posted, desk.raised]).toEqual([["void 1500: sales > clearing:plain"], ["payment.unapplied"]]);
    expect(refusal(() => desk.assign("T1", "wallet"))).toBe("payment_voided");
    desk.act("void", { id: desk.book("T1", 150, "wallet").payment.id });

    expect(receipt(desk, "T1", "wallet")).toBe("booked");
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
    expect(refusal(() => desk.act("void", { id: desk.payment("T1").id }))).toBe("payment_confirmed");
  });

  test("cannot be voided while it has a refund", () => {
    const desk = entered();
    desk.recordRefund("T1", "10");
    expect(refusal(() => desk.act("void", { id: desk.payment("T1").id }))).toBe("payment_refunded");
  });

  test("gives way to the provider's currency", () => {
    const desk = entered();
    receipt(desk, "T1", null, { money: { minor: 100n, currency: "UGX" } });
    expect(desk.shown).toEqual(["voided T1 none", "unmatched T1 confirmed"]);
  });

  test("loses a recorded refund for which the provider's amount leaves no room, with a case", () => {
    const desk = entered("T1", 1000);
    desk.recordRefund("T1", "900");
    receipt(desk, "T1");
    expect([desk.balances, desk.troubles]).toEqual([{ provider: -100, sales: 100 }, ["refund_exceeds_payment"]]);
  });

  test("is the payment of its order's one attempt, whose lookup then adds nothing", () => {
    const desk = pushed(["A"]);
    desk.book("T1", 100, "A");
    expect(lookUp(desk, "PA")).toBe("duplicate");
    receipt(desk, "T1");
    expect([desk.shown, desk.balances]).toEqual([["A T1 confirmed"], { provider: -100, sales: 100 }]);
  });

  test("is asked about if its order has several attempts or a like payment", () => {
    const desk = pushed(["A"]);
    const second = desk.attempt("A", { providerRef: "P2" });
    expect(refusal(() => desk.book("T1", 100, "A"))).toBe("may_be_booked");
    expect(refusal(() => desk.book("T1", 100, "A", { attempt: "ZP0" }))).toBe("attempt_not_found at attempt");
    expect(desk.book("T1", 100, "A", { attempt: second.id }).payment.attemptId).toBe(second.id);
    expect(refusal(() => desk.book("T2", 100, "A"))).toBe("may_be_booked");
    desk.book("T2", 100, "A", { another: true });
    lookUp(desk, "PA");
    expect(desk.orderNamed("A").paidMinor).toBe(300n);
  });

  test("is the payment of a push that the shop follows afterwards", () => {
    const desk = new Desk("till");
    desk.order("A");
    desk.now += HOUR;
    desk.book("T1", 100, "A");
    desk.attempt("A", { followed: true, providerRef: "PA" });
    expect(lookUp(desk, "PA")).toBe("duplicate");
    expect(desk.shown).toEqual(["A T1 none"]);
  });
});

describe("a recorded refund", () => {
  function paid() {
    const desk = new Desk();
    desk.order("A");
    receipt(desk, "T1", "A");
    return desk;
  }
  const receipts = (desk) => desk.all("refunds").map((refund) => refundView(refund).receipt);

  test.for([
    ["r 1", "confirmed"],
    ["the payment's reference", "inferred"],
    [null, "inferred"],
  ])("under %j goes through clearing, and is %s when the provider reports it", ([transactionId, state]) => {
    const desk = paid();
    desk.recordRefund("T1", "40", { transactionId });
    expect([desk.posted, receipts(desk)]).toEqual([["provisional_refund 40: sales > clearing:plain"], ["none"]]);
    expect(desk.callback(refunded("R1", 40, "T1"))).toBe("duplicate");
    expect([desk.posted, receipts(desk)]).toEqual([["refund 40: clearing:plain > provider:plain"], [state]]);
  });

  test("takes the provider's amount if its id is the same", () => {
    const desk = paid();
    desk.recordRefund("T1", "40", { transactionId: "R1" });
    desk.callback(refunded("R1", 4, "T1"));
    expect(desk.balances).toEqual({ provider: -96, sales: 96 });
  });

  test("is asked about if the payment has one of that amount", () => {
    const desk = paid();
    desk.callback(refunded("R1", 40, "T1"));
    expect(refusal(() => desk.recordRefund("T1", "40"))).toBe("may_be_booked");
    expect(desk.recordRefund("T1", "40", { transactionId: "r1" }).created).toBe(false);
    desk.recordRefund("T1", "40", { another: true });
    desk.callback(refunded("R2", 40, "T1"));
    expect(desk.balances).toEqual({ provider: -20, sales: 20 });
  });

  test.for(["person", "provider"])("that a %s told of can be recorded again after an undo", (who) => {
    const desk = paid();
    const record = (idempotencyKey) => desk.recordRefund("T1", "40", { transactionId: "R1", idempotencyKey });
    if (who === "person") record("first");
    else desk.callback(refunded("R1", 40, "T1"));
    desk.undoRefund();
    if (who === "person") expect(refusal(() => record("first"))).toBe("idempotency_key_reused");
    expect(record("second").created).toBe(true);
    expect(desk.callback(refunded("R1", 40, "T1"))).toBe("duplicate");
    expect(desk.balances).toEqual({ provider: -60, sales: 60 });
  });
});

test("a followed id must be a request's id, and a booked payment's must be followed for its amount", () => {
  for (const [account, providerRef, amountMinor, answer] of [
    ["till", "T1", 100n, "invalid_request at providerRef"],
    ["till", "P1", 99n, "payment_differs at amount"],
    ["intents", "T1", 99n, "payment_differs at amount"],
    ["intents", "T1", 100n, "not refused"],
  ]) {
    const desk = new Desk(account);
    desk.order("A");
    stk(desk, "T1", "P1");
    expect(refusal(() => desk.attempt("A", { followed: true, providerRef, amountMinor }))).toBe(answer);
    expect(statusOf(desk, "A")).toBe(answer === "not refused" ? "paid" : "pending");
  }
});

test("what a paid order gave back is not asked for again", () => {
  const desk = new Desk();
  desk.order("A");
  desk.callback([received("T1", 60, "A"), received("T2", 40, "A"), refunded("R1", 30, "T1")]);
  desk.unassign("T2");
  expect(dueOn(desk.orderNamed("A"))).toBe(40n);
});

test("an entry that is corrected to a push's amount stands for that push", () => {
  const desk = pushed(["A"]);
  desk.book("T1", 9100, "A");
  lookUp(desk, "PA");
  receipt(desk, "T1");
  expect([desk.balances, desk.troubles]).toEqual([{ provider: -100, sales: 100 }, []]);
});

test("a push that a person took off its order stays off when its receipt comes", () => {
  const desk = pushed(["A"]);
  lookUp(desk, "PA");
  receipt(desk, "T1");
  desk.review();
  desk.act("unassign", { id: desk.payments[0].id });
  stk(desk, "T1", "PA");
  expect(desk.shown).toEqual(["unmatched T1 confirmed"]);
});

test("assigning a second receipt to a paired push's order asks whether the customer paid twice", () => {
  const desk = pushed(["wallet"]);
  lookUp(desk, "Pwallet");
  for (const id of ["R1", "R2"]) receipt(desk, id);
  desk.review();
  desk.assign("R2", "wallet");
  desk.review();
  expect(desk.troubles).toContain("ambiguous: paid_twice");
  desk.assign("R1", "wallet");
  expect([desk.balances, desk.troubles]).toEqual([{ provider: -200, sales: 200 }, []]);
});

describe("what a person does to a payment that stands for two records", () => {
  test("moving the receipt leaves the entry that it stood for on its order", () => {
    const desk = new Desk();
    for (const order of ["A", "B"]) desk.order(order);
    desk.now += HOUR;
    desk.book("T1", 100, "A");
    receipt(desk, "T2", "A");
    desk.unassign("T2");
    desk.assign("T2", "B");
    receipt(desk, "T1");
    expect(desk.shown).toEqual(["B T2 confirmed", "A T1 confirmed"]);
  });

  test("voiding the entry leaves the push that a lookup proved", () => {
    const desk = pushed(["A"]);
    const { id } = desk.book("FORGED", 100, "A").payment;
    lookUp(desk, "PA");
    desk.act("void", { id });
    receipt(desk, "T1");
    desk.review();
    expect(desk.shown).toEqual(["voided FORGED none", "A T1 inferred"]);
    expect(desk.events("order.")).toHaveLength(1);
  });

  test("a refund that they recorded on it is shown to them when it turns out to be two payments", () => {
    const desk = pushed(["wallet"], { followed: true });
    lookUp(desk, "Pwallet");
    receipt(desk, "T2", "wallet");
    desk.recordRefund("T2", "100");
    stk(desk, "T1", "Pwallet");
    expect(desk.troubles).toEqual(["conflict"]);
  });
});

test("an entry's receipt in another currency never joins its order", () => {
  const desk = new Desk();
  desk.order("A");
  desk.now += HOUR;
  desk.book("T1", 100, "A");
  receipt(desk, "T2", "A");
  receipt(desk, "T1", null, { money: { minor: 5n, currency: "GNF" } });
  expect(desk.shown).toEqual(["A T2 confirmed", "unmatched T1 confirmed"]);
});

test.for([
  [1000, null],
  [10, 100],
])("a whole refund of an entry of %i, stated as %s, waits for the receipt's amount", ([typed, stated]) => {
  const desk = new Desk();
  desk.order("A");
  desk.book("T1", typed, "A");
  expect(desk.row(refunded(null, stated, "T1", { inFull: true }))).toBe("held");
  receipt(desk, "T1", "A");
  expect([statusOf(desk, "A"), desk.balances]).toEqual(["refunded", {}]);
});

test("the provider's refund takes the place of a recorded one that leaves it no room", () => {
  const desk = new Desk();
  desk.order("A");
  receipt(desk, "T1", "A");
  desk.recordRefund("T1", "40");
  desk.callback(refunded("R1", 100, "T1"));
  expect([statusOf(desk, "A"), desk.balances, desk.troubles]).toEqual(["refunded", {}, ["refund_exceeds_payment"]]);
});

test("two rows whose refunds have one idempotency key can be merged", () => {
  const desk = pushed(["A"]);
  lookUp(desk, "PA");
  receipt(desk, "T1");
  desk.recordRefund(null, "40", { idempotencyKey: "same" });
  desk.recordRefund("T1", "30", { idempotencyKey: "same" });
  stk(desk, "T1", "PA");
  expect(desk.all("refunds").map(({ idempotencyKey }) => idempotencyKey)).toEqual(["same", null]);
});

test("a receipt stops standing for an entry once its own time shows that it cannot", () => {
  const desk = new Desk();
  desk.order("wallet", null);
  desk.book("T1", 100, "wallet", { paidAt: START - 3 * DAY });
  desk.callback(received("T2", 100, "wallet"));
  expect(desk.balances.sales).toBe(100);
  desk.row(received("T2", 100, "wallet", { occurredAt: START }));
  expect(desk.balances.sales).toBe(200);
});

test("an entry that the provider has reversed stands apart from another receipt on its wallet", () => {
  const desk = pushed(["wallet"]);
  desk.book("T2", 100, "wallet");
  desk.callback(refunded("R2", 100, "T2"));
  receipt(desk, "T1", "wallet");
  lookUp(desk, "Pwallet");
  expect(desk.orderNamed("wallet")).toMatchObject({ paidMinor: 200n, refundedMinor: 100n });
});

test("a refund that was recorded on both rows of one payment is confirmed once", () => {
  const desk = pushed(["A"]);
  lookUp(desk, "PA");
  desk.recordRefund(null, "100");
  receipt(desk, "T1");
  desk.recordRefund("T1", "100", { transactionId: "R1" });
  stk(desk, "T1", "PA");
  desk.row(refunded("R1", 100, null));
  expect([desk.balances, desk.troubles]).toEqual([{}, []]);
});

test("a paired receipt that turns out to answer a push which nobody follows gets its case", () => {
  const desk = pushed(["A"]);
  lookUp(desk, "PA");
  receipt(desk, "T1");
  desk.review();
  stk(desk, "T1", "unknown");
  desk.review();
  expect(desk.troubles).toEqual(["unmatched: no_reference"]);
});

test("an attempt whose push was voided names the entry that its receipt confirms", () => {
  const desk = pushed(["A"], { codeTravels: true });
  lookUp(desk, "PA");
  desk.act("void", { id: desk.payments[0].id });
  const { id } = desk.book("X", 100, "A").payment;
  receipt(desk, "T1", desk.all("attempts")[0].id);
  expect(desk.all("attempts")[0].paymentId).toBe(id);
});

test.for([
  ["before", 200n],
  ["after", 100n],
])("a further payment, beside a push that was followed %s its entry, leaves %s on the wallet", ([when, paidMinor]) => {
  const desk = new Desk("till");
  desk.order("wallet", null);
  const follow = () => {
    desk.now += MINUTE;
    desk.attempt("wallet", { followed: true, providerRef: "P" });
    lookUp(desk, "P");
  };
  if (when === "before") follow();
  desk.now += MINUTE;
  desk.book("T1", 100, "wallet", { another: true });
  if (when === "after") follow();
  expect(desk.orderNamed("wallet").paidMinor).toBe(paidMinor);
  receipt(desk, "T1");
  expect(desk.orderNamed("wallet").paidMinor).toBe(paidMinor);
});

test("a reversed receipt that is assigned to a wallet joins the push on which its refund was recorded", () => {
  const desk = pushed(["wallet"]);
  desk.attempt("wallet", { providerRef: "P2" });
  for (const push of ["Pwallet", "P2"]) lookUp(desk, push);
  const { id } = desk.payments[1];
  desk.act("recordRefund", { id, terms: { idempotencyKey: "1", amount: null, transactionId: null } });
  receipt(desk, "T1");
  desk.callback(refunded("R1", 100, "T1"));
  expect(desk.assign("T1", "wallet").id).toBe(id);
  expect(desk.orderNamed("wallet")).toMatchObject({ paidMinor: 200n, refundedMinor: 100n });
});

test("a time from after a payment was booked is not taken for its own", () => {
  const desk = new Desk();
  desk.callback(received("T1", 100));
  desk.now += HOUR;
  desk.row(received("T1", 100, null, { occurredAt: desk.now }));
  expect(desk.payment("T1")).toMatchObject({ paidAt: START, timeAssumed: true });
});
