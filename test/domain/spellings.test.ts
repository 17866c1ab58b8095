// A person books a payment under one spelling of its id, and the provider tells of it under another.
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Desk, received, refusal, START } from "./desk.ts";

const checkout = (id, providerRef = "P1") => received(id, 100, null, { providerRef, occurredAt: START });

function wallets(account = "respelling") {
  const desk = new Desk(account);
  for (const reference of ["mine", "theirs"]) desk.order(reference, null);
  desk.attempt("mine", { providerRef: "P1" });
  desk.now += HOUR;
  return desk;
}

describe.for([
  ["with no time or order", null, {}, true],
  ["on its order, near its time", "mine", { paidAt: START + 15 * MINUTE }, true],
  ["on another order", "theirs", {}, false],
  ["at a later time", "mine", { paidAt: START + 15 * MINUTE + 1 }, false],
  ["at an earlier time", null, { paidAt: START - 15 * MINUTE - 1 }, false],
  ["in another currency", null, { money: { minor: 100n, currency: "UGX" } }, false],
])("a payment booked by hand %s", ([, order, terms, doubted]) => {
  test(`${doubted ? "holds" : "does not hold"} a like checkout`, () => {
    const desk = wallets();
    desk.book("T1", 100, order, terms);
    expect(desk.row(checkout("T_1"))).toBe(doubted ? "held" : "booked");
  });

  test(`is ${doubted ? "refused" : "taken"} after a like checkout`, () => {
    const desk = wallets();
    desk.row(checkout("T_1"));
    expect(refusal(() => desk.book("T1", 100, order, terms))).toBe(doubted ? "payment_differs" : "not refused");
  });
});

describe("a checkout that is held so", () => {
  function held() {
    const desk = wallets();
    desk.book("T1", 100, "mine");
    desk.row(checkout("T_1"));
    expect(desk.troubles).toEqual(["ambiguous"]);
    return desk;
  }

  test("joins the person's payment when a source spells it their way", () => {
    const desk = held();
    desk.callback(checkout("T1"));
    expect(desk.payments).toMatchObject([{ providerRef: "P1", moreKeys: ["transaction:T_1"] }]);
    expect(desk.troubles).toEqual([]);
  });

  test("is booked when the person's payment turns out to be another checkout", () => {
    const desk = held();
    desk.callback(checkout("T1", "P2"));
    expect(desk.payment("T_1")).toMatchObject({ providerRef: "P1", orderReference: "mine" });
    expect(desk.troubles).toEqual([]);
  });

  test("is booked when a person says that it is another payment", () => {
    const desk = held();
    desk.book("T_1", 100, "mine");
    expect(desk.payment("T_1")).toMatchObject({ providerRef: "P1" });
    expect(desk.troubles).toEqual([]);
  });
});

test("a booking holds no payment that was made after it, has no request, or is at a provider with one spelling", () => {
  const [desk, plain] = [wallets(), wallets("plain")];
  for (const each of [desk, plain]) each.book("T1", 100);
  expect(plain.row(checkout("T_1"))).toBe("booked");
  expect(desk.row(received("T_2", 100))).toBe("booked");
  desk.now += 16 * MINUTE;
  expect(desk.row({ ...checkout("T_3"), occurredAt: desk.now })).toBe("booked");
});

test("a checkout refuses no booking once it has both spellings, or is over a week old", () => {
  const [spelt, old] = [wallets(), wallets()];
  for (const desk of [spelt, old]) desk.row(checkout("T_1"));
  spelt.callback(checkout("T1"));
  old.now += 7 * DAY;
  for (const desk of [spelt, old]) expect(desk.book("T2", 100).created).toBe(true);
});
