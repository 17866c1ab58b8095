// A shop's worker, which kills itself at a seeded moment: just before one of its own commits, or just after.
import Database from "better-sqlite3";
import { Kysely, PostgresDialect, sql, SqliteDialect } from "kysely";
import pg from "pg";
import { once } from "../../src/adapters/kysely.ts";
import { createPaidOnce } from "../../src/index.ts";
import { systemClock } from "../../src/runtime/clock.ts";

export function openShopDatabase({ database, schema }: { database: string; schema?: string }) {
  const dialect = schema
    ? new PostgresDialect({ pool: new pg.Pool({ connectionString: database, options: `-c search_path=${schema}` }) })
    : new SqliteDialect({ database: new Database(`${database}.shop`).exec("pragma journal_mode = wal") });
  return new Kysely({ dialect });
}

if (process.env.SHOP_WORKER) {
  const { settings, dieAt, when, aheadMs } = JSON.parse(process.env.SHOP_WORKER);
  const shop = openShopDatabase(settings);
  let calls = 0;
  const mortal = (change: (event) => [string, number]) => {
    const handle = once(shop, async (transaction, event) => {
      const [name, by] = change(event);
      await sql`update counts set value = value + ${by} where name = ${name}`.execute(transaction);
      if (when === "before" && ++calls === dieAt) process.kill(process.pid, "SIGKILL");
    });
    return async (event, context) => {
      await handle(event, context);
      if (when === "after" && ++calls === dieAt) process.kill(process.pid, "SIGKILL");
    };
  };

  const pay = await createPaidOnce({
    ...settings,
    // Each worker lives later than the last, so that none has to sit out a dead one's leases.
    clock: { ...systemClock, now: () => Date.now() + aheadMs },
    subscribers: {
      stock: { events: ["order.paid"], handle: mortal(() => ["stock", -1]) },
      wallets: {
        events: ["payment.applied", "payment.unapplied", "payment.refunded"],
        handle: mortal(({ type, data }) => [
          data.order.reference,
          Number(data.amount) * (type === "payment.applied" ? 1 : -1),
        ]),
      },
    },
  });
  await pay.tick({ budgetMs: 200_000 });
  await pay.close();
  await shop.destroy();
}
