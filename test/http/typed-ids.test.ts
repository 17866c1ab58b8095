import { expect, test } from "vitest";
import { databases, sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

test.for(databases)("an M-Pesa id typed in lower case is the provider's own id ($name)", async (database) => {
  await using shop = await openShop(database, { simulated: { till: "mpesa" } });
  const terms = { amount: "1450.00", currency: "KES" };
  const { id } = await shop.pay.payments.create({ account: "till", transactionId: "tab1cd2ef3", ...terms });
  const payment = await shop.simulators.till.receive({ transactionId: "TAB1CD2EF3", ...terms });
  const reversal = await payment.refund({ callbacks: "held" });
  await shop.pay.refunds.create(id, { idempotencyKey: "one", transactionId: reversal.id.toLowerCase() });
  await reversal.deliver();

  expect(await shop.payments()).toMatchObject([{ transactionId: "TAB1CD2EF3", amountRefunded: "1450.00" }]);
  expect((await shop.pay.payments.get(id)).refunds).toMatchObject([{ transactionId: reversal.id }]);
});

test.for(databases)(
  "where a provider's ids may differ only in case, they are kept as typed ($name)",
  async (database) => {
    await using shop = await openShop(database);
    await shop.pay.payments.create({ account: "partner", transactionId: "aB1", amount: "1", currency: "KES" });
    expect(await shop.payments()).toMatchObject([{ transactionId: "aB1" }]);
    for (const transactionId of ["aB1", "AB1"]) await shop.send({ transactionId, amount: "1" });

    expect(await shop.payments()).toMatchObject([{ transactionId: "aB1" }, { transactionId: "AB1" }]);
  },
);

test.for([
  { provider: "mpesa", typed: "“tab1\u00A0cd2-ef3”\u200E", stored: "TAB1CD2EF3" },
  { provider: "mpesa", typed: "ＴＡＢ１ＣＤ２ＥＦ３", stored: "TAB1CD2EF3" },
  { provider: "mpesa", typed: "ws_CO_01032027120000123456.", stored: "ws_CO_01032027120000123456" },
  { provider: "mtn-momo", typed: "#4 100-000 123", stored: "4100000123" },
  {
    provider: "mtn-momo",
    typed: "00000000-0000-4000-8000-00000000000a",
    stored: "00000000-0000-4000-8000-00000000000a",
  },
  { provider: "airtel-money", typed: "(MP250314.0912.K40718).", stored: "MP250314.0912.K40718" },
  { provider: "paystack", typed: " shop-7.a\u200B, ", stored: "shop-7.a" },
  {
    provider: "pawapay",
    typed: "00000000-0000-4000-8000-00000000000A",
    stored: "00000000-0000-4000-8000-00000000000a",
  },
  { provider: "stripe", typed: "'pi_3AbC'", stored: "pi_3AbC" },
])("$provider's id typed as $typed is stored as $stored", async ({ provider, typed, stored }) => {
  await using shop = await openShop(sqlite, { simulated: { main: provider }, workers: false });
  const { amount, currency } = shop.simulators.main.market;

  const payment = await shop.pay.payments.create({ account: "main", transactionId: typed, amount, currency });
  expect(payment.transactionId).toBe(stored);
  expect((await shop.pay.payments.list({ q: typed })).data).toMatchObject([{ id: payment.id }]);
});

test.for([
  { provider: "mpesa", slip: { transactionId: "TAB1CD2EF" }, says: /M-Pesa has no id like "TAB1CD2EF"/ },
  { provider: "mpesa", slip: { transactionId: "254712345678" }, says: /no id like/ },
  { provider: "mtn-momo", slip: { transactionId: "TAB1CD2EF3" }, says: /MTN MoMo has no id like/ },
  { provider: "stripe", slip: { transactionId: "1042" }, says: /Stripe has no id like/ },
  { provider: "paystack", slip: { transactionId: "--\u200E" }, says: /no letter or digit/ },
  { provider: "mpesa", slip: { currency: "UGX" }, says: /"main" does not take UGX. It takes KES/ },
  { provider: "mpesa", slip: { paidAt: "2027-03-01T12:00:00Z" }, says: /in the future/ },
  { provider: "mpesa", slip: { another: true, attempt: "ZP0000000000" }, says: /along with attempt/ },
])("a hand booking at $provider with $slip is refused by name", async ({ provider, slip, says }) => {
  await using shop = await openShop(sqlite, { simulated: { main: provider }, workers: false });
  const { amount, currency } = shop.simulators.main.market;

  const entry = { account: "main", transactionId: "TAB1CD2EF3", amount, currency, ...slip };
  expect(await shop.api("POST /v1/payments", entry)).toMatchObject({
    status: 400,
    body: { code: "invalid_request", field: Object.keys(slip)[0], detail: expect.stringMatching(says) },
  });
  expect(await shop.payments()).toEqual([]);
});

test("a hand booking's time may be a few minutes ahead of ours, and its refund's id is checked too", async () => {
  await using shop = await openShop(sqlite, { simulated: { till: "mpesa" }, workers: false });
  const entry = { account: "till", transactionId: "TAB1CD2EF3", amount: "100", currency: "KES" };
  const { id } = await shop.pay.payments.create({ ...entry, paidAt: "2027-03-01T09:04:00Z" });

  await expect(shop.pay.refunds.create(id, { idempotencyKey: "1", transactionId: "cash" })).rejects.toMatchObject({
    field: "transactionId",
  });
  const refund = await shop.pay.refunds.create(id, { idempotencyKey: "1", transactionId: "tab1 rev 001." });
  expect(refund.transactionId).toBe("TAB1REV001");
});
