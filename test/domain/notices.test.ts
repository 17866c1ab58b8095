import { describe, expect, test } from "vitest";
import { restoreReport } from "../../src/domain/stored-report.ts";
import { HOUR } from "../../src/domain/time.ts";
import { InMemoryLedger, francs, received, refunded, START } from "./in-memory-ledger.ts";

function ordered(account = "plain") {
  const ledger = new InMemoryLedger(account);
  ledger.order("A1");
  return ledger;
}
const check = (ledger, hint, giveUp?) => ledger.decide({ type: "hintChecked", account: ledger.account, hint, giveUp });
const again = (ledger, notice, contents) => ledger.decide({ type: "noticeAgain", notice, contents });
const alert = (about, id, more = {}) => ({ kind: "alert", about, id, detail: "Look.", ...more });

describe("a notice", () => {
  test("is stored with the outcome that matters most among its readings", () => {
    const ledger = ordered();
    const failed = { kind: "failed", reference: ledger.attempt("A1").id };
    expect(ledger.callback([])).toBe("ignored");
    expect(ledger.callback([failed, { kind: "pending" }])).toBe("failed");
    expect(ledger.callback([failed, received("T1", 100, "A1")])).toBe("booked");
    expect(ledger.callback([received("T2", 5), refunded("R1", 5, "T9")])).toBe("held");
  });

  test("is filed under its attempt's order, unless its payment has one", () => {
    const ledger = ordered();
    const { id: attemptId, orderId } = ledger.attempt("A1");
    const other = ledger.order("A2");
    expect(ledger.callback({ noAnswer: "Timed out." }, { attemptId })).toBe("no_answer");
    expect(ledger.notice).toMatchObject({ orderId, paymentId: null, detail: "Timed out.", dealtAt: START });
    ledger.callback(received("T1", 100, "A2"), { attemptId, detail: "As it came." });
    expect(ledger.notice).toMatchObject({ orderId: other.id, detail: "As it came." });
  });

  test("that cannot be read is a case for each body, and is booked as of its arrival once it can", () => {
    const ledger = new InMemoryLedger();
    const unreadable = { unreadable: "No amount." };
    for (const body of ["first", "x".repeat(3000), "first"])
      expect(ledger.callback(unreadable, { body })).toBe("unreadable");
    expect(ledger.cases).toMatchObject([
      { kind: "unreadable", account: "plain", facts: { body: "first" } },
      { facts: { body: "x".repeat(2000) } },
    ]);
    const { notice } = ledger;
    ledger.now += HOUR;
    ledger.order("A1");
    expect(again(ledger, notice, unreadable)).toBe("unreadable");
    expect(ledger.last).toEqual([]);

    expect(again(ledger, notice, [received("T1", 100, "A1", { typed: true })])).toBe("booked");
    expect(ledger.troubles).toEqual(["unreadable", "unmatched: too_early"]);
    expect(ledger.last.at(-1)).toEqual({ type: "release_notices", subject: notice.subject, outcome: "booked" });
  });

  test("that is judged again into another case goes on waiting", () => {
    const ledger = ordered();
    ledger.callback({ unreadable: "No amount." });
    expect(again(ledger, ledger.notice, [refunded("R1", 30, "T1")])).toBe("held");
    expect(ledger.troubles).toEqual(["refund_without_payment"]);
    expect(ledger.notice).toMatchObject({ subject: ledger.cases[0].subject, dealtAt: null, receivedAt: START });
  });

  test.for([
    ["a faulty report", [received("T1", 100, "A1", { mode: "live" }), received("T2", 0)]],
    ["an alert", [alert("dispute", "D1")]],
    ["a held refund", [refunded("R1", 30, "T9")]],
    ["an unreadable body", { unreadable: "No amount." }],
  ])("of %s opens no second case once its account is renamed", ([, contents]) => {
    const ledger = ordered();
    ledger.callback(contents);
    ledger.resolveCases();
    ledger.callback(contents, { account: "renamed" });
    expect(ledger.troubles).toEqual([]);
  });

  test("of the other mode never credits", () => {
    const ledger = ordered();
    const mode = "live";
    const { id } = ledger.attempt("A1");
    expect(ledger.callback(received("T1", 100, "A1", { mode }))).toBe("wrong_mode");
    expect(ledger.callback(refunded("R1", 100, "T1", { mode }))).toBe("wrong_mode");
    expect(ledger.callback({ kind: "failed", reference: id, mode })).toBe("ignored");
    expect(ledger.callback(alert("dispute", "D1", { mode }))).toBe("ignored");
    expect(ledger.troubles).toEqual(["wrong_mode", "wrong_mode"]);
    expect(ledger.balances).toEqual({});
  });

  test.for([
    received("x".repeat(256), 100),
    received("T1", 100, null, { providerRef: "x".repeat(256) }),
    received("T1", 0),
    received(null, 100, "A1"),
    refunded("R1", null, "T1"),
  ])("whose report the rules cannot rely on is a case (%#)", (report) => {
    const ledger = ordered();
    expect(ledger.callback(report)).toBe("unreadable");
    expect(ledger.troubles).toEqual(["unreadable"]);
    expect(ledger.balances).toEqual({});
  });

  test.for([
    ["a payment", received(null, 30, "A1"), "unreadable"],
    ["a part refund", refunded(null, 30, "T1"), "held_notice"],
  ])("of %s with no id may be new money, so it opens its case again", ([, report, kind]) => {
    const ledger = ordered("mute");
    ledger.callback([received("T1", 100, "A1"), report, received("T9", 0)]);
    ledger.resolveCases();
    ledger.row(report);
    ledger.callback(received("T9", 0));
    expect(ledger.troubles).toEqual([]);
    ledger.callback(report);
    expect(ledger.troubles).toEqual([kind]);
  });

  test.for(["reference", "name", "phone", "email"])("with a long %s costs no payment", (field) => {
    const ledger = new InMemoryLedger();
    const { reference, ...payer } = { reference: "r", name: "n", phone: "p", email: "e", [field]: "x".repeat(257) };
    ledger.order("x".repeat(255));
    ledger.callback(received("T".repeat(255), 100, reference, { payer, occurredAt: 5 }));

    const [{ payerName: name, payerPhone: phone, payerEmail: email, ...payment }] = ledger.payments;
    expect({ reference: payment.reference, name, phone, email }).toEqual({
      reference,
      ...payer,
      [field]: "x".repeat(256),
    });
    expect(payment).toMatchObject({ state: "unmatched", paidAt: 5 });
  });

  test("with a long reason keeps its start", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    ledger.callback({ kind: "failed", reference: id, reason: "x".repeat(257) });
    expect(ledger.get(id).failure.reason).toHaveLength(256);
  });

  test.for([NaN, 0, -1, 0.5, Date.UTC(9999, 0)])("with the time %d costs no payment, and no match", (occurredAt) => {
    const ledger = ordered();
    ledger.row(received("T1", 100, "A1", { occurredAt }));
    expect(ledger.payments).toMatchObject([{ paidAt: START, seenAt: START, timeAssumed: true, state: "applied" }]);
  });
});

