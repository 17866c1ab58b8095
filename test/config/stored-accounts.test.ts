import { expect, test } from "vitest";
import { configFrom } from "../../src/config/config.ts";
import { databases } from "../support/databases.ts";
import { openShop, PARTNER_SECRET } from "../support/shop.ts";

test.for(databases)("a start that could count money again is refused, with its remedy ($name)", async (database) => {
  await using shop = await openShop(database);
  await shop.send({ transactionId: "T1", reference: "1042", amount: "100.00" });
  const partner = { provider: "hmac", secret: PARTNER_SECRET };
  const paybill = { provider: "mpesa", shortCode: "600000", urlSecret: PARTNER_SECRET };
  const refusals: [Record<string, unknown>, RegExp][] = [
    [
      { accounts: { partner, one: paybill, two: paybill } },
      /^accounts\.two: is the same merchant as "one".* Keep only one/,
    ],
    [
      { accounts: { renamed: partner } },
      /^accounts\.renamed: is the same merchant .*`paidonce accounts rename partner renamed`/,
    ],
    [{ accounts: {} }, /^accounts\.partner: has payments, but has left .*`paidonce accounts retire partner`/],
    [{ accounts: { partner: paybill } }, /^accounts\.partner\.provider: .* Give the new provider a new name/],
    [
      { mode: "live", publicUrl: "https://pay.example.com" },
      /^mode: .* this database is test for life\. Give live mode/,
    ],
  ];
  for (const [changes, expected] of refusals) {
    const { message } = await shop.node(changes).catch((error) => error);
    expect(message).toMatch(expected);
    expect(message).not.toContain(PARTNER_SECRET);
  }
  await shop.restart();
  expect(await shop.payments()).toHaveLength(1);
});

test("walkIns is case or sales, and changing it does not have held notices authenticated again", async () => {
  const accountWith = async (settings: object) => {
    const accounts = { partner: { provider: "hmac", secret: PARTNER_SECRET, ...settings } };
    return (await configFrom({ mode: "test", accounts })).accounts[0];
  };
  const { walkIns, fingerprint } = await accountWith({});

  expect(walkIns).toBe("case");
  expect(await accountWith({ walkIns: "sales" })).toMatchObject({ walkIns: "sales", fingerprint });
  await expect(accountWith({ walkIns: true })).rejects.toThrow(/accounts\.partner\.walkIns: must be case or sales/);
});
