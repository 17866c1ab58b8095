import { spawnSync } from "node:child_process";
import { drizzle as drizzleOnPostgres } from "drizzle-orm/node-postgres";
import { drizzle as drizzleOnProxy } from "drizzle-orm/sqlite-proxy";
import pg from "pg";
import { describe, expect, test, vi } from "vitest";
import { once as drizzleOnce } from "../../src/adapters/drizzle.ts";
import { once as pgOnce } from "../../src/adapters/pg.ts";
import { prismaClientFor } from "./prisma-client.ts";
import { asynchronousShops, pgShop, postgresShops, shops, synchronousShop } from "./shops.ts";

const event = { id: "evt_1" };
const fulfil = { subscriber: "fulfil" };
const NOTHING = { shipped: [], handled: [] };
const ONCE = { shipped: ["evt_1"], handled: ["fulfil evt_1"] };

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

describe.for(shops)("$name", ({ open }) => {
  test("each subscriber handles each event once", async () => {
    await using shop = await open();
    const handle = shop.once(shop.ship);

    expect(await handle(event, fulfil)).toBe("handled");
    expect(await handle(event, fulfil)).toBe("duplicate");
    expect(await handle({ id: "evt_'2" }, fulfil)).toBe("handled");
    expect(await handle(event, { subscriber: "wallet" })).toBe("handled");

    const { shipped, handled } = await shop.committed();
    expect(shipped.sort()).toEqual(["evt_'2", "evt_1", "evt_1"]);
    expect(handled.sort()).toEqual(["fulfil evt_'2", "fulfil evt_1", "wallet evt_1"]);
  });

  test("twenty simultaneous deliveries run the handler once", async () => {
    await using shop = await open();
    const work = vi.fn(shop.ship);
    const handle = shop.once(work);

    const outcomes = await Promise.all(Array.from({ length: 20 }, () => handle(event, fulfil)));

    expect(outcomes.filter((outcome) => outcome === "handled")).toHaveLength(1);
    expect(work).toHaveBeenCalledOnce();
    expect(await shop.committed()).toEqual(ONCE);
  });

  test("a delivery whose time ran out before it began commits nothing", async () => {
    await using shop = await open();
    const signal = AbortSignal.abort(new Error("Timed out"));
    await expect(shop.once(shop.ship)(event, { ...fulfil, signal })).rejects.toThrow("Timed out");
    expect(await shop.committed()).toEqual(NOTHING);
  });

  test("a handler that rolls back by itself does not look done", async () => {
    await using shop = await open();
    const handle = shop.once((tx) => shop.raw(tx, "rollback"));
    await expect(handle(event, fulfil)).rejects.toThrow(/transaction/i);
    expect(await shop.committed()).toEqual(NOTHING);
  });

  test("a missing table gives an error whose remedy works", async () => {
    await using shop = await open();
    const handle = shop.once(shop.ship);
    await shop.sql("drop table paidonce_handled");
    const missing = await handle(event, fulfil).catch((error) => error);
    expect(missing).toMatchObject({ code: "database_not_migrated", detail: expect.stringContaining("no table") });

    await shop.sql(missing.remedy.match(/create table.*/)[0]);
    await handle(event, fulfil);
    expect(await shop.committed()).toEqual(ONCE);
  });

  test("a table without its key is refused, for it would let duplicates through", async () => {
    await using shop = await open();
    await shop.sql("drop table paidonce_handled");
    await shop.sql("create table paidonce_handled (subscriber text, event_id text)");
    await expect(shop.once(shop.ship)(event, fulfil)).rejects.toThrow("no key on both columns");
  });

  test("an event with no id, or no subscriber, is refused by name", async () => {
    await using shop = await open();
    const handle = shop.once(shop.ship);
    await expect(handle('{"id":"evt_1"}', fulfil)).rejects.toMatchObject({ field: "event.id" });
    await expect(handle(event)).rejects.toMatchObject({ field: "context.subscriber" });
    expect(await shop.committed()).toEqual(NOTHING);
  });
});

