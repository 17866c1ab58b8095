import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { wave } from "../../src/providers/wave/index.ts";
import { attemptOf, authenticate, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

// Each was computed with `openssl dgst -sha256 -hmac right`, over the digits of its time and then the body, if any.
const BODY = '{"type": "test.test_event"}';
const FRESH = "t=1772663400,v1=af888fc3294020d33e4170150fd49fe366d720f67f42df52dd4fcbe85e7b1a6a";
const OLD = "t=1772663100,v1=088890ea4e858ee119fb21af941f978bff23cbf9f99eeca3313ce1909345964c";
const STALE = "t=1772663099,v1=26abf8de1b2825b96eca6312b6b9abe1fb4330eda98bfb7dbc74eb535142a7ca";
const WITH_SEPARATOR = "t=1772663400,v1=8375b96de61eb0107a54c71d4d8bf28a33ee36ca28f1e16a39de754366372467";
const NO_BODY = "t=1772663400,v1=72deb6aae82be87c3d0b63a88599045e46b462f7340c06bcee5aca58286368ee";

const SETTINGS = { webhookSecret: "right", apiKey: "wave_sn_prod_1" };
const PAID = {
  id: "cos-1",
  amount: "5000",
  currency: "XOF",
  client_reference: CODE,
  checkout_status: "complete",
  payment_status: "succeeded",
  transaction_id: "TQ7",
};
const ROW = { timestamp: "2026-03-04T12:00:00Z", transaction_id: "T_1", amount: "4950", fee: "50", currency: "XOF" };
const REQUEST = { money: money(5000, "XOF"), returnUrl: "https://shop.example.com/back" };

const open = (...replies) => scriptedAccount(wave, SETTINGS, ...replies);
const page = (items, cursor) => [200, { items, page_info: { has_next_page: Boolean(cursor), end_cursor: cursor } }];

describe("callbacks", () => {
  test.for([
    ["a fresh signature", { "wave-signature": FRESH }, "proven"],
    ["one five minutes old", { "wave-signature": OLD }, "proven"],
    ["the second of two", { "wave-signature": FRESH.replace(",", ",v1=00,") }, "proven"],
    ["a stale one", { "wave-signature": STALE }, "hint"],
    ["a stale one under a new time", { "wave-signature": STALE.replace(/\d+/, NOW / 1000) }, "rejected"],
    ["Stripe's way of signing", { "wave-signature": WITH_SEPARATOR }, "rejected"],
    ["the shared secret", { authorization: "Bearer right" }, "hint"],
    ["a wrong shared secret", { authorization: "Bearer wrong" }, "rejected"],
    ["no credentials", {}, "rejected"],
  ])("authenticates or rejects %s", ([, headers, trust]) => {
    expect(authenticate(wave, SETTINGS, BODY, headers)).toBe(trust);
  });

  test("a QR payment counts before its fee, under the field that the shop names", () => {
    const data = { id: "T_1", amount: "4950", fee: "50", currency: "XOF", custom_fields: { account: "kdr 482" } };
    const body = bodyOf({ type: "merchant.payment_received", data });

    expect(wave.read(body, { referenceField: "account" })).toMatchObject([
      { money: money(5000, "XOF"), fee: money(50, "XOF"), reference: "kdr 482", typed: true },
    ]);
    expect(wave.read(body, {})).toMatchObject([{ reference: null }]);
  });

  test("a failed payment leaves the session payable", () => {
    const body = bodyOf({ type: "checkout.session.payment_failed", data: { id: "cos-1" } });

    expect(wave.read(body, null)).toMatchObject([{ kind: "failed", providerRef: "cos-1", retryable: true }]);
  });

  test("a paid session needs its transaction id", () => {
    const body = bodyOf({ type: "checkout.session.completed", data: { ...PAID, transaction_id: null } });

    expect(() => wave.read(body, null)).toThrow(/transaction_id/);
  });
});

describe("starting", () => {
  test("opens a checkout session under the attempt's code", async () => {
    const api = await open([200, { id: "cos-1", wave_launch_url: "https://pay.example.com/c/1" }]);

    expect(await api.start(REQUEST)).toEqual({ providerRef: "cos-1", redirectUrl: "https://pay.example.com/c/1" });
    expect(JSON.parse(api.requests[0].body)).toEqual({
      amount: "5000",
      currency: "XOF",
      client_reference: CODE,
      success_url: REQUEST.returnUrl,
      error_url: REQUEST.returnUrl,
    });
  });

  test.for([
    { code: "request-validation-error", message: "Request invalid" },
    { error: "request-validation-error", message: "Request invalid" },
    { error_code: "request-validation-error", error_message: "Request invalid" },
    { error: { code: "request-validation-error", message: "Request invalid" } },
  ])("passes on Wave's refusal %j", async (body) => {
    const api = await open([400, body]);

    await expect(api.start(REQUEST)).rejects.toMatchObject({
      name: "Refusal",
      message: "Request invalid",
      providerCode: "request-validation-error",
    });
  });

  test.for([
    [{}, undefined],
    [{ money: money(5000, "KES") }, "currency"],
    [{ returnUrl: "http://shop.example.com" }, "returnUrl"],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, field]) => {
    expect(wave.start.refuse(attemptOf({ ...REQUEST, ...changes }))?.field).toBe(field);
  });
});

