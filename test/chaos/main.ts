// npm run chaos -- [--kills N] [--only postgres|pgbouncer|sqlite|full-disk]
import { parseArgs } from "node:util";
import { behindPgBouncer, onPostgres } from "./postgres.ts";
import { onFullDisk, onSqlite } from "./sqlite.ts";
import type { Verdict } from "./trial.ts";

const PAUSE_MS = 100;

const { values } = parseArgs({ options: { kills: { type: "string", default: "20" }, only: { type: "string" } } });
const kills = Number(values.kills);
const tenth = Math.ceil(kills / 10);
const trials = [
  { name: "postgres", run: onPostgres, kills: kills - 2 * tenth },
  { name: "pgbouncer", run: behindPgBouncer, kills: tenth },
  { name: "sqlite", run: onSqlite, kills: tenth },
  { name: "full-disk", run: onFullDisk, kills: 0 },
].filter(({ name }) => name === (values.only ?? name));
if (!Number.isInteger(kills) || kills < 3 || trials.length === 0) {
  console.error("Usage: npm run chaos -- [--kills 3 or more] [--only postgres|pgbouncer|sqlite|full-disk]");
  process.exit(2);
}

// An orderly exit ends the servers that were started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function print(title: string, verdicts: Verdict[]) {
  console.log(title);
  for (const part of ["faults", "totals", "wrongs"] as const) {
    const sums = new Map<string, number>();
    for (const [name, count] of verdicts.flatMap((verdict) => Object.entries(verdict[part])))
      sums.set(name, (sums.get(name) ?? 0) + Number(count));
    console.log(`  ${part}: ${Array.from(sums, ([name, sum]) => `${name} ${sum}`).join(", ")}`);
  }
}

const verdicts = [];
for (const { name, run, kills } of trials) {
  const started = Date.now();
  const verdict = await run({ kills, pauseMs: PAUSE_MS });
  verdicts.push(verdict);
  print(`${name} (${Math.round((Date.now() - started) / 1000)} s)`, [verdict]);
}
print("in all", verdicts);
const complaints = verdicts.flatMap((verdict) => verdict.complaints);
console.log(complaints.length === 0 ? "Nothing was lost, doubled or forged." : `FAILED\n${complaints.join("\n")}`);
process.exitCode = complaints.length === 0 ? 0 : 1;
