// Books of format 1 with guessed links, held reports and hand bookings. make-guessed-links.ts tells each order's story.
import { fileURLToPath } from "node:url";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { runPairing } from "../../src/booking/pairing-job.ts";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import { rollUp } from "../../src/store/reports/rollups.ts";
import type { Store } from "../../src/store/store.ts";
import { verifyBooks } from "../../src/store/reports/verify.ts";
import { databases, type DatabaseKind, type TestDatabase } from "../support/databases.ts";
import { startProcess, TYPESCRIPT } from "../support/processes.ts";
import { Shop } from "../support/shop.ts";
import { everythingIn, GUESSED_LINKS_SHOP } from "./books.ts";
import { factsOf, filledFrom } from "./dumps.ts";

const STALLED_MIGRATION = fileURLToPath(new URL("stalled-migration.ts", import.meta.url));
const note = "Checked.";

/** `beforeStart` meets the database while it is still of format 1. */
async function openUpgraded(kind: DatabaseKind, beforeStart?: (database: TestDatabase) => Promise<void>) {
  const { now, books, delivered, withheld } = factsOf("guessed-links", kind);
  const shop = new Shop(await filledFrom("guessed-links", kind).create());
  const handled: string[] = [];
  const handle = ({ data }) => void handled.push(data.order.reference);
  try {
    await beforeStart?.(shop.database);
    await shop.clock.advance(now - shop.clock.now());
    const subscribers = { shop: { events: ["order.paid"], handle } };
    await shop.open({ ...GUESSED_LINKS_SHOP, subscribers });
    await runPairing(shop.app.engine);
  } catch (error) {
    await shop[Symbol.asyncDispose]();
    throw error;
  }
  async function repeat({ url, method, headers, body }) {
    const { pathname, search } = new URL(url);
    expect((await fetch(shop.url + pathname + search, { method, headers, body })).status).toBe(200);
  }
  return Object.assign(shop, {
    books,
    delivered,
    withheld,
    handled,
    repeat,
    /** Sends callbacks that the old version never had. */
    async deliver(...names: string[]) {
      for (const name of names) await repeat(withheld[name]);
      await runPairing(shop.app.engine);
    },
    paymentsOf: async (reference: string) => (await shop.pay.orders.get(reference)).payments,
    /** Since the upgrade. */
    orderEvents: async () =>
      (await shop.events()).slice(books.events.length).flatMap(({ type, data }) => {
        return "order" in data ? `${type} ${data.order.reference}` : [];
      }),
  });
}

async function withStore<T>({ settings }: TestDatabase, work: (store: Store) => Promise<T>) {
  const store = await openStore(settings.database, settings.schema ?? "");
  return work(store).finally(() => store.close());
}

