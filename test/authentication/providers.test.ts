// Each provider's verdict on a callback. The signatures are made here, and by none of the code under test.
import { constants, createHash, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { describe, expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { Body } from "../../src/providers/shared/body.ts";
import { Fields } from "../../src/providers/shared/fields.ts";

const SECONDS = 1_800_000_000;
const KEYS = ["next", "key"];
const mac = (text, hash = "sha256", encoding = "hex") => createHmac(hash, "key").update(text).digest(encoding);
const digest = (text, hash = "sha256", encoding = "hex") => createHash(hash).update(text).digest(encoding);

function judge(id, settings, body, headers = {}, { api, ...more } = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const callback = { method: "POST", header: (name) => headers[name], body: new Body(Buffer.from(text)), ...more };
  const provider = BUILT_IN_PROVIDERS.find((each) => each.id === id);
  return provider.authenticate(callback, { settings, api, now: () => SECONDS * 1000 });
}

const V4 = '{"data":{"id":"chg_1"}}';
const HMAC = { header: "signature", secret: KEYS, hash: "sha256", encoding: "hex", prefix: "" };
const flutterwaveSigned = (body) => ({ "flutterwave-signature": mac(body, "sha256", "base64") });

test.for([
  ["mpesa", {}, "{}", {}, "proven"],
  ["mtn-momo", {}, "{}", {}, "hint"],
  ["orange-sonatel", {}, "{}", {}, "hint"],
  ["orange-webpay", {}, "{}", {}, "hint"],
  ["hmac", HMAC, "{}", { signature: mac("{}") }, "proven"],
  ["hmac", HMAC, "{ }", { signature: mac("{}") }, "rejected"],
  ["paystack", { secretKey: KEYS }, "{}", { "x-paystack-signature": mac("{}", "sha512") }, "proven"],
  ["paystack", { secretKey: KEYS }, "{}", { "x-paystack-signature": mac("{}") }, "rejected"],
  [
    "stripe",
    { webhookSecret: KEYS },
    "{}",
    { "stripe-signature": `t=${SECONDS},v1=${mac(`${SECONDS}.{}`)}` },
    "proven",
  ],
  ["wave", { webhookSecret: KEYS }, "{}", { "wave-signature": `t=${SECONDS},v1=${mac(`${SECONDS}{}`)}` }, "proven"],
  ["wave", { webhookSecret: KEYS }, "{}", { authorization: "bearer key" }, "hint"],
  ["wave", { webhookSecret: KEYS }, "{}", { authorization: "Not Bearer key" }, "rejected"],
  ["wave", { webhookSecret: KEYS }, "{}", { authorization: "Bearer key", "wave-signature": "t=1,v1=0" }, "rejected"],
  ["wave", { webhookSecret: KEYS }, "{}", {}, "rejected"],
  ["flutterwave", { secretHash: KEYS }, V4, flutterwaveSigned(V4), "proven"],
  ["flutterwave", { secretHash: KEYS, secretKey: KEYS }, V4, flutterwaveSigned(V4), "hint"],
  ["flutterwave", { secretHash: KEYS }, "{}", flutterwaveSigned("{}"), "hint"],
  ["flutterwave", { secretHash: KEYS }, V4, flutterwaveSigned("{}"), "rejected"],
  ["flutterwave", { secretHash: KEYS }, V4, { "verif-hash": "key" }, "hint"],
  ["flutterwave", { secretHash: KEYS }, V4, { "flutterwave-signature": "key" }, "hint"],
  ["paydunya", { masterKey: KEYS }, { data: { hash: digest("key", "sha512") } }, {}, "hint"],
  ["paydunya", { masterKey: KEYS }, { data: { hash: digest("key") } }, {}, "rejected"],
])("the verdict on a callback from %s (%#)", ([id, settings, body, headers, trust]) => {
  expect(judge(id, settings, body, headers).trust).toBe(trust);
});

test.for([
  [KEYS, '{ "id": "A7" }', "hash matches"],
  [KEYS, '{"id":"A7"}', "hash matches"],
  [KEYS, '{"transaction":{"id":"A7"}}', "hash matches"],
  [KEYS, "", "does not match"],
  [undefined, '{"id":"A7"}', "not signed"],
])("Airtel's callback, under the keys %j with a hash of %j, is a hint", ([privateKey, covered, says]) => {
  const body = `{ "transaction": { "id": "A7" }, "hash": "${mac(covered, "sha256", "base64")}" }`;
  expect(judge("airtel-money", { privateKey }, body)).toEqual({ trust: "hint", reason: expect.stringContaining(says) });
});

test.for([
  [{}, "hint"],
  [{ hmac_compute: mac("100|R1|id") }, "hint"],
  [{ hmac_compute: mac("100||id"), ref_command: undefined, type_event: undefined }, "hint"],
  [{ hmac_compute: mac("100|R1|id"), final_item_price: 80 }, "rejected"],
  [{ hmac_compute: mac("5|T1|id"), type_event: "transfer_success", amount: 5, id_transfer: "T1" }, "hint"],
  [{ type_event: "refund_complete" }, "proven"],
  [{ type_event: "refund_complete", api_key_sha256: digest("other") }, "rejected"],
  [{ type_event: "refund_complete", api_secret_sha256: digest("other") }, "rejected"],
  ["{", "rejected"],
])("PayTech's callback (%#)", ([changes, trust]) => {
  const hashes = { api_key_sha256: digest("id"), api_secret_sha256: digest("key") };
  const sale = { type_event: "sale_complete", ref_command: "R1", item_price: 100, ...hashes };
  const body = typeof changes === "string" ? changes : { ...sale, ...changes };
  expect(judge("paytech", { apiKey: ["next", "id"], apiSecret: KEYS }, body).trust).toBe(trust);
});

describe("pawaPay's callback", () => {
  const PAIRS = {
    p256: () => generateKeyPairSync("ec", { namedCurve: "P-256" }),
    p384: () => generateKeyPairSync("ec", { namedCurve: "P-384" }),
    // The smallest that has room for this padding, since a longer key is slow to make.
    rsa: () => generateKeyPairSync("rsa", { modulusLength: 1088 }),
  };
  const digestOf = (body, bits = 512) => `sha-${bits}=:${digest(body, `sha${bits}`, "base64")}:`;

  function pawapay({ alg = "ecdsa-p256-sha256", pair = "p256", form = {}, keyid = "known", omit, ...changes } = {}) {
    const { privateKey, publicKey } = PAIRS[pair]();
    const { contentDigest = digestOf("{}"), settings = { apiToken: KEYS }, keys, headers, ...more } = changes;
    const components = { "@authority": "example.com", "@path": "/hooks/shop", "content-digest": contentDigest };
    const covered = Object.entries({ ...components, "signature-date": "today" }).filter(([name]) => name !== omit);
    const names = covered.map(([name]) => `"${name}"`).join(" ");
    const input = `(${names});alg="${alg}";${keyid ? `keyid="${keyid}";` : ""}created=1;expires=2`;
    const base = [...covered, ["@signature-params", input]].map(([name, value]) => `"${name}": ${value}`).join("\n");
    const signature = sign(alg.slice(-6), Buffer.from(base), { key: privateKey, ...form }).toString("base64");
    const sent = { "content-digest": contentDigest, "signature-date": " today ", "signature-input": `pp=${input}` };
    const listed = keys ?? [{ id: "known", key: publicKey.export({ type: "spki", format: "pem" }) }];
    const api = { call: async () => ({ success: Fields.parse(JSON.stringify(listed)) }) };
    const callback = { api, publicUrl: "https://example.com/hooks/shop", ...more };
    return judge("pawapay", { ...settings }, "{}", { ...sent, signature: `pp=:${signature}:`, ...headers }, callback);
  }
  const unsigned = { signature: undefined, "signature-input": undefined };
  const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 64 };

  test.for([
    {},
    { form: { dsaEncoding: "ieee-p1363" } },
    { alg: "ecdsa-p384-sha384", pair: "p384" },
    { alg: "rsa-v1_5-sha256", pair: "rsa" },
    { alg: "rsa-pss-sha512", pair: "rsa", form: pss },
    { contentDigest: `md5=:AA==:, ${digestOf("{}", 256)}` },
    { headers: unsigned },
    { keyid: "unknown", settings: {} },
    { keyid: "unknown", publicUrl: null },
  ])("a signed callback is a hint at best (%#)", async (changes) => {
    expect((await pawapay(changes)).trust).toBe("hint");
  });

  test.for([
    { alg: "hmac-sha256" },
    { keyid: "unknown" },
    { keyid: null, keys: {} },
    { contentDigest: digestOf("other") },
    { headers: { "content-digest": undefined } },
    { headers: { signature: undefined } },
    { headers: { "signature-input": undefined } },
    { headers: { "signature-input": "((" } },
    { headers: unsigned, settings: { signedCallbacks: true } },
    { publicUrl: "https://example.com/hooks/other" },
    { omit: "content-digest" },
    { omit: "@authority" },
    { omit: "@path" },
  ])("a badly signed callback is rejected (%#)", async (changes) => {
    expect((await pawapay(changes)).trust).toBe("rejected");
  });

  test("a callback has no verdict while pawaPay's keys cannot be fetched", async () => {
    await expect(pawapay({ keys: {} })).rejects.toMatchObject({ name: "NoAnswer" });
  });
});
