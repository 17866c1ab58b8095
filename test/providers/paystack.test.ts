import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { paystack } from "../../src/providers/paystack/index.ts";
import { attemptOf, authenticate, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

// Computed with `openssl dgst -sha512 -hmac sk_test_1`.
const SIGNATURE =
  "4ecc06ee18ec11dec22ad8bb4b79cb1b89f642ed02f76911d6b7e0a2be1d1a0cc4a27d22213a98564cd4b445ec0520d5c54c89e646e79bb53517913c16f6216f";
const SETTINGS = { secretKey: "sk_test_1" };
const PAID = {
  id: 7,
  domain: "test",
  status: "success",
  reference: CODE,
  amount: 145000,
  currency: "NGN",
  paid_at: "2026-03-04T10:00:00.000Z",
};
const REFUND = { id: 31, transaction: 7, status: "processed", amount: 5000, currency: "NGN" };
const REQUEST = { money: money(5000, "XOF"), email: "awa@example.com", providerRef: CODE };

const open = (...replies) => scriptedAccount(paystack, SETTINGS, ...replies);
const ok = (data, meta) => [200, { status: true, data, meta }];
const read = (event, data) => paystack.read(bodyOf({ event, data }), null);

describe("callbacks", () => {
  test("are signed over their raw bytes", () => {
    const headers = { "x-paystack-signature": SIGNATURE };

    expect(authenticate(paystack, SETTINGS, '{"event": "ping"}', headers)).toBe("proven");
    expect(authenticate(paystack, SETTINGS, '{"event":"ping"}', headers)).toBe("rejected");
  });

  test("a charge is keyed by its reference too, and names its mode, time and payer", () => {
    const customer = { first_name: "Awa", last_name: null, email: "awa@example.com", phone: "+221700000101" };

    expect(read("charge.success", { ...PAID, customer })).toMatchObject([
      {
        providerRef: CODE,
        mode: "test",
        occurredAt: Date.UTC(2026, 2, 4, 10),
        payer: { name: "Awa", phone: "221700000101" },
      },
    ]);
  });

  test.for([
    ["the merchant bears the fee", { fees: 2175, requested_amount: 145000 }, money(145000, "NGN"), money(2175, "NGN")],
    ["the customer bears the fee", { amount: 40333, fees: 10283, requested_amount: 30050 }, money(30050, "NGN"), null],
    ["less came than was asked", { requested_amount: 200000 }, money(145000, "NGN"), null],
    ["requested_amount is 0", { requested_amount: 0 }, money(145000, "NGN"), null],
    ["the fee is nonsense", { fees: {} }, money(145000, "NGN"), null],
    ["francs have fractions", { amount: 500099, fees: 9750, currency: "XOF" }, money(5000, "XOF"), money(98, "XOF")],
  ])("counts the right money when %s", ([, changes, counted, fee]) => {
    expect(read("charge.success", { ...PAID, ...changes })).toMatchObject([{ money: counted, fee }]);
  });

  test.for([{ id: null }, { amount: 0 }, { amount: -100 }])("cannot read a charge with %j", (changes) => {
    expect(() => read("charge.success", { ...PAID, ...changes })).toThrow(/id|amount/);
  });

  test("a refund is never keyed by refund_reference", () => {
    const data = { transaction_reference: CODE, refund_reference: "148820", amount: "5000", currency: "NGN" };

    expect(read("refund.processed", data)).toMatchObject([
      { kind: "refunded", transactionId: null, providerRef: CODE },
    ]);
  });

  test("a dispute is an alert", () => {
    expect(read("charge.dispute.create", { id: 9, transaction: { id: 7 } })).toMatchObject([
      { kind: "alert", about: "dispute", id: "9", transactionId: "7" },
    ]);
  });
});

describe("starting", () => {
  test("opens a checkout under the attempt's code, with francs times 100", async () => {
    const api = await open(ok({ authorization_url: "https://checkout.example.com/1" }));

    expect(await api.start(REQUEST)).toEqual({ providerRef: CODE, redirectUrl: "https://checkout.example.com/1" });
    expect(api.requests).toMatchObject([
      { path: "/transaction/initialize", headers: { authorization: "Bearer sk_test_1" } },
    ]);
    expect(JSON.parse(api.requests[0].body)).toEqual({
      email: "awa@example.com",
      amount: "500000",
      currency: "XOF",
      reference: CODE,
    });
  });

  test("prompts a phone when a network is named", async () => {
    const api = await open(ok({ status: "pay_offline", display_text: "Dial *133#" }));
    const started = await api.start({ ...REQUEST, phone: "2250700000101", options: { network: "mtn" } });

    expect(started.prompt).toBe("Dial *133#");
    expect(JSON.parse(api.requests[0].body).mobile_money).toEqual({ phone: "+2250700000101", provider: "mtn" });
  });

  test.for([
    [400, "Invalid Email Address Passed", "Refusal"],
    [403, "Currency not supported by merchant", "Refusal"],
    [401, "Invalid key", "NoAnswer"],
    [400, "Duplicate Transaction Reference", "NoAnswer"],
    [500, "Something went wrong", "NoAnswer"],
  ])("%i %s is a %s", async ([status, message, name]) => {
    const api = await open([status, { status: false, message }]);

    await expect(api.start(REQUEST)).rejects.toMatchObject({ name });
  });

  test.for([
    [money(5000, "NGN"), "sk_test_1", undefined],
    [money(4999, "NGN"), "sk_test_1", "amount"],
    [money(5000, "UGX"), "sk_test_1", "currency"],
    [money(5000, "NGN"), "sk_live_1", "account"],
  ])("a request that the provider cannot take is refused by its field (%#)", ([asked, key, field]) => {
    expect(paystack.start.refuse(attemptOf({ money: asked }), { secretKey: [key] }, "test")?.field).toBe(field);
  });
});

describe("lookups", () => {
  test.for([
    ["success", "received"],
    ["failed", "failed"],
    ["abandoned", "pending"],
    ["something_new", "pending"],
  ])("%s is %s", async ([status, kind]) => {
    const api = await open(ok({ ...PAID, status }));

    expect(await api.ask(REQUEST)).toMatchObject([{ kind, providerRef: CODE }]);
    expect(api.requests[0].path).toBe(`/transaction/verify/${CODE}`);
  });

  test("a reversed payment comes with its own refunds", async () => {
    const api = await open(
      ok({ ...PAID, status: "reversed" }),
      ok([REFUND, { ...REFUND, id: 32, transaction: 8 }], { pageCount: 1 }),
    );

    expect(await api.ask(REQUEST)).toMatchObject([{ kind: "received" }, { kind: "refunded", transactionId: "31" }]);
  });

  test("an unknown reference is pending at first, then failed", async () => {
    const unknown = [400, { status: false, message: "Transaction reference not found" }];
    const api = await open(unknown, unknown);

    expect(await api.ask(REQUEST)).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask({ ...REQUEST, createdAt: NOW - HOUR })).toMatchObject([{ kind: "failed" }]);
  });

  test("a hint's reference stays within its part of the path, and the answer must be about it", async () => {
    const api = await open(ok(PAID));

    await expect(api.ask(null, { kind: "received", providerRef: "a/b?c" })).rejects.toThrow(/another payment/);
    expect(api.requests[0].path).toBe("/transaction/verify/a%2Fb%3Fc");
  });
});

describe("the listing", () => {
  test("gives every page of payments and refunds, and an alert for a bad row", async () => {
    const api = await open(
      ok([PAID, { ...PAID, id: 8, status: "abandoned" }], { next: "second" }),
      ok(
        [
          { ...PAID, id: 9, amount: "lots" },
          { ...PAID, id: 10, status: "reversed" },
        ],
        { next: "null" },
      ),
      ok([{ ...REFUND, id: 30, status: "pending" }], { pageCount: 2 }),
      ok([REFUND], { pageCount: 2 }),
    );

    expect(await api.sweep(NOW - DAY)).toMatchObject([
      { kind: "received", transactionId: "7" },
      { kind: "alert", about: "unexplained", id: "9" },
      { kind: "received", transactionId: "10" },
      { kind: "refunded", transactionId: "31", originalTransactionId: "7", money: money(5000, "NGN") },
    ]);
    expect(api.requests.map(({ query }) => query.next ?? query.page)).toEqual([undefined, "second", "1", "2"]);
  });

  test("stops at a cursor that repeats", async () => {
    const api = await open(ok([PAID], { next: "same" }), ok([PAID], { next: "same" }));

    await expect(api.sweep(NOW - DAY)).rejects.toThrow(/repeats a page/);
  });
});
