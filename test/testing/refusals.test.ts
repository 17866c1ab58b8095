import { constants, createCipheriv, createPublicKey, publicEncrypt, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { rig } from "./rig.ts";

test.for([
  ["mpesa", { AccountReference: "THIRTEENCHARS" }, 400, "Invalid AccountReference"],
  ["mpesa", { TransactionDesc: "Fourteen chars" }, 400, "Invalid TransactionDesc"],
  ["mpesa", { Amount: 10.5 }, 400, "Invalid Amount"],
  ["mpesa", { Amount: 250001 }, 400, "Invalid Amount"],
  ["mpesa", { PhoneNumber: "0700000001" }, 400, "Invalid PhoneNumber"],
  ["mpesa", { CallBackURL: "https://example.com/MPesa" }, 400, "Invalid CallBackURL"],
  ["mpesa", { CallBackURL: "http://example.com/hook" }, 400, "Invalid CallBackURL"],
  ["mpesa", { Password: "wrong" }, 500, "500.001.1001"],
  ["mtn-momo", { currency: "EUR" }, 500, "INVALID_CURRENCY"],
  ["mtn-momo", { payeeNote: "Tea & cake" }, 400, ""],
  ["mtn-momo", { amount: 5000 }, 400, ""],
  ["airtel-money", { subscriber: { country: "UG", currency: "UGX", msisdn: "256750000001" } }, 200, '"success":false'],
  ["wave", { amount: "5000.00" }, 400, "request-validation-error"],
  ["wave", { success_url: "http://shop.example.com" }, 400, "success_url"],
  ["orange-webpay", { order_id: "x".repeat(31) }, 400, "order_id"],
  ["orange-webpay", { notif_url: "https://example.com/".padEnd(121, "x") }, 400, "notif_url"],
  ["orange-sonatel", { name: "Café" }, 500, "Internal"],
  ["orange-sonatel", { validity: 86401 }, 400, "validity"],
  ["paytech", { currency: "NGN" }, 200, '"success":0'],
  ["paystack", { amount: 4999 }, 400, "Invalid Amount"],
  ["paystack", { reference: "a_b" }, 400, "reference"],
  ["stripe", { "line_items[0][price_data][unit_amount]": "100000000" }, 400, "unit_amount"],
  ["flutterwave", { tx_ref: "x".repeat(101) }, 400, "tx_ref"],
  ["pawapay", { depositId: "CODE1" }, 400, "depositId"],
  ["pawapay", { currency: "KES" }, 200, "REJECTED"],
  ["paydunya", { invoice: { total_amount: 199 } }, 200, "4003"],
])("%s refuses %j", async ([provider, change, status, says]) => {
  const { simulator, call, starting } = await rig(provider);
  const request = starting("CODE1");
  Object.assign(request.json ?? request.form, change);

  expect(await call(request)).toMatchObject({ status, text: expect.stringContaining(says) });
  expect(simulator.requests()).toEqual([]);
});

test.for([
  ["mpesa", "Unable to lock subscriber", 1],
  ["mtn-momo", "RESOURCE_ALREADY_EXIST", 1],
  ["airtel-money", "ESB000041", 1],
  ["orange-webpay", "Already exists", 1],
  ["paystack", "Duplicate Transaction Reference", 1],
  ["stripe", '"status":"open"', 1],
  ["pawapay", "DUPLICATE_IGNORED", 1],
  ["wave", '"open"', 2],
  ["paytech", '"success":1', 2],
  ["flutterwave", "link", 2],
])("%s answers the same start again with %s", async ([provider, says, requests]) => {
  const { simulator, call, starting } = await rig(provider);
  const request = starting("CODE1");
  await call(request);

  expect((await call(request)).text).toContain(says);
  expect(simulator.requests("CODE1")).toHaveLength(requests);
});

test("a new M-Pesa token cancels the last, and an Airtel token lasts three minutes", async () => {
  const startWith = async ({ send, starting }, token, code) =>
    (await send({ ...starting(code), headers: { authorization: `Bearer ${token}` } })).status;

  const mpesa = await rig("mpesa");
  const [old, fresh] = [mpesa.simulator.issueToken(), mpesa.simulator.issueToken()];
  expect([await startWith(mpesa, old, "A"), await startWith(mpesa, fresh, "B")]).toEqual([404, 200]);

  const airtel = await rig("airtel-money");
  const [token] = [airtel.simulator.issueToken(), airtel.simulator.issueToken()];
  await airtel.clock.advance("179s");
  expect(await startWith(airtel, token, "A")).toBe(200);
  await airtel.clock.advance("1s");
  expect(await startWith(airtel, token, "B")).toBe(401);
});

test("Airtel's version 2 takes only a request that is encrypted under its key", async () => {
  const { call, get, starting } = await rig("airtel-money", { settings: { apiVersion: 2 } });
  const der = Buffer.from((await get("/v1/rsa/encryption-keys")).data.key, "base64");
  const [key, iv, request] = [randomBytes(32), randomBytes(16), starting("CODE1")];
  const cipher = createCipheriv("aes-256-cbc", key, iv);
  const headers = {
    "x-signature": Buffer.concat([cipher.update(JSON.stringify(request.json)), cipher.final()]).toString("base64"),
    "x-key": publicEncrypt(
      { key: createPublicKey({ key: der, format: "der", type: "spki" }), padding: constants.RSA_PKCS1_PADDING },
      Buffer.from(`${key.toString("base64")}:${iv.toString("base64")}`),
    ).toString("base64"),
  };

  expect((await call({ ...starting("OTHER"), headers })).text).toContain("DP00800001026");
  expect((await call({ ...request, headers })).json().status.success).toBe(true);
});

test("a Wave key can demand signed requests, and a checkout expires", async () => {
  const strict = await rig("wave", { settings: { signingSecret: "wave_sn_AKS_x" } });
  expect((await strict.call(strict.starting("CODE1"))).json().code).toBe("missing-signature");

  const { start, lookUp, clock } = await rig("wave");
  const checkout = await start();
  await clock.advance("30m");
  expect((await lookUp(checkout)).json().checkout_status).toBe("expired");
  await expect(checkout.pay()).rejects.toThrow("expired");
});
