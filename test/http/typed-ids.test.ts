import { expect, test } from "vitest";
import { databases } from "../support/databases.ts";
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
    for (const transactionId of ["ab1", "AB1"])
      await shop.pay.payments.create({ account: "partner", transactionId, amount: "1", currency: "KES" });

    expect(await shop.payments()).toHaveLength(2);
  },
);
