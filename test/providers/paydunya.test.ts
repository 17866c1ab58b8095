import { describe, expect, test } from "vitest";
import { paydunya } from "../../src/providers/paydunya/index.ts";
import { attemptOf, authenticate, bodyOf, CODE, money, scriptedAccount } from "./scripted-account.ts";

// Computed with `sha512sum`.
const HASH =
  "353ba90f8c0b3e0f355a3d6c960b7caed5f2c1412992277c0669a04a62e7dfd35fba9f4631a7dc6d00fb44d93d305cc0b749c7501d9ce86f26148d05101b8324";
const SETTINGS = { masterKey: "master", privateKey: "private", token: "token", storeName: "Shop" };
const ATTEMPT = { money: money(5000, "XOF"), providerRef: "t1" };

const open = (...replies) => scriptedAccount(paydunya, SETTINGS, ...replies);
const invoice = (changes) => [
  200,
  { response_code: "00", status: "completed", mode: "live", invoice: { token: "t1", total_amount: 5000, ...changes } },
];

describe("callbacks", () => {
  test.for([
    ["bracket keys", (hash) => `data%5Bhash%5D=${hash}`],
    ["JSON", (hash) => ({ hash })],
    ["wrapped JSON", (hash) => ({ data: { hash } })],
    ["JSON in a form", (hash) => `data=${encodeURIComponent(JSON.stringify({ hash }))}`],
    ["a flat form", (hash) => `hash=${hash}`],
  ])("finds the hash in %s", ([, bodyWith]) => {
    expect(authenticate(paydunya, SETTINGS, bodyWith(HASH), {})).toBe("hint");
    expect(authenticate(paydunya, SETTINGS, bodyWith(HASH.replace("3", "4")), {})).toBe("rejected");
  });

  test("a body that cannot be read is rejected", () => {
    expect(authenticate(paydunya, SETTINGS, "data=%7B", {})).toBe("rejected");
  });

  test("reads our reference, the account's currency and a test token's mode", () => {
    const body = bodyOf(
      `data[status]=completed&data[invoice][token]=test_1&data[invoice][total_amount]=500&data[custom_data][reference]=${CODE}`,
    );

    expect(paydunya.read(body, { currency: "XAF" })).toMatchObject([
      { reference: CODE, money: money(500, "XAF"), mode: "test" },
    ]);
  });

  test("a payout gives no report, but a success without an invoice is unreadable", () => {
    expect(paydunya.read(bodyOf(`status=success&token=p1&amount=500&hash=${HASH}`), null)).toEqual([]);
    expect(() => paydunya.read(bodyOf("data[status]=completed"), null)).toThrow("token");
  });
});

describe("starts", () => {
  test("the page's URL is in response_text", async () => {
    const api = await open([200, { response_code: "00", response_text: "https://page.example.com/t1", token: "t1" }]);

    expect(await api.start(ATTEMPT)).toEqual({ providerRef: "t1", redirectUrl: "https://page.example.com/t1" });
    expect(api.requests[0]).toMatchObject({
      path: "/sandbox-api/v1/checkout-invoice/create",
      headers: { "paydunya-master-key": "master", "user-agent": "paidonce" },
    });
    expect(JSON.parse(api.requests[0].body)).toMatchObject({ custom_data: { reference: CODE } });
  });

  test.for([
    [[200, { response_code: "4003", response_text: "Too small" }], { name: "Refusal", providerCode: "4003" }],
    [[200, { response_code: "1001" }], { trouble: "unauthorized" }],
    [[403, "<html>Blocked</html>"], { trouble: "unclear" }],
  ])("%j is %j", async ([reply, error]) => {
    await expect((await open(reply)).start(ATTEMPT)).rejects.toMatchObject(error);
  });

  test.for([
    [199, "XOF", "live", "amount"],
    [199, "XOF", "test", undefined],
    [200, "XOF", "live", undefined],
    [5000, "XAF", "test", "currency"],
  ])("%i %s in %s mode is refused for: %s", ([amount, currency, mode, field]) => {
    const request = attemptOf({ money: money(amount, currency) });

    expect(paydunya.start.refuse(request, { currency: "XOF" }, mode)?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("a fee that the payer bore does not count", async () => {
    const api = await open(invoice({ total_amount: "5100", total_amount_without_fees: "5000" }));

    expect(await api.ask(ATTEMPT)).toMatchObject([{ money: money(5000, "XOF"), mode: "live" }]);
  });

  test("an answer fetched by a hint's token is tied to that token alone", async () => {
    const api = await open(invoice({ token: "t2" }), invoice());
    const hint = { kind: "received", providerRef: "t2", reference: CODE };

    expect(await api.ask(ATTEMPT, hint)).toMatchObject([{ providerRef: "t2", reference: null }]);
    await expect(api.ask(ATTEMPT, hint)).rejects.toThrow("another payment");
  });

  test("an unknown token is never received", async () => {
    expect(await (await open([404, { response_code: "4004" }])).ask(ATTEMPT)).toEqual([{ kind: "pending" }]);
  });
});
