// A lookup that proves a push with no receipt, and a receipt that names no push, are one payment.
import { hash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { OLDEST_LOADED } from "../../src/domain/needs.ts";
import { couldBePayer } from "../../src/domain/rules/halves.ts";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Desk, received, refusal, START } from "./desk.ts";

const PHONE = "254700000001";
const proof = (providerRef) => received(null, null, null, { providerRef });

function till(...references) {
  const desk = new Desk("till");
  for (const reference of references) desk.order(reference);
  return desk;
}

/** Orders A1 and A2, with the pushes P1 and P2. */
function twoPushes() {
  const desk = till("A1", "A2");
  for (const number of [1, 2]) desk.attempt(`A${number}`, { providerRef: `P${number}` });
  return desk;
}

describe.for(["lookup", "receipt"])("when the %s comes first", (first) => {
  function halves({ attempt = {}, receipt = {}, account = "till", orderAgeMs = 0 }) {
    const desk = new Desk(account);
    desk.now -= orderAgeMs;
    desk.order("A1");
    desk.order("A2");
    desk.now = START;
    const { id, providerRef } = desk.attempt("A1", { providerRef: "P1", phone: PHONE, ...attempt });
    desk.now += HOUR;
    const report = received("T1", 100, null, { occurredAt: START, ...receipt });
    if (report.reference === "code") report.reference = id;
    const steps = [() => desk.lookup(proof(providerRef)), () => desk.row(report)];
    for (const step of first === "lookup" ? steps : steps.reverse()) step();
    return desk;
  }
  const followed = { followed: true };
  const dated = (ms) => ({ followed: true, providerRef: `P1@${START + ms}` });
  const at = (ms) => ({ occurredAt: START + ms });

  test.for([
    [
      "by the attempt's code, at any time",
      { attempt: { codeTravels: true }, receipt: { reference: "code", ...at(-DAY) } },
    ],
    ["by amount and time", {}],
    ["by amount and time, if the code was lost on the way", { attempt: { codeTravels: true } }],
    ["on the attempt's own order", { receipt: { reference: "A1" } }],
    ["under a program's reference that only resembles another order's", { receipt: { reference: "a2" } }],
    ["at the earliest", { receipt: at(-5 * MINUTE) }],
    ["at the latest", { receipt: at(15 * MINUTE) }],
    ["an hour before the shop told of its push", { attempt: followed, receipt: at(-HOUR) }],
    ["as long ago as an hour before the order", { attempt: followed, orderAgeMs: DAY, receipt: at(-DAY - HOUR) }],
    ["up to a week before", { attempt: followed, orderAgeMs: 9 * DAY, receipt: at(-7 * DAY) }],
  ])("they are linked %s", ([, terms]) => {
    const desk = halves(terms);
    expect(desk.payments).toMatchObject([{ transactionId: "T1", providerRef: "P1", orderReference: "A1" }]);
    expect(desk.payments[0].guessed).toBe(terms.receipt?.reference !== "code");
    expect(desk.troubles).toEqual([]);
  });

  test.for([
    ["too early", { receipt: at(-5 * MINUTE - 1), orderAgeMs: DAY }],
    ["too late", { receipt: at(15 * MINUTE + 1) }],
    ["too early for a followed push whose id gives its time", { attempt: dated(0), receipt: at(-HOUR - 1) }],
    [
      "of long ago, from another phone",
      { attempt: followed, receipt: { ...at(-9 * DAY), payer: { phone: "254700000002" } } },
    ],
    [
      "of long ago, for another order",
      { attempt: followed, receipt: { ...at(-9 * DAY), reference: "A2" }, orderAgeMs: 10 * DAY },
    ],
    ["of another amount", { receipt: { money: { minor: 99n, currency: "XOF" } } }],
    ["in another currency", { receipt: { money: { minor: 100n, currency: "UGX" } } }],
    ["from another phone", { receipt: { payer: { phone: "254700000002" } } }],
    ["for another order", { receipt: { reference: "A2" } }],
    ["for another request", { receipt: { providerRef: "P9" } }],
    ["with a reference where the code would be", { attempt: { codeTravels: true }, receipt: { reference: "A1" } }],
    ["at a provider whose lookups lack no receipt", { account: "plain" }],
  ])("a receipt %s is another payment", ([, terms]) => {
    expect(halves(terms).payments).toHaveLength(2);
  });

  test.for([
    ["older than the order", { attempt: followed, receipt: at(-HOUR - 1) }],
    ["over a week old", { attempt: followed, orderAgeMs: 9 * DAY, receipt: at(-7 * DAY - 1) }],
    [
      "a year old, and on the order",
      { attempt: followed, orderAgeMs: 400 * DAY, receipt: { ...at(-365 * DAY), reference: "A1" } },
    ],
    ["as old as the push's id says", { attempt: dated(-30 * DAY), receipt: at(-30 * DAY) }],
    ["old, where the push's id gives a time still to come", { attempt: dated(DAY), receipt: at(-30 * DAY) }],
  ])("a followed push and a receipt %s are not both booked", ([, terms]) => {
    const desk = halves(terms);
    expect(desk.balances.provider).toBe(-100);
    expect(desk.troubles).toContain("ambiguous");
  });
});

