import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { mtnMomo } from "../../src/providers/mtn-momo/index.ts";
import { attemptOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const urlSecret = "0123456789abcdef";
const SETTINGS = { urlSecret, apiUser: "user", apiKey: "key", subscriptionKey: "sub", targetEnvironment: "mtnuganda" };
const TOKEN = [200, { access_token: "token", expires_in: 3600 }];
const ATTEMPT = { money: money(5000, "UGX"), phone: "256770000001", providerRef: "uuid-1" };
const PAID = { status: "SUCCESSFUL", financialTransactionId: "41", externalId: CODE, amount: "4000", currency: "UGX" };

const open = (...replies) => scriptedAccount(mtnMomo, SETTINGS, TOKEN, ...replies);

test.for(["apiUser", "apiKey", "subscriptionKey", "targetEnvironment"])("settings without %s name it", (key) => {
  const { error } = mtnMomo.settings.safeParse({ ...SETTINGS, [key]: undefined });

  expect(error.issues.map(({ path }) => path)).toEqual([[key]]);
});

describe("starts", () => {
  test("sends the saved id, the attempt's code and a plain note", async () => {
    const api = await open([202, ""]);
    await api.start({ ...ATTEMPT, orderReference: "Café d'or & co" });

    const [token, request] = api.requests;
    expect(token).toMatchObject({ method: "POST", path: "/collection/token/" });
    expect(token.headers).toMatchObject({ authorization: "Basic dXNlcjprZXk=", "content-length": "0" });
    expect(request.headers).toMatchObject({
      authorization: "Bearer token",
      "ocp-apim-subscription-key": "sub",
      "x-target-environment": "mtnuganda",
      "x-reference-id": "uuid-1",
      "x-callback-url": `https://pay.example.com/hooks/shop/${urlSecret}/collection/${CODE}`,
    });
    expect(JSON.parse(request.body)).toMatchObject({
      amount: "5000",
      externalId: CODE,
      payer: { partyIdType: "MSISDN", partyId: "256770000001" },
      payeeNote: "Order Cafe d or co",
    });
  });

  test.for([
    [[500, { code: "PAYER_NOT_FOUND", message: "No such payer" }], "Refusal"],
    [[400, ""], "Refusal"],
    [[500, { code: "INTERNAL_PROCESSING_ERROR", message: "Oops" }], "NoAnswer"],
    [[409, { message: "Conflict" }], "NoAnswer"],
  ])("%j is %s", async ([reply, name]) => {
    await expect((await open(reply)).start(ATTEMPT)).rejects.toMatchObject({ name });
  });

  test("an id that MTN already has was accepted", async () => {
    const api = await open([409, { code: "RESOURCE_ALREADY_EXIST" }]);

    expect(await api.start(ATTEMPT)).toHaveProperty("prompt");
  });

  test.for([
    ["mtnuganda", "UGX", undefined],
    ["mtnuganda", "KES", "currency"],
    ["sandbox", "UGX", "currency"],
    ["sandbox", "EUR", undefined],
    ["mtnrwanda", "RWF", undefined],
  ])("%s in %s is refused for: %s", ([targetEnvironment, currency, field]) => {
    expect(mtnMomo.start.refuse(attemptOf({ money: money(100, currency) }), { targetEnvironment })?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("gives MTN's facts, not the hint's or the attempt's", async () => {
    const api = await open([200, PAID]);

    expect(await api.ask(ATTEMPT, { kind: "received", transactionId: "99", money: money(9000, "UGX") })).toMatchObject([
      { kind: "received", transactionId: "41", providerRef: "uuid-1", money: money(4000, "UGX") },
    ]);
    expect(api.requests[1].path).toBe("/collection/v1_0/requesttopay/uuid-1");
  });

  test("an answer under another reference counts only for a payment that the shop started", async () => {
    const foreign = [200, { ...PAID, externalId: "other" }];
    const api = await open(foreign, foreign);

    await expect(api.ask(ATTEMPT)).rejects.toThrow("another payment");
    expect(await api.ask({ ...ATTEMPT, followed: true })).toMatchObject([{ kind: "received" }]);
  });

  test.for([{ financialTransactionId: "" }, { amount: "0" }, { amount: "4000.5" }])(
    "a success with %j books nothing and alerts",
    async (fault) => {
      const api = await open([200, { ...PAID, ...fault }]);

      expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "alert" }, { kind: "pending" }]);
    },
  );

  test("a request that never arrived is pending for ten minutes", async () => {
    const missing = [404, { code: "RESOURCE_NOT_FOUND" }];
    const api = await open(missing, missing);

    expect(await api.ask({ ...ATTEMPT, createdAt: NOW - 9 * MINUTE })).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask({ ...ATTEMPT, createdAt: NOW - 10 * MINUTE })).toMatchObject([{ kind: "failed" }]);
  });

  test("sandbox money is test money", async () => {
    const api = await scriptedAccount(mtnMomo, { ...SETTINGS, targetEnvironment: "sandbox" }, TOKEN, [200, PAID]);

    expect(await api.ask(ATTEMPT)).toMatchObject([{ mode: "test" }]);
  });

  test("nothing can be asked without an attempt", async () => {
    expect(await (await open()).ask(null, { kind: "received", transactionId: "41" })).toBeNull();
  });
});

test("mtnnigeria has Nigeria's numbers, time zone and currency", () => {
  const settings = mtnMomo.settings.parse({ ...SETTINGS, targetEnvironment: "mtnnigeria" });

  expect(mtnMomo.start.country(settings, "NGN")).toBe("NG");
  expect(mtnMomo.timezone(settings)).toBe("Africa/Lagos");
  expect(mtnMomo.currencies(settings)).toEqual(["NGN"]);
});
