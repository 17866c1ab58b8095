import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { InMemoryLedger, received, refusal, START } from "./in-memory-ledger.ts";

const STARTED = {
  type: "started",
  redirectUrl: "https://pay.example.com",
  prompt: "Dial",
  qrCode: "AA",
  details: null,
};
const REFUSED = { type: "failed", failure: { code: "provider_refused", reason: "No such number." } };

function ordered() {
  const ledger = new InMemoryLedger();
  ledger.order("A1");
  return ledger;
}
const create = (ledger, terms) => ledger.decide({ type: "createAttempt", terms });
const endStart = (ledger, { id }, result) => ledger.decide({ type: "endStart", id, result });
const stopAsking = (ledger, { id }) => ledger.decide({ type: "stopAsking", id });

describe("starting", () => {
  test("an attempt is saved with its lookup, once for each request", () => {
    const ledger = ordered();
    const terms = ledger.attemptTerms("A1", { idempotencyKey: "first" });
    const { attempt, created } = create(ledger, terms);

    expect(created).toBe(true);
    expect(attempt).toMatchObject({ status: "pending", starting: true, asking: true, currency: "XOF" });
    expect(ledger.written("task")).toEqual([
      { queue: "lookup:plain", key: `poll/${attempt.id}`, payload: null, runAt: START + MINUTE },
    ]);
    expect(create(ledger, ledger.attemptTerms("A1", { idempotencyKey: "first" }))).toEqual({ attempt, created: false });
    expect(refusal(() => create(ledger, { ...terms, requestDigest: "other" }))).toBe("idempotency_key_reused");
    expect(refusal(() => create(ledger, { ...terms, idempotencyKey: "second" }))).toBe("overloaded");
    expect(ledger.attempt("A1", { pollAfterMs: null }).asking).toBe(false);
    expect(ledger.written("task")).toHaveLength(1);
  });

  test("it asks for no more than is due, unless the shop has started it already", () => {
    const ledger = ordered();
    ledger.order("wallet", null);
    ledger.order("cancelled");
    ledger.act("cancelOrder", { reference: "cancelled" });
    ledger.callback(received("T1", 40, "A1"));

    expect(refusal(() => ledger.attempt("A1", { amountMinor: 61n }))).toBe("invalid_amount at amount");
    expect(ledger.attempt("A1", { amountMinor: 60n }).amountMinor).toBe(60n);
    expect(ledger.attempt("wallet").amountMinor).toBe(100n);
    ledger.callback(received("T2", 60, "A1"));
    expect(refusal(() => ledger.attempt("A1"))).toBe("order_closed");
    expect(refusal(() => ledger.attempt("cancelled"))).toBe("order_closed");
    expect(ledger.attempt("A1", { followed: true }).starting).toBe(false);
  });

  test("one request of the provider's is followed once", () => {
    const ledger = ordered();
    ledger.order("A2");
    const follow = (reference, more = {}) =>
      create(ledger, ledger.attemptTerms(reference, { followed: true, providerRef: "P1", ...more }));
    const { attempt } = follow("A1");

    expect(follow("A1")).toEqual({ attempt, created: false });
    expect(refusal(() => follow("A2"))).toBe("provider_ref_taken at providerRef");
    expect(refusal(() => follow("A1", { amountMinor: 5n }))).toBe("provider_ref_taken at providerRef");
  });

  test("the start's end gives it the provider's id, unless another attempt has that", () => {
    const ledger = ordered();
    const [first, second, third] = [
      ledger.attempt("A1"),
      ledger.attempt("A1"),
      ledger.attempt("A1", { providerRef: "own" }),
    ];

    expect(endStart(ledger, first, { type: "unknown" })).toEqual({ ...first, starting: false });
    expect(endStart(ledger, first, { ...STARTED, providerRef: "P1" })).toMatchObject({
      providerRef: "P1",
      qrCode: "AA",
    });
    expect(endStart(ledger, second, { ...STARTED, providerRef: "P1" }).providerRef).toBeNull();
    expect(endStart(ledger, third, { ...STARTED, providerRef: null }).providerRef).toBe("own");
    expect(refusal(() => endStart(ledger, { id: "none" }, REFUSED))).toBe("attempt_not_found");
  });

  test("a refused start fails the attempt, and the shop hears of it", () => {
    const ledger = ordered();
    const attempt = ledger.attempt("A1", { phone: "221770000001" });
    expect(endStart(ledger, attempt, REFUSED)).toMatchObject({ status: "failed", asking: false, starting: false });
    endStart(ledger, ledger.attempt("A1"), REFUSED);

    expect(ledger.events()[0]).toMatchObject({ type: "attempt.failed", orderId: attempt.orderId });
    expect(ledger.events()[0].data).toMatchObject({
      order: { reference: "A1", status: "pending", version: 1 },
      attempt: { id: attempt.id, order: "A1", amount: "100", phone: "221770000001", failure: REFUSED.failure },
    });
  });

  test("when lookups end, only a pending attempt becomes unknown, and late money still counts", () => {
    const ledger = ordered();
    const [silent, failed] = [ledger.attempt("A1"), ledger.attempt("A1")];
    endStart(ledger, failed, REFUSED);

    expect(stopAsking(ledger, silent)).toMatchObject({ status: "unknown", asking: false, starting: false });
    expect(stopAsking(ledger, failed).status).toBe("failed");
    ledger.callback(received("T1", 100, silent.id));
    expect(ledger.get(silent.id).status).toBe("succeeded");
  });
});