describe("an alert", () => {
  test("opens one case for each id, about its payment, and moves no money", () => {
    const ledger = ordered();
    ledger.callback(received("T1", 100, "A1"));
    const dispute = alert("dispute", "T1", { transactionId: "T1", money: francs(100) });
    expect(ledger.callback(dispute)).toBe("alert");
    ledger.row(dispute);
    ledger.callback([alert("dispute", "D2"), alert("unexplained", "U1", { transactionId: "T1" })]);

    const paymentId = ledger.payment("T1").id;
    expect(ledger.cases).toMatchObject([
      { kind: "dispute", paymentId, orderReference: "A1", amountMinor: 100n, facts: { id: "T1" } },
      { kind: "dispute", paymentId: null },
      { kind: "unexplained" },
    ]);
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
  });

  test("about a row that is not understood is explained by its payment, before or after", () => {
    const ledger = ordered();
    ledger.row(alert("unexplained", "T1", { transactionId: "T1" }));
    expect(ledger.troubles).toEqual(["unexplained"]);
    ledger.callback(received("T1", 100, "A1"));
    expect(ledger.troubles).toEqual([]);
    expect(ledger.row(alert("unexplained", "T1", { transactionId: "T1" }))).toBe("duplicate");
  });
});

describe("a hint", () => {
  test("claims no key and supplies no fact: only the lookup's answer books", () => {
    const ledger = ordered();
    const attempt = ledger.attempt("A1");
    const hint = received("T1", 5, attempt.id);

    expect(ledger.hint(hint)).toBe("asked");
    const { subject } = ledger.notice;
    expect(ledger.notice).toMatchObject({ orderId: attempt.orderId, dealtAt: null, subject: expect.any(String) });
    expect(ledger.written("task", ledger.last)).toMatchObject([
      { queue: "lookup:plain", key: subject, runAt: START, payload: { why: "Nothing signs it.", since: START } },
    ]);
    expect(check(ledger, hint)).toEqual({ confirmed: false, attempt });
    expect(ledger.last).toEqual([]);

    ledger.lookup(received("T1", 100, attempt.id));
    expect(check(ledger, hint, "Too late.").confirmed).toBe(true);
    expect(ledger.last).toEqual([{ type: "release_notices", subject, outcome: "confirmed" }]);
    expect(ledger.hint(hint)).toBe("duplicate");
    expect(ledger.hint(received(null, null, attempt.id))).toBe("duplicate");
    expect(ledger.hint(received("T2", 100, attempt.id))).toBe("asked");
    expect(ledger.balances).toEqual({ provider: -100, sales: 100 });
  });

  test.for(["failed", "pending"])("that says %s only makes the lookup due, while there is one", (kind) => {
    const ledger = ordered();
    const { id, orderId } = ledger.attempt("A1");
    expect(ledger.hint({ kind, reference: id })).toBe("asked");
    expect(ledger.notice).toMatchObject({ orderId, subject: null });
    expect(ledger.last[0].row).toEqual({ queue: "lookup:plain", key: `poll/${id}`, payload: null, runAt: START });
    ledger.decide({ type: "stopAsking", id });
    expect(ledger.hint({ kind, reference: id })).toBe("ignored");
    expect(ledger.hint({ kind })).toBe("ignored");
  });

  test("that cannot be asked about is held, until any source books what it told of", () => {
    const ledger = ordered("mute");
    const { id } = ledger.attempt("A1");
    expect(ledger.hint(received("T1", 100))).toBe("held");
    ledger.hint(received(null, 100, id));
    ledger.hint(received(null, 100, "A1"));
    expect(ledger.cases).toMatchObject([
      { kind: "held_notice", account: "mute", transactionId: "T1", facts: { source: "callback" } },
      { orderReference: "A1" },
      { orderReference: null },
    ]);

    ledger.row(received("T1", 100, id));
    expect(ledger.cases).toMatchObject([{ facts: { reference: "A1" } }]);
    expect(ledger.written("release_notices").map(({ outcome }) => outcome)).toEqual(Array(4).fill("confirmed"));
  });

  test("that was given up on is asked about again when its attempt arrives", () => {
    const ledger = ordered();
    const hint = received(null, 100, null, { providerRef: "P1" });
    check(ledger, hint, "Nobody knows of it.");
    ledger.attempt("A1", { followed: true, providerRef: "P1", pollAfterMs: null });
    expect(ledger.written("task")).toMatchObject([{ key: ledger.cases[0].subject }]);
    ledger.lookup(hint);
    expect(ledger.troubles).toEqual([]);
    expect(ledger.written("task")).toHaveLength(1);
  });

  test.for(["plain", "mute"])("at the %s account that a person has dealt with stays so", (account) => {
    const ledger = ordered(account);
    const hint = received("T1", 100);
    check(ledger, hint, "Nobody knows of it.");
    ledger.resolveCases();
    ledger.hint(hint);
    check(ledger, hint, "Nobody knows of it.");
    expect(ledger.troubles).toEqual([]);
  });

  test("that was given up on is not asked about again merely because its payment came", () => {
    const ledger = ordered();
    check(ledger, refunded("R1", 30, "T1"), "Nobody knows of it.");
    ledger.callback(received("T1", 100, "A1"));
    expect(ledger.written("task")).toEqual([]);
    expect(ledger.troubles).toEqual(["held_notice"]);
  });

  test("from a sender that is now trusted is booked", () => {
    const ledger = ordered("mute");
    ledger.hint(received("T1", 100, "A1"), { doubt: "sender" });
    const { notice } = ledger;
    expect(again(ledger, notice, [received("T1", 100, "A1")])).toBe("held");
    expect(again(ledger, { ...notice, doubt: null }, [received("T1", 100, "A1")])).toBe("booked");
    expect(ledger.troubles).toEqual([]);
  });

  test("of a refund is a repeat only if its key is booked", () => {
    const ledger = ordered();
    ledger.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1")]);
    expect(ledger.hint(refunded("R1", 30, "T1"))).toBe("duplicate");
    expect(ledger.hint(refunded("R2", 30, "T1"))).toBe("asked");
    expect(ledger.hint(refunded(null, null, "T1", { inFull: true }))).toBe("asked");
    expect(ledger.callback(refunded(null, 30, "T1"))).toBe("asked");
    expect(ledger.balances).toEqual({ provider: -70, sales: 70 });
  });

  test("of a part refund with no id is confirmed by the provider's refund of that amount, and not by a person's", () => {
    const ledger = ordered("mute");
    const hint = refunded(null, 30, "T1");
    expect(check(ledger, hint).confirmed).toBe(false);
    ledger.callback([received("T1", 100, "A1"), hint]);
    ledger.recordRefund("T1", "30");
    ledger.row(refunded("R1", 10, "T1"));
    expect(check(ledger, refunded(null, null, "T1")).confirmed).toBe(false);
    expect(ledger.troubles).toEqual(["held_notice"]);
    ledger.row(refunded("R2", 30, "T1"));
    expect(ledger.troubles).toEqual([]);
  });
});

