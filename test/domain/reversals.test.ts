// A reversal names a receipt, which a guess may have given to the wrong push.
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { Desk, received, refunded, START } from "./desk.ts";

const both = (transactionId, providerRef) => received(transactionId, 100, null, { providerRef });
const proof = (providerRef) => received(null, null, null, { providerRef });
const receipt = (transactionId, occurredAt = START) => received(transactionId, 100, null, { occurredAt });
const reversal = (transactionId) => refunded(`R-${transactionId}`, 100, transactionId);
const statuses = (desk) => desk.all("orders").map(({ status }) => status);

function follow(desk, reference, providerRef) {
  desk.attempt(reference, { followed: true, providerRef });
  return desk.lookup(proof(providerRef));
}

/** T1 paid P1, for A1, and T2 paid P2, for A2. A guess has given T2 to P1. */
function misled() {
  const desk = new Desk("till");
  for (const reference of ["A1", "A2"]) desk.order(reference);
  follow(desk, "A1", "P1");
  desk.callback(receipt("T2"));
  return desk;
}

/** Both orders are paid, each with the other's receipt. */
function swapped() {
  const desk = misled();
  desk.callback(receipt("T1"));
  follow(desk, "A2", "P2");
  expect(desk.payment("T1").orderReference).toBe("A2");
  return desk;
}

describe("once the provider has contradicted a guess", () => {
  test.for([
    ["T2", "P2", "T2", ["paid", "refunded"]],
    ["T1", "P1", "T1", ["refunded", "paid"]],
    ["T1", "P1", "T2", ["paid", "pending"]],
  ])(
    "by giving %s to %s, a reversal of %s leaves the orders %j",
    ([transactionId, providerRef, reversed, expected]) => {
      const desk = swapped();
      expect(desk.callback(both(transactionId, providerRef))).toBe("conflict");

      expect(desk.callback(reversal(reversed))).toBe("booked");
      expect(desk.row(reversal(reversed))).toBe("duplicate");
      expect(statuses(desk)).toEqual(expected);
      expect(desk.events("order.paid")).toHaveLength(2);
      expect(desk.balances).toEqual({ provider: -100, sales: 100 });
    },
  );

  test("both receipts can be reversed", () => {
    const desk = swapped();
    desk.callback([both("T1", "P1"), both("T2", "P2"), reversal("T1"), reversal("T2")]);
    expect(statuses(desk)).toEqual(["refunded", "refunded"]);
  });

  test("a reversal waits for its own push to be booked", () => {
    const desk = misled();
    expect(desk.callback(both("T2", "P2"))).toBe("conflict");
    expect(desk.callback(reversal("T2"))).toBe("held");
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });

    follow(desk, "A2", "P2");
    desk.callback(receipt("T1"));
    expect(statuses(desk)).toEqual(["paid", "refunded"]);
  });

  test("a stranger's reversal waits for the push's own receipt, and leaves its order paid", () => {
    const desk = misled();
    desk.callback(both("T1", "P1"));
    expect(desk.callback(reversal("T2"))).toBe("held");
    desk.callback(receipt("T1"));

    expect(desk.payment("T1").orderReference).toBe("A1");
    expect(desk.events("order.").map(({ type }) => type)).toEqual(["order.paid"]);
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
    expect(desk.troubles).toEqual(["conflict"]);
  });

  test.for([
    [[both("T1", "P1"), reversal("T1")]],
    [[reversal("T1"), both("T1", "P1")]],
    [[receipt("T1"), both("T1", "P1"), reversal("T1")]],
  ])("a reversal of the push's own receipt reaches its order (%#)", ([reports]) => {
    const desk = misled();
    for (const report of reports) desk.callback(report);
    expect(statuses(desk)).toEqual(["refunded", "pending"]);
  });

  test("a refund that a person has recorded is still adopted", () => {
    const desk = swapped();
    desk.callback(both("T2", "P2"));
    desk.recordRefund("T2", "100");
    expect(desk.callback(reversal("T2"))).toBe("duplicate");
    expect(desk.all("refunds")).toHaveLength(1);
  });
});

describe("while nothing says whose a reversed receipt was", () => {
  test("its order gives it back, with a case until the guess is borne out", () => {
    const desk = misled();
    desk.callback(reversal("T2"));
    expect(desk.cases).toMatchObject([{ kind: "ambiguous", orderReference: "A1" }]);
    expect(desk.balances).toEqual({});
    desk.callback(both("T2", "P1"));
    expect(desk.troubles).toEqual([]);
  });

  test("neither of two orders that could own it stays paid", () => {
    const desk = swapped();
    desk.callback(reversal("T2"));
    expect(statuses(desk)).toEqual(["refunded", "pending"]);
    expect(desk.troubles).toEqual(["unmatched: reversal_in_doubt", "ambiguous"]);
  });

  test("an order does not stay paid if the receipt was on no order, but could be its own", () => {
    const desk = misled();
    desk.callback([receipt("T1"), reversal("T1")]);
    expect(desk.balances).toEqual({ provider: -100, unmatched: 100 });
    expect(desk.troubles).toEqual(["unmatched: reversal_in_doubt"]);
    desk.callback(reversal("T2"));
    expect(desk.cases).toMatchObject([{ kind: "ambiguous", orderReference: "A1" }]);
  });

  test("an order whose push began after it was paid is left alone", () => {
    const desk = misled();
    desk.now += 2 * MINUTE;
    desk.callback(receipt("T3", desk.now));
    follow(desk, "A2", `P3@${desk.now}`);
    desk.callback(reversal("T2"));
    expect(statuses(desk)).toEqual(["refunded", "paid"]);
  });

  test("it is not guessed to be a push's afterwards, which would hide that push's money", () => {
    const desk = new Desk("till");
    desk.order("A1");
    desk.callback([receipt("T2"), reversal("T2")]);
    expect(follow(desk, "A1", "P1")).toBe("held");
    desk.callback(both("T1", "P1"));
    expect(statuses(desk)).toEqual(["paid"]);
    expect(desk.troubles).toEqual([]);
  });

  test("a receipt that names its order raises no doubt", () => {
    const desk = misled();
    desk.callback(received("T3", 100, "A2", { occurredAt: START }));
    follow(desk, "A2", "P3");
    desk.callback(reversal("T3"));
    expect(statuses(desk)).toEqual(["paid", "refunded"]);
    expect(desk.troubles).toEqual([]);
  });
});