async function everyRow(store: Store) {
  const list =
    store.dialect === "sqlite"
      ? sql<{ name: string }>`select name from sqlite_schema where type = 'table' order by 1`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = ${store.schema} order by 1`;
  const tables = {};
  for (const { name } of (await list.execute(store.read)).rows) {
    const { rows } = await sql`select * from ${sql.id(store.schema, name)}`.execute(store.read);
    tables[name] = rows.map((row) => JSON.stringify(row)).sort();
  }
  return tables;
}

async function tillTakings(shop: Shop) {
  const { days } = await shop.pay.insight.overview({ days: 3 });
  return days.filter(({ account }) => account === "till");
}

const moneyOf = ({ id, amount, amountRefunded, order, state }) => ({ id, amount, amountRefunded, order, state });

const HELD_LOOKUP_EVENTS = ["payment.applied held-lookup", "order.paid held-lookup"];

describe.for(databases)("books with guessed links, upgraded on $name", (kind) => {
  test("keep every payment, posting, event, act and job, and raise order events only for the held lookup", async () => {
    await using shop = await openUpgraded(kind);
    const { books } = shop;
    const read = await everythingIn(shop.pay);
    const isOld = (rows) => (row) => rows.some(({ id }) => id === row.id);
    const others = (orders) =>
      orders
        .filter(({ reference }) => reference !== "held-lookup")
        .map((order) => ({ ...order, payments: order.payments.map(moneyOf), attempts: order.attempts.length }));

    expect(await shop.pay.ledger.verify()).toEqual([]);
    expect(others(read.orders)).toEqual(others(books.orders));
    expect(read.events.slice(0, books.events.length)).toEqual(books.events);
    expect(read.postings.slice(0, books.postings.length)).toEqual(books.postings);
    expect(read.acts).toEqual(books.acts);
    expect(read.jobs.filter(isOld(books.jobs))).toEqual(books.jobs);
    expect(read.cases.filter(isOld(books.cases))).toHaveLength(books.cases.length);
    // One of the held lookup's two receipts is now paired with it.
    const untouched = books.payments.filter(({ amount }) => amount !== "120.00");
    const now = await Promise.all(untouched.map(({ id }) => shop.pay.payments.get(id)));
    expect(now.map(moneyOf)).toEqual(untouched.map(moneyOf));
    expect(await shop.orderEvents()).toEqual(HELD_LOOKUP_EVENTS);
  });

  test("show which payments and refunds have a receipt", async () => {
    await using shop = await openUpgraded(kind);
    const receipts = {};
    for (const { order, receipt } of await shop.payments()) if (order) (receipts[order] ??= []).push(receipt);

    expect(receipts).toEqual({
      "lookup-first": ["inferred"],
      "receipt-first": ["inferred"],
      reversed: ["confirmed"],
      wallet: ["inferred"],
      "hand-then-lookup": ["none"],
      "lookup-then-hand": ["none"],
      "hand-and-receipt": ["inferred"],
      named: ["inferred"],
      "lookup-only": ["none"],
      "lookup-only-refunded": ["none"],
      "held-lookup": ["inferred"],
      "held-receipt-1": ["inferred"],
      "held-receipt-2": ["none"],
      contradicted: ["confirmed"],
      hand: ["none"],
      "hand-spaces": ["none"],
      "hand-twice": ["none", "none"],
      "hand-confirmed": ["confirmed"],
      "hand-doubled": ["none", "confirmed"],
      "paystack-reference": ["none"],
      "recorded-refunds": ["confirmed"],
      "recorded-reversal": ["confirmed"],
      "on-statement": ["confirmed"],
      "not-on-statement": ["none"],
      "wave-spelling": ["confirmed"],
    });
    expect(await shop.balances()).toMatchObject({
      // 106 + 107 + 110 + 111 + 121, less recorded refunds of 11 and 140.
      "clearing:till KES": "404.00",
      // 130 + 131 + 132 + 132 + 134.
      "clearing:paybill KES": "659.00",
      "provider:paybill KES": "376.00",
    });
  });

  test("count nothing again when their old callbacks are repeated", async () => {
    await using shop = await openUpgraded(kind);
    const books = async () => [await shop.balances(), (await shop.payments()).map(moneyOf), await shop.events()];
    const before = await books();

    for (const callback of shop.delivered) await shop.repeat(callback);
    await runPairing(shop.app.engine);

    expect(shop.delivered.length).toBeGreaterThan(15);
    expect(await books()).toEqual(before);
  });

  test("book a held lookup with its events held for a person, and keep the dead letter", async () => {
    await using shop = await openUpgraded(kind);
    const deliver = () => shop.app.runner.tick(10_000, ["shop"]);

    await deliver();
    expect(await shop.pay.orders.get("held-lookup")).toMatchObject({ status: "paid" });
    expect(shop.handled).toEqual(["wave-spelling"]);
    const kinds = (await shop.cases()).map((found) => found.kind);
    expect(kinds).toContain("held_events");
    expect(kinds).not.toContain("conflict");
    // Only the reversal of a guessed link still needs a person.
    expect((await shop.cases()).filter((found) => found.kind === "ambiguous")).toMatchObject([{ order: "reversed" }]);

    for (const state of ["held", "dead"] as const)
      for (const { id } of (await shop.pay.jobs.list({ state })).data) await shop.pay.jobs.retry(id, { note });
    await deliver();
    expect(shop.handled.sort()).toEqual(["held-lookup", "receipt-first", "wave-spelling"]);
  });

  test("take each true stk callback with no order event, and clear every push", async () => {
    await using shop = await openUpgraded(kind);
    const names = Object.keys(shop.withheld).filter((name) => name.endsWith(" stk"));
    const before = await shop.payments();

    await shop.deliver(...names, "recorded-reversal result");

    for (const name of names.filter((each) => each !== "unassigned stk")) {
      const reference = name.replace(" stk", "");
      const { id } = before.find(({ order }) => order === reference);
      const { transactionId } = shop.withheld[name];
      expect(await shop.paymentsOf(reference), name).toMatchObject([{ transactionId, receipt: "confirmed" }]);
      expect(await shop.pay.payments.get(id), name).toMatchObject({ transactionId, order: reference });
    }
    expect(await shop.orderEvents()).toEqual(HELD_LOOKUP_EVENTS);
    // Only the recorded refund of 11 is left, which M-Pesa cannot report.
    expect((await shop.balances())["clearing:till KES"]).toBe("-11.00");
    const loose = (await shop.payments()).filter(({ state }) => state === "unmatched");
    expect(loose.map(({ amount }) => amount).sort()).toEqual(["104.00", "105.00", "120.00", "122.00"]);
  });

  test("give a wrongly guessed receipt new event ids when it is assigned to its own order", async () => {
    await using shop = await openUpgraded(kind);
    await shop.order("stranger", null);
    const [{ pairedWith }] = await shop.paymentsOf("wallet");

    await shop.pay.payments.assign(pairedWith, { order: "stranger", note });

    expect(await shop.paymentsOf("stranger")).toMatchObject([{ transactionId: "TSTRANGER1" }]);
    expect(await shop.paymentsOf("wallet")).toMatchObject([{ amount: "104.00", receipt: "none" }]);
    expect(await shop.orderEvents()).toEqual([...HELD_LOOKUP_EVENTS, "payment.applied stranger"]);
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });

  test("confirm an old hand booking when the provider reports it, however its id was typed", async () => {
    await using shop = await openUpgraded(kind);

    await shop.deliver("hand c2b", "hand-spaces c2b", "paystack-reference charge", "hand-then-lookup c2b");

    for (const reference of ["hand", "hand-spaces", "paystack-reference", "hand-then-lookup"]) {
      const { id } = shop.books.payments.find(({ order }) => order === reference);
      expect(await shop.paymentsOf(reference), reference).toMatchObject([{ id, order: reference }]);
      expect((await shop.pay.payments.get(id)).receipt, reference).not.toBe("none");
    }
    expect(await shop.orderEvents()).toEqual(HELD_LOOKUP_EVENTS);
    expect((await shop.balances())["clearing:paybill KES"]).toBe("398.00");
  });

  test("let a person void the hand bookings that doubled an order's money, but not a confirmed one", async () => {
    await using shop = await openUpgraded(kind);
    const typed = async (typedId: string) => (await shop.payments()).find((each) => each.transactionId === typedId).id;

    for (const typedId of ["TA25HAND03.", "TA25 HAND 05"]) await shop.pay.payments.void(await typed(typedId), { note });
    await shop.deliver("hand-twice c2b", "hand-doubled c2b");

    expect(await shop.pay.orders.get("hand-twice")).toMatchObject({ status: "paid", amountPaid: "132.00" });
    expect(await shop.pay.orders.get("hand-doubled")).toMatchObject({ status: "paid", amountPaid: "134.00" });
    expect((await shop.cases()).map((found) => found.kind)).not.toContain("excess");
    await expect(shop.pay.payments.void(await typed("TA25HAND04"), { note })).rejects.toMatchObject({
      code: "payment_confirmed",
    });
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });

  test("book a held refund when its payment comes", async () => {
    await using shop = await openUpgraded(kind);
    const { transactionId } = shop.withheld["held-refund c2b"];

    await shop.deliver("held-refund c2b");

    const payment = (await shop.payments()).find((each) => each.transactionId === transactionId);
    expect(payment).toMatchObject({ amount: "123.00", amountRefunded: "123.00" });
    expect((await shop.cases()).map((found) => found.kind)).not.toContain("refund_without_payment");
  });

  test("count in a day's takings only its receipts, and a late receipt once", async () => {
    await using shop = await openUpgraded(kind);
    // 101 to 105, 108, 120 twice, 122 and 140. The reversal of 103 is the only refund that M-Pesa reported.
    const firstDay = { day: "2027-03-01", payments: 10, received: "1125.00", refunded: "103.00" };
    // The upgrade books the held receipt of 121, and the stk callback of 122 that a guess had kept out.
    expect(await tillTakings(shop)).toMatchObject([firstDay, { payments: 2, received: "243.00" }]);

    await shop.deliver("lookup-only c2b", "lookup-only stk", "lookup-then-hand stk", "lookup-first stk");

    const after = await tillTakings(shop);
    expect(after).toMatchObject([firstDay, { payments: 4, received: "460.00" }]);
    await rollUp(shop.app.engine.store);
    expect(await tillTakings(shop)).toEqual(after);
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });

  test("book at the next start a callback that a node of format 1 could not", async () => {
    await using shop = await openUpgraded(kind);
    const { body, transactionId } = shop.withheld["hand c2b"];
    const route = { account: "paybill", source: "callback", route: "c2b-confirmation", attemptId: null } as const;
    const request = { contentType: "application/json", body, addresses: "127.0.0.1", receivedAt: shop.clock.now() };
    const failure = kind.name === "SQLite" ? "no such column: guessed" : 'column "guessed" does not exist';
    await shop.app.engine.booker.book({
      type: "notice",
      arrival: { ...route, ...request, doubt: null, detail: null },
      contents: { unreadable: `It could not be booked: ${failure}` },
    });

    await shop.restart();

    expect(await shop.paymentsOf("hand")).toMatchObject([{ transactionId, receipt: "confirmed" }]);
    expect((await shop.cases()).map((found) => found.kind)).not.toContain("unreadable");
  });

  test("lose nothing to a migration that is killed midway", async () => {
    await using shop = await openUpgraded(kind, async (database) => {
      const before = await withStore(database, everyRow);
      const { database: url, schema = "" } = database.settings;
      await using migration = startProcess([...TYPESCRIPT, STALLED_MIGRATION, url, schema]);
      await migration.printed(/midway/);
      await migration.kill("SIGKILL");

      expect(await withStore(database, everyRow)).toEqual(before);
    });

    expect(await shop.orderEvents()).toEqual(HELD_LOOKUP_EVENTS);
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });

  test("decide their held reports once, at whichever start follows the migration", async () => {
    await using shop = await openUpgraded(kind, (database) =>
      withStore(database, async (store) => {
        expect(await migrate(store, "test")).toEqual({ from: 1, to: 2 });
        expect(await verifyBooks(store)).toEqual([]);
      }),
    );
    await shop.restart();

    expect(await shop.orderEvents()).toEqual(HELD_LOOKUP_EVENTS);
    const holds = await shop.app.engine.store.read.selectFrom("holds").select("token").execute();
    expect(holds.filter(({ token }) => /^(upgrade|amount|pair)\//.test(token))).toEqual([]);
  });
});
