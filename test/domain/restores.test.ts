import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { InMemoryLedger, received, refunded, START } from "./in-memory-ledger.ts";

const [FROM, TO] = [START + HOUR, START + 3 * DAY];
const inGap = { occurredAt: TO - 1 };

/** Books with the order A1 and a wallet, restored at `TO` from a backup made after `FROM`. */
function restored(account = "plain", before = () => undefined) {
  const ledger = new InMemoryLedger(account);
  ledger.order("A1");
  ledger.order("wallet", null);
  before(ledger);
  ledger.restoreWindows = [{ from: FROM, to: TO, recovered: false }];
  ledger.now = TO;
  return ledger;
}

const ids = (ledger, prefix = "") => ledger.events(prefix).map(({ id }) => id);

/** The last decision's events that are held. A case says so exactly when there are some. */
function held(ledger) {
  const types = ledger.events("", ledger.last).flatMap(({ type, held: why }) => (why ? type : []));
  expect(ledger.troubles.includes("held_events")).toBe(types.length > 0);
  ledger.resolveCases();
  return types;
}

describe("event ids", () => {
  test("are these for ever, since shops remember them", () => {
    const ledger = new InMemoryLedger();
    ledger.order("A1");
    ledger.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1"), refunded("R2", 30, "T1")]);
    ledger.undoRefund();
    ledger.unassign("T1");
    ledger.assign("T1", "A1");
    ledger.callback(received("T2", 100, "A1"), { account: "till" });
    expect(ledger.events().map(({ type, id }) => `${type} ${id}`)).toEqual([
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
    const [first, renamed, live] = [new InMemoryLedger(), new InMemoryLedger("renamed"), new InMemoryLedger()];
    live.mode = "live";
    renamed.now += DAY;
    for (const ledger of [first, renamed, live]) {
      ledger.order("A1");
      ledger[ledger === first ? "callback" : "row"](received("T1", 100, "A1"));
    }
    expect(ids(renamed)).toEqual(ids(first));
    expect(renamed.posted).toEqual(["payment 100: provider:plain > sales"]);
    expect(new Set([...ids(first), ...ids(live)]).size).toBe(4);
  });

  test.for(["till", "respelling"])("of a %s payment do not depend on which of its ids came first", (account) => {
    const [byReceipt, byRequest] = [new InMemoryLedger(account), new InMemoryLedger(account)];
    for (const ledger of [byReceipt, byRequest]) ledger.order("A1", 200);
    byReceipt.callback([received("T1", 100, "A1"), received("T2", 100, "A1")]);
    byRequest.lookup(["P1", "P2"].map((providerRef) => received(null, 100, "A1", { providerRef })));
    expect(ids(byRequest)).toEqual(ids(byReceipt));
  });

  test("of refunds do not depend on the order in which they come", () => {
    const refunds = [refunded("R1", 10, "T1"), refunded("R2", 20, "T1")];
    const [forwards, backwards] = [refunds, refunds.toReversed()].map((reports) => {
      const ledger = restored();
      ledger.callback([received("T1", 100, "A1"), ...reports]);
      return ids(ledger).sort();
    });
    expect(backwards).toEqual(forwards);
  });

  test("and their amounts do not depend on whether refunds come before the payment reaches its order", () => {
    const [before, after] = [true, false].map((followedFirst) => {
      const ledger = restored();
      const follow = () => ledger.attempt("wallet", { followed: true, providerRef: "P1" });
      if (followedFirst) follow();
      ledger.callback(received("T1", 100, null, { providerRef: "P1" }));
      ledger.callback([refunded("R1", 20, "T1"), refunded("R2", 20, "T1")]);
      if (!followedFirst) follow();
      ledger.callback(refunded("R3", 20, "T1"));
      return ledger.events("payment.").map(({ id, type, data }) => [id, type, data.amount]);
    });
    expect(after).toEqual(before);
    expect(after).toHaveLength(4);
  });

  test("of a wallet's payments need no count that grows", () => {
    const ledger = restored("till");
    ledger.callback(received("T1", 100, "wallet"));
    expect(ledger.orderNamed("wallet").entered).toBeNull();
  });
});

describe("after a restore", () => {
  test("money that is sure to raise the same ids is not held", () => {
    const ledger = restored();
    ledger.row(received("T1", 100, "A1", inGap));
    expect(held(ledger)).toEqual([]);
    ledger.row(refunded("R1", 100, "T1", inGap));
    expect(held(ledger)).toEqual([]);
    ledger.row(received("T2", 100, "A1", inGap));
    expect(held(ledger)).toEqual(["order.paid"]);
    ledger.row(received("T3", 100, "A1", inGap));
    expect(held(ledger)).toEqual([]);
  });

  test.for([
    [{ paidAt: TO - 1 }, 30 * DAY, true],
    [{ paidAt: TO }, 0, false],
    [{}, 7 * DAY, true],
    [{}, 7 * DAY + 1, false],
  ])("a person's placing of money (%j, %i ms on) is held: %s", ([terms, later, isHeld]) => {
    const ledger = restored();
    ledger.now += later;
    ledger.book("T1", 100, "A1", terms);
    expect(held(ledger)).toEqual(isHeld ? ["payment.applied", "order.paid"] : []);
  });

  test.for([
    ["plain", { transactionId: "T1" }, "row", false],
    ["plain", { providerRef: "P1" }, "row", true],
    ["till", { transactionId: "T1" }, "callback", true],
    ["respelling", { transactionId: "T1" }, "callback", false],
    ["respelling", { transactionId: "T1" }, "row", true],
    ["respelling", { transactionId: "T1", providerRef: "P1" }, "row", false],
  ])("a wallet's %s payment named by %j in a %s is held: %s", ([account, keys, source, isHeld]) => {
    const ledger = restored(account);
    ledger[source](received(null, 100, "wallet", { ...keys, ...inGap }));
    expect(held(ledger)).toEqual(isHeld ? ["payment.applied"] : []);
  });

  test.for([
    [{}, TO, false],
    [{}, TO - 1, true],
    [{ followed: true }, TO, true],
  ])("an undated payment of an attempt (%j, made at %i) may be from the gap: %s", ([terms, createdAt, isHeld]) => {
    const ledger = restored("till");
    ledger.now = createdAt;
    const { id } = ledger.attempt("wallet", terms);
    ledger.now = TO;
    ledger.callback(received("T1", 100, id));
    expect(held(ledger)).toEqual(isHeld ? ["payment.applied"] : []);
  });

  test("a wallet's payment that a person first named, in a spelling of their own, is held", () => {
    const ledger = restored("respelling");
    ledger.book("T1", 100, null, { paidAt: TO - 1 });
    ledger.row(received("T1", 100, "wallet"));
    expect(held(ledger)).toEqual(["payment.applied"]);
  });

  test("a refund is held if its payment's id may have changed", () => {
    const ledger = restored("till", (before) => {
      before.now = FROM;
      before.callback(received("kept", 50, "A1"));
    });
    ledger.row(received("recovered", 50, "A1", inGap));
    expect(held(ledger)).toEqual([]);
    ledger.row(refunded("R1", 10, "kept", inGap));
    expect(held(ledger)).toEqual([]);
    ledger.row(refunded("R2", 10, "recovered", inGap));
    expect(held(ledger)).toEqual(["payment.refunded"]);
    ledger.row(refunded("R3", 10, "recovered"));
    expect(held(ledger)).toEqual([]);
    ledger.recordRefund("recovered", "10", { another: true });
    expect(held(ledger)).toEqual(["payment.refunded"]);
    ledger.callback(received("new", 50, "wallet", { occurredAt: TO }));
    ledger.recordRefund("new", "10");
    expect(held(ledger)).toEqual([]);
    ledger.now += 7 * DAY + 1;
    ledger.recordRefund("recovered", "10", { another: true });
    expect(held(ledger)).toEqual([]);
  });

  test("a refund is held if a person placed its payment", () => {
    const ledger = restored("plain", (before) => {
      before.book("placed", 100, "A1");
      before.now = FROM;
      before.order("kept");
    });
    ledger.order("remade");
    ledger.callback([received("T1", 100, "remade", inGap), received("T2", 100, "kept", inGap)]);
    expect(held(ledger)).toEqual([]);
    for (const [id, expected] of [
      ["placed", ["payment.refunded"]],
      ["T1", []],
      ["T2", []],
    ]) {
      ledger.row(refunded(`of-${id}`, 100, id, inGap));
      expect(held(ledger)).toEqual(expected);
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
    const ledger = restored();
    ledger.restoreWindows.unshift({ from: START - 90 * DAY, to: START - 80 * DAY, recovered: true });
    ledger.now = orderedAt;
    ledger.row(received("T1", minor, "B1", { occurredAt, typed }));
    ledger.order("B1", amount);
    expect(ledger.payment("T1").state).toBe(state);
  });
});
