import { expect, test } from "vitest";
import { oracle, type Evidence } from "./oracle.ts";

const payment = { transactionId: "T1", order: "R1", amount: "1000" };
const applied = { id: "e1", type: "payment.applied", reference: "R1" };
const paid = { id: "e2", type: "order.paid", reference: "R1" };
const sound: Evidence = {
  truth: new Map([["T1", { reference: "R1", amount: 1000, acknowledged: true }]]),
  booked: [payment],
  events: [applied, paid],
  acts: [applied, paid],
  stockTaken: 1,
  balance: 1000,
  clearing: 0,
  failovers: 0,
};

test("the judge finds nothing wrong with a sound run", () => {
  expect(new Set(Object.values(oracle(sound)))).toEqual(new Set([0]));
});

test.for(
  Object.entries({
    lost: { booked: [] },
    doubled: { booked: [payment, payment] },
    forged: { booked: [payment, { ...payment, transactionId: "FORGED" }] },
    misbooked: { booked: [{ ...payment, order: "R2" }] },
    ordersWithWrongEvents: { events: [applied] },
    strayEvents: { events: [applied, paid, { id: "e3", type: "case.opened", reference: "" }] },
    undelivered: { acts: [applied] },
    actedTwice: { acts: [applied, paid, paid] },
    ordersOutOfOrder: { acts: [paid, applied] },
    stockOff: { stockTaken: 2 },
    ledgerOff: { balance: 1001 },
    clearingOff: { clearing: 1 },
  }),
)("the judge counts %s", ([wrong, change]) => {
  expect(oracle({ ...sound, ...change })[wrong]).toBe(1);
});