describe.for(asynchronousShops)("$name", ({ open }) => {
  test("when a handler throws, its writes are undone and a delivery that was waiting takes over", async () => {
    await using shop = await open();
    const [shipped, failure] = [gate(), gate()];
    const failing = shop.once(async (tx) => {
      await shop.ship(tx, { id: "undone" });
      shipped.open();
      await failure.opened;
      throw new Error("Out of stock");
    })(event, fulfil);
    await shipped.opened;
    const waiting = shop.once(shop.ship)(event, fulfil);
    failure.open();

    await expect(failing).rejects.toThrow("Out of stock");
    expect(await waiting).toBe("handled");
    expect(await shop.committed()).toEqual(ONCE);
  });

  test("a handler that hangs is rolled back when its time is up, and cannot write when it wakes", async () => {
    await using shop = await open();
    const timeLimit = new AbortController();
    const [woken, lateWrite] = [gate(), gate()];
    const hanging = shop.once(async (tx) => {
      await shop.ship(tx, { id: "undone" });
      timeLimit.abort(new Error("Timed out"));
      await woken.opened;
      lateWrite.open(shop.ship(tx, { id: "late" }));
    });

    await expect(hanging(event, { ...fulfil, signal: timeLimit.signal })).rejects.toThrow("Timed out");
    expect(await shop.once(shop.ship)(event, fulfil)).toBe("handled");
    woken.open();

    await expect(lateWrite.opened).rejects.toThrow(/transaction/i);
    expect(await shop.committed()).toEqual(ONCE);
  });

  test("writes that are still queued when a handler throws are undone with the rest", async () => {
    await using shop = await open();
    let writes;
    const handle = shop.once(async (tx) => {
      const writeTwice = async () => [await shop.ship(tx, event), await shop.ship(tx, event)];
      writes = Promise.allSettled([writeTwice(), writeTwice(), writeTwice()]);
      throw new Error("Out of stock");
    });

    await expect(handle(event, fulfil)).rejects.toThrow("Out of stock");
    await writes;
    expect(await shop.committed()).toEqual(NOTHING);
  });
});

describe.for(postgresShops)("$name", ({ open }) => {
  const swallow = (shop, tx) => Promise.allSettled([shop.raw(tx, "select 1 / 0")]);

  test("a handler that swallowed a database error does not look done", async () => {
    await using shop = await open();
    const handle = shop.once(async (tx) => {
      await shop.ship(tx, event);
      await swallow(shop, tx);
    });
    await expect(handle(event, fulfil)).rejects.toMatchObject({ code: "transaction_ended" });
    expect(await shop.committed()).toEqual(NOTHING);
  });

  test("a handler may recover from an error at a savepoint", async () => {
    await using shop = await open();
    await shop.once(async (tx) => {
      await shop.ship(tx, event);
      await shop.raw(tx, "savepoint before");
      await swallow(shop, tx);
      await shop.raw(tx, "rollback to savepoint before");
    })(event, fulfil);
    expect(await shop.committed()).toEqual(ONCE);
  });

  test("a commit that the database refuses is an error", async () => {
    await using shop = await open();
    await shop.sql("alter table shipments add unique (event) deferrable initially deferred");
    const handle = shop.once(async (tx) => [await shop.ship(tx, event), await shop.ship(tx, event)]);
    await expect(handle(event, fulfil)).rejects.toThrow();
    expect(await shop.committed()).toEqual(NOTHING);
  });
});

describe("Drizzle on better-sqlite3", () => {
  test("a handler that throws leaves nothing", async () => {
    await using shop = await synchronousShop.open();
    const handle = shop.once((tx) => {
      shop.ship(tx, event).run();
      throw new Error("Out of stock");
    });
    await expect(handle(event, fulfil)).rejects.toThrow("Out of stock");
    expect(await shop.committed()).toEqual(NOTHING);
  });

  test("an async handler is refused before any event", async () => {
    await using shop = await synchronousShop.open();
    expect(() => shop.once(async (tx) => await shop.ship(tx, event))).toThrow("without async");
  });

  test("a handler that returns a promise commits neither half of its work", async () => {
    await using shop = await synchronousShop.open();
    let rest;
    const handle = shop.once((tx) => {
      shop.ship(tx, event).run();
      return (rest = Promise.resolve().then(() => shop.ship(tx, event).run()));
    });
    await expect(handle(event, fulfil)).rejects.toThrow("without async");
    await expect(rest).rejects.toThrow();
    expect(await shop.committed()).toEqual(NOTHING);
  });
});

test("a pg connection that is lost during a handler costs only that delivery", async () => {
  await using shop = await pgShop.open();
  const handle = shop.once(async (tx) => {
    await shop.ship(tx, { id: "undone" });
    const ended = new Promise((resolve) => tx.once("end", resolve));
    await shop.sql(`select pg_terminate_backend(${tx.processID})`);
    await ended;
  });
  await expect(handle(event, fulfil)).rejects.toMatchObject({ code: "transaction_ended" });

  await shop.once(shop.ship)(event, fulfil);
  expect(await shop.committed()).toEqual(ONCE);
});

test("clients that cannot keep transactions apart are refused", () => {
  expect(() => pgOnce(new pg.Client(), vi.fn())).toThrow("Use a pool");
  expect(() => drizzleOnce(drizzleOnPostgres(new pg.Client()), vi.fn())).toThrow("Use a pool");
  expect(() => drizzleOnce(drizzleOnProxy(vi.fn()), vi.fn())).toThrow("asynchronous SQLite drivers");
});

test("the types of the transaction and the event reach the handler", async () => {
  await prismaClientFor("postgresql");
  const { stdout, status } = spawnSync("npx", ["tsc", "-p", import.meta.dirname], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
