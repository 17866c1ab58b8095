// The short form of `npm run chaos`. Most of each trial is spent waiting, so they run side by side.
import { describe, test } from "vitest";
import { behindPgBouncer, onPostgres } from "./postgres.ts";
import { onFullDisk, onSqlite } from "./sqlite.ts";

const plan = { kills: 2, pauseMs: 400 };

describe.concurrent("nothing is lost, doubled, forged, undelivered or out of order", { timeout: 400_000 }, () => {
  test.for([
    {
      name: "on PostgreSQL, through kills, a freeze, broken connections, a crash and a failover",
      run: onPostgres,
      faults: { kills: 2, freezes: 1, lostCommitAnswers: 2, cuts: 1, halfOpen: 1, databaseCrashes: 1, failovers: 1 },
    },
    { name: "behind PgBouncer", run: behindPgBouncer, faults: { kills: 2, poolerCrashes: 1, databaseCrashes: 1 } },
    { name: "on SQLite, with kills and commands that write", run: onSqlite, faults: { kills: 2 } },
    { name: "on SQLite, when the disk fills and then has room", run: onFullDisk, faults: { fullDisks: 1 } },
  ])("$name", async ({ run, faults }, { expect }) => {
    const verdict = await run(plan);

    expect(verdict.complaints).toEqual([]);
    expect(verdict.faults).toMatchObject(faults);
    expect(verdict.totals.stockTaken).toBeGreaterThan(0);
  });
});