describe("a hint of a part refund with no id, after a like refund", () => {
  function second(account, more = {}) {
    const ledger = ordered(account);
    ledger.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1")]);
    ledger.now += HOUR;
    ledger.callback(refunded(null, 30, "T1", more));
    return ledger;
  }
  const asked = (ledger) => restoreReport(ledger.written("task").at(-1).payload.hint);

  test("is confirmed only by one more", () => {
    const ledger = second("plain");
    expect(check(ledger, asked(ledger), "Nobody knows of it.").confirmed).toBe(false);
    expect(ledger.troubles).toEqual(["held_notice"]);
    ledger.row(refunded("R2", 30, "T1"));
    expect(ledger.troubles).toEqual([]);
  });

  test("keeps its case when some other refund is booked", () => {
    const ledger = second("mute");
    ledger.row(refunded("R3", 10, "T1"));
    expect(ledger.troubles).toEqual(["held_notice"]);
  });

  test("is a repeat if it has that refund's time, or a later listing shows no other", () => {
    const timed = second("plain", { occurredAt: START });
    expect(check(timed, asked(timed)).confirmed).toBe(true);
    const ledger = second("plain");
    expect(
      ledger.decide({ type: "hintChecked", account: "plain", hint: asked(ledger), listedSince: true }).confirmed,
    ).toBe(true);
  });
});

