import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { Desk, received, refunded, START } from "./desk.ts";

const [FROM, TO] = [START + HOUR, START + 3 * DAY];
const inGap = { occurredAt: TO - 1 };

/** Books with the order A1 and a wallet, restored at `TO` from a backup made after `FROM`. */
function restored(account = "plain", before = () => undefined) {
  const desk = new Desk(account);
  desk.order("A1");
  desk.order("wallet", null);
  before(desk);
  desk.gaps = [{ from: FROM, to: TO, recovered: false }];
  desk.now = TO;
  return desk;
}

const ids = (desk, prefix = "") => desk.events(prefix).map(({ id }) => id);

/** The last decision's events that are held. A case says so exactly when there are some. */
function held(desk) {
  const types = desk.events("", desk.last).flatMap(({ type, held: why }) => (why ? type : []));
  expect(desk.troubles.includes("held_events")).toBe(types.length > 0);
  desk.resolveCases();
  return types;
}

describe("event ids", () => {
  test("are these for ever, since shops remember them", () => {
    const desk = new Desk();
    desk.order("A1");
    desk.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1"), refunded("R2", 30, "T1")]);
    desk.undoRefund();
    desk.unassign("T1");
    desk.assign("T1", "A1");
    desk.callback(received("T2", 100, "A1"), { account: "till" });
    expect(desk.events().map(({ type, id }) => `${type} ${id}`)).toEqual([
      "payment.applied evt_049a2bc6b2af2c4dc82f8d9460dfcc18",
      "order.paid evt_3198ace63e2749573dcfa547e27c9168",
      "payment.refunded evt_f4055b5e4bd4b858d7c60b1ccc614888",
      "payment.refunded evt_6d8f915a6fc75ad1101ee0754f62f455",
      "payment.applied evt_397f1dacba613cc224f22b02bd0bc7c5",
      "payment.unapplied evt_4aa45e6b3aae21f688e148c0bd20e35e",
      "order.pending evt_36e243c4e20749a04f1ff53542a8c449",
      "case.opened evt_b86e2734ff6ea1ed306a365c6f08198f",
      "payment.applied evt_28ce29dffde710c9d10be5291d1d1234",
      "order.partially_paid evt_65c69a4e2223db9cb9d0ef44eb5ad44f",
      "payment.applied evt_38ade4b3d0c0440efee2032d6b75638e",
      "order.paid evt_aaac2c6400e4c0784ef3b8a13316a52b",
      "case.opened evt_233ca346fdc9ecdce148374d5d2ee7db",
    ]);
  });

  test("depend on the mode, and not on the time, the source or the account's present name", () => {
    const [first, renamed, live] = [new Desk(), new Desk("renamed"), new Desk()];
    live.mode = "live";
    renamed.now += DAY;
    for (const desk of [first, renamed, live]) {
      desk.order("A1");
      desk[desk === first ? "callback" : "row"](received("T1", 100, "A1"));
    }
    expect(ids(renamed)).toEqual(ids(first));
    expect(renamed.posted).toEqual(["payment 100: provider:plain > sales"]);
    expect(new Set([...ids(first), ...ids(live)]).size).toBe(4);
  });

  test.for(["till", "respelling"])("of a %s payment do not depend on which of its ids came first", (account) => {
    const [byReceipt, byRequest] = [new Desk(account), new Desk(account)];
    for (const desk of [byReceipt, byRequest]) desk.order("A1", 200);
    byReceipt.callback([received("T1", 100, "A1"), received("T2", 100, "A1")]);
    byRequest.lookup(["P1", "P2"].map((providerRef) => received(null, 100, "A1", { providerRef })));
    expect(ids(byRequest)).toEqual(ids(byReceipt));
  });

  test("of refunds do not depend on the order in which they come", () => {
    const refunds = [refunded("R1", 10, "T1"), refunded("R2", 20, "T1")];
    const [forwards, backwards] = [refunds, refunds.toReversed()].map((reports) => {
      const desk = restored();
      desk.callback([received("T1", 100, "A1"), ...reports]);
      return ids(desk).sort();
    });
    expect(backwards).toEqual(forwards);
  });

  test("and their amounts do not depend on whether refunds come before the payment reaches its order", () => {
    const [before, after] = [true, false].map((followedFirst) => {
      const desk = restored();
      const follow = () => desk.attempt("wallet", { followed: true, providerRef: "P1" });
      if (followedFirst) follow();
      desk.callback(received("T1", 100, null, { providerRef: "P1" }));
      desk.callback([refunded("R1", 20, "T1"), refunded("R2", 20, "T1")]);
      if (!followedFirst) follow();
      desk.callback(refunded("R3", 20, "T1"));
      return desk.events("payment.").map(({ id, type, data }) => [id, type, data.amount]);
    });
    expect(after).toEqual(before);
    expect(after).toHaveLength(4);
  });

  test("of a wallet's payments need no count that grows", () => {
    const desk = restored("till");
    desk.callback(received("T1", 100, "wallet"));
    expect(desk.orderNamed("wallet").entered).toBeNull();
  });
});

