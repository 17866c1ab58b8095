import { describe, expect, test } from "vitest";
import { HOUR } from "../../src/domain/time.ts";
import { mpesa } from "../../src/providers/mpesa/index.ts";
import { paystack } from "../../src/providers/paystack/index.ts";
import { stripe } from "../../src/providers/stripe/index.ts";
import { wave } from "../../src/providers/wave/index.ts";
import { money, NOW, scriptedAccount } from "./scripted-account.ts";

const ATTEMPT = { money: money(10000, "KES"), providerRef: "cs_1" };

describe.for([
  [
    "M-Pesa",
    mpesa,
    { urlSecret: "0123456789abcdef", shortCode: 600000, passkey: "key", accessToken: async () => "own" },
  ],
  ["Paystack", paystack, { secretKey: "key" }],
  ["Stripe", stripe, { webhookSecret: "secret", secretKey: "key" }],
  ["Wave", wave, { webhookSecret: "secret", apiKey: "key" }],
])("%s", ([, provider, settings]) => {
  test.for([
    [200, "<html>Maintenance</html>"],
    [200, ""],
    [200, '{"status":"succ'],
    [200, "{}"],
    [400, "{}"],
    [400, "<html>Bad request</html>"],
    [502, "Bad gateway"],
  ])("%i %j is no refusal, no result and no empty listing", async (reply) => {
    const api = await scriptedAccount(provider, settings, reply, reply, reply);
    const unclear = { name: expect.stringMatching(/^(NoAnswer|PaidOnceError)$/) };

    await expect(api.start(ATTEMPT)).rejects.toMatchObject(unclear);
    await expect(api.ask(ATTEMPT)).rejects.toMatchObject(unclear);
    await expect(api.sweep(NOW - HOUR)).rejects.toMatchObject(unclear);
    expect(api.requests).toHaveLength(3);
  });
});
