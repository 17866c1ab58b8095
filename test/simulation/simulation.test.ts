import { expect, test, vi } from "vitest";
import type { Payment } from "../../src/domain/records.ts";
import type { Changes } from "../../src/store/changes.ts";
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

function newPayments({ inserted }: Changes) {
  return [...(inserted.get("payments")?.values() ?? [])] as Payment[];
}

const PLANTED = {
  // The store forgets its keys, so that a repeat seems new.
  doubled: ({ appended }: Changes) => void appended.keys.splice(0),
  forged: (changes: Changes) => newPayments(changes).forEach((payment) => (payment.transactionId &&= "INVENTED")),
  // A commit that stores nothing is acknowledged.
  lost(changes: Changes) {
    if (!newPayments(changes).some(({ account }) => account === "hmac")) return;
    for (const rows of [changes.inserted, changes.updated]) rows.delete("payments");
    changes.appended.keys.splice(0);
  },
  events: ({ appended }: Changes) =>
    void appended.events.push(...appended.events.map((event) => ({ ...event, id: `${event.id}b` }))),
};

test.for(Object.keys(PLANTED) as (keyof typeof PLANTED)[])("the judge finds a planted fault: %s", async (kind) => {
  const { totals } = await run(sqlite, { seed: 1, tamper: PLANTED[kind] }, 100);
  expect(totals[kind]).toBeGreaterThan(0);
});