describe("a push that is followed a month after a like receipt", () => {
  function late(amount: number | null = 100, reference: string | null = null) {
    const desk = till();
    desk.order("A1", amount);
    desk.callback(received("T1", 100, reference));
    desk.now += 30 * DAY;
    desk.attempt("A1", { followed: true, providerRef: "P1", phone: PHONE });
    return desk;
  }

  test("takes that receipt once a person assigns it", () => {
    const desk = late();
    desk.lookup(proof("P1"));
    expect(desk.assign("T1", "A1").providerRef).toBe("P1");
    expect(desk.troubles).toEqual([]);
  });

  test.for([100, null])("takes a receipt of its own that comes later (order of %s)", (amount) => {
    const desk = late(amount);
    expect(desk.lookup(proof("P1"))).toBe("held");
    desk.callback(received("T2", 100));
    expect(desk.payment("T2")).toMatchObject({ providerRef: "P1", orderReference: "A1" });
  });

  test.for([100, null])("takes no stranger's newer receipt, where the old one is on its order of %s", (amount) => {
    const desk = late(amount, "A1");
    desk.callback(received("T2", 100));
    expect(desk.lookup(proof("P1"))).toBe("held");
    expect(desk.balances).toEqual({ provider: -200, sales: 100, unmatched: 100 });
  });

  test("waits if there are too many old receipts to rule out", () => {
    const desk = till("A1");
    for (let count = 0; count < OLDEST_LOADED; count++)
      desk.callback(received(`T${count}`, 100, null, { payer: { phone: "254700000002" } }));
    desk.now += 30 * DAY;
    desk.attempt("A1", { followed: true, providerRef: "P1", phone: PHONE });
    expect(desk.lookup(proof("P1"))).toBe("held");
  });

  test("waits if a guess gave the receipt to another push", () => {
    const desk = twoPushes();
    desk.lookup(proof("P1"));
    desk.callback(received("T1", 100));
    desk.now += 30 * DAY;
    desk.order("A3");
    desk.attempt("A3", { followed: true, providerRef: "P3" });
    expect(desk.lookup(proof("P3"))).toBe("held");
  });
});

test("a receipt is not given to the nearer of two pushes, whose own would then be counted again", () => {
  const desk = till("A1", "A2");
  desk.attempt("A1", { providerRef: "P1" });
  desk.now += 3 * HOUR;
  desk.attempt("A2", { followed: true, providerRef: "P2", phone: PHONE });
  desk.lookup([proof("P1"), proof("P2")]);
  desk.row(received("T2", 100, null, { occurredAt: START, payer: { phone: PHONE } }));
  desk.row(received("T1", 100, null, { occurredAt: START, payer: { phone: "254700000002" } }));
  expect(desk.payments).toMatchObject([{ transactionId: "T1" }, { transactionId: "T2" }]);
  expect(desk.troubles).toEqual([]);
});