describe("what a reversal leaves alone", () => {
  const orderOf = (desk, transactionId) => desk.payment(transactionId).orderReference;
  const reversedIn = (desk) => desk.payments.filter(({ refundedMinor }) => refundedMinor > 0n);

  test("a guess that the provider has borne out is reversed like any payment", () => {
    const desk = swapped();
    desk.callback([both("T2", "P1"), both("T1", "P2"), reversal("T2")]);
    expect(statuses(desk)).toEqual(["refunded", "paid"]);
    expect(desk.troubles).toEqual([]);
    expect(desk.all("holds")).toEqual([]);
  });

  test("a contradiction that comes twice is remembered once", () => {
    const desk = swapped();
    desk.callback(both("T2", "P2"));
    const remembered = desk.all("holds");
    desk.callback(both("T2", "P2"));
    expect(desk.all("holds")).toEqual(remembered);
  });

  test("a receipt that a person has placed is reversed where it is", () => {
    const desk = swapped();
    desk.callback(both("T2", "P2"));
    desk.unassign("T2");
    desk.assign("T2", "A1");
    desk.callback(reversal("T2"));
    expect(reversedIn(desk)).toMatchObject([{ transactionId: "T2", orderReference: "A1" }]);
    expect(statuses(desk)).toEqual(["refunded", "paid"]);
  });

  test("a push's payment that a person has placed keeps its order", () => {
    const desk = swapped();
    desk.callback(both("T2", "P2"));
    desk.unassign("T1");
    desk.assign("T1", "A2");
    desk.callback(reversal("T2"));
    expect(reversedIn(desk)).toMatchObject([{ transactionId: "T2" }]);
    expect(orderOf(desk, "T1")).toBe("A2");
  });

  test("a push's own receipt is not taken from an order that it named", () => {
    const desk = misled();
    desk.callback(received("T1", 100, "A2", { occurredAt: START }));
    desk.callback([both("T1", "P1"), reversal("T2")]);
    expect(orderOf(desk, "T1")).toBe("A2");
    expect(desk.events("payment.unapplied")).toEqual([]);
  });

  test("a push's own receipt is not taken from where a person has put it", () => {
    const desk = misled();
    desk.callback(receipt("T1"));
    desk.assign("T1", "A2");
    desk.callback([both("T1", "P1"), reversal("T2")]);
    expect(orderOf(desk, "T1")).toBe("A2");
    expect(desk.events("payment.unapplied")).toEqual([]);
  });

  test("a receipt of another amount does not take a guessed one's place", () => {
    const desk = misled();
    desk.callback(received("T1", 60, null, { occurredAt: START }));
    desk.callback([both("T1", "P1"), reversal("T2")]);
    expect(orderOf(desk, "T1")).toBe(null);
    expect(desk.events("payment.unapplied")).toEqual([]);
  });

  test("a payment that needed no guess raises no doubt about those that did", () => {
    const desk = misled();
    desk.attempt("A2", { followed: true, providerRef: "P2" });
    desk.callback([both("T3", "P2"), reversal("T3")]);
    expect(statuses(desk)).toEqual(["paid", "refunded"]);
    expect(desk.troubles).toEqual([]);
  });

  test("nor does one on no order that came with its own push's id", () => {
    const desk = misled();
    desk.callback([both("T3", "P9"), reversal("T3")]);
    expect(statuses(desk)).toEqual(["paid", "pending"]);
  });

  test("nor does a guessed one that a person has since placed", () => {
    const desk = swapped();
    desk.unassign("T2");
    desk.assign("T2", "A1");
    desk.callback(reversal("T2"));
    expect(statuses(desk)).toEqual(["refunded", "paid"]);
  });

  test("nor does a receipt from long before the other order's push", () => {
    const desk = new Desk("till");
    desk.order("A1");
    desk.callback(receipt("T1"));
    desk.now += 20 * MINUTE;
    const { providerRef } = desk.attempt("A1", { providerRef: "P1" });
    desk.lookup(proof(providerRef));
    desk.callback([receipt("T2", desk.now), reversal("T1")]);
    expect(statuses(desk)).toEqual(["paid"]);
  });

  test.for([-1, 1])("but a rival is found across the turn of the hour (%i)", (side) => {
    const desk = new Desk("till");
    desk.order("A1");
    follow(desk, "A1", "P1");
    desk.callback([receipt("T2", START + side * MINUTE), receipt("T1", START - side * MINUTE), reversal("T1")]);
    expect(desk.troubles).toEqual(["unmatched: reversal_in_doubt"]);
  });
});
