import { describe, expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { CODE, money, scriptedAccount } from "./scripted-account.ts";

const urlSecret = "0123456789abcdef";
const OAUTH = { urlSecret, accessToken: async () => "own" };
const ATTEMPT = { money: money(5000, "XOF"), providerRef: CODE, details: { payToken: "pay" } };

describe.for([
  ["mtn-momo", { ...OAUTH, subscriptionKey: "key", targetEnvironment: "mtnbenin" }],
  ["airtel-money", { ...OAUTH, country: "NE", currency: "XOF" }],
  ["orange-webpay", { ...OAUTH, merchantKey: "key", country: "ml" }],
  ["orange-sonatel", { ...OAUTH, merchantCode: "900001", merchantName: "Shop" }],
  ["paytech", { apiKey: "key", apiSecret: "secret" }],
  ["flutterwave", { secretHash: "hash", secretKey: "key" }],
  ["pawapay", { urlSecret, apiToken: "token" }],
  ["paydunya", { masterKey: "master", privateKey: "private", token: "token" }],
])("%s", ([id, settings]) => {
  const provider = BUILT_IN_PROVIDERS.find((each) => each.id === id);

  test.for([
    [200, "<html>Maintenance</html>"],
    [200, ""],
    [200, '{"status":"succ'],
    [200, "{}"],
    [400, "{}"],
    [404, "<html>Not found</html>"],
    [502, "Bad gateway"],
  ])("%i %j is no refusal and no result", async (reply) => {
    const api = await scriptedAccount(provider, settings, reply, reply);
    const unclear = { name: expect.stringMatching(/^(NoAnswer|PaidOnceError)$/) };

    await expect(api.start(ATTEMPT)).rejects.toMatchObject(unclear);
    await expect(api.ask(ATTEMPT)).rejects.toMatchObject(unclear);
    expect(api.requests).toHaveLength(2);
  });
});