describe("matching by attempt", () => {
  test.for([
    ["the URL's code", ({ id }) => received("T1", 100, "A2", { attemptId: id })],
    ["its code, typed", ({ id }) => received("T1", 100, ` ${id.toLowerCase()}`, { typed: true })],
    ["the provider's id", () => received("T1", 100, "A2", { providerRef: "P1" })],
    ["the reference that it was started with", () => received("T1", 100, "P1")],
  ])("%s finds it", ([, report]) => {
    const ledger = ordered();
    ledger.order("A2");
    const attempt = ledger.attempt("A1", { providerRef: "P1" });

    ledger.callback(report(attempt));

    expect(ledger.payment("T1")).toMatchObject({ orderReference: "A1", attemptId: attempt.id });
    expect(ledger.get(attempt.id)).toMatchObject({
      status: "succeeded",
      asking: false,
      paymentId: ledger.payment("T1").id,
    });
  });

  test("neither another account nor a typed provider's id finds it", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1", { providerRef: "P1" });
    ledger.callback(received("T1", 100, id), { account: "mute" });
    ledger.callback(received("T2", 100, "P1", { typed: true }));
    expect(ledger.balances).toEqual({ provider: -200, unmatched: 200 });
  });

  test("two transaction ids for one attempt are two payments, and it keeps the first", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    ledger.callback([received("T1", 100, id), received("T2", 100, id)]);
    expect(ledger.balances).toEqual({ provider: -200, sales: 100, owed: 100 });
    expect(ledger.get(id).paymentId).toBe(ledger.payment("T1").id);
  });

  test.for(["providerRef", "transactionId"])("a payment known by its %s is found by its attempt, days later", (id) => {
    const ledger = ordered();
    ledger.callback(received(null, 100, null, { [id]: "P1" }));
    ledger.now += 3 * DAY;
    ledger.order("A2");
    const attempt = ledger.attempt("A2");

    expect(endStart(ledger, attempt, { ...STARTED, providerRef: "P1" }).status).toBe("succeeded");
    expect(ledger.payments).toMatchObject([{ orderReference: "A2", attemptId: attempt.id }]);
    expect(ledger.troubles).toEqual([]);
  });

  test("a payment on one order whose attempt was for another is a conflict, told once", () => {
    const ledger = ordered();
    ledger.order("A2");
    ledger.callback([received("T1", 100, "A1", { providerRef: "P1" }), received("T2", 5, "A2", { providerRef: "P2" })]);
    ledger.attempt("A2", { followed: true, providerRef: "P2", amountMinor: 5n });
    expect(ledger.troubles).toEqual([]);
    ledger.attempt("A2", { followed: true, providerRef: "P1" });

    expect(ledger.cases).toMatchObject([
      { kind: "conflict", account: "plain", transactionId: "T1", orderReference: "A1", amountMinor: 100n },
    ]);
    expect(ledger.cases[0].facts).toMatchObject({ reported: "received" });
    ledger.row(received("T1", 100, "A1", { providerRef: "P1" }));
    expect(ledger.last).toEqual([]);
  });

  test("one payment does not succeed two attempts, and a cancelled order's attempt is no conflict", () => {
    const ledger = ordered();
    const [first, second] = [ledger.attempt("A1"), ledger.attempt("A1")];
    ledger.act("cancelOrder", { reference: "A1" });
    ledger.callback([received("T1", 100), received("T1", 100, first.id), received("T1", 100, second.id)]);
    expect(ledger.all("attempts").map(({ status }) => status)).toEqual(["succeeded", "pending"]);
    expect(ledger.cases).toMatchObject([{ kind: "unmatched" }]);
  });

  test("a source with no amount books the attempt's, which a later source may contradict", () => {
    const ledger = ordered();
    ledger.attempt("A1", { providerRef: "P1" });
    ledger.now += HOUR;
    ledger.lookup(received(null, null, null, { providerRef: "P1" }));
    expect(ledger.payments).toMatchObject([{ amountMinor: 100n, paidAt: START, seenAt: ledger.now, source: "lookup" }]);
    expect(ledger.callback(received("T1", 90, null, { providerRef: "P1" }))).toBe("conflict");
  });

  test("a payment with no amount waits for the attempt that gives it", () => {
    const ledger = ordered();
    expect(ledger.callback(received(null, null, null, { providerRef: "P1" }))).toBe("held");
    expect(ledger.troubles).toEqual(["amount_unknown"]);
    ledger.now += HOUR;
    ledger.attempt("A1", { followed: true, providerRef: "P1" });
    expect(ledger.payments).toMatchObject([{ amountMinor: 100n, orderReference: "A1", paidAt: START }]);
    expect(ledger.troubles).toEqual([]);
  });
});