test("our own clock links a receipt whose stated time is off", () => {
  const desk = twoPushes();
  desk.lookup(proof("P1"));
  desk.callback(received("T1", 100, null, { occurredAt: START - 3 * HOUR }));
  expect(desk.payments).toHaveLength(1);
});

test("the provider's time links a receipt that our own clock saw too early", () => {
  const desk = till("A1");
  desk.callback(received("T1", 100, null, { occurredAt: START + 5 * MINUTE }));
  desk.now += 10 * MINUTE;
  desk.attempt("A1", { providerRef: "P1" });
  expect(desk.lookup(proof("P1"))).toBe("duplicate");
});

test("a receipt that names its own attempt is not another's", () => {
  const desk = twoPushes();
  desk.lookup(proof("P1"));
  desk.callback(received("T2", 100, desk.all("attempts")[1].id));
  expect(desk.payments).toHaveLength(2);

  const reversed = twoPushes();
  reversed.act("cancelOrder", { reference: "A2" });
  reversed.callback(received("T2", 100, reversed.all("attempts")[1].id));
  reversed.lookup(proof("P1"));
  expect(reversed.payments).toHaveLength(2);
});

test("a receipt that two pushes could own is held until the provider says which", () => {
  const desk = twoPushes();
  desk.lookup([proof("P1"), proof("P2")]);
  expect(desk.callback(received("T2", 100, null, { fee: { minor: 2n, currency: "XOF" } }))).toBe("held");
  expect(desk.troubles).toEqual(["ambiguous"]);
  expect(refusal(() => desk.book("T2", 100))).toBe("payment_differs");
  desk.callback(received("T9", 100, null, { providerRef: "P9" }));
  expect(desk.troubles).toContain("ambiguous");

  desk.callback(received("T1", 100, null, { providerRef: "P1" }));

  expect(desk.payment("T2")).toMatchObject({ providerRef: "P2", feeMinor: 2n });
  expect(desk.troubles).not.toContain("ambiguous");
  expect(desk.all("holds")).toEqual([]);
});

test("a push that two receipts could have paid is held until a person places one", () => {
  const desk = twoPushes();
  desk.callback([received("T1", 100), received("T2", 100)]);
  expect(desk.lookup(proof("P1"))).toBe("held");

  expect(desk.assign("T2", "A1").providerRef).toBe("P1");
  expect(desk.cases).toMatchObject([{ kind: "unmatched", transactionId: "T1" }]);
});

test("receipts of two amounts in one callback each find their push, even one that a person has moved", () => {
  const desk = till("A1", "A2");
  desk.attempt("A1", { providerRef: "P1" });
  desk.attempt("A1", { providerRef: "P2", amountMinor: 50n });
  desk.lookup([proof("P1"), proof("P2")]);
  const [{ id }] = desk.payments;
  desk.act("unassign", { id });
  desk.act("assign", { id, reference: "A2" });
  desk.callback([received("T1", 100), received("T2", 50)]);
  expect(desk.payments.map(({ transactionId }) => transactionId)).toEqual(["T1", "T2"]);
});

test("several held receipts are each judged once when the doubt ends", () => {
  const desk = twoPushes();
  desk.lookup([proof("P1"), proof("P2")]);
  desk.callback([received("T1", 100), received("T2", 100), received("T3", 100)]);
  desk.callback(received("T1", 100, null, { providerRef: "P1" }));
  expect(desk.payments.map(({ transactionId }) => transactionId)).toEqual(["T1", "T2", "T3"]);
  expect(desk.troubles).toEqual(["unmatched: no_reference"]);
});

test("a receipt that a person put on another order holds the push, and is never moved", () => {
  const desk = twoPushes();
  desk.book("T1", 100, "A2");
  expect(desk.lookup(proof("P1"))).toBe("held");
  desk.unassign("T1");
  expect(desk.lookup(proof("P1"))).toBe("duplicate");
});

