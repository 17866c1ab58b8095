import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { startProcess, TYPESCRIPT } from "../support/processes.ts";
import { openShop } from "../support/shop.ts";
import { openShopDatabase } from "./shop-worker.ts";

const WORKER = fileURLToPath(new URL("shop-worker.ts", import.meta.url));
const PAYMENTS = 5000;
const TOP_UPS = 120;
const WALLETS = ["first", "second", "third"];

test.for(databases)(
  "stock and wallets kept with once are exact, however the workers die ($name)",
  { timeout: 300_000 },
  async (database) => {
    const stock = { events: ["order.paid"], handle: () => undefined };
    await using shop = await openShop(database, { workers: false, subscribers: { stock } });
    const received = (transactionId: string, reference: string, minor: number) => {
      const reading = {
        kind: "received",
        transactionId,
        reference,
        money: { minor: BigInt(minor), currency: "XOF" },
      } as const;
      return { type: "row", account: "partner", source: "listing", reading } as const;
    };
    const references = Array.from({ length: PAYMENTS }, (_, index) => `A${index}`);
    await Promise.all(references.map((reference) => shop.order(reference, "100", { currency: "XOF" })));
    await shop.app.engine.booker.bookAll(references.map((reference) => received(`T-${reference}`, reference, 100)));

    await shop.restart({
      subscribers: {
        stock,
        wallets: { ...stock, events: ["payment.applied", "payment.unapplied", "payment.refunded"] },
      },
    });
    const expected = { stock: 0, first: 0, second: 0, third: 0 };
    for (const wallet of WALLETS) await shop.order(wallet, null, { currency: "XOF" });
    for (let index = 0; index < TOP_UPS; index++) {
      const booking = {
        account: "partner",
        transactionId: `W${index}`,
        amount: String(500 + index),
        currency: "XOF",
        order: WALLETS[index % 3],
      };
      const { id } = await shop.pay.payments.create(booking);
      const refunded = index % 4 === 0 ? 70 : 0;
      const owner = WALLETS[(index + (index % 5 === 0 ? 1 : 0)) % 3];
      if (refunded) await shop.pay.refunds.create(id, { idempotencyKey: "k", amount: String(refunded) });
      if (owner !== booking.order)
        await shop.pay.payments.unassign(id).then(() => shop.pay.payments.assign(id, { order: owner }));
      expected[owner] += 500 + index - refunded;
    }

    const own = openShopDatabase(shop.database.settings);
    await sql`create table paidonce_handled (subscriber text, event_id text, primary key (subscriber, event_id))`.execute(
      own,
    );
    await sql`create table counts (name text primary key, value integer)`.execute(own);
    await sql`insert into counts values ('stock', ${sql.lit(PAYMENTS)}), ('first', 0), ('second', 0), ('third', 0)`.execute(
      own,
    );

    const deaths = fc.sample(fc.noBias(fc.integer({ min: 20, max: 600 })), { seed: 7, numRuns: 6 });
    const { mode, accounts } = shop.settings;
    const endings = [];
    for (const [life, dieAt] of [...deaths, null].entries()) {
      const aheadMs = Math.max(shop.clock.now() - Date.now(), 0) + life * 60_000;
      const terms = {
        settings: { mode, accounts, ...shop.database.settings },
        dieAt,
        when: life % 2 ? "after" : "before",
        aheadMs,
      };
      const worker = startProcess([...TYPESCRIPT, WORKER], {
        env: { ...process.env, SHOP_WORKER: JSON.stringify(terms) },
      });
      endings.push((await worker.ended) ?? worker.child.signalCode);
    }

    const { rows } = await sql<{ name: string; value: number }>`select * from counts`
      .execute(own)
      .finally(() => own.destroy());
    expect(endings).toEqual([...Array(deaths.length).fill("SIGKILL"), 0]);
    expect(Object.fromEntries(rows.map(({ name, value }) => [name, value]))).toEqual(expected);
  },
);
