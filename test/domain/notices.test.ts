import { describe, expect, test } from "vitest";
import { restoreReport } from "../../src/domain/stored-report.ts";
import { HOUR } from "../../src/domain/time.ts";
import { Desk, francs, received, refunded, START } from "./desk.ts";

function ordered(account = "plain") {
  const desk = new Desk(account);
  desk.order("A1");
  return desk;
}
const check = (desk, hint, giveUp?) => desk.settle({ type: "hintChecked", account: desk.account, hint, giveUp });
const again = (desk, notice, contents) => desk.settle({ type: "noticeAgain", notice, contents });
const alert = (about, id, more = {}) => ({ kind: "alert", about, id, detail: "Look.", ...more });

describe("a notice", () => {
  test("is stored with the outcome that matters most among its readings", () => {
    const desk = ordered();
    const failed = { kind: "failed", reference: desk.attempt("A1").id };
    expect(desk.callback([])).toBe("ignored");
    expect(desk.callback([failed, { kind: "pending" }])).toBe("failed");
    expect(desk.callback([failed, received("T1", 100, "A1")])).toBe("booked");
    expect(desk.callback([received("T2", 5), refunded("R1", 5, "T9")])).toBe("held");
  });

  test("is filed under its attempt's order, unless its payment has one", () => {
    const desk = ordered();
    const { id: attemptId, orderId } = desk.attempt("A1");
    const other = desk.order("A2");
    expect(desk.callback({ noAnswer: "Timed out." }, { attemptId })).toBe("no_answer");
    expect(desk.notice).toMatchObject({ orderId, paymentId: null, detail: "Timed out.", dealtAt: START });
    desk.callback(received("T1", 100, "A2"), { attemptId, detail: "As it came." });
    expect(desk.notice).toMatchObject({ orderId: other.id, detail: "As it came." });
  });

  test("that cannot be read is a case for each body, and is booked as of its arrival once it can", () => {
    const desk = new Desk();
    const unreadable = { unreadable: "No amount." };
    for (const body of ["first", "x".repeat(3000), "first"])
      expect(desk.callback(unreadable, { body })).toBe("unreadable");
    expect(desk.cases).toMatchObject([
      { kind: "unreadable", account: "plain", facts: { body: "first" } },
      { facts: { body: "x".repeat(2000) } },
    ]);
    const { notice } = desk;
    desk.now += HOUR;
    desk.order("A1");
    expect(again(desk, notice, unreadable)).toBe("unreadable");
    expect(desk.last).toEqual([]);

    expect(again(desk, notice, [received("T1", 100, "A1", { typed: true })])).toBe("booked");
    expect(desk.troubles).toEqual(["unreadable", "unmatched: too_early"]);
    expect(desk.last.at(-1)).toEqual({ type: "release_notices", subject: notice.subject, outcome: "booked" });
  });

  test("that is judged again into another case goes on waiting", () => {
    const desk = ordered();
    desk.callback({ unreadable: "No amount." });
    expect(again(desk, desk.notice, [refunded("R1", 30, "T1")])).toBe("held");
    expect(desk.troubles).toEqual(["refund_without_payment"]);
    expect(desk.notice).toMatchObject({ subject: desk.cases[0].subject, dealtAt: null, receivedAt: START });
  });

  test.for([
    ["a faulty report", [received("T1", 100, "A1", { mode: "live" }), received("T2", 0)]],
    ["an alert", [alert("dispute", "D1")]],
    ["a held refund", [refunded("R1", 30, "T9")]],
    ["an unreadable body", { unreadable: "No amount." }],
  ])("of %s opens no second case once its account is renamed", ([, contents]) => {
    const desk = ordered();
    desk.callback(contents);
    desk.resolveCases();
    desk.callback(contents, { account: "renamed" });
    expect(desk.troubles).toEqual([]);
  });

  test("of the other mode never credits", () => {
    const desk = ordered();
    const mode = "live";
    const { id } = desk.attempt("A1");
    expect(desk.callback(received("T1", 100, "A1", { mode }))).toBe("wrong_mode");
    expect(desk.callback(refunded("R1", 100, "T1", { mode }))).toBe("wrong_mode");
    expect(desk.callback({ kind: "failed", reference: id, mode })).toBe("ignored");
    expect(desk.callback(alert("dispute", "D1", { mode }))).toBe("ignored");
    expect(desk.troubles).toEqual(["wrong_mode", "wrong_mode"]);
    expect(desk.balances).toEqual({});
  });

  test.for([
    received("x".repeat(256), 100),
    received("T1", 100, null, { providerRef: "x".repeat(256) }),
    received("T1", 0),
    received(null, 100, "A1"),
    refunded("R1", null, "T1"),
  ])("whose report the rules cannot rely on is a case (%#)", (report) => {
    const desk = ordered();
    expect(desk.callback(report)).toBe("unreadable");
    expect(desk.troubles).toEqual(["unreadable"]);
    expect(desk.balances).toEqual({});
  });

  test.for([
    ["a payment", received(null, 30, "A1"), "unreadable"],
    ["a part refund", refunded(null, 30, "T1"), "held_notice"],
  ])("of %s with no id may be new money, so it opens its case again", ([, report, kind]) => {
    const desk = ordered("mute");
    desk.callback([received("T1", 100, "A1"), report, received("T9", 0)]);
    desk.resolveCases();
    desk.row(report);
    desk.callback(received("T9", 0));
    expect(desk.troubles).toEqual([]);
    desk.callback(report);
    expect(desk.troubles).toEqual([kind]);
  });

  test.for(["reference", "name", "phone", "email"])("with a long %s costs no payment", (field) => {
    const desk = new Desk();
    const { reference, ...payer } = { reference: "r", name: "n", phone: "p", email: "e", [field]: "x".repeat(257) };
    desk.order("x".repeat(255));
    desk.callback(received("T".repeat(255), 100, reference, { payer, occurredAt: 5 }));

    const [{ payerName: name, payerPhone: phone, payerEmail: email, ...payment }] = desk.payments;
    expect({ reference: payment.reference, name, phone, email }).toEqual({
      reference,
      ...payer,
      [field]: "x".repeat(256),
    });
    expect(payment).toMatchObject({ state: "unmatched", paidAt: 5 });
  });

  test("with a long reason keeps its start", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1");
    desk.callback({ kind: "failed", reference: id, reason: "x".repeat(257) });
    expect(desk.get(id).failure.reason).toHaveLength(256);
  });

  test.for([NaN, 0, -1, 0.5, Date.UTC(9999, 0)])("with the time %d costs no payment, and no match", (occurredAt) => {
    const desk = ordered();
    desk.row(received("T1", 100, "A1", { occurredAt }));
    expect(desk.payments).toMatchObject([{ paidAt: START, seenAt: START, timeAssumed: true, state: "applied" }]);
  });
});

