import { constants, createDecipheriv, generateKeyPairSync, privateDecrypt } from "node:crypto";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { airtelMoney } from "../../src/providers/airtel-money/index.ts";
import { attemptOf, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const SETTINGS = { urlSecret: "0123456789abcdef", clientId: "id", clientSecret: "s", country: "ke", currency: "KES" };
const TOKEN = [200, { access_token: "token", expires_in: "180" }];
const SENT = [200, { data: { transaction: { status: "Success." } }, status: { success: true } }];
const ATTEMPT = { money: money(145000, "KES"), phone: "254733000001", providerRef: CODE };

const open = (...replies) => scriptedAccount(airtelMoney, SETTINGS, TOKEN, ...replies);
const found = (transaction, status = {}) => [200, { data: { transaction: { id: CODE, ...transaction } }, status }];

// Computed with `openssl dgst -sha256 -hmac right -binary | base64`.
test.for([
  ["the raw transaction", "J1S0RdJ/hZToLaa5HQd1e3/sNz0r3gJyNse5EvxyY8c=", true],
  ["the compact transaction", "lYAQ3SAclmqCQBjfjMKOzACW/OpWURAE/0jmLcYL6nk=", true],
  ["the compact body", "Z2NhicMVpF8wELLZFqoRQkw7XkLiM28/5Wm0S1+Gs60=", true],
  ["something else", "AAAA", false],
])("a hash of %s leaves the callback a hint", ([, hash, matches]) => {
  const body = bodyOf(`{ "transaction": { "id": "A7", "status_code": "TS" }, "hash": "${hash}" }`);
  const { trust, reason } = airtelMoney.authenticate({ body }, { settings: { privateKey: ["right"] } });

  expect([trust, reason.includes("hash matches")]).toEqual(["hint", matches]);
});

describe("starts", () => {
  test("sends the national number and a numeric amount", async () => {
    const api = await open(SENT);
    await api.start(ATTEMPT);

    expect(api.requests[1]).toMatchObject({
      path: "/merchant/v1/payments/",
      headers: { "x-country": "KE", "x-currency": "KES" },
    });
    expect(JSON.parse(api.requests[1].body)).toMatchObject({
      subscriber: { msisdn: "733000001" },
      transaction: { amount: 1450, id: CODE },
    });
  });

  test.for(["der", "pem"])("version 2 encrypts the exact body under a %s key", async (format) => {
    const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
    const key = publicKey.export({ type: "spki", format }).toString("base64");
    const api = await scriptedAccount(
      airtelMoney,
      { ...SETTINGS, apiVersion: 2 },
      TOKEN,
      [200, { data: { key } }],
      SENT,
    );
    await api.start(ATTEMPT);

    const { path, headers, body } = api.requests[2];
    const padding = constants.RSA_NO_PADDING;
    const block = privateDecrypt({ key: privateKey, padding }, Buffer.from(headers["x-key"], "base64"));
    const [secret, iv] = String(block.subarray(block.indexOf(0, 2) + 1)).split(":");
    const decipher = createDecipheriv("aes-256-cbc", Buffer.from(secret, "base64"), Buffer.from(iv, "base64"));
    expect([path, block[0], block[1]]).toEqual(["/merchant/v2/payments/", 0, 2]);
    expect(decipher.update(headers["x-signature"], "base64", "utf8") + decipher.final("utf8")).toBe(body);
  });

  test("a 403 that says invalid_token renews the token, and another 403 does not", async () => {
    const api = await open([403, { error: "invalid_token" }], [200, { access_token: "new" }], SENT, [403, {}]);
    await api.start(ATTEMPT);

    expect(api.requests[3].headers.authorization).toBe("Bearer new");
    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "NoAnswer", unsent: true });
    expect(api.requests).toHaveLength(5);
  });

  test("without its key, no prompt was sent", async () => {
    const api = await scriptedAccount(airtelMoney, { ...SETTINGS, encryption: true }, TOKEN, [502, ""]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "NoAnswer", unsent: true });
  });

  test.for([
    [{ result_code: "ESB000036" }, "Refusal"],
    [{ result_code: "ROUTER003" }, "Refusal"],
    [{ response_code: "DP00800001004" }, "Refusal"],
    [{ result_code: "ESB000008" }, "NoAnswer"],
    [{ result_code: "ESB000041" }, "NoAnswer"],
    [{ result_code: "ROUTER117" }, "NoAnswer"],
    [{ result_code: "ESB000001", response_code: "DP00800001008" }, "NoAnswer"],
    [{ result_code: "ESB999999" }, "NoAnswer"],
  ])("HTTP 200 with %j is %s", async ([codes, name]) => {
    const api = await open([200, { status: { success: false, message: "No", ...codes } }]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name });
  });

  test.for([
    [{ phone: "256700000001" }, "phone"],
    [{ money: money(100, "UGX") }, "currency"],
    [{ money: money(145050, "KES") }, "amount"],
    [{}, undefined],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, field]) => {
    const settings = airtelMoney.settings.parse(SETTINGS);

    expect(airtelMoney.start.refuse(attemptOf({ ...ATTEMPT, ...changes }), settings)?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("a success has an id and leaves the amount to the attempt", async () => {
    const api = await open(found({ status: "TS", airtel_money_id: "MP1" }, { success: false }));

    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "received", transactionId: "MP1", money: null }]);
  });

  test.for([
    [found({ status: "TF" }, { response_code: "DP00800001002" }), "failed"],
    [found({ status: "TF" }, { response_code: "DP00800001024" }), "pending"],
    [found({ status: "TIP" }, { success: true }), "pending"],
    [found({ status: "TS" }), "alert"],
  ])("%j is %s", async ([reply, kind]) => {
    expect((await (await open(reply)).ask(ATTEMPT))[0].kind).toBe(kind);
  });

  test("an unknown id fails after ten minutes", async () => {
    const missing = [200, { status: { result_code: "ESB000045", success: false } }];
    const api = await open(missing, missing);

    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "pending" }]);
    expect(await api.ask({ ...ATTEMPT, createdAt: NOW - 10 * MINUTE })).toMatchObject([{ kind: "failed" }]);
  });

  test("an answer about another id is no answer", async () => {
    const api = await open(found({ id: "other", status: "TS", airtel_money_id: "MP1" }));

    await expect(api.ask(ATTEMPT)).rejects.toThrow("another payment");
  });
});
