import { describe, expect, test } from "vitest";
import { reasonIn } from "../../src/providers/shared/failures.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases, sqlite } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";

async function kinds(shop: Shop) {
  return (await shop.cases()).map(({ kind }) => kind);
}

async function problems(shop: Shop, name = "main") {
  const { accounts } = await shop.pay.insight.overview();
  return accounts.find((account) => account.name === name)!.problems.map(({ kind }) => kind);
}

async function sell(counter: TestAccount, count: number, apart: string, callbacks?: "dropped") {
  for (let index = 0; index < count; index++) {
    const { request } = await counter.sale();
    await request.pay({ callbacks });
    await counter.shop.clock.advance(apart);
  }
}

describe.for(databases)("health on $name", (database) => {
  test("a listing that keeps answering HTML has one case, through a restart and a resolve, until it works", async () => {
    await using shop = await openShop(database, { simulated: { main: "paystack" } });
    shop.simulators.main.faults.down("html", { calls: ["listing"] });
    await shop.clock.advance("10m");
    expect(await problems(shop)).toEqual(["calls_failing"]);
    expect(await kinds(shop)).toEqual([]);

    await shop.restart();
    await shop.clock.advance("20m");
    const [found] = await shop.cases();
    expect(found).toMatchObject({ kind: "calls_failing", account: "main", detail: expect.stringContaining("no JSON") });
    await shop.pay.cases.resolve(found.id);
    expect((await shop.api("GET /metrics")).body).toContain('account_problem{account="main",kind="calls_failing"} 1');
    await shop.clock.advance("5m");
    expect(await shop.cases()).toMatchObject([{ id: found.id }]);

    shop.simulators.main.faults.clear();
    await shop.clock.advance("13m");
    expect([await kinds(shop), await problems(shop)]).toEqual([[], []]);
  });

  test("a listing that lacks booked payments has a case until it shows them", async () => {
    await using shop = await openShop(database, { simulated: { main: "paystack" }, polling: { sweepEvery: "1h" } });
    shop.simulators.main.faults.lag("30d", ["listing"]);
    await sell(new TestAccount(shop), 3, "1m");
    await shop.clock.advance("70m");
    expect(await shop.cases()).toMatchObject([
      { kind: "payments_not_shown", detail: expect.stringContaining("The listing lacks") },
    ]);

    shop.simulators.main.faults.clear();
    await shop.clock.advance("1h");
    expect(await kinds(shop)).toEqual([]);
  });

  test("payments that only lookups find open a case, which one callback closes", async () => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    await sell(counter, 4, "6m", "dropped");
    expect(await kinds(shop)).toEqual([]);
    await sell(counter, 1, "7m", "dropped");
    expect(await kinds(shop)).toEqual(["callbacks_failing"]);

    await sell(counter, 1, "6m");
    expect([await kinds(shop), await problems(shop)]).toEqual([[], []]);
  });

  test("with only ticks, on two nodes, a subscriber that fails for a quarter of an hour has a case until it works", async () => {
    let down = true;
    const handle = () => (down ? Promise.reject(new Error("No stockroom")) : undefined);
    const subscribers = { shop: { events: ["order.paid"], retry: Array(20).fill("1m"), handle } };
    await using shop = await openShop(database, { workers: false, subscribers });
    const nodes = [shop.pay, await shop.node()];
    const tick = async (times: number) => {
      for (let index = 0; index < times; index++) {
        await nodes[index % 2].tick();
        await shop.clock.advance("150s");
      }
    };
    await shop.order("A");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await tick(6);
    expect(await kinds(shop)).toEqual([]);
    await tick(1);
    expect(await shop.cases()).toMatchObject([
      { kind: "subscriber_failing", detail: expect.stringContaining("No stockroom") },
    ]);

    down = false;
    await tick(4);
    expect(await kinds(shop)).toEqual([]);
  });
});

test.for([
  ["paystack", "proven callbacks"],
  ["mtn-momo", "hints"],
])("a lookup that never confirms has a case until it does (%s, %s)", async ([provider]) => {
  await using shop = await openShop(sqlite, { simulated: { main: provider } });
  shop.simulators.main.faults.lag("30d", ["lookup"]);
  await sell(new TestAccount(shop), 3, "1m");
  await shop.clock.advance("65m");
  expect((await shop.cases()).filter(({ kind }) => kind !== "held_notice")).toMatchObject([
    { kind: "payments_not_shown", detail: expect.stringContaining("The lookup does not confirm") },
  ]);

  shop.simulators.main.faults.clear();
  await shop.clock.advance("65m");
  expect(await kinds(shop)).toEqual([]);
});

test("refused callbacks open a case only while none is accepted", async () => {
  await using shop = await openShop(sqlite);
  let count = 0;
  const send = async (secret?: string) => {
    await shop.order(`R${++count}`);
    await shop.send({ transactionId: `T${count}`, reference: `R${count}`, amount: "100" }, { secret });
    await shop.clock.advance("10m");
  };
  for (let index = 0; index < 12; index++) await send(index % 4 === 3 ? undefined : "a-wrong-secret");
  expect(await shop.events("case.opened")).toEqual([]);

  for (let index = 0; index < 7; index++) await send("a-wrong-secret");
  expect(await shop.cases()).toMatchObject([{ kind: "callbacks_failing", account: "partner" }]);
  await send();
  expect(await kinds(shop)).toEqual([]);
});

test.for(["mpesa", "paystack", "stripe", "wave", "orange-sonatel", "flutterwave", "pawapay"])(
  "%s: trade, a short outage and then a quiet time with forgeries open no case",
  async (provider) => {
    await using shop = await openShop(sqlite, { simulated: { main: provider }, polling: { sweepEvery: "30m" } });
    await sell(new TestAccount(shop), 4, "6m");
    shop.simulators.main.faults.down("error");
    await shop.clock.advance("10m");
    shop.simulators.main.faults.clear();
    for (let index = 0; index < 6; index++) {
      await shop.send({ transactionId: "forged", amount: "1" }, { account: "main" });
      await shop.clock.advance("20m");
    }
    expect([await shop.events("case.opened"), await problems(shop)]).toEqual([[], []]);
  },
);

test("the case for refused credentials quotes the provider, and opens again if it is resolved too soon", async () => {
  await using shop = await openShop(sqlite, { simulated: { main: "paystack" } });
  shop.simulators.main.faults.revokeCredentials();
  await shop.clock.advance("2m");
  const [found] = await shop.cases();
  expect(found.detail).toMatch(/HTTP 401\)\. It says: "Invalid key/);
  await shop.pay.cases.resolve(found.id);
  await shop.clock.advance("30m");
  expect(await kinds(shop)).toEqual(["credentials_refused"]);
});

test.for([
  [
    { requestId: "1", errorCode: "401.003.01", errorMessage: "Invalid API call as no apiproduct match found" },
    "401.003.01; Invalid API call as no apiproduct match found",
  ],
  [{ failureReason: { failureCode: "DEPOSITS_NOT_ALLOWED" } }, "DEPOSITS_NOT_ALLOWED"],
  ["<html><style>p{}</style><p>Address 192.0.2.1\n is not allowed</p></html>", "Address 192.0.2.1 is not allowed"],
  [{ message: "Bad token eyJhbGciOiJIUzI1NiJ9.e30.abc123" }, "Bad token [cut]"],
  ["x".repeat(300), ""],
] as const)("a refusal's reason keeps the provider's words and no token (%#)", ([body, reason]) => {
  expect(reasonIn(body)).toBe(reason);
});