test("a receipt that a person books days later joins the push of its order, and of no other", () => {
  const desk = twoPushes();
  desk.lookup(proof("P1"));
  expect(refusal(() => desk.book("T1", 100, "A2"))).toBe("payment_differs");
  desk.now += 3 * DAY;
  expect(desk.book("T8", 100, null, { paidAt: desk.now }).created).toBe(true);
  expect(desk.book("T1", 100, "A1", { paidAt: desk.now })).toMatchObject({
    created: false,
    payment: { providerRef: "P1" },
  });
});

test("a receipt booked with no time may be any earlier push's", () => {
  const desk = twoPushes();
  desk.lookup(proof("P1"));
  desk.now += 3 * DAY;
  expect(desk.callback(received("T8", 100))).toBe("booked");
  expect(desk.book("T1", 100).created).toBe(false);
});

test("the nearer of two receipts is a followed push's", () => {
  const desk = till("A1");
  desk.callback(received("old", 100));
  desk.now += DAY;
  desk.callback(received("near", 100));
  desk.attempt("A1", { followed: true, providerRef: "P1" });
  desk.lookup(proof("P1"));
  expect(desk.payment("near").providerRef).toBe("P1");
});

test("the nearer of two receipts is not preferred if the push's id shows it to be old", () => {
  const desk = till("A1");
  desk.callback(received("old", 100));
  desk.now += DAY;
  desk.callback(received("near", 100));
  desk.attempt("A1", { followed: true, providerRef: `P1@${START}` });
  expect(desk.lookup(proof(`P1@${START}`))).toBe("held");
});

test("after a restore, a followed push reaches back to the backup", () => {
  const desk = till();
  desk.gaps = [{ from: START - 2 * DAY, to: START, recovered: true }];
  desk.row(received("T1", 100, null, { occurredAt: START - DAY }));
  desk.order("A1");
  desk.attempt("A1", { followed: true, providerRef: "P1" });
  expect(desk.lookup(proof("P1"))).toBe("duplicate");
});

test("after a restore, a followed push does not prefer a receipt since the backup to one as old as its order", () => {
  const desk = till("A1");
  desk.callback(received("own", 100));
  desk.now += DAY;
  desk.gaps = [{ from: START + HOUR, to: desk.now, recovered: true }];
  desk.row(received("stranger's", 100, null, { occurredAt: START + 2 * HOUR }));
  desk.attempt("A1", { followed: true, providerRef: "P1" });
  expect(desk.lookup(proof("P1"))).toBe("held");
});

