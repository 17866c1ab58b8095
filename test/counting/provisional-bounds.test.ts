// A till with one fare has any number of payments of one amount. No decision may read or lock more of them as they grow.
import { sql } from "kysely";
import { expect, test } from "vitest";
import { COLUMNS } from "../../src/store/columns.ts";
import { databases } from "../support/databases.ts";
import type { Shop } from "../support/shop.ts";
import { confirm, FARE, openTill, paidPush, PHONE, review } from "./till.ts";

const COPIES_OF_EACH = 20_000;
const MOST_ROWS = 250;
const MOST_LOCKS = 250;

/** Copies every payment, each copy a second older than the last. The copies have no keys or postings. */
async function multiplyPayments({ app }: Shop) {
  const { store } = app.engine;
  const copied = COLUMNS.payments.map(({ name }) => {
    if (["id", "identity", "transaction_id", "provider_ref", "paired_with"].includes(name))
      return `${name} || '-' || n`;
    return /_at$|^expected_(from|to)$/.test(name) ? `${name} - n * 1000` : name;
  });
  await store.write(async (transaction) => {
    await sql`insert into ${store.table("payments")} (${sql.raw(COLUMNS.payments.map(({ name }) => name).join())})
      with recursive copies (n) as (select 1 union all select n + 1 from copies where n < ${sql.lit(COPIES_OF_EACH)})
      select ${sql.raw(copied.join())} from ${store.table("payments")} cross join copies`.execute(transaction);
    await sql`analyze ${store.table("payments")}`.execute(transaction);
  });
}

/** Counts the rows and locks that each settling transaction loads, from now on. */
function watchLoads({ app }: Shop) {
  const { store } = app.engine;
  const settle = store.book.bind(store);
  const transactions: { rows: number; locks: number }[] = [];
  store.book = (work) =>
    settle((settling) => {
      const loaded = { rows: 0, locks: 0 };
      transactions.push(loaded);
      return work({
        commit: (changes) => settling.commit(changes),
        async load(locks, needs) {
          const answers = await settling.load(locks, needs);
          loaded.locks += locks.length;
          loaded.rows += answers?.flat().length ?? 0;
          return answers;
        },
      });
    });
  return transactions;
}

test.for(databases)(
  "a decision loads few rows with 100,000 payments of its amount in the books ($name)",
  async (database) => {
    await using shop = await openTill(database);
    const { booker } = shop.app.engine;
    const money = { minor: 10_000n, currency: "KES" };
    const row = (transactionId: string, reference?: string) => {
      const reading = { kind: "received", transactionId, reference, money, occurredAt: shop.clock.now() } as const;
      return booker.book({ type: "row", account: "main", source: "statement", reading });
    };
    // Five kinds of row: a pair's two, a push with no receipt, a loose receipt, and a wallet's top-up.
    await confirm(await paidPush(shop, "paired"));
    await paidPush(shop, "unpaired", "254722000111");
    for (const reference of ["paired", "unpaired"]) await shop.pay.orders.check(reference);
    await shop.simulators.main.receive({ ...FARE, phone: "254733000222" });
    await shop.order("wallet", null);
    await row("TOPUP00001", "wallet");
    await shop.clock.advance("10m");
    await review(shop);
    await multiplyPayments(shop);
    const stored = shop.app.engine.store.read.selectFrom("payments").select(sql<number>`count(*)`.as("count"));
    expect((await stored.executeTakeFirstOrThrow()).count).toBe(100_005);

    const [called, lookedUp] = [await paidPush(shop, "A"), await paidPush(shop, "B")];
    await shop.order("C");
    await shop.pay.attempts.create("wallet", {
      account: "main",
      amount: FARE.amount,
      phone: PHONE,
      idempotencyKey: "1",
    });
    await shop.simulators.main.request().pay({ callbacks: "held" });
    const entry = { account: "main", ...FARE };
    const decisions = {
      "a till's confirmation": () => confirm(called),
      "a push's callback": () => called.callback("stk").deliver(),
      "a lookup": () => shop.pay.orders.check("B"),
      "the confirmation after a lookup": () => confirm(lookedUp),
      "a wallet's lookup": () => shop.pay.orders.check("wallet"),
      "a wallet's top-up": () => row("TOPUP00002", "wallet"),
      "a repair's row": () => row("REPAIR0001"),
      "a hand booking": () => shop.pay.payments.create({ ...entry, transactionId: "TA25HAND01", order: "C" }),
      "a hand booking on a wallet": () =>
        shop.pay.payments.create({ ...entry, transactionId: "TA25HAND02", order: "wallet", another: true }),
    };
    const transactions = watchLoads(shop);
    for (const [name, decide] of Object.entries(decisions)) {
      await decide();
      const loads = transactions.splice(0);
      expect(loads, name).not.toEqual([]);
      expect.soft(Math.max(...loads.map(({ rows }) => rows)), name).toBeLessThanOrEqual(MOST_ROWS);
      expect.soft(Math.max(...loads.map(({ locks }) => locks)), name).toBeLessThanOrEqual(MOST_LOCKS);
    }
    for (const reference of ["A", "B", "C"]) expect((await shop.pay.orders.get(reference)).status).toBe("paid");
  },
);
