import { describe, expect, test } from "vitest";
import { attemptCodeIn, newAttemptCode } from "../../src/domain/attempt-code.ts";
import { WorkingSet } from "../../src/domain/working-set.ts";
import { messageOf, PaidOnceError } from "../../src/domain/errors.ts";
import { decimalsOf, formatAmount, parseMoney, toScale } from "../../src/domain/money.ts";
import { query } from "../../src/domain/row-queries.ts";
import { reconciliationQueue, sweepQueue } from "../../src/domain/queues.ts";
import { clip, normalise } from "../../src/domain/text.ts";
import { isTimezone } from "../../src/domain/time.ts";
import { eventJson, paymentView, refundView } from "../../src/domain/views.ts";
import { InMemoryLedger, received, refusal, START } from "./in-memory-ledger.ts";

describe("money", () => {
  test.for([
    ["1450", "kes", {}, 145000n],
    ["1450.5", "KES", {}, 145050n],
    ["1450.5000", "KES", {}, 145050n],
    ["1.234", "TND", {}, 1234n],
    ["50000", "XOF", { scale: 2 }, 500n],
    ["2.59", "XOF", { fraction: "drop" }, 2n],
    ["2.50", "XOF", { fraction: "round" }, 3n],
    ["2.49", "XOF", { fraction: "round" }, 2n],
    ["999999999999999", "XOF", {}, 999_999_999_999_999n],
  ])("%s %s (%j) is read exactly", ([text, currency, units, minor]) => {
    expect(parseMoney(text, currency, units)).toEqual({ minor, currency: currency.toUpperCase() });
  });

  test.for(["", "-1", "1e3", "1,000", "1.", ".5", "1.005", "10000000000000"])("%j is refused", (text) => {
    expect(refusal(() => parseMoney(text, "KES"))).toBe("invalid_amount at amount");
  });

  test("an unknown currency is refused, and long input is not echoed", () => {
    expect(refusal(() => decimalsOf("ABC"))).toBe("unknown_currency at currency");
    expect(() => decimalsOf("x".repeat(99))).toThrow(`"${"x".repeat(20)}"`);
    expect(() => parseMoney("x".repeat(99), "KES")).toThrow(`"${"x".repeat(40)}"`);
  });

  test("is written with its currency's decimals, and scaled only when that is exact", () => {
    expect([5n, -145050n, 0n].map((minor) => formatAmount(minor, "KES"))).toEqual(["0.05", "-1450.50", "0.00"]);
    expect(toScale({ minor: 500n, currency: "XOF" }, 2)).toBe(50000n);
    expect(toScale({ minor: 500n, currency: "KES" }, 0)).toBe(5n);
    expect(toScale({ minor: 550n, currency: "KES" }, 0)).toBeNull();
  });
});

test("an attempt's code shows every slip and every swap of neighbours", () => {
  let drawn = 0;
  const code = newAttemptCode((bound) => (drawn += 3) % bound);
  expect(code).toBe("ZP369CGKRVY4");
  expect(attemptCodeIn(` ${code.toLowerCase()} `)).toBe(code);

  const slips = [...code].flatMap((character, at) => [
    ...[..."0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((other) => code.slice(0, at) + other + code.slice(at + 1)),
    code.slice(0, at) + code.charAt(at + 1) + character + code.slice(at + 2),
  ]);
  expect(new Set(slips.filter(attemptCodeIn))).toEqual(new Set([code]));
  expect([null, "ZP0", `X${code}`, `${code}0`].map(attemptCodeIn)).toEqual([null, null, null, null]);
});

test("text is made storable, and references comparable", () => {
  expect(clip("a\0b😀", 4)).toBe("a\uFFFDb\uFFFD");
  expect(["inv-12 /a", "é-１２ x", "x é", "é x"].map(normalise)).toEqual(["INV12A", "É12X", "XÉ", "ÉX"]);
  expect(normalise("ß".repeat(200))).toHaveLength(255);
});

test("an error carries its code, kind, remedy and cause", () => {
  const cause = new TypeError("");
  const error = new PaidOnceError("overloaded", { detail: "Busy.", remedy: "Wait.", cause });
  expect(error).toMatchObject({ code: "overloaded", kind: "unavailable", message: "Busy. Wait.", cause });
  expect(new PaidOnceError("internal", { detail: "Odd." })).not.toHaveProperty("cause");
  expect([error, cause, "text"].map(messageOf)).toEqual(["Busy. Wait.", "TypeError", "text"]);
});

test("names of zones and queues", () => {
  expect(["Africa/Dakar", "Africa/Atlantis"].map(isTimezone)).toEqual([true, false]);
  expect([sweepQueue("plain"), reconciliationQueue("plain")]).toEqual(["sweep:plain", "reconcile:plain"]);
});

test("events and refunds as users see them", () => {
  const ledger = new InMemoryLedger();
  ledger.callback(received("T1", 100));
  const { refund } = ledger.recordRefund("T1", "30");
  const [event] = ledger.written("event");

  const timestamp = new Date(START).toISOString();
  expect(JSON.parse(eventJson(event))).toEqual({
    id: event.id,
    type: event.type,
    timestamp,
    data: ledger.events()[0].data,
  });
  expect(refundView(refund)).toMatchObject({ payment: refund.paymentId, amount: "30", refundedAt: timestamp });
});

test.for(["phone", "name", "email"])("a payer known only by %s is shown", (field) => {
  const ledger = new InMemoryLedger();
  ledger.callback(received("T1", 100, null, { payer: { [field]: "known" } }));
  expect(paymentView(ledger.payment("T1")).payer).toEqual({ phone: null, name: null, email: null, [field]: "known" });
});

describe("the books of one batch", () => {
  const waiting = query.paymentsWaiting("A1");

  test("show each decision what the earlier ones wrote, over whatever is loaded later", () => {
    const books = new WorkingSet();
    const [stored, added] = ["stored", "added"].map((id) => ({ id, waitingFor: "A1" }));
    expect(books.find(waiting)).toBeUndefined();
    books.load("paymentsWaiting", [waiting], [stored]);
    expect(books.find(waiting)).toEqual([stored]);

    expect(books.put("payments", added)).toBeUndefined();
    expect(books.put("payments", { ...stored, waitingFor: null })).toBe(stored);
    books.put("cases", { id: "case", waitingFor: "A1" });
    books.load("paymentsWaiting", [waiting], [stored]);
    expect(books.find(waiting)).toEqual([added]);

    books.remove("added");
    books.load("paymentById", [query.paymentById("added")], []);
    expect([books.find(waiting), books.find(query.paymentById("added"))]).toEqual([[], []]);
  });

  test("answer a need for part of an order's payments only if that part was loaded", () => {
    const books = new WorkingSet();
    const since = (from) => query.paymentsOfOrder("ord_1", 100n, { from, to: 10 });
    books.load("paymentsOfOrder", [since(5), since(9)], []);
    expect([4, 5, 6, 9].map((time) => books.has(since(time)))).toEqual([false, true, false, true]);
  });
});
