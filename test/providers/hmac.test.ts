import { expect, test } from "vitest";
import { hmac } from "../../src/providers/hmac/index.ts";
import { authenticate, bodyOf, money } from "./scripted-account.ts";

const BODY = '{"transactionId":"T1","reference":"1042","amount":"1450.00","currency":"NGN","status":"success"}';
// Computed with `openssl dgst -hmac right`.
const SHA256_HEX = "6b8d5833da1867b4530c0752dedf1888a381aeb891d31ee9566e0fdba81dd943";
const SHA512_BASE64 = "z/AdnA+Ukrfu5w1JLzmq5kAhs5cz7QSanSKcfcQO1wG6+UW6+KTwYIrBSYX6phl25cGKLzjxirfTiEmzfDyyaA==";

const read = (body, settings) => hmac.read(bodyOf(body), hmac.settings.parse({ secret: "right", ...settings }));
const changed = (changes) => ({ ...JSON.parse(BODY), ...changes });

test.for([
  ["the right signature", "right", BODY, SHA256_HEX, "proven"],
  ["capital letters", "right", BODY, SHA256_HEX.toUpperCase(), "proven"],
  ["the older of two secrets", ["new", "right"], BODY, SHA256_HEX, "proven"],
  ["another secret", "wrong", BODY, SHA256_HEX, "rejected"],
  ["a changed body", "right", `${BODY} `, SHA256_HEX, "rejected"],
  ["a signature with a tail", "right", BODY, `${SHA256_HEX}zz`, "rejected"],
  ["half a signature", "right", BODY, SHA256_HEX.slice(0, 32), "rejected"],
  ["as many characters, but more bytes", "right", BODY, "é".repeat(64), "rejected"],
  ["no signature", "right", BODY, undefined, "rejected"],
])("authenticates or rejects %s", ([, secret, body, signature, trust]) => {
  expect(authenticate(hmac, { secret }, body, { "x-signature": signature })).toBe(trust);
});

test("the header, hash, encoding and prefix can be set", () => {
  const settings = { secret: "right", header: "X-Seal", hash: "sha512", encoding: "base64", prefix: "v1=" };

  expect(authenticate(hmac, settings, BODY, { "x-seal": `v1=${SHA512_BASE64}` })).toBe("proven");
  expect(authenticate(hmac, settings, BODY, { "x-seal": `v2=${SHA512_BASE64}` })).toBe("rejected");
});

test.for(["1450.50", 1450.5])("reads %j as major units", (amount) => {
  expect(read(changed({ amount }))).toMatchObject([
    { kind: "received", transactionId: "T1", reference: "1042", money: money(145050, "NGN") },
  ]);
});

test("reads a sender's own paths, units and words", () => {
  const settings = {
    fields: { transactionId: "rows.0.id", amount: "rows.0.cents", fee: "rows.0.fee", status: "code", paidAt: "at" },
    statuses: { success: 0 },
    units: "minor",
    currency: "KES",
  };
  const body = '{"code":0,"at":1772663400,"rows":[{"id":9007199254740993,"cents":1999,"fee":25}]}';

  expect(read(body, settings)).toMatchObject([
    { transactionId: "9007199254740993", money: money(1999, "KES"), fee: money(25, "KES"), occurredAt: 1772663400000 },
  ]);
});

test.for([
  ["SUCCESS", "received"],
  ["failed", "failed"],
  ["on_hold", "pending"],
])("the status %s is %s", ([status, kind]) => {
  expect(read(changed({ status }))).toMatchObject([{ kind }]);
});

test("a refund has a key only if it has an id of its own", () => {
  expect(read(changed({ status: "refunded", transactionId: "R1", originalTransactionId: "T1" }))).toMatchObject([
    { kind: "refunded", transactionId: "R1", originalTransactionId: "T1" },
  ]);
  expect(read(changed({ status: "refunded" }))).toMatchObject([{ transactionId: null, originalTransactionId: "T1" }]);
});

test.for([
  [{ transactionId: " " }, /transactionId/],
  [{ transactionId: "null" }, /transactionId/],
  [{ transactionId: "T".repeat(256) }, /transactionId/],
  [{ amount: "0.00" }, /zero/],
  [{ amount: -5 }, /not a decimal/],
  [{ amount: "1.005" }, /fraction/],
  [{ currency: null }, /currency is missing/],
  [{ currency: "ZZZ" }, /ISO 4217/],
  [{ status: null }, /status is missing/],
])("cannot read %j", ([changes, message]) => {
  expect(() => read(changed(changes))).toThrow(message);
});

test("a status word cannot have two meanings", () => {
  expect(() => read(BODY, { statuses: { success: ["Failed"] } })).toThrow(/two meanings/);
});
