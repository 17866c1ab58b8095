import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/domain/time.ts";
import { paytech } from "../../src/providers/paytech/index.ts";
import { authenticate, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

// Computed with `sha256sum` and `openssl dgst -sha256 -hmac secret`.
const HASHES = {
  api_key_sha256: "2c70e12b7a0646f92279f427c7b38e7334d8e5389cff167a1dc30e73f826b683",
  api_secret_sha256: "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b",
};
const SIGNS_8000 = "4d3101a5975d25e34fd5fb3b6efb03f59d3d9bb1ad0f5552080bd77a91cc1d12";
const SIGNS_10000 = "0395c1e94d8b0adb3767ebead5f27ccd723fd4e79d4d342bb00704841df3a805";
const SIGNS_PAYOUT = "8c2c52ee0f0ed3d1b00127ffc76f30427fc0b17dbd6637e718abc15cde6da0fe";

const SETTINGS = { apiKey: ["next", "key"], apiSecret: ["newer", "secret"] };
const SALE = { type_event: "sale_complete", token: "t1", ref_command: "R1", item_price: 10000, env: "prod", ...HASHES };
const ATTEMPT = { money: money(1000, "EUR"), providerRef: "t1", returnUrl: "https://shop.example.com/back" };

const open = (...replies) => scriptedAccount(paytech, SETTINGS, ...replies);
const state = (changes) => [
  200,
  { success: 1, payment: { state: "success", token: "t1", ref_command: CODE, item_price: 9.5, ...changes } },
];

describe("callbacks", () => {
  test.for([
    ["an unsigned sale", {}, "hint"],
    ["a signed sale", { hmac_compute: SIGNS_10000 }, "hint"],
    ["a promotion", { final_item_price: 8000, hmac_compute: SIGNS_8000 }, "hint"],
    ["a changed price", { final_item_price: 8000, hmac_compute: SIGNS_10000 }, "rejected"],
    ["a refund", { type_event: "refund_complete" }, "proven"],
    ["a refund with a wrong HMAC", { type_event: "refund_complete", hmac_compute: SIGNS_8000 }, "rejected"],
    [
      "a payout",
      { type_event: "transfer_success", amount: 500, id_transfer: "T1", hmac_compute: SIGNS_PAYOUT },
      "hint",
    ],
    ["a wrong key", { api_key_sha256: HASHES.api_secret_sha256 }, "rejected"],
    ["no secret", { api_secret_sha256: "" }, "rejected"],
  ])("judges %s, as a form and as JSON", ([, changes, trust]) => {
    const event = { ...SALE, ...changes };

    expect(authenticate(paytech, SETTINGS, event, {})).toBe(trust);
    expect(authenticate(paytech, SETTINGS, String(new URLSearchParams(event)), {})).toBe(trust);
  });

  test("a body that cannot be read is rejected", () => {
    expect(authenticate(paytech, SETTINGS, '{"type_event":', {})).toBe("rejected");
  });

  test("says which mode it is, whether the amount is signed, and that a refund is whole", () => {
    const read = (changes) => paytech.read(bodyOf({ ...SALE, ...changes }), null)[0];

    expect(read({})).toMatchObject({ mode: "live", amountSigned: false });
    expect(read({ env: "test", hmac_compute: SIGNS_10000 })).toMatchObject({ mode: "test", amountSigned: true });
    expect(read({ type_event: "refund_complete" })).toMatchObject({ inFull: true, originalTransactionId: "t1" });
  });
});

describe("starts", () => {
  test("always names the environment", async () => {
    const api = await open([200, { success: 1, token: "t1", redirectUrl: "https://paytech.example.com/t1" }]);

    expect(await api.start(ATTEMPT)).toEqual({ providerRef: "t1", redirectUrl: "https://paytech.example.com/t1" });
    expect(api.requests[0].headers).toMatchObject({ api_key: "next", api_secret: "newer" });
    expect(JSON.parse(api.requests[0].body)).toMatchObject({ env: "test", item_price: 10, ref_command: CODE });
  });

  test("a start asks for refunds to be announced at the sale's callback URL", async () => {
    const api = await open([200, { success: 1, token: "t1", redirectUrl: "https://paytech.example.com/t1" }]);
    await api.start(ATTEMPT);

    const url = api.account.callbackUrl("collection", CODE);
    expect(JSON.parse(api.requests[0].body)).toMatchObject({ ipn_url: url, refund_notif_url: url });
  });

  test("a refusal can come as HTTP 200", async () => {
    const api = await open([200, { success: -1, message: "Compte inactif" }]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "Refusal", message: "Compte inactif" });
  });
});

describe("lookups", () => {
  test("takes the price from PayTech and the currency from the attempt", async () => {
    const api = await open(state({ date_checkout: "2026-03-04T22:30:00.000Z" }));

    expect(await api.ask(ATTEMPT)).toMatchObject([{ transactionId: "t1", money: money(950, "EUR"), occurredAt: NOW }]);
  });

  test.for([[state({ state: "running" })], [[200, { success: 0, payment: null }]]])(
    "%j is pending",
    async ([reply]) => {
      expect(await (await open(reply)).ask(ATTEMPT)).toEqual([{ kind: "pending" }]);
    },
  );

  test("a hint's token stands in for a lost one only if PayTech ties it to the attempt", async () => {
    const api = await open(state(), state({ ref_command: "other" }));
    const [attempt, hint] = [
      { ...ATTEMPT, providerRef: null },
      { kind: "received", providerRef: "t1" },
    ];

    expect(await api.ask(attempt, hint)).toMatchObject([{ kind: "received" }]);
    await expect(api.ask(attempt, hint)).rejects.toThrow("another payment");
    expect(await api.ask({ ...attempt, createdAt: NOW - 2 * MINUTE })).toMatchObject([{ kind: "failed" }]);
  });

  test("does not ask where the currency or the environment would be a guess", async () => {
    const api = await open();

    expect(await api.ask(null, { kind: "received", providerRef: "t1" })).toBeNull();
    expect(await api.ask(ATTEMPT, { kind: "received", providerRef: "t2" })).toBeNull();
    expect(await api.ask(ATTEMPT, { kind: "received", providerRef: "t1", mode: "live" })).toBeNull();
  });
});