describe("a guess that may have been wrong", () => {
  function guessed(reference = null) {
    const desk = twoPushes();
    desk.lookup(proof("P1"));
    desk.callback(received("T1", 100, reference));
    return desk;
  }

  test("holds the other push, until the provider bears the guess out", () => {
    const desk = guessed();
    expect(desk.lookup(proof("P2"))).toBe("held");
    desk.callback(received("T1", 100, null, { providerRef: "P1" }));
    expect(desk.balances).toEqual({ provider: -200, sales: 200 });
  });

  test("does not hold a push for another order than the receipt names, a later push, or one with its own receipt", () => {
    expect(guessed("A1").lookup(proof("P2"))).toBe("booked");
    expect(guessed().callback(received("T2", 100, null, { providerRef: "P2" }))).toBe("booked");
    const desk = guessed();
    desk.now += 6 * MINUTE;
    desk.attempt("A2", { providerRef: "P3" });
    expect(desk.lookup(proof("P3"))).toBe("booked");
  });

  test("holds a second push of the order that the receipt names", () => {
    const desk = guessed("A1");
    desk.attempt("A1", { followed: true, providerRef: "P3" });
    expect(desk.lookup(proof("P3"))).toBe("held");
  });

  test("holds a push that the shop follows late, however early the guessed payment was seen", () => {
    const desk = till("A1");
    desk.attempt("A1", { providerRef: "P1" });
    desk.lookup(proof("P1"));
    desk.now += 15 * MINUTE;
    desk.callback(received("T1", 100, null, { occurredAt: desk.now }));
    desk.now += HOUR;
    desk.order("A2");
    desk.now += DAY;
    desk.attempt("A2", { followed: true, providerRef: "P2" });
    expect(desk.lookup(proof("P2"))).toBe("held");
  });

  test.for([
    ["could be the push's own", null, () => ({}), true],
    ["could be, at the end of the prompt's life", null, () => ({ occurredAt: START + 15 * MINUTE }), true],
    ["comes after one that named the order too", "A1", () => ({}), false],
    ["is too late for the push", null, () => ({ occurredAt: START + HOUR }), false],
    ["has a request of its own", null, () => ({ providerRef: "P9" }), false],
    ["has an attempt of its own", null, (desk) => ({ attemptId: desk.attempt("A1", { followed: true }).id }), false],
    ["names another order", null, (desk) => desk.callback(received("T3", 1, "A2")) && { reference: "A2" }, false],
  ])("a second receipt that %s waits for a person, or pays", ([, firstReference, terms, waits]) => {
    const desk = guessed(firstReference);
    desk.now += HOUR;
    desk.row(received("T2", 100, "A1", { occurredAt: START, ...terms(desk) }));
    expect(desk.troubles.includes("unmatched: rivals_guess")).toBe(waits);
    expect(desk.payment("T2").state).toBe(waits ? "unmatched" : "applied");
  });

  test("doubts a second receipt if the first, an hour before a followed push, named an order that could not take it", () => {
    const desk = till("A1", "A2");
    desk.act("cancelOrder", { reference: "A2" });
    desk.callback(received("T1", 100, "A2"));
    desk.now += HOUR;
    desk.attempt("A1", { followed: true, providerRef: "P1" });
    desk.lookup(proof("P1"));
    desk.now += 15 * MINUTE;
    desk.callback(received("T2", 100, "A1"));
    expect(desk.troubles).toEqual(["unmatched: rivals_guess"]);
  });

  test("is neither borne out nor contradicted by one more request id of its own attempt", () => {
    const desk = guessed();
    const [{ id }] = desk.all("attempts");
    expect(desk.callback(received("T1", 100, id, { providerRef: "P9" }))).toBe("duplicate");
    expect(desk.payment("T1").guessed).toBe(true);
  });

  test("no longer doubts a second receipt once the provider has borne it out", () => {
    const desk = guessed();
    desk.callback([received("T1", 100, null, { providerRef: "P1" }), received("T2", 100, "A1")]);
    expect(desk.troubles).toEqual(["excess"]);
  });

  test("is a conflict once the provider gives the receipt to the other push", () => {
    const desk = guessed();
    expect(desk.callback(received("T1", 100, null, { providerRef: "P2" }))).toBe("conflict");
    expect(desk.payments).toMatchObject([{ moreKeys: null }]);
  });
});

