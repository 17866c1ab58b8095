import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { flutterwave } from "../../src/providers/flutterwave/index.ts";
import { attemptOf, authenticate, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

// Computed with `openssl dgst -sha256 -hmac right -binary | base64`.
const V4 = ['{"type":"charge.completed","data":{"id":"chg_1"}}', "X73vDhOny5f+UrJYTpv2zjF3W3aDbCEEsL+AI7DgXbw="];
const V3 = ['{"event":"charge.completed","data":{"id":1}}', "mW2WazUXJ+AKo9zu/2tI/BUpbVp5NmlboA7T8kiQ8Bs="];

const SETTINGS = { secretHash: "right", secretKey: "FLWSECK_TEST-1", currency: "KES" };
const ATTEMPT = { money: money(10000, "KES"), providerRef: CODE, email: "kofi@example.com" };
const created_at = "2026-03-04T22:30:00.000Z";
const CHARGE = { id: 7, tx_ref: CODE, status: "successful", amount: 100, currency: "KES", created_at };
const MISSING = [400, { status: "error", message: "No transaction was found for this id" }];

const open = (...replies) => scriptedAccount(flutterwave, SETTINGS, ...replies);
const success = (data, meta) => [200, { status: "success", data, meta }];
const page = (rows, current_page, total_pages) => success(rows, { page_info: { current_page, total_pages } });
const read = (body) => flutterwave.read(bodyOf(body), null);

describe("callbacks", () => {
  test.for([
    ["the secret hash", V3[0], { "verif-hash": "right" }, "hint"],
    ["the secret hash as a signature", V4[0], { "flutterwave-signature": "right" }, "hint"],
    ["a signed v4 charge", V4[0], { "flutterwave-signature": V4[1] }, "proven"],
    ["a signed v3 charge", V3[0], { "flutterwave-signature": V3[1] }, "hint"],
    ["another body's signature", V4[0], { "flutterwave-signature": V3[1] }, "rejected"],
    ["a wrong hash", V3[0], { "verif-hash": "wrong" }, "rejected"],
    ["nothing", V3[0], {}, "rejected"],
  ])("judges %s, and proves nothing where it can ask", ([, body, headers, trust]) => {
    expect(authenticate(flutterwave, { secretHash: "right" }, body, headers)).toBe(trust);
    expect(authenticate(flutterwave, SETTINGS, body, headers)).toBe(trust === "proven" ? "hint" : trust);
  });

  test.for([
    [{ app_fee: 2.9, merchant_fee: 0.1, charged_amount: 100 }, money(300, "KES")],
    [{ app_fee: 2.9, charged_amount: 102.9 }, null],
    [{ fees: [{ amount: 1 }, { amount: 0.075 }] }, money(108, "KES")],
    [{ fees: "unknown" }, null],
  ])("the merchant's fee in %j", ([fees, fee]) => {
    expect(read({ event: "charge.completed", data: { ...CHARGE, ...fees } })).toMatchObject([
      { money: money(10000, "KES"), fee },
    ]);
  });

  test("refunds and chargebacks only alert", () => {
    expect(read({ id: 3, AmountRefunded: 50, TransactionId: 7 })).toMatchObject([
      { kind: "alert", transactionId: "7" },
    ]);
    expect(read({ event: "chargeback.initiated", data: { id: 3 } })).toMatchObject([{ about: "dispute" }]);
  });
});

describe("starts", () => {
  test("a return URL gives the hosted page, always with a currency", async () => {
    const api = await open(success({ link: "https://checkout.example.com/1" }));

    expect(await api.start({ ...ATTEMPT, returnUrl: "https://shop.example.com" })).toEqual({
      redirectUrl: "https://checkout.example.com/1",
    });
    expect(JSON.parse(api.requests[0].body)).toMatchObject({ tx_ref: CODE, amount: 100, currency: "KES" });
  });

  test("a phone alone gives the currency's prompt", async () => {
    const api = await open(success({ id: 7, status: "pending" }));

    expect(await api.start({ ...ATTEMPT, money: money(500, "XOF"), phone: "221770000001" })).toHaveProperty("prompt");
    expect(api.requests[0]).toMatchObject({ path: "/v3/charges", query: { type: "mobile_money_franco" } });
    expect(JSON.parse(api.requests[0].body).country).toBe("SN");
  });

  test("an error is a refusal unless it is a 5xx", async () => {
    const error = { status: "error", message: "No" };
    const api = await open([400, error], [503, error]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "Refusal" });
    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "NoAnswer" });
  });

  test.for([
    [{}, "test", "returnUrl"],
    [{ phone: "2348000000001", money: money(100, "NGN") }, "test", "currency"],
    [{ phone: "254700000001" }, "live", "account"],
    [{ phone: "254700000001" }, "test", undefined],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, mode, field]) => {
    const settings = flutterwave.settings.parse(SETTINGS);

    expect(flutterwave.start.refuse(attemptOf({ ...ATTEMPT, ...changes }), settings, mode)?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("a hint is asked about by id, and the answer keeps its own reference", async () => {
    const api = await open(success({ ...CHARGE, tx_ref: "other" }), success({ ...CHARGE, id: 8 }));
    const hint = { kind: "received", transactionId: "7", reference: CODE };

    expect(await api.ask(ATTEMPT, hint)).toMatchObject([{ transactionId: "7", reference: "other", mode: "test" }]);
    expect(api.requests[0].path).toBe("/v3/transactions/7/verify");
    await expect(api.ask(ATTEMPT, hint)).rejects.toThrow("another payment");
  });

  test("a failed charge leaves the attempt payable, and with no charge it fails at the deadline", async () => {
    const api = await open(success({ ...CHARGE, status: "failed" }), MISSING, MISSING);

    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "failed", retryable: true }]);
    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask({ ...ATTEMPT, createdAt: NOW - DAY })).toMatchObject([{ kind: "failed" }]);
  });

  test("a v4 charge is never booked under its own id", async () => {
    const api = await open(success(CHARGE));

    expect(await api.ask(ATTEMPT, { kind: "received", transactionId: "chg_1" })).toMatchObject([
      { kind: "alert", id: "chg_1" },
      { kind: "received", transactionId: "7" },
    ]);
  });
});