describe("failed and pending reports", () => {
  const failed = (reference, more = {}) => ({ kind: "failed", reference, ...more });

  test("change only the attempt, and neither block nor undo a success", () => {
    const ledger = ordered();
    const { id, orderId } = ledger.attempt("A1");
    expect(ledger.callback(failed("A1"))).toBe("ignored");
    expect(ledger.callback({ kind: "pending", reference: id, money: { minor: 0n, currency: "XOF" } })).toBe("pending");
    expect(ledger.get(id).status).toBe("pending");
    expect(ledger.notice.orderId).toBe(orderId);

    expect(ledger.callback(failed(id, { reason: "No funds." }))).toBe("failed");
    expect(ledger.get(id)).toMatchObject({ asking: false, failure: { code: "payment_failed", reason: "No funds." } });
    ledger.row(failed(id, { retryable: true }));
    expect(ledger.last).toEqual([]);
    ledger.callback([received("T1", 100, id), failed(id)]);
    expect(ledger.get(id)).toMatchObject({ status: "succeeded", failure: null });
    expect(ledger.events().map(({ type }) => type)).toEqual(["attempt.failed", "payment.applied", "order.paid"]);
  });

  test("lookups go on while the customer can try again", () => {
    const ledger = ordered();
    const { id } = ledger.attempt("A1");
    ledger.callback(failed(id, { retryable: true }));
    expect(ledger.get(id)).toMatchObject({ status: "failed", asking: true });
    ledger.callback(failed(id));
    expect(ledger.get(id)).toMatchObject({ status: "failed", asking: false });
  });
});
