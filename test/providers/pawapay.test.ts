import { constants, createHash, generateKeyPairSync, sign } from "node:crypto";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { pawapay } from "../../src/providers/pawapay/index.ts";
import { attemptOf, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const SETTINGS = { urlSecret: "0123456789abcdef", apiToken: "token" };
const ID = "3f0c6a52-7d1e-4b89-9a34-c5e2d8f17b00";
const ATTEMPT = { money: money(1550, "ZMW"), providerRef: ID, phone: "260760000001" };
const DEPOSIT = { depositId: ID, status: "COMPLETED", amount: "15.50", currency: "ZMW" };
const REFUND = { refundId: "R1", status: "COMPLETED", amount: "5", currency: "ZMW" };

const open = (...replies) => scriptedAccount(pawapay, SETTINGS, ...replies);
const found = (data) => [200, { status: "FOUND", data }];

describe("signatures", () => {
  const PAIRS = {
    p256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
    p384: generateKeyPairSync("ec", { namedCurve: "P-384" }),
    rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  };
  const KEYS = [
    200,
    Object.entries(PAIRS).map(([id, { publicKey }]) => ({
      id,
      key: publicKey.export({ type: "spki", format: "pem" }),
    })),
  ];

  // The signature base is written out here, so that the verifying library does not judge its own work.
  function signed({ alg = "ecdsa-p256-sha256", pair = "p256", keyid = pair, form = {}, omit, ...changes } = {}) {
    const body = bodyOf(DEPOSIT);
    const digest = `sha-512=:${createHash("sha512").update(body.bytes).digest("base64")}:`;
    const covered = Object.entries({
      "@method": "POST",
      "@authority": "pay.example.com",
      "@path": "/hooks/shop",
      "content-digest": digest,
      "content-type": "application/json",
    }).filter(([name]) => name !== omit);
    const names = covered.map(([name]) => `"${name}"`).join(" ");
    const input = `(${names});alg="${alg}";keyid="${keyid}";created=1714657551;expires=1714657611`;
    const base = [...covered, ["@signature-params", input]].map(([name, value]) => `"${name}": ${value}`).join("\n");
    const signature = sign(alg.slice(-6), Buffer.from(base), { key: PAIRS[pair].privateKey, ...form });
    const headers = {
      "content-type": "application/json",
      "content-digest": digest,
      "signature-input": `sig-pp=${input}`,
      signature: `sig-pp=:${signature.toString("base64")}:`,
      ...changes.headers,
    };
    const publicUrl = "https://pay.example.com/hooks/shop";
    return { method: "POST", publicUrl, body, header: (name) => headers[name], ...changes };
  }
  const judge = async ({ account }, callback) => (await pawapay.authenticate(callback, account)).trust;

  test.for([
    ["DER", {}, "hint"],
    ["raw ECDSA", { form: { dsaEncoding: "ieee-p1363" } }, "hint"],
    ["P-384", { alg: "ecdsa-p384-sha384", pair: "p384" }, "hint"],
    ["RSA", { alg: "rsa-v1_5-sha256", pair: "rsa" }, "hint"],
    [
      "RSA-PSS",
      { alg: "rsa-pss-sha512", pair: "rsa", form: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 64 } },
      "hint",
    ],
    ["another algorithm", { alg: "hmac-sha256" }, "rejected"],
    ["another key", { pair: "p384", keyid: "p256" }, "rejected"],
    ["another body", { body: bodyOf({ ...DEPOSIT, amount: "99" }) }, "rejected"],
    ["another URL", { publicUrl: "https://pay.example.com/hooks/other" }, "rejected"],
    ["one that leaves out the digest", { omit: "content-digest" }, "rejected"],
    ["one that leaves out the path", { omit: "@path" }, "rejected"],
    ["a malformed header", { headers: { "signature-input": "((" } }, "rejected"],
  ])("authenticates or rejects %s", async ([, changes, trust]) => {
    expect(await judge(await open(KEYS), signed(changes))).toBe(trust);
  });

  test("an unsigned callback is a hint, unless the account expects signatures", async () => {
    const unsigned = signed({ header: () => undefined });

    expect(await judge(await open(), unsigned)).toBe("hint");
    expect(await judge(await scriptedAccount(pawapay, { ...SETTINGS, signedCallbacks: true }), unsigned)).toBe(
      "rejected",
    );
  });

  test("keys are cached, refetched for a new id, and not refetched for a flood of unknown ones", async () => {
    const api = await open([200, KEYS[1].slice(0, 1)], KEYS, KEYS);

    expect(await Promise.all([judge(api, signed()), judge(api, signed())])).toEqual(["hint", "hint"]);
    expect(await judge(api, signed({ alg: "ecdsa-p384-sha384", pair: "p384" }))).toBe("hint");
    for (const keyid of ["a", "b", "c"]) expect(await judge(api, signed({ keyid }))).toBe("rejected");
    expect(api.requests).toHaveLength(3);
  });

  test("without keys there is no verdict, so that pawaPay sends it again", async () => {
    const api = await open([502, ""], [200, {}], KEYS);

    await expect(judge(api, signed())).rejects.toMatchObject({ name: "NoAnswer" });
    await expect(judge(api, signed())).rejects.toMatchObject({ name: "NoAnswer" });
    expect(await judge(api, signed())).toBe("hint");
  });
});

