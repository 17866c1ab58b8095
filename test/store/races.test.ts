import pg from "pg";
import { describe, expect, test } from "vitest";
import { lockNumber, SEQUENCE_LOCK } from "../../src/store/postgres/locks.ts";
import { databases, postgres } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const row = (reading: object) => ({ type: "row", account: "partner", source: "listing", reading }) as never;
const received = (transactionId: string, reference?: string, more = {}) =>
  row({ kind: "received", transactionId, reference, money: { minor: 10_000n, currency: "KES" }, ...more });

async function twoNodes(database) {
  const shop = await openShop(database, { workers: false });
  const second = await shop.otherApp();
  return {
    shop,
    first: shop.app.engine.booker,
    second: second.engine.booker,
    [Symbol.asyncDispose]: () => shop[Symbol.asyncDispose](),
  };
}

describe.for(databases)("two nodes on $name", (database) => {
  test("an order created at the same instant as its payment is paid", async () => {
    await using nodes = await twoNodes(database);
    const { shop, second } = nodes;
    for (let round = 0; round < 40; round++)
      await Promise.all([shop.order(`A${round}`), second.book(received(`T${round}`, `A${round}`))]);

    expect(await shop.balances()).toEqual({ "provider:partner": "4000.00", sales: "-4000.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test("payments to one wallet, their repeats and their refunds all add up", async () => {
    await using nodes = await twoNodes(database);
    const { shop, first, second } = nodes;
    await shop.order("wallet", null);
    const refund = (round: number) =>
      row({
        kind: "refunded",
        transactionId: `R${round}`,
        originalTransactionId: `T${round}`,
        money: { minor: 100n, currency: "KES" },
      });

    for (let round = 0; round < 30; round++) {
      await Promise.all([
        first.book(received(`T${round}`, "wallet")),
        second.book(refund(round)),
        second.book(received(`U${round}`, "wallet")),
      ]);
      await Promise.all([
        first.book(refund(round)),
        first.book(received(`V${round}`, "wallet")),
        second.book(received(`V${round}`, "wallet")),
      ]);
    }

    expect(await shop.pay.orders.get("wallet")).toMatchObject({
      amountPaid: "9000.00",
      amountRefunded: "30.00",
      version: 121,
    });
    expect(await shop.balances()).toEqual({ "provider:partner": "8970.00", sales: "-8970.00" });
  });

  test("a payment reached by its id and by a second key at once is changed by one at a time", async () => {
    await using nodes = await twoNodes(database);
    const { shop, first, second } = nodes;
    await shop.order("wallet", null);
    await Promise.all(
      Array.from({ length: 30 }, (_, round) =>
        first.book(received(`T${round}`, undefined, { providerRef: `P${round}` })),
      ),
    );

    for (const { id, providerRef } of await shop.payments()) {
      const refund = row({
        kind: "refunded",
        transactionId: `R${providerRef}`,
        providerRef,
        money: { minor: 100n, currency: "KES" },
      });
      await Promise.all([shop.pay.payments.assign(id, { order: "wallet" }), second.book(refund)]);
    }

    expect(await shop.balances()).toEqual({ "provider:partner": "2970.00", sales: "-2970.00" });
  });
});

test("the event list never skips an event that commits late", async () => {
  await using shop = await openShop(postgres, { workers: false });
  const { database, schema = "" } = shop.database.settings;
  const slow = new pg.Client(database);
  await slow.connect();
  await slow.query(`begin; select pg_advisory_xact_lock_shared(${lockNumber(schema, SEQUENCE_LOCK)});
    insert into ${schema}.events (id, type, data, created_at) values ('evt_slow', 'case.opened', '{}', 0)`);
  await shop.send({ transactionId: "T1", amount: "5" });

  const page = shop.pay.events.list();
  const waiting = () =>
    slow.query("select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))");
  await expect.poll(async () => (await waiting()).rowCount).toBe(1);
  await slow.query("commit");
  await slow.end();

  expect((await page).data.map(({ id }) => id)).toEqual(["evt_slow", expect.any(String)]);
});
