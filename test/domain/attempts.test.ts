import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Desk, received, refusal, START } from "./desk.ts";

const STARTED = {
  type: "started",
  redirectUrl: "https://pay.example.com",
  prompt: "Dial",
  qrCode: "AA",
  details: null,
};
const REFUSED = { type: "failed", failure: { code: "provider_refused", reason: "No such number." } };

function ordered() {
  const desk = new Desk();
  desk.order("A1");
  return desk;
}
const create = (desk, terms) => desk.settle({ type: "createAttempt", terms });
const endStart = (desk, { id }, result) => desk.settle({ type: "endStart", id, result });
const stopAsking = (desk, { id }) => desk.settle({ type: "stopAsking", id });

describe("starting", () => {
  test("an attempt is saved with its lookup, once for each request", () => {
    const desk = ordered();
    const terms = desk.attemptTerms("A1", { idempotencyKey: "first" });
    const { attempt, created } = create(desk, terms);

    expect(created).toBe(true);
    expect(attempt).toMatchObject({ status: "pending", starting: true, asking: true, currency: "XOF" });
    expect(desk.written("task")).toEqual([
      { queue: "lookup:plain", key: `poll/${attempt.id}`, payload: null, runAt: START + MINUTE },
    ]);
    expect(create(desk, desk.attemptTerms("A1", { idempotencyKey: "first" }))).toEqual({ attempt, created: false });
    expect(refusal(() => create(desk, { ...terms, requestDigest: "other" }))).toBe("idempotency_key_reused");
    expect(refusal(() => create(desk, { ...terms, idempotencyKey: "second" }))).toBe("overloaded");
    expect(desk.attempt("A1", { pollAfterMs: null }).asking).toBe(false);
    expect(desk.written("task")).toHaveLength(1);
  });

  test("it asks for no more than is due, unless the shop has started it already", () => {
    const desk = ordered();
    desk.order("wallet", null);
    desk.order("cancelled");
    desk.act("cancelOrder", { reference: "cancelled" });
    desk.callback(received("T1", 40, "A1"));

    expect(refusal(() => desk.attempt("A1", { amountMinor: 61n }))).toBe("invalid_amount at amount");
    expect(desk.attempt("A1", { amountMinor: 60n }).amountMinor).toBe(60n);
    expect(desk.attempt("wallet").amountMinor).toBe(100n);
    desk.callback(received("T2", 60, "A1"));
    expect(refusal(() => desk.attempt("A1"))).toBe("order_closed");
    expect(refusal(() => desk.attempt("cancelled"))).toBe("order_closed");
    expect(desk.attempt("A1", { followed: true }).starting).toBe(false);
  });

  test("one request of the provider's is followed once", () => {
    const desk = ordered();
    desk.order("A2");
    const follow = (reference, more = {}) =>
      create(desk, desk.attemptTerms(reference, { followed: true, providerRef: "P1", ...more }));
    const { attempt } = follow("A1");

    expect(follow("A1")).toEqual({ attempt, created: false });
    expect(refusal(() => follow("A2"))).toBe("provider_ref_taken at providerRef");
    expect(refusal(() => follow("A1", { amountMinor: 5n }))).toBe("provider_ref_taken at providerRef");
  });

  test("the start's end gives it the provider's id, unless another attempt has that", () => {
    const desk = ordered();
    const [first, second, third] = [desk.attempt("A1"), desk.attempt("A1"), desk.attempt("A1", { providerRef: "own" })];

    expect(endStart(desk, first, { type: "unknown" })).toEqual({ ...first, starting: false });
    expect(endStart(desk, first, { ...STARTED, providerRef: "P1" })).toMatchObject({ providerRef: "P1", qrCode: "AA" });
    expect(endStart(desk, second, { ...STARTED, providerRef: "P1" }).providerRef).toBeNull();
    expect(endStart(desk, third, { ...STARTED, providerRef: null }).providerRef).toBe("own");
    expect(refusal(() => endStart(desk, { id: "none" }, REFUSED))).toBe("attempt_not_found");
  });

  test("a refused start fails the attempt, and the shop hears of it", () => {
    const desk = ordered();
    const attempt = desk.attempt("A1", { phone: "221770000001" });
    expect(endStart(desk, attempt, REFUSED)).toMatchObject({ status: "failed", asking: false, starting: false });
    endStart(desk, desk.attempt("A1"), REFUSED);

    expect(desk.events()[0]).toMatchObject({ type: "attempt.failed", orderId: attempt.orderId });
    expect(desk.events()[0].data).toMatchObject({
      order: { reference: "A1", status: "pending", version: 1 },
      attempt: { id: attempt.id, order: "A1", amount: "100", phone: "221770000001", failure: REFUSED.failure },
    });
  });

  test("when lookups end, only a pending attempt becomes unknown, and late money still counts", () => {
    const desk = ordered();
    const [silent, failed] = [desk.attempt("A1"), desk.attempt("A1")];
    endStart(desk, failed, REFUSED);

    expect(stopAsking(desk, silent)).toMatchObject({ status: "unknown", asking: false, starting: false });
    expect(stopAsking(desk, failed).status).toBe("failed");
    desk.callback(received("T1", 100, silent.id));
    expect(desk.get(silent.id).status).toBe("succeeded");
  });
});