describe("an alert", () => {
  test("opens one case for each id, about its payment, and moves no money", () => {
    const desk = ordered();
    desk.callback(received("T1", 100, "A1"));
    const dispute = alert("dispute", "T1", { transactionId: "T1", money: francs(100) });
    expect(desk.callback(dispute)).toBe("alert");
    desk.row(dispute);
    desk.callback([alert("dispute", "D2"), alert("unexplained", "U1", { transactionId: "T1" })]);

    const paymentId = desk.payment("T1").id;
    expect(desk.cases).toMatchObject([
      { kind: "dispute", paymentId, orderReference: "A1", amountMinor: 100n, facts: { id: "T1" } },
      { kind: "dispute", paymentId: null },
      { kind: "unexplained" },
    ]);
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
  });

  test("about a row that is not understood is explained by its payment, before or after", () => {
    const desk = ordered();
    desk.row(alert("unexplained", "T1", { transactionId: "T1" }));
    expect(desk.troubles).toEqual(["unexplained"]);
    desk.callback(received("T1", 100, "A1"));
    expect(desk.troubles).toEqual([]);
    expect(desk.row(alert("unexplained", "T1", { transactionId: "T1" }))).toBe("duplicate");
  });
});

describe("a hint", () => {
  test("claims no key and supplies no fact: only the lookup's answer books", () => {
    const desk = ordered();
    const attempt = desk.attempt("A1");
    const hint = received("T1", 5, attempt.id);

    expect(desk.hint(hint)).toBe("asked");
    const { subject } = desk.notice;
    expect(desk.notice).toMatchObject({ orderId: attempt.orderId, dealtAt: null, subject: expect.any(String) });
    expect(desk.written("task", desk.last)).toMatchObject([
      { queue: "lookup:plain", key: subject, runAt: START, payload: { why: "Nothing signs it.", since: START } },
    ]);
    expect(check(desk, hint)).toEqual({ confirmed: false, attempt });
    expect(desk.last).toEqual([]);

    desk.lookup(received("T1", 100, attempt.id));
    expect(check(desk, hint, "Too late.").confirmed).toBe(true);
    expect(desk.last).toEqual([{ type: "release_notices", subject, outcome: "confirmed" }]);
    expect(desk.hint(hint)).toBe("duplicate");
    expect(desk.hint(received(null, null, attempt.id))).toBe("duplicate");
    expect(desk.hint(received("T2", 100, attempt.id))).toBe("asked");
    expect(desk.balances).toEqual({ provider: -100, sales: 100 });
  });

  test.for(["failed", "pending"])("that says %s only makes the lookup due, while there is one", (kind) => {
    const desk = ordered();
    const { id, orderId } = desk.attempt("A1");
    expect(desk.hint({ kind, reference: id })).toBe("asked");
    expect(desk.notice).toMatchObject({ orderId, subject: null });
    expect(desk.last[0].row).toEqual({ queue: "lookup:plain", key: `poll/${id}`, payload: null, runAt: START });
    desk.settle({ type: "stopAsking", id });
    expect(desk.hint({ kind, reference: id })).toBe("ignored");
    expect(desk.hint({ kind })).toBe("ignored");
  });

  test("that cannot be asked about is held, until any source books what it told of", () => {
    const desk = ordered("mute");
    const { id } = desk.attempt("A1");
    expect(desk.hint(received("T1", 100))).toBe("held");
    desk.hint(received(null, 100, id));
    desk.hint(received(null, 100, "A1"));
    expect(desk.cases).toMatchObject([
      { kind: "held_notice", account: "mute", transactionId: "T1", facts: { source: "callback" } },
      { orderReference: "A1" },
      { orderReference: null },
    ]);

    desk.row(received("T1", 100, id));
    expect(desk.cases).toMatchObject([{ facts: { reference: "A1" } }]);
    expect(desk.written("release_notices").map(({ outcome }) => outcome)).toEqual(Array(4).fill("confirmed"));
  });

  test("that was given up on is asked about again when its attempt arrives", () => {
    const desk = ordered();
    const hint = received(null, 100, null, { providerRef: "P1" });
    check(desk, hint, "Nobody knows of it.");
    desk.attempt("A1", { followed: true, providerRef: "P1", pollAfterMs: null });
    expect(desk.written("task")).toMatchObject([{ key: desk.cases[0].subject }]);
    desk.lookup(hint);
    expect(desk.troubles).toEqual([]);
    expect(desk.written("task")).toHaveLength(1);
  });

  test.for(["plain", "mute"])("at the %s account that a person has dealt with stays so", (account) => {
    const desk = ordered(account);
    const hint = received("T1", 100);
    check(desk, hint, "Nobody knows of it.");
    desk.resolveCases();
    desk.hint(hint);
    check(desk, hint, "Nobody knows of it.");
    expect(desk.troubles).toEqual([]);
  });

  test("that was given up on is not asked about again merely because its payment came", () => {
    const desk = ordered();
    check(desk, refunded("R1", 30, "T1"), "Nobody knows of it.");
    desk.callback(received("T1", 100, "A1"));
    expect(desk.written("task")).toEqual([]);
    expect(desk.troubles).toEqual(["held_notice"]);
  });

  test("from a sender that is now trusted is booked", () => {
    const desk = ordered("mute");
    desk.hint(received("T1", 100, "A1"), { doubt: "sender" });
    const { notice } = desk;
    expect(again(desk, notice, [received("T1", 100, "A1")])).toBe("held");
    expect(again(desk, { ...notice, doubt: null }, [received("T1", 100, "A1")])).toBe("booked");
    expect(desk.troubles).toEqual([]);
  });

  test("of a refund is a repeat only if its key is booked", () => {
    const desk = ordered();
    desk.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1")]);
    expect(desk.hint(refunded("R1", 30, "T1"))).toBe("duplicate");
    expect(desk.hint(refunded("R2", 30, "T1"))).toBe("asked");
    expect(desk.hint(refunded(null, null, "T1", { inFull: true }))).toBe("asked");
    expect(desk.callback(refunded(null, 30, "T1"))).toBe("asked");
    expect(desk.balances).toEqual({ provider: -70, sales: 70 });
  });

  test("of a part refund with no id is confirmed by the provider's refund of that amount, and not by a person's", () => {
    const desk = ordered("mute");
    const hint = refunded(null, 30, "T1");
    expect(check(desk, hint).confirmed).toBe(false);
    desk.callback([received("T1", 100, "A1"), hint]);
    desk.recordRefund("T1", "30");
    desk.row(refunded("R1", 10, "T1"));
    expect(check(desk, refunded(null, null, "T1")).confirmed).toBe(false);
    expect(desk.troubles).toEqual(["held_notice"]);
    desk.row(refunded("R2", 30, "T1"));
    expect(desk.troubles).toEqual([]);
  });
});