describe("after a restore", () => {
  test("money that is sure to raise the same ids is not held", () => {
    const desk = restored();
    desk.row(received("T1", 100, "A1", inGap));
    expect(held(desk)).toEqual([]);
    desk.row(refunded("R1", 100, "T1", inGap));
    expect(held(desk)).toEqual([]);
    desk.row(received("T2", 100, "A1", inGap));
    expect(held(desk)).toEqual(["order.paid"]);
    desk.row(received("T3", 100, "A1", inGap));
    expect(held(desk)).toEqual([]);
  });

  test.for([
    [{ paidAt: TO - 1 }, 30 * DAY, true],
    [{ paidAt: TO }, 0, false],
    [{}, 7 * DAY, true],
    [{}, 7 * DAY + 1, false],
  ])("a person's placing of money (%j, %i ms on) is held: %s", ([terms, later, isHeld]) => {
    const desk = restored();
    desk.now += later;
    desk.book("T1", 100, "A1", terms);
    expect(held(desk)).toEqual(isHeld ? ["payment.applied", "order.paid"] : []);
  });

  test.for([
    ["plain", { transactionId: "T1" }, "row", false],
    ["plain", { providerRef: "P1" }, "row", true],
    ["till", { transactionId: "T1" }, "callback", true],
    ["respelling", { transactionId: "T1" }, "callback", false],
    ["respelling", { transactionId: "T1" }, "row", true],
    ["respelling", { transactionId: "T1", providerRef: "P1" }, "row", false],
  ])("a wallet's %s payment named by %j in a %s is held: %s", ([account, keys, source, isHeld]) => {
    const desk = restored(account);
    desk[source](received(null, 100, "wallet", { ...keys, ...inGap }));
    expect(held(desk)).toEqual(isHeld ? ["payment.applied"] : []);
  });

  test.for([
    [{}, TO, false],
    [{}, TO - 1, true],
    [{ followed: true }, TO, true],
  ])("an undated payment of an attempt (%j, made at %i) may be from the gap: %s", ([terms, createdAt, isHeld]) => {
    const desk = restored("till");
    desk.now = createdAt;
    const { id } = desk.attempt("wallet", terms);
    desk.now = TO;
    desk.callback(received("T1", 100, id));
    expect(held(desk)).toEqual(isHeld ? ["payment.applied"] : []);
  });

  test("a wallet's payment that a person first named, in a spelling of their own, is held", () => {
    const desk = restored("respelling");
    desk.book("T1", 100, null, { paidAt: TO - 1 });
    desk.row(received("T1", 100, "wallet"));
    expect(held(desk)).toEqual(["payment.applied"]);
  });

  test("a refund is held if its payment's id may have changed", () => {
    const desk = restored("till", (before) => {
      before.now = FROM;
      before.callback(received("kept", 50, "A1"));
    });
    desk.row(received("recovered", 50, "A1", inGap));
    expect(held(desk)).toEqual([]);
    desk.row(refunded("R1", 10, "kept", inGap));
    expect(held(desk)).toEqual([]);
    desk.row(refunded("R2", 10, "recovered", inGap));
    expect(held(desk)).toEqual(["payment.refunded"]);
    desk.row(refunded("R3", 10, "recovered"));
    expect(held(desk)).toEqual([]);
    desk.recordRefund("recovered", "10", { another: true });
    expect(held(desk)).toEqual(["payment.refunded"]);
    desk.callback(received("new", 50, "wallet", { occurredAt: TO }));
    desk.recordRefund("new", "10");
    expect(held(desk)).toEqual([]);
    desk.now += 7 * DAY + 1;
    desk.recordRefund("recovered", "10", { another: true });
    expect(held(desk)).toEqual([]);
  });

  test("a refund is held if a person placed its payment", () => {
    const desk = restored("plain", (before) => {
      before.book("placed", 100, "A1");
      before.now = FROM;
      before.order("kept");
    });
    desk.order("remade");
    desk.callback([received("T1", 100, "remade", inGap), received("T2", 100, "kept", inGap)]);
    expect(held(desk)).toEqual([]);
    for (const [id, expected] of [
      ["placed", ["payment.refunded"]],
      ["T1", []],
      ["T2", []],
    ]) {
      desk.row(refunded(`of-${id}`, 100, id, inGap));
      expect(held(desk)).toEqual(expected);
    }
  });

  test.for([
    [FROM, TO, false, 40, 100, "applied"],
    [TO, TO + 7 * DAY, true, 100, 100, "applied"],
    [FROM, TO, true, 40, null, "applied"],
    [FROM, TO, true, 40, 100, "unmatched"],
    [FROM - 1, TO, false, 100, 100, "unmatched"],
    [TO + 1, TO + 2 * DAY, false, 100, 100, "unmatched"],
    [FROM, TO + 7 * DAY + 1, false, 100, 100, "unmatched"],
    [FROM, TO - 1, false, 100, 100, "unmatched"],
  ])("money of %i, for an order made again at %i (typed: %s, %i of %s), is %s", (given) => {
    const [occurredAt, orderedAt, typed, minor, amount, state] = given;
    const desk = restored();
    desk.gaps.unshift({ from: START - 90 * DAY, to: START - 80 * DAY, recovered: true });
    desk.now = orderedAt;
    desk.row(received("T1", minor, "B1", { occurredAt, typed }));
    desk.order("B1", amount);
    expect(desk.payment("T1").state).toBe(state);
  });
});