describe("a signed amount in a hint", () => {
  const signed = (minor, reference, more = {}) => received(null, minor, reference, { amountSigned: true, ...more });

  test.for([
    [[80], "lookup", 80n],
    [[80, 90], "lookup", 80n],
    [[120], "lookup", 100n],
    [[null], "lookup", 100n],
    [[80], "row", 100n],
  ])("of %j makes a %s of 100 book %i", ([amounts, source, booked]) => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    for (const minor of amounts) ledger.hint(signed(minor, id));
    ledger[source](received("T1", 100, id));
    expect(ledger.payment("T1").amountMinor).toBe(booked);
  });

  test("lowers nothing if it is a refund's, the whole price, or tied to the attempt only by the URL", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    ledger.hint([signed(80, id, { kind: "refunded" }), signed(100, id), signed(80, "other", { attemptId: id })]);
    ledger.hint(signed(80, ledger.attempt("A1").id, { attemptId: id }));
    expect(ledger.get(id).ceilingMinor).toBeNull();
  });

  test("is weighed when its attempt has come meanwhile, and is a conflict if more is booked", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    check(ledger, signed(80, id));
    ledger.lookup(received("T1", 100, id));
    expect(ledger.hint(signed(80, id))).toBe("duplicate");
    expect(ledger.hint(signed(79, id))).toBe("conflict");
    expect(ledger.cases).toMatchObject([{ kind: "conflict", facts: { source: "callback" } }]);
  });
});