describe("a hint of a part refund with no id, after a like refund", () => {
  function second(account, more = {}) {
    const desk = ordered(account);
    desk.callback([received("T1", 100, "A1"), refunded("R1", 30, "T1")]);
    desk.now += HOUR;
    desk.callback(refunded(null, 30, "T1", more));
    return desk;
  }
  const asked = (desk) => restoreReport(desk.written("task").at(-1).payload.hint);

  test("is confirmed only by one more", () => {
    const desk = second("plain");
    expect(check(desk, asked(desk), "Nobody knows of it.").confirmed).toBe(false);
    expect(desk.troubles).toEqual(["held_notice"]);
    desk.row(refunded("R2", 30, "T1"));
    expect(desk.troubles).toEqual([]);
  });

  test("keeps its case when some other refund is booked", () => {
    const desk = second("mute");
    desk.row(refunded("R3", 10, "T1"));
    expect(desk.troubles).toEqual(["held_notice"]);
  });

  test("is a repeat if it has that refund's time, or a later listing shows no other", () => {
    const timed = second("plain", { occurredAt: START });
    expect(check(timed, asked(timed)).confirmed).toBe(true);
    const desk = second("plain");
    expect(desk.settle({ type: "hintChecked", account: "plain", hint: asked(desk), listedSince: true }).confirmed).toBe(
      true,
    );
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
    const desk = ordered();
    const { id } = desk.attempt("A1");
    for (const minor of amounts) desk.hint(signed(minor, id));
    desk[source](received("T1", 100, id));
    expect(desk.payment("T1").amountMinor).toBe(booked);
  });

  test("lowers nothing if it is a refund's, the whole price, or tied to the attempt only by the URL", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1");
    desk.hint([signed(80, id, { kind: "refunded" }), signed(100, id), signed(80, "other", { attemptId: id })]);
    desk.hint(signed(80, desk.attempt("A1").id, { attemptId: id }));
    expect(desk.get(id).ceilingMinor).toBeNull();
  });

  test("is weighed when its attempt has come meanwhile, and is a conflict if more is booked", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1");
    check(desk, signed(80, id));
    desk.lookup(received("T1", 100, id));
    expect(desk.hint(signed(80, id))).toBe("duplicate");
    expect(desk.hint(signed(79, id))).toBe("conflict");
    expect(desk.cases).toMatchObject([{ kind: "conflict", facts: { source: "callback" } }]);
  });
});