describe("sweeps", () => {
  test("reads every page, then refunds in their charge's currency", async () => {
    const refund = { id: 1, tx_id: 7, amount_refunded: 40, status: "completed-momo", created_at };
    const api = await open(
      page([CHARGE, { ...CHARGE, id: 8, status: "pending" }], 1, 2),
      page([{ ...CHARGE, id: "9" }], 2, 2),
      page([refund, { ...refund, id: 2, status: "pending-momo" }, { ...refund, id: 3, tx_id: 5 }], 1, 1),
      success(CHARGE),
      MISSING,
    );

    expect(await api.sweep(NOW - HOUR)).toMatchObject([
      { transactionId: "7", occurredAt: NOW },
      { transactionId: "9" },
      { kind: "refunded", transactionId: "1", originalTransactionId: "7", money: money(4000, "KES") },
      { kind: "alert", id: "3" },
    ]);
    expect(api.requests[0].query).toMatchObject({ from: "2026-03-03", to: "2026-03-05", currency: "KES" });
  });

  test("a refund whose payout failed is an alert, and another may include the payer's fee", async () => {
    const refund = { id: 1, tx_id: 7, amount_refunded: 102.9, status: "completed", created_at };
    const failed = { disburse_status: "failed" };
    const rows = [refund, { ...refund, id: 2, meta: failed }, { ...refund, id: 3, meta: JSON.stringify(failed) }];
    const api = await open(page([], 1, 0), page(rows, 1, 1), success({ ...CHARGE, charged_amount: 102.9 }));

    expect(await api.sweep(NOW - HOUR)).toMatchObject([
      { kind: "refunded", mayIncludePayerFee: true },
      { about: "refund_undone", id: "2" },
      { about: "refund_undone", id: "3" },
    ]);
  });

  test("a missing list of refunds, or a missing page, is an error", async () => {
    const api = await open(page([CHARGE], 1, 1), [404, ""], page([CHARGE], 1, 2), page([CHARGE], 1, 2));

    await expect(api.sweep(NOW - HOUR)).rejects.toThrow("404");
    await expect(api.sweep(NOW - HOUR)).rejects.toThrow("page");
  });
});
