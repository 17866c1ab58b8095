// `npm run simulate`: many independent seeds, or one that failed.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { postgres, type TestDatabase } from "../support/databases.ts";
import { FAULT_KINDS } from "./oracle.ts";
import { replayCommand, runSeed } from "./run.ts";
import { addTotals, newTotals, type Totals } from "./totals.ts";

const FAULTS_SHOWN = 5;

function whole(text: string): number {
  if (/^[1-9]\d{0,11}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above zero.");
}

interface Options {
  payments: number;
  each: number;
  from: number;
  processes: number;
  seed?: number;
  keep?: boolean;
  postgres?: boolean;
}

const options = new Command("npm run simulate --")
  .option("--payments <count>", "in all", whole, 1_000_000)
  .option("--each <count>", "payments for each seed", whole, 4000)
  .option("--from <seed>", "the first seed", whole, 1)
  .option("--processes <count>", "how many share the seeds", whole, 1)
  .option("--seed <seed>", "run this seed alone, with all of the payments", whole)
  .option("--keep", "keep the database of a seed that fails")
  .option("--postgres", "run two nodes on the server that PAIDONCE_TEST_POSTGRES names, and not one on SQLite")
  .parse()
  .opts<Options>();

const from = options.seed ?? options.from;
const each = options.seed ? options.payments : Math.min(options.each, options.payments);
const seeds = Math.ceil(options.payments / each);

async function newDatabase(): Promise<Pick<TestDatabase, "settings" | "drop">> {
  if (options.postgres) return postgres.create();
  const folder = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "paidonce-simulation-"));
  return { settings: { database: join(folder, "paidonce.db") }, drop: async () => rmSync(folder, { recursive: true }) };
}

async function runHere(): Promise<Totals> {
  const sum = newTotals();
  for (let seed = from; seed < from + seeds; seed++) {
    const { settings: database, drop } = await newDatabase();
    const nodes = options.postgres ? 2 : 1;
    const { faults, totals } = await runSeed({ seed, payments: each, database, nodes }).catch((error: Error) => ({
      faults: [String(error.stack)],
      totals: { ...newTotals(), books: 1 },
    }));
    addTotals(sum, totals);
    const kept = options.keep && faults.length > 0;
    if (!kept) await drop();
    if (faults.length === 0) continue;
    console.error(
      `Seed ${seed} has ${faults.length} faults.${kept ? ` Its database is in ${database.schema ?? database.database}.` : ""}`,
    );
    const replay = replayCommand(seed, each) + (options.postgres ? " --postgres" : "");
    console.error([...faults.slice(0, FAULTS_SHOWN), `Replay it: ${replay}`].join("\n"));
  }
  return sum;
}

async function runShare(share: number): Promise<Totals> {
  const [first, end] = [share, share + 1].map((edge) => Math.floor((seeds * edge) / options.processes));
  if (first === end) return newTotals();
  const terms = ["--from", from + first!, "--each", each, "--payments", (end! - first!) * each].map(String);
  const flags = (["keep", "postgres"] as const).filter((flag) => options[flag]).map((flag) => `--${flag}`);
  const child = fork(import.meta.filename, [...terms, ...flags]);
  let totals = { ...newTotals(), books: 1 };
  child.on("message", (sent: Totals) => (totals = sent));
  await once(child, "close");
  return totals;
}

const shares = Array.from({ length: options.processes }, (_none, share) => share);
const totals = options.processes > 1 ? (await Promise.all(shares.map(runShare))).reduce(addTotals) : await runHere();
if (process.send) process.send(totals, () => process.disconnect());
else for (const [name, count] of Object.entries(totals)) console.log(name.padEnd(12), String(count).padStart(10));
process.exitCode = FAULT_KINDS.some((kind) => totals[kind] > 0) ? 1 : 0;