test.for([
  [{}, null],
  [{ depositId: ID.toUpperCase() }, ID],
  [{ metadata: { depositId: ID } }, ID],
  [{ metadata: [{ fieldName: "depositId", fieldValue: ID }] }, ID],
])("a refund with %j undoes %s", ([link, originalTransactionId]) => {
  expect(pawapay.read(bodyOf({ ...REFUND, ...link }), null)).toMatchObject([
    { kind: "refunded", transactionId: "r1", originalTransactionId, money: money(500, "ZMW") },
  ]);
});

describe("starts", () => {
  const PREDICTED = [200, { provider: "MTN_MOMO_ZMB", phoneNumber: "260763000009" }];

  test("finds the operator and its form of the number, then prompts under the saved id", async () => {
    const api = await open(PREDICTED, [200, { status: "ACCEPTED" }]);
    await api.start(ATTEMPT);

    expect(JSON.parse(api.requests[1].body)).toMatchObject({
      depositId: ID,
      amount: "15.5",
      clientReferenceId: CODE,
      payer: { accountDetails: { provider: "MTN_MOMO_ZMB", phoneNumber: "260763000009" } },
    });
  });

  test("a rejection is a refusal even as HTTP 200, and an unknown error is not", async () => {
    const rejection = (failureCode) => ({ status: "REJECTED", failureReason: { failureCode } });
    const api = await open(PREDICTED, [200, rejection("INVALID_AMOUNT")], PREDICTED, [500, rejection("UNKNOWN_ERROR")]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "Refusal", providerCode: "INVALID_AMOUNT" });
    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "NoAnswer", unsent: false });
  });

  test("Wave's link is fetched after the deposit", async () => {
    const waiting = found({ ...DEPOSIT, status: "PROCESSING", authorizationUrl: "https://wave.example.com/1" });
    const api = await open([200, { status: "ACCEPTED", nextStep: "GET_AUTH_URL" }], waiting);

    expect(await api.start({ ...ATTEMPT, options: { provider: "WAVE_SEN" } })).toEqual({
      redirectUrl: "https://wave.example.com/1",
    });
  });

  test("Wave needs a returnUrl, which is sent as both of its URLs", async () => {
    const [options, returnUrl] = [{ provider: "WAVE_SEN" }, "https://shop.example.com"];
    const api = await open([200, { status: "ACCEPTED" }]);
    await api.start({ ...ATTEMPT, options, returnUrl });

    expect(pawapay.start.needs({}, options)).toEqual(["phone", "returnUrl"]);
    expect(JSON.parse(api.requests[0].body)).toMatchObject({ successfulUrl: returnUrl, failedUrl: returnUrl });
  });

  test("a Wave customer who gets no link is told so", async () => {
    const accepted = [200, { status: "ACCEPTED", nextStep: "GET_AUTH_URL" }];
    const api = await open(accepted, found({ ...DEPOSIT, status: "FAILED" }));

    expect(await api.start({ ...ATTEMPT, options: { provider: "WAVE_SEN" } })).toEqual({
      prompt: expect.stringContaining("did not arrive"),
    });
  });

  test.for([
    ["ZMW", "ZMB"],
    ["ETB", "ETH"],
    ["LSL", "LSO"],
  ])("without a phone, the payment page for %s is opened in %s", async ([currency, country]) => {
    const api = await open([200, { redirectUrl: "https://page.example.com/1" }]);
    await api.start({ ...ATTEMPT, money: money(1550, currency), phone: null, returnUrl: "https://shop.example.com" });

    expect(JSON.parse(api.requests[0].body)).toMatchObject({ country, amountDetails: { amount: "15.5" } });
  });

  test.for([
    [{ phone: null }, "phone"],
    [{ phone: null, returnUrl: "https://shop.example.com", money: money(100, "XOF") }, "options.country"],
    [{ money: money(1550, "KES") }, "amount"],
    [{}, undefined],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, field]) => {
    expect(pawapay.start.refuse(attemptOf({ ...ATTEMPT, ...changes }), {})?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("a fraction of a shilling that ISO lacks goes to a person", async () => {
    const api = await open(found(DEPOSIT), found({ ...DEPOSIT, currency: "UGX" }));

    expect(await api.ask(ATTEMPT)).toMatchObject([{ transactionId: ID, providerRef: ID, money: money(1550, "ZMW") }]);
    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "alert", id: ID }, { kind: "pending" }]);
  });

  test.for([
    ["a prompt of 14 minutes ago", { createdAt: NOW - 14 * MINUTE }, "pending"],
    ["an old prompt", { createdAt: NOW - 15 * MINUTE }, "failed"],
    ["an open page", { createdAt: NOW - 15 * MINUTE, phone: null }, "pending"],
  ])("%s that is not found", async ([, changes, kind]) => {
    const api = await open([200, { status: "NOT_FOUND" }]);

    expect(await api.ask({ ...ATTEMPT, ...changes })).toMatchObject([{ kind }]);
  });

  test("a refund is booked only from the lookup's answer", async () => {
    const api = await open(found(REFUND));
    const hint = { kind: "refunded", transactionId: "r1", originalTransactionId: ID, money: money(1550, "ZMW") };

    expect(await api.ask(null, hint)).toMatchObject([{ originalTransactionId: null, money: money(500, "ZMW") }]);
    expect(api.requests[0].path).toBe("/v2/refunds/r1");
  });
});
