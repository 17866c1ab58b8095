// Paystack and Flutterwave through the whole engine, where one source alone would give the wrong books.
import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

test("a Paystack payment whose callback was lost is booked while its refund is under way", async () => {
  await using shop = await openShop(sqlite, { simulated: { shop: "paystack" } });
  const payment = await shop.simulators.shop.receive({ amount: "1000.00", callbacks: "dropped" });
  await payment.refund({ amount: "100.00", callbacks: "dropped" });
  await shop.clock.advance("6m");

  expect(await shop.payments()).toMatchObject([{ amount: "1000.00", amountRefunded: "100.00" }]);
});

test("a Paystack account with a signing secret takes callbacks that have only the newer signature", async () => {
  await using shop = await openShop(sqlite, {
    simulated: { shop: { provider: "paystack", webhookSecret: "whsec_0123456789abcdef" } },
  });
  const [callback] = (await shop.simulators.shop.receive({ callbacks: "held" })).callbacks;

  expect((await callback.forged().deliver()).status).toBe(401);
  expect((await callback.deliver()).status).toBe(200);
  expect(await shop.payments()).toMatchObject([{ source: "callback" }]);
});

test.for([[[102500]], [[40000, 62500]], [[100000, 2500]]])(
  "Paystack refunds of %j, each sent twice, give back the price and not the payer's fee",
  async ([amounts]) => {
    await using shop = await openShop(sqlite, { simulated: { shop: "paystack" } });
    const send = (event, data) => {
      const body = JSON.stringify({ event, data: { currency: "NGN", ...data } });
      const signature = createHmac("sha512", shop.simulators.shop.account.secretKey).update(body).digest("hex");
      return fetch(`${shop.url}/hooks/shop`, { method: "POST", body, headers: { "x-paystack-signature": signature } });
    };
    await shop.order("P-1", "1000.00", { currency: "NGN" });
    await send("charge.success", { id: 7, reference: "P-1", amount: 102500, requested_amount: 100000, fees: 2500 });
    for (const amount of [...amounts, ...amounts])
      await send("refund.processed", { id: amount, transaction: 7, amount });

    expect(await shop.payments()).toMatchObject([{ amount: "1000.00", amountRefunded: "1000.00" }]);
    expect(await shop.cases()).toEqual([]);
  },
);

test("a Flutterwave payment that a sweep finds has its payer", async () => {
  await using shop = await openShop(sqlite, { simulated: { shop: "flutterwave" } });
  await shop.simulators.shop.receive({ callbacks: "dropped" });
  await shop.clock.advance("6m");

  expect(await shop.payments()).toMatchObject([{ payer: { name: "Example Customer", email: "customer@example.com" } }]);
});
