import { expect, test, vi } from "vitest";
import type { Order, Payment } from "../../src/domain/records.ts";
import type { Changes } from "../../src/store/booking/changes.ts";
import { postgres, sqlite, type DatabaseKind } from "../support/databases.ts";
import { replayCommand, runSeed } from "./run.ts";
import type { Setting } from "./world.ts";

const PAYMENTS = 300;
vi.setConfig({ testTimeout: 180_000 });

async function run(kind: DatabaseKind, setting: Omit<Setting, "database">, payments = PAYMENTS) {
  await using database = await kind.create();
  return await runSeed({ ...setting, payments, database: database.settings });
}

// Every fifth seed crowds M-Pesa with like payments, and every seventh is restored from a backup midway.
test.for([1, 2, 3, 5, 7])("seed %i loses, doubles and forges nothing", async (seed) => {
  const { faults, totals } = await run(sqlite, { seed });
  expect(faults, `Replay it: ${replayCommand(seed, PAYMENTS)}`).toEqual([]);
  expect(totals.payments).toBeGreaterThanOrEqual(PAYMENTS);
  expect(Math.min(totals.duplicates, totals.dropped, totals.forgeries, totals.refunds)).toBeGreaterThan(0);
});

test.for([6, 15])("seed %i holds on two PostgreSQL nodes", async (seed) => {
  expect((await run(postgres, { seed, nodes: 2 }, 200)).faults).toEqual([]);
});

test("a seed replays exactly, crashes included, and another seed does not", async () => {
  const first = await run(sqlite, { seed: 1 }, 200);
  expect(first.totals.crashes).toBeGreaterThan(0);
  expect(await run(sqlite, { seed: 1 }, 200)).toEqual(first);
  expect((await run(sqlite, { seed: 2 }, 50)).trace).not.toBe((await run(sqlite, { seed: 3 }, 50)).trace);
});

function written<Row>({ inserted, updated }: Changes, table: "payments" | "orders") {
  return [inserted, updated].flatMap((tables) => [...(tables.get(table)?.values() ?? [])]) as Row[];
}

function replace<Row extends { id: string }>(
  changes: Changes,
  table: "payments" | "orders",
  edit: (row: Row) => object,
) {
  for (const rows of [changes.inserted.get(table), changes.updated.get(table)])
    for (const [id, row] of rows ?? []) rows!.set(id, { ...row, ...edit(row as Row) });
}

const PLANTED: Record<string, [fault: RegExp, tamper: (changes: Changes) => void]> = {
  "the store forgets its keys, so that a repeat seems new": [
    /^doubled T\w{9}:/,
    ({ appended }) => void appended.keys.splice(0),
  ],
  "a receipt has an id that the provider never gave": [
    /^forged pay_/,
    (changes) => replace<Payment>(changes, "payments", (row) => (row.provisional ? {} : { transactionId: "INVENTED" })),
  ],
  "a commit that stores no payment is acknowledged": [
    /^lost hmac [\w-]+: {"acknowledged"/,
    ({ inserted, appended }) => {
      if (!appended.postings.some(({ debit }) => debit === "provider:hmac")) return;
      inserted.delete("payments");
      for (const log of [appended.keys, appended.postings]) log.splice(0);
    },
  ],
  "every event is raised twice": [
    /^events order-/,
    ({ appended: { events } }) => void events.push(...events.map((event) => ({ ...event, id: `${event.id}b` }))),
  ],
  "a push that a lookup has proven does not pay its order": [
    /^unpaid order-/,
    (changes) => {
      if (written<Payment>(changes, "payments").some((row) => row.provisional)) changes.updated.delete("orders");
    },
  ],
  "an order has a cent more than was paid for it": [
    /^doubled order-/,
    (changes) => replace<Order>(changes, "orders", ({ paidMinor }) => (paidMinor ? { paidMinor: paidMinor + 1n } : {})),
  ],
  "a walk-in's receipt is put on an order": [
    /^misplaced pay_/,
    (changes) => replace<Payment>(changes, "payments", (row) => ({ orderReference: row.orderReference ?? "first" })),
  ],
  "a provisional payment is posted to the provider's account": [
    /^books provider:/,
    ({ appended }) => {
      for (const posting of appended.postings) posting.debit = posting.debit.replace("clearing:", "provider:") as never;
    },
  ],
  "the pairing job never looks at a payment": [
    /^uncleared pay_/,
    (changes) => replace(changes, "payments", () => ({ reviewAt: null })),
  ],
  "a pair raises an event for its order": [
    /^events pair of/,
    (changes) => {
      for (const { id, orderId, pairedWith } of written<Payment>(changes, "payments")) {
        if (pairedWith === null || orderId === null) continue;
        const event = { id: `evt_${id}${pairedWith}${changes.now}`, orderId, held: null, createdAt: changes.now };
        changes.appended.events.push({ ...event, type: "payment.applied", data: JSON.stringify({ payment: { id } }) });
      }
    },
  ],
};

test.for(Object.entries(PLANTED))("the judge finds a planted fault: %s", async ([, [fault, tamper]]) => {
  const { faults } = await run(sqlite, { seed: 1, tamper }, 100);
  expect(faults).toContainEqual(expect.stringMatching(fault));
});