describe("lookups", () => {
  test.for([
    ["succeeded", "complete", "received"],
    ["cancelled", "open", "pending"],
    ["processing", "expired", "failed"],
  ])("a session that is %s and %s is %s", async ([payment_status, checkout_status, kind]) => {
    const api = await open([200, { ...PAID, payment_status, checkout_status }]);

    expect(await api.ask({ providerRef: "cos-1" })).toMatchObject([{ kind, providerRef: "cos-1" }]);
  });

  test("a session whose id was lost is found by our code, not by a hint", async () => {
    const api = await open([200, { result: [PAID] }], [200, { result: [] }], [200, { result: [] }]);

    expect(await api.ask({}, { kind: "received", providerRef: "cos-other" })).toMatchObject([{ providerRef: "cos-1" }]);
    expect(api.requests[0].query).toEqual({ client_reference: CODE });
    expect(await api.ask({})).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask({ createdAt: NOW - HOUR })).toMatchObject([{ kind: "failed" }]);
  });

  test("a hinted QR payment takes its amount from the listing", async () => {
    const api = await open(page([{ ...ROW, transaction_type: "merchant_payment" }]));
    const hint = { kind: "received", transactionId: "T_1", money: money(900000, "XOF") };

    expect(await api.ask(null, hint)).toMatchObject([{ kind: "received", money: money(5000, "XOF") }]);
  });

  test("calls are signed if the key requires it", async () => {
    const api = await scriptedAccount(wave, { ...SETTINGS, signingSecret: "right" }, [200, PAID]);
    await api.ask({ providerRef: "cos-1" });

    expect(api.requests[0].headers).toMatchObject({
      authorization: "Bearer wave_sn_prod_1",
      "wave-signature": NO_BODY,
    });
  });
});

describe("the listing", () => {
  test("reads every page of every day, with the subaccounts", async () => {
    const row = { ...ROW, transaction_type: "merchant_payment" };
    const early = { ...row, transaction_id: "T_0", timestamp: "2026-03-03T01:00:00Z" };
    const api = await open(page([early]), page([row], "next"), page([{ ...row, transaction_id: "T_2" }]));

    expect(await api.sweep(NOW - DAY)).toMatchObject([{ transactionId: "T_1" }, { transactionId: "T_2" }]);
    expect(api.requests.map(({ query }) => query)).toEqual([
      { date: "2026-03-03", include_subaccounts: "true" },
      { date: "2026-03-04", include_subaccounts: "true" },
      { date: "2026-03-04", after: "next", include_subaccounts: "true" },
    ]);
  });

  const refund = { kind: "refunded", inFull: true, originalTransactionId: "T_1" };
  test.for([
    [
      { transaction_type: "api_checkout", checkout_api_session_id: "cos-1" },
      [{ kind: "received", providerRef: "cos-1", money: money(5000, "XOF") }],
    ],
    [{ checkout_api_session_id: "cos-1" }, [{ kind: "received" }]],
    [{ transaction_type: "api_checkout_refund", amount: "-4950" }, [refund]],
    [{ transaction_type: "merchant_payment", amount: "-4950", is_reversal: true }, [refund]],
    [{ transaction_type: "api_payout", amount: "-4950" }, []],
    [{ transaction_type: "api_payout_reversal", is_reversal: true }, []],
    [{ transaction_type: "merchant_sweep" }, []],
    [{ transaction_type: "b2b_payment", amount: "-4950" }, []],
    [{ transaction_type: "b2b_payment" }, [{ kind: "alert", id: "T_1" }]],
    [{ transaction_type: "b2b_payment_reversal", amount: "-4950" }, [{ kind: "alert", id: "T_1:reversal" }]],
    [{}, [{ kind: "alert", money: money(4950, "XOF") }]],
  ])("reads a row with %j", async ([changes, expected]) => {
    const api = await open(page([{ ...ROW, ...changes }]));

    expect(await api.sweep(NOW - 12 * HOUR)).toMatchObject(expected);
  });

  test("a checkout row is booked only with its session's id", async () => {
    const rows = ["T_1", "T_2"].map((id) => ({ ...ROW, transaction_id: id, transaction_type: "api_checkout" }));
    const api = await open(page(rows), [200, PAID], [404, { code: "checkout-session-not-found" }]);

    expect(await api.sweep(NOW - 12 * HOUR)).toMatchObject([{ providerRef: "cos-1" }, { kind: "alert", id: "T_2" }]);
  });
});

test("an account without an API key takes callbacks only", () => {
  expect(wave.api.configured(wave.settings.parse({ webhookSecret: "right" }))).toBe(false);
  expect(() => wave.settings.parse({ webhookSecret: "right", signingSecret: "other" })).toThrow(/along with/);
});
