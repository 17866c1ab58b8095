// Each race here is staged step by step, so that a missing lock fails every time.
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { bookBatch } from "../../src/booking/batch.ts";
import { queueLock, completeAndClaim } from "../../src/store/jobs/job-claims.ts";
import { lockNumber, SEQUENCE_LOCK } from "../../src/store/postgres/locks.ts";
import { postgres } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const shillings = (minor) => ({ minor, currency: "KES" });
const row = (reading) => ({ type: "row", account: "partner", source: "listing", reading });
const PAYMENT = {
  kind: "received",
  transactionId: "T1",
  providerRef: "P1",
  reference: "A1",
  money: shillings(10_000n),
};
const REFUND = { kind: "refunded", transactionId: "R1", providerRef: "P1", money: shillings(100n) };
const CLAIM = { queue: "shop", lease: "lease", now: 0, leaseEndsAt: 1, results: [], renew: [], claim: 1 };

async function paidShop(database = postgres) {
  const shop = await openShop(database, { workers: false });
  await shop.order("A1");
  await shop.app.engine.booker.book(row(PAYMENT));
  return shop;
}

test.for([
  ["a report waits for its key", "key/partner/transaction:T1", ({ booker }) => booker.book(row(PAYMENT))],
  ["a refund waits for an order that it finds midway", "reference/A1", ({ booker }) => booker.book(row(REFUND))],
  ["a commit waits for a reader of the sequences", SEQUENCE_LOCK, ({ booker }) => booker.book(row(REFUND))],
  ["a worker waits for another's claim", queueLock("shop"), ({ store }) => completeAndClaim(store, CLAIM)],
])("%s", async ([, lock, act]) => {
  await using shop = await paidShop();
  const { database, schema = "" } = shop.database.settings;
  const holder = new pg.Client(database);
  await holder.connect();
  await holder.query(`begin; select pg_advisory_xact_lock(${lockNumber(schema, lock)})`);

  let state = "running";
  const acting = act(shop.app.engine).then(() => (state = "finished"));
  const waiters = "select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))";
  while (state === "running") if ((await holder.query(waiters)).rowCount > 0) state = "waiting";
  const whileHeld = state;
  await holder.end();
  await acting;

  expect(whileHeld).toBe("waiting");
});

test("a payment found by its second key is read again under its own lock, so no change to it is lost", async () => {
  await using shop = await paidShop();
  const { store, booker } = shop.app.engine;
  let feeGiven;
  const interrupted = (transaction) => ({
    commit: (changes) => transaction.commit(changes),
    async load(locks, queries) {
      const rows = await transaction.load(locks, queries);
      await (feeGiven ??= booker.book(row({ kind: "received", transactionId: "T1", fee: shillings(50n) })));
      return rows;
    },
  });
  const accounts = new Map([["partner", { name: "partner", origin: "partner", claims: "all" }]]);

  await bookBatch(
    { concurrent: true, book: (work) => store.book((transaction) => work(interrupted(transaction))) },
    [row(REFUND)],
    () => ({ now: shop.clock.now(), mode: "test", accounts, restoreWindows: [], newId: (prefix) => `${prefix}_1` }),
  );

  expect(await shop.payments()).toMatchObject([{ fee: "0.50", amountRefunded: "1.00" }]);
});

test("a full lock table refuses only the input that fills it", async () => {
  // A server of its own, since the table is shared by all of a server's connections.
  const server = await startPostgres({
    fsync: false,
    settings: { max_connections: 20, max_locks_per_transaction: 10 },
  });
  onTestFinished(() => server.stop());
  await using shop = await paidShop({
    create: () => ({ settings: { database: server.url }, drop() {}, [Symbol.asyncDispose]() {} }),
  });
  const { booker } = shop.app.engine;
  const keys = Array.from({ length: 3000 }, (_none, index) => ({ ...PAYMENT, transactionId: `many-${index}` }));
  const arrival = { account: "partner", source: "callback", attemptId: null, doubt: null };
  const [huge, ordinary] = await Promise.allSettled([
    booker.book({ type: "notice", arrival, contents: keys }),
    booker.book(row(REFUND)),
  ]);
  expect([huge.reason.code, ordinary.value]).toEqual(["overloaded", "booked"]);
});