describe("matching by attempt", () => {
  test.for([
    ["the URL's code", ({ id }) => received("T1", 100, "A2", { attemptId: id })],
    ["its code, typed", ({ id }) => received("T1", 100, ` ${id.toLowerCase()}`, { typed: true })],
    ["the provider's id", () => received("T1", 100, "A2", { providerRef: "P1" })],
    ["the reference that it was started with", () => received("T1", 100, "P1")],
  ])("%s finds it", ([, report]) => {
    const desk = ordered();
    desk.order("A2");
    const attempt = desk.attempt("A1", { providerRef: "P1" });

    desk.callback(report(attempt));

    expect(desk.payment("T1")).toMatchObject({ orderReference: "A1", attemptId: attempt.id });
    expect(desk.get(attempt.id)).toMatchObject({
      status: "succeeded",
      asking: false,
      paymentId: desk.payment("T1").id,
    });
  });

  test("neither another account nor a typed provider's id finds it", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1", { providerRef: "P1" });
    desk.callback(received("T1", 100, id), { account: "mute" });
    desk.callback(received("T2", 100, "P1", { typed: true }));
    expect(desk.balances).toEqual({ provider: -200, unmatched: 200 });
  });

  test("two transaction ids for one attempt are two payments, and it keeps the first", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1");
    desk.callback([received("T1", 100, id), received("T2", 100, id)]);
    expect(desk.balances).toEqual({ provider: -200, sales: 100, owed: 100 });
    expect(desk.get(id).paymentId).toBe(desk.payment("T1").id);
  });

  test.for(["providerRef", "transactionId"])("a payment known by its %s is found by its attempt, days later", (id) => {
    const desk = ordered();
    desk.callback(received(null, 100, null, { [id]: "P1" }));
    desk.now += 3 * DAY;
    desk.order("A2");
    const attempt = desk.attempt("A2");

    expect(endStart(desk, attempt, { ...STARTED, providerRef: "P1" }).status).toBe("succeeded");
    expect(desk.payments).toMatchObject([{ orderReference: "A2", attemptId: attempt.id }]);
    expect(desk.troubles).toEqual([]);
  });

  test("a payment on one order whose attempt was for another is a conflict, told once", () => {
    const desk = ordered();
    desk.order("A2");
    desk.callback([received("T1", 100, "A1", { providerRef: "P1" }), received("T2", 5, "A2", { providerRef: "P2" })]);
    desk.attempt("A2", { followed: true, providerRef: "P2", amountMinor: 5n });
    expect(desk.troubles).toEqual([]);
    desk.attempt("A2", { followed: true, providerRef: "P1" });

    expect(desk.cases).toMatchObject([
      { kind: "conflict", account: "plain", transactionId: "T1", orderReference: "A1", amountMinor: 100n },
    ]);
    expect(desk.cases[0].facts).toMatchObject({ reported: "received" });
    desk.row(received("T1", 100, "A1", { providerRef: "P1" }));
    expect(desk.last).toEqual([]);
  });

  test("one payment does not succeed two attempts, and a cancelled order's attempt is no conflict", () => {
    const desk = ordered();
    const [first, second] = [desk.attempt("A1"), desk.attempt("A1")];
    desk.act("cancelOrder", { reference: "A1" });
    desk.callback([received("T1", 100), received("T1", 100, first.id), received("T1", 100, second.id)]);
    expect(desk.all("attempts").map(({ status }) => status)).toEqual(["succeeded", "pending"]);
    expect(desk.cases).toMatchObject([{ kind: "unmatched" }]);
  });

  test("a source with no amount books the attempt's, which a later source may contradict", () => {
    const desk = ordered();
    desk.attempt("A1", { providerRef: "P1" });
    desk.now += HOUR;
    desk.lookup(received(null, null, null, { providerRef: "P1" }));
    expect(desk.payments).toMatchObject([{ amountMinor: 100n, paidAt: START, seenAt: desk.now, source: "lookup" }]);
    expect(desk.callback(received("T1", 90, null, { providerRef: "P1" }))).toBe("conflict");
  });

  test("a payment with no amount waits for the attempt that gives it", () => {
    const desk = ordered();
    expect(desk.callback(received(null, null, null, { providerRef: "P1" }))).toBe("held");
    expect(desk.troubles).toEqual(["amount_unknown"]);
    desk.now += HOUR;
    desk.attempt("A1", { followed: true, providerRef: "P1" });
    expect(desk.payments).toMatchObject([{ amountMinor: 100n, orderReference: "A1", paidAt: START }]);
    expect(desk.troubles).toEqual([]);
  });
});

describe("failed and pending reports", () => {
  const failed = (reference, more = {}) => ({ kind: "failed", reference, ...more });

  test("change only the attempt, and neither block nor undo a success", () => {
    const desk = ordered();
    const { id, orderId } = desk.attempt("A1");
    expect(desk.callback(failed("A1"))).toBe("ignored");
    expect(desk.callback({ kind: "pending", reference: id, money: { minor: 0n, currency: "XOF" } })).toBe("pending");
    expect(desk.get(id).status).toBe("pending");
    expect(desk.notice.orderId).toBe(orderId);

    expect(desk.callback(failed(id, { reason: "No funds." }))).toBe("failed");
    expect(desk.get(id)).toMatchObject({ asking: false, failure: { code: "payment_failed", reason: "No funds." } });
    desk.row(failed(id, { retryable: true }));
    expect(desk.last).toEqual([]);
    desk.callback([received("T1", 100, id), failed(id)]);
    expect(desk.get(id)).toMatchObject({ status: "succeeded", failure: null });
    expect(desk.events().map(({ type }) => type)).toEqual(["attempt.failed", "payment.applied", "order.paid"]);
  });

  test("lookups go on while the customer can try again", () => {
    const desk = ordered();
    const { id } = desk.attempt("A1");
    desk.callback(failed(id, { retryable: true }));
    expect(desk.get(id)).toMatchObject({ status: "failed", asking: true });
    desk.callback(failed(id));
    expect(desk.get(id)).toMatchObject({ status: "failed", asking: false });
  });
});
