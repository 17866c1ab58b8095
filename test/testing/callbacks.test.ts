import { createHash, createHmac, verify } from "node:crypto";
import { httpbis } from "http-message-signatures";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { rig } from "./rig.ts";

const names = ({ callbacks }) => callbacks.map(({ name }) => name);
const hmac = (hash, key, text, encoding = "hex") => createHmac(hash, key).update(text).digest(encoding);

test("held callbacks go singly, again, late or never", async () => {
  const { simulator, start, inbox, clock } = await rig("stripe", { callbacks: "held" });
  const [intent, charge, session] = (await (await start()).pay()).callbacks;
  expect([inbox, simulator.held()]).toEqual([[], [intent, charge, session]]);

  intent.deliverAfter("2d");
  charge.deliverAfter("1d");
  charge.drop();
  expect(await session.deliver()).toEqual({ status: 200, body: "OK" });
  await session.deliver();
  await clock.advance("2d");

  expect(inbox.map(({ body }) => JSON.parse(body).type)).toEqual([session.name, session.name, intent.name]);
  expect([simulator.held(), intent.answers.length]).toEqual([[], 1]);
});

test("Stripe's own library accepts a late event, and refuses a forged one", async () => {
  const { account, start, clock } = await rig("stripe");
  const callback = (await (await start()).pay()).callback("payment_intent.succeeded");
  const check = ({ body, headers }) =>
    Stripe.webhooks.constructEvent(
      body,
      headers["stripe-signature"],
      account.webhookSecret,
      300,
      undefined,
      clock.now(),
    );
  await clock.advance("1d");

  expect(check(callback.raw()).data.object).toMatchObject({ amount_received: 4500, metadata: { reference: "CODE1" } });
  expect(() => check(callback.forged().raw())).toThrow("No signatures found");
});

test("an RFC 9421 library accepts pawaPay's signature under the published key", async () => {
  const { start, get, clock } = await rig("pawapay", { settings: { signedCallbacks: true } });
  const [callback] = (await (await start()).pay()).callbacks;
  const [{ key }] = await get("/v2/public-key/http");
  const keyLookup = async () => ({ verify: async (base, signature) => verify("sha256", base, key, signature) });
  // The library reads the real time.
  await clock.advance(Math.max(0, Date.now() - clock.now()));

  expect(await httpbis.verifyMessage({ keyLookup, tolerance: 60 }, callback.raw())).toBe(true);
  expect(await httpbis.verifyMessage({ keyLookup, tolerance: 60 }, callback.forged().raw())).toBe(false);
});

test("Paystack and Wave sign the raw body", async () => {
  const paystack = await rig("paystack");
  await paystack.simulator.receive({ reference: "1042" });
  const [charge] = paystack.inbox;
  expect(charge.headers["x-paystack-signature"]).toBe(hmac("sha512", paystack.account.secretKey, charge.body));

  const wave = await rig("wave");
  await wave.simulator.receive({ amount: "5000" });
  const [{ headers, body }] = wave.inbox;
  expect(headers["wave-signature"]).toBe(
    `t=1772614800,v1=${hmac("sha256", wave.account.webhookSecret, `1772614800${body}`)}`,
  );
  expect(body).toContain('"amount": "4950", "fee": "50"');
});

test("the HMAC sender follows the account's layout and first secret", async () => {
  const settings = {
    secret: ["new", "old"],
    header: "x-sig",
    hash: "sha512",
    encoding: "base64",
    prefix: "v1=",
    units: "minor",
    fields: { amount: "data.cents" },
    statuses: { success: ["ok"] },
  };
  const { simulator, inbox } = await rig("hmac", { settings });
  await simulator.receive({ transactionId: "T1", reference: "1042", amount: "14.50" });

  const [{ headers, body }] = inbox;
  expect(JSON.parse(body)).toEqual({
    transactionId: "T1",
    reference: "1042",
    data: { cents: 1450 },
    currency: "KES",
    status: "ok",
  });
  expect(headers["x-sig"]).toBe(`v1=${hmac("sha512", "new", body, "base64")}`);
});

test("a PayTech promotion lowers the signed price, and not the lookup's", async () => {
  const { start, lookUp, inbox, account } = await rig("paytech");
  const request = await start();
  await request.pay({ amount: "4000", promotion: true });

  const signed = hmac("sha256", account.apiSecret, `4000|CODE1|${account.apiKey}`);
  expect(new URLSearchParams(inbox[0].body).get("hmac_compute")).toBe(signed);
  expect((await lookUp(request)).json().payment.item_price).toBe(5000);
});

test("PayDunya and WebPay prove themselves with a password in the body", async () => {
  const paydunya = await rig("paydunya");
  await (await paydunya.start()).pay();
  expect(Object.fromEntries(new URLSearchParams(paydunya.inbox[0].body))).toMatchObject({
    "data[hash]": createHash("sha512").update(paydunya.account.masterKey).digest("hex"),
    "data[custom_data][reference]": "CODE1",
    "data[invoice][total_amount]": "5000",
  });

  const webpay = await rig("orange-webpay");
  const { notif_token } = (await webpay.call(webpay.starting("CODE1"))).json();
  const { transactionId } = await webpay.simulator.request().pay();
  expect(JSON.parse(webpay.inbox[0].body)).toEqual({ status: "SUCCESS", notif_token, txnid: transactionId });
});

test("an M-Pesa prompt is announced twice, and money typed by hand once", async () => {
  const { start, lookUp, inbox } = await rig("mpesa");
  const prompt = await start();
  expect(names(await prompt.pay({ transactionId: "TAB1CD2EF3" }))).toEqual(["stk", "c2b-confirmation"]);
  expect(JSON.parse(inbox[1].body)).toMatchObject({
    TransID: "TAB1CD2EF3",
    BillRefNumber: "CODE1",
    TransTime: "20260304120000",
  });
  expect(names(await prompt.pay())).toEqual(["c2b-confirmation"]);

  const ignored = await start("CODE2");
  expect(names(await ignored.pay({ amount: "100" }))).toEqual(["c2b-confirmation"]);
  expect((await lookUp(ignored)).json().ResultCode).toBe("1037");
});

test("a till's confirmation carries no reference", async () => {
  const { start, inbox } = await rig("mpesa", { settings: { tillNumber: "700111" } });
  await (await start()).pay();

  expect(JSON.parse(inbox[1].body)).toMatchObject({ TransactionType: "Customer Merchant Payment", BillRefNumber: "" });
});

test("refunds never pass their payment", async () => {
  const { simulator } = await rig("paystack");
  const payment = await simulator.receive({ amount: "100" });
  await payment.refund({ amount: "60" });

  await expect(payment.refund({ amount: "41" })).rejects.toThrow("only 40.00 left");
  await payment.refund();
  expect(simulator.payments()).toMatchObject([{ fee: "1.50", refunds: [{ amount: "60.00" }, { amount: "40.00" }] }]);
});
