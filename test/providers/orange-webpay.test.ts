import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { orangeWebpay } from "../../src/providers/orange-webpay/index.ts";
import { attemptOf, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const SETTINGS = { urlSecret: "0123456789abcdef", clientId: "id", clientSecret: "s", merchantKey: "m", country: "ML" };
const TOKEN = [200, { access_token: "token", expires_in: 3600 }];
const STARTED = [201, { pay_token: "pay", payment_url: "https://pay.example.com/p", notif_token: "n" }];
const returnUrl = "https://shop.example.com/back";
const ATTEMPT = { money: money(5000, "XOF"), providerRef: CODE, details: { payToken: "pay" }, returnUrl };

const open = (...replies) => scriptedAccount(orangeWebpay, SETTINGS, TOKEN, ...replies);

test("Mali's callback names its order and amount", () => {
  const body = bodyOf({ status: "SUCCESS", txnid: "MP1", order_id: "A1", amount: 5000, currency: "XOF" });

  expect(orangeWebpay.read(body, null)).toMatchObject([{ reference: "A1", money: money(5000, "XOF") }]);
});

test("a URL must leave room for the attempt's code", () => {
  const url = (length) => "https://pay.example.com/hooks/".padEnd(length - 11, "a") + "/collection";

  for (const suffix of ["", `/${CODE}`]) {
    expect(orangeWebpay.refuseUrl(url(107) + suffix, "live")).toBeNull();
    expect(orangeWebpay.refuseUrl(url(108) + suffix, "live")).toContain("121");
  }
});

describe("starts", () => {
  test("keeps the token that lookups need", async () => {
    const api = await open(STARTED);

    expect(await api.start(ATTEMPT)).toEqual({
      redirectUrl: "https://pay.example.com/p",
      details: { payToken: "pay" },
    });
    expect(api.requests.map(({ path }) => path)).toEqual(["/oauth/v3/token", "/orange-money-webpay/ml/v1/webpayment"]);
    expect(JSON.parse(api.requests[1].body)).toMatchObject({ order_id: CODE, amount: 5000, currency: "XOF" });
  });

  test("the sandbox is asked in its own currency, and gives test money", async () => {
    const paid = [201, { status: "SUCCESS", txnid: "MP1" }];
    const api = await scriptedAccount(orangeWebpay, { ...SETTINGS, country: "dev" }, TOKEN, STARTED, paid);
    await api.start(ATTEMPT);

    expect(JSON.parse(api.requests[1].body).currency).toBe("OUV");
    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "received", mode: "test" }]);
  });

  test("a 403 about the order is a refusal, and any other is about our keys", async () => {
    const api = await open([403, { code: 1204, description: "Order already exists" }], [403, { message: "Denied" }]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "Refusal", providerCode: "1204" });
    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ trouble: "unauthorized" });
  });

  test.for([
    [{ money: money(5000, "EUR") }, "ml", "currency"],
    [{ money: money(5050, "MGA") }, "mg", "amount"],
    [{ returnUrl: returnUrl.padEnd(121, "a") }, "ml", "returnUrl"],
    [{}, "dev", "account"],
    [{}, "ml", undefined],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, country, field]) => {
    expect(orangeWebpay.start.refuse(attemptOf({ ...ATTEMPT, ...changes }), { country }, "live")?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("asks with the order id, the amount and the pay token", async () => {
    const api = await open([201, { status: "SUCCESS", order_id: CODE, txnid: "MP1" }]);

    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "received", transactionId: "MP1", money: null }]);
    expect(JSON.parse(api.requests[1].body)).toEqual({ order_id: CODE, amount: 5000, pay_token: "pay" });
  });

  test.for([
    ["INITIATED", 29, "pending"],
    ["INITIATED", 30, "failed"],
    ["PENDING", 600, "pending"],
    ["EXPIRED", 1, "failed"],
    ["SUCCESS", 1, "alert"],
  ])("%s with no id after %i minutes is %s", async ([status, minutes, kind]) => {
    const api = await open([200, { status, txnid: "" }]);

    expect((await api.ask({ ...ATTEMPT, createdAt: NOW - minutes * MINUTE }))[0].kind).toBe(kind);
  });

  test("without its token an attempt waits for the start, then fails, unless a callback says paid", async () => {
    const api = await open();
    const lost = { ...ATTEMPT, details: {}, createdAt: NOW - 2 * MINUTE };

    expect(await api.ask({ ...lost, createdAt: NOW }, { kind: "received" })).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask(lost)).toMatchObject([{ kind: "failed" }]);
    expect(await api.ask(lost, { kind: "received" })).toBeNull();
  });
});
