import { expect, onTestFinished, test } from "vitest";
import { SIMULATED_PROVIDERS, startTestServer } from "../../src/testing/index.ts";

test.for(SIMULATED_PROVIDERS.filter((provider) => provider !== "hmac"))(
  "a test server finds a %s payment whose callback was lost, once its clock moves",
  async (provider) => {
    const { pay, simulators, clock, close } = await startTestServer({ accounts: { shop: { provider } } });
    onTestFinished(close);
    const { amount, currency } = simulators.shop.market;
    await pay.orders.create({ reference: "1042", amount, currency });
    await pay.attempts.create("1042", { account: "shop", idempotencyKey: "one", ...simulators.shop.customer() });
    await simulators.shop.request().pay({ callbacks: "dropped" });
    expect((await pay.orders.get("1042")).status).toBe("pending");

    await clock.advance("2m");
    expect(await pay.orders.get("1042")).toMatchObject({ status: "paid", amountPaid: amount });
  },
);

test("a test server refuses a misspelt setting by name", async () => {
  const accounts = { shop: { provider: "mpesa", tilNumber: "700111" } };
  await expect(startTestServer({ accounts })).rejects.toThrow("accounts.shop.tilNumber");
});