describe.for(["before", "after"])("a receipt booked by hand %s a push's lookup, and guessed to be its own", (when) => {
  /** T2 really paid P2, which began a day after P1. */
  function guessed(codeTravels) {
    const desk = till("A1", "A2");
    const first = desk.attempt("A1", { providerRef: "P1", codeTravels });
    if (when === "after") desk.lookup(proof("P1"));
    desk.now += DAY;
    const second = desk.attempt("A2", { providerRef: "P2", codeTravels });
    desk.now += HOUR;
    desk.book("T2", 100);
    desk.lookup(proof("P1"));
    return { desk, first, second };
  }

  test.for([false, true])("holds a later push that it may have paid (its time has come since: %s)", (timed) => {
    const { desk, second } = guessed(false);
    if (timed) desk.row(received("T2", 100, null, { occurredAt: second.createdAt }));
    expect(desk.lookup(proof("P2"))).toBe("held");
    desk.row(received("T1", 100, null, { occurredAt: START }));
    expect(desk.balances).toEqual({ provider: -200, sales: 100, unmatched: 100 });
  });

  test("holds no push that began after the booking", () => {
    const { desk } = guessed(false);
    desk.now += 6 * MINUTE;
    desk.attempt("A2", { providerRef: "P3" });
    expect(desk.lookup(proof("P3"))).toBe("booked");
  });

  test("holds the receipt that bears the push's code, until a person gives it to the unpaid order", () => {
    const { desk, first, second } = guessed(true);
    desk.row(received("T2", 100, second.id));
    expect(desk.lookup(proof("P2"))).toBe("held");
    expect(desk.row(received("T1", 100, first.id))).toBe("held");
    expect(desk.troubles).toEqual(["ambiguous", "ambiguous"]);

    desk.book("T1", 100, "A2");
    desk.resolveCases();
    desk.lookup(proof("P2"));
    expect(desk.balances).toEqual({ provider: -200, sales: 200 });
  });

  test("is not counted again by its own push, once the other push's receipt is booked too", () => {
    const { desk, second } = guessed(true);
    desk.row(received("T1", 100, "typo", { occurredAt: START }));
    desk.row(received("T2", 100, second.id));
    expect(desk.lookup(proof("P2"))).toBe("held");
    expect(desk.balances.provider).toBe(-200);
  });

  test("keeps the push's own receipt off its order, if that too is booked by hand", () => {
    const { desk, first } = guessed(true);
    desk.book("T1", 100);
    desk.row(received("T1", 100, first.id));
    expect(desk.orderNamed("A1").paidMinor).toBe(100n);
    expect(desk.troubles).toEqual(["unmatched: rivals_guess"]);
  });

  test("holds no receipt with the code that is of another amount or request", () => {
    const { desk, first } = guessed(true);
    expect(desk.row(received("T3", 99, first.id))).toBe("booked");
    expect(desk.row(received("T4", 100, first.id, { providerRef: "P9" }))).toBe("booked");
  });

  test("is borne out by the code, which frees a second payment that bears it", () => {
    const { desk, first } = guessed(true);
    expect(desk.row(received("T1", 100, first.id))).toBe("held");
    desk.row(received("T2", 100, first.id));
    expect(desk.troubles).toEqual(["excess"]);
  });
});

test("a receipt that was booked apart does not pay again when it turns out to be a paid push's", () => {
  const desk = new Desk("till");
  desk.order("wallet", null);
  const { id } = desk.attempt("wallet", { providerRef: "P1", codeTravels: true });
  desk.lookup(proof("P1"));
  desk.now += HOUR;
  desk.row(received("T1", 100));

  expect(desk.row(received("T1", 100, id))).toBe("conflict");
  expect(desk.orderNamed("wallet").paidMinor).toBe(100n);
});

test.for([
  [null, true],
  [PHONE, true],
  ["+254 700 000 001", true],
  ["0700000001", true],
  ["700000002", false],
  ["+254 700 000 002", false],
  ["12345678", true],
  ["2547*****001", true],
  ["2547 ***** 002", false],
  ["2557*****001", false],
  ["0700***001", true],
  ["700***001", true],
  ["0711***001", false],
  ["700000001*", true],
  ["******001", true],
  ["Till 700000002", true],
  ["700000002 (agent)", true],
  [hash("sha256", PHONE).toUpperCase(), true],
  [hash("sha256", "254700000002"), false],
  [`x${hash("sha256", "254700000002")}`, true],
  [`${hash("sha256", "254700000002")}x`, true],
])("the payer shown as %s may be the one prompted: %s", ([shown, expected]) => {
  expect(couldBePayer(shown, PHONE)).toBe(expected);
  expect(couldBePayer(shown, null)).toBe(true);
});

test("a guess is borne out only by a report that names both halves", () => {
  const desk = twoPushes();
  desk.callback(received("T1", 100));
  desk.lookup([proof("P1"), proof("P1")]);
  desk.row(received("T1", 100));
  expect(desk.payment("T1").guessed).toBe(true);
  desk.callback(received("T1", 100, null, { providerRef: "P1" }));
  expect(desk.payment("T1").guessed).toBe(false);
});
