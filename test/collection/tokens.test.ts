import { describe, expect, test } from "vitest";
import { sharedTokens } from "../../src/collection/tokens.ts";
import { storedAccount } from "../../src/store/records/accounts.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

describe.for(databases)("the claim to fetch a token ($name)", (database) => {
  test("a claim lasts while its node waits for the provider, and ends five seconds after its last renewal", async () => {
    await using shop = await openShop(database, { workers: false });
    const { engine, config } = shop.app;
    const { store, clock } = engine;
    const claimLeftMs = async () => (await storedAccount(store, "partner")).tokenClaimedUntil - clock.now();
    let alive = true;
    const write = (work) => (alive ? store.write(work) : Promise.resolve());
    const dying = sharedTokens({ ...engine, store: { ...store, read: store.read, write } }, config.accounts[0]);
    let answer;
    const slow = dying.get(() => new Promise((resolve) => (answer = resolve)));
    await expect.poll(claimLeftMs, { timeout: 30_000 }).toBe(5000);

    await shop.clock.advance("15s");
    await expect.poll(claimLeftMs, { timeout: 30_000 }).toBe(5000);

    alive = false;
    await shop.clock.advance("5s");
    const claimsSeen = [];
    const token = await sharedTokens(engine, config.accounts[0]).get(async () => {
      claimsSeen.push(await claimLeftMs());
      return { value: "second", expiresAt: clock.now() + 60_000 };
    });
    // It took the claim over, rather than tiring of the wait and going ahead without one.
    expect([token, claimsSeen]).toEqual(["second", [5000]]);
    answer({ value: "first", expiresAt: 0 });
    await slow;
  });
});

describe.for(databases)("tokens of several accounts ($name)", (database) => {
  test("two shortcodes on one Daraja app share a token on every node, and another app has its own", async () => {
    await using shop = await openShop(database, { workers: false, simulated: { first: "mpesa" } });
    const { first } = shop.settings.accounts;
    const second = { ...first, shortCode: "600002", urlSecret: "0123456789abcdef" };
    const third = { ...first, shortCode: "600003", consumerKey: "another-app" };
    await shop.restart({ accounts: { first, second, third } });
    const other = await shop.otherApp();
    let fetches = 0;
    const fetch = async () => ({ value: `token ${++fetches}`, expiresAt: shop.clock.now() + 60_000 });
    const tokenOf = ({ engine, config }, index, refused?) =>
      sharedTokens(engine, config.accounts[index]).get(fetch, refused);

    expect(await tokenOf(shop.app, 0)).toBe("token 1");
    expect(await tokenOf(other, 1)).toBe("token 1");
    expect(await tokenOf(other, 1, "token 1")).toBe("token 2");
    expect(await tokenOf(shop.app, 0, "token 1")).toBe("token 2");
    expect(await tokenOf(shop.app, 2)).toBe("token 3");
  });
});
