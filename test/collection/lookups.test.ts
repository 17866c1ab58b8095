import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, test } from "vitest";
import { SIMULATED_PROVIDERS, type Simulator } from "../../src/testing/index.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases } from "../support/databases.ts";
import { openShop, START, type Shop } from "../support/shop.ts";

function secondsOfLookups({ log }: Simulator) {
  return log.filter(({ kind }) => kind === "lookup").map(({ at }) => (at - Date.parse(START)) / 1000);
}

/** Puts a server before the simulator, which keeps the first lookup's answer back until `release`. */
async function holdFirstLookup(shop: Shop, account: string) {
  let [arrive, release, held] = [() => {}, () => {}, false];
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const simulator = shop.simulators[account];
  const server = createServer(async (request, response) => {
    const { status, text } = await simulator.send({
      url: simulator.baseUrl + request.url,
      method: request.method as "GET",
      headers: request.headers as Record<string, string>,
      body: Buffer.concat(await request.toArray()).toString(),
      timeoutMs: 1000,
      maxBytes: 100_000,
    });
    if (simulator.calls.lookup > 0 && !held) {
      held = true;
      arrive();
      await released;
    }
    response.writeHead(status).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await shop.restart({ accounts: { ...shop.settings.accounts, [account]: { ...simulator.account, baseUrl } } });
  return { arrived, release, [Symbol.dispose]: () => (release(), void server.close()) };
}

describe.for(databases)("lookups on $name", (database) => {
  test("lookups follow the provider's schedule to its deadline, and later money still counts", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" }, polling: { sweepEvery: "1d" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await shop.clock.advance("90m");

    expect(secondsOfLookups(counter.provider)).toEqual([60, 120, 300, 900, 3600]);
    expect(await counter.look(reference)).toMatchObject({ attempts: [{ status: "unknown" }] });
    await request.pay();
    expect(await counter.look(reference)).toMatchObject({ status: "paid", attempts: [{ status: "succeeded" }] });
  });

  test("a provider that is down at the deadline is asked again after it", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" }, polling: { sweepEvery: "1d" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await shop.clock.advance("59m");
    await request.pay({ callbacks: "dropped" });
    counter.provider.faults.down("html");
    await shop.clock.advance("2m");
    counter.provider.faults.clear();
    await shop.clock.advance("3m");

    expect(await counter.look(reference)).toMatchObject({ status: "paid", payments: [{ source: "lookup" }] });
  });

  test.for(["paid", "failed"])("a hint that it %s, during a lookup, causes another lookup", async (outcome) => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    using gate = await holdFirstLookup(shop, "main");
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const minute = shop.clock.advance("60s");
    await gate.arrived;
    await (outcome === "paid" ? request.pay() : request.fail());
    gate.release();
    await minute;

    expect((await counter.look(reference)).attempts[0].status).toBe(outcome === "paid" ? "succeeded" : "failed");
    expect(secondsOfLookups(counter.provider)).toEqual([60, 60]);
  });

  test("a provider that hangs delays no other", async () => {
    await using shop = await openShop(database, { simulated: { slow: "mtn-momo", quick: "airtel-money" } });
    using gate = await holdFirstLookup(shop, "slow");
    const [slow, quick] = [await new TestAccount(shop, "slow").sale(), await new TestAccount(shop, "quick").sale()];
    await slow.request.pay();
    await gate.arrived;
    await quick.request.pay();

    const { body } = await shop.api(`GET /v1/orders/${quick.reference}?afterVersion=1&wait=30s`);
    expect(body.status).toBe("paid");
    expect((await shop.pay.orders.get(slow.reference)).status).toBe("pending");
  });

  test("a provider that is down is left alone, while another is asked on time", async () => {
    await using shop = await openShop(database, { simulated: { down: "mtn-momo", up: "airtel-money" } });
    const [down, up] = [new TestAccount(shop, "down"), new TestAccount(shop, "up")];
    for (let count = 0; count < 30; count++) await (await down.sale()).request.pay({ callbacks: "dropped" });
    await (await up.sale()).request.pay({ callbacks: "dropped" });
    down.provider.faults.down();
    await shop.clock.advance("3m");

    expect(secondsOfLookups(up.provider)).toEqual([60]);
    expect(down.provider.calls.lookup).toBeLessThan(20);
    down.provider.faults.clear();
    await shop.clock.advance("5m");
    await down.expectTruth();
  });

  test("Retry-After is obeyed by every node", async () => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await request.pay({ callbacks: "dropped" });
    counter.provider.faults.throttle("90s", { calls: ["lookup"], times: 1 });
    await (await shop.node()).orders.check(reference);
    await shop.pay.orders.check(reference);
    await shop.clock.advance("2m");

    expect(secondsOfLookups(counter.provider)).toEqual([0, 90]);
    expect(await counter.look(reference)).toMatchObject({ status: "paid" });
  });

  test("a check that must wait is made as soon as it may", async () => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await request.pay({ callbacks: "dropped" });
    counter.provider.faults.throttle("10s", { calls: ["lookup"], times: 1 });
    for (let press = 0; press < 2; press++) await shop.pay.orders.check(reference);
    await shop.clock.advance("10s");

    expect(secondsOfLookups(counter.provider)).toEqual([0, 10]);
    expect(await counter.look(reference)).toMatchObject({ status: "paid" });
  });

  test("two nodes share one rate limit", async () => {
    await using shop = await openShop(database, { simulated: { main: { provider: "mtn-momo", callsPerMinute: 6 } } });
    await (await shop.node()).start();
    const counter = new TestAccount(shop);
    for (let count = 0; count < 14; count++) await (await counter.sale()).request.pay({ callbacks: "dropped" });
    await shop.clock.advance("5m");

    const seconds = secondsOfLookups(counter.provider);
    const busiest = Math.max(...seconds.map((from) => seconds.filter((at) => at >= from && at < from + 60).length));
    expect([seconds.length, busiest]).toEqual([14, 6]);
    await counter.expectTruth();
  });

  test("two nodes share one token, and replace it once when it is cancelled or expires", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" }, workers: false });
    const counter = new TestAccount(shop);
    const nodes = [shop.pay, await shop.node()];
    const startOnBoth = async () => {
      const references = [await counter.order(), await counter.order()];
      const attempts = await Promise.all(
        nodes.map((node, index) => node.attempts.create(references[index], counter.terms())),
      );
      expect(attempts.map(({ providerRef }) => providerRef)).not.toContain(null);
      return counter.provider.calls.token;
    };

    expect(await startOnBoth()).toBe(1);
    counter.provider.issueToken();
    expect(await startOnBoth()).toBe(2);
    await shop.clock.advance("1h");
    expect(await startOnBoth()).toBe(3);
    expect(counter.provider.requests()).toHaveLength(6);
    await counter.expectNoSecrets();
  });

  test("with accessToken, no token is fetched", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const counter = new TestAccount(shop);
    const token = counter.provider.issueToken();
    const { consumerKey, consumerSecret, ...account } = counter.provider.account;
    await shop.restart({ accounts: { main: { ...account, accessToken: async () => token } } });
    const { reference, request } = await counter.sale();
    await request.pay({ callbacks: "dropped" });

    expect(await shop.pay.orders.check(reference)).toMatchObject({ status: "paid" });
    expect(counter.provider.calls.token).toBe(0);
  });

  test.for(SIMULATED_PROVIDERS.filter((provider) => provider !== "hmac"))(
    "%s: refused credentials open one case, which closes when they work",
    async (provider) => {
      await using shop = await openShop(database, { simulated: { main: provider }, workers: false });
      const counter = new TestAccount(shop);
      const { reference, request } = await counter.sale();
      await request.pay({ callbacks: "dropped" });
      counter.provider.faults.revokeCredentials();
      for (let count = 0; count < 2; count++) await shop.pay.orders.check(reference);
      expect(await shop.cases()).toMatchObject([{ kind: "credentials_refused", account: "main" }]);

      counter.provider.faults.clear();
      expect(await shop.pay.orders.check(reference)).toMatchObject({ status: "paid" });
      expect(await shop.cases()).toEqual([]);
      await counter.expectNoSecrets();
    },
  );

  test("a lookup that calls nobody does not close the credentials case", async () => {
    await using shop = await openShop(database, { simulated: { main: "paytech" }, workers: false });
    const counter = new TestAccount(shop);
    const known = await counter.sale();
    counter.provider.faults.loseStartAnswer();
    const lost = await counter.sale();
    counter.provider.faults.revokeCredentials();
    for (const { reference } of [known, lost]) await shop.pay.orders.check(reference);

    expect(await shop.cases()).toMatchObject([{ kind: "credentials_refused" }]);
  });
});
