// Takes out each lock and each unique constraint in turn, in a copy of the tree, and shows that a test then fails.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { temporaryFolder } from "../services/daemon.ts";

interface Removal {
  name: string;
  file: string;
  /** The file's text without it. */
  text: string;
  tests: string;
}

const BOOKING = "src/store/postgres/booking.ts";
const BATCH = "src/booking/batch.ts";
const SCHEMA = "src/store/migrations/first.ts";

function lock(name: string, file: string, code: RegExp, instead: string, tests: string): Removal {
  const text = readFileSync(file, "utf8");
  if (!code.test(text)) throw new Error(`${file} no longer holds ${String(code)}.`);
  return { name, file, text: text.replace(code, instead), tests };
}

function constraints(): Removal[] {
  const text = readFileSync(SCHEMA, "utf8");
  const found = text.matchAll(/,\s+primary key \(.+?\)| primary key(?=,)| unique(?=,| index)/g);
  return Array.from(found, ({ 0: code, index }) => ({
    name: `the constraint "${code.replace(/^,?\s+/, "")}" at line ${text.slice(0, index + code.length).split("\n").length}`,
    file: SCHEMA,
    text: text.slice(0, index) + text.slice(index + code.length),
    tests: "constraints",
  }));
}

const REMOVALS = [
  lock("all of a batch's locks", BATCH, /store\.concurrent \?/, "false ?", "races"),
  lock("the wait for a batch's first locks", BOOKING, /count\(pg_advisory_xact_lock\(number\)\)/, "count(*)", "locks"),
  lock("the retry when a later lock is taken", BOOKING, /locked\?\.\[0\]\?\.\[0\] !== "t"/, "false", "locks"),
  lock("a row's own lock", BATCH, /if \(this\.locks\) for/, "if (false) for", "locks"),
  lock("the second read under a row's own lock", BATCH, /this\.toLock\.length > 0 &&/, "false &&", "locks"),
  lock(
    "the writers' sequence lock",
    "src/store/postgres/statements.ts",
    /pg_advisory_xact_lock_shared/,
    "abs",
    "locks",
  ),
  lock("the reader's sequence lock", "src/store/postgres/store.ts", /lockOn\(SEQUENCE_LOCK\)/, '"select"', "races"),
  lock("the queue lock", "src/store/jobs/job-claims.ts", /, queueLock\(request\.queue\)/, "", "locks"),
  lock("the migration lock", "src/store/postgres/store.ts", /lockOn\("migrate"\)/, '"select"', "migrate"),
  ...constraints(),
];

const copy = temporaryFolder("safeguards");

/** SQLite is left out: it takes no locks of ours, and would refuse to make a table that has lost its primary key. */
function failuresIn(tests: string): number {
  const options = ["--testNamePattern=^(?!.*SQLite)", "--bail=1", "--reporter=json"];
  const run = spawnSync("npx", ["vitest", "run", `test/store/${tests}.test.ts`, ...options], { cwd: copy.path });
  const report = JSON.parse(String(run.stdout)) as { numFailedTests: number };
  return report.numFailedTests;
}

try {
  for (const path of ["src", "test", "scripts", "package.json", "tsconfig.json", "vitest.config.ts"])
    cpSync(path, join(copy.path, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy.path, "node_modules"));
  for (const tests of new Set(REMOVALS.map((removal) => removal.tests)))
    if (failuresIn(tests) > 0) throw new Error(`test/store/${tests}.test.ts fails with nothing taken out.`);

  for (const { name, file, text, tests } of REMOVALS) {
    const whole = readFileSync(join(copy.path, file));
    writeFileSync(join(copy.path, file), text);
    const noticed = failuresIn(tests) > 0;
    writeFileSync(join(copy.path, file), whole);
    console.log(`${noticed ? "a test fails" : "NO TEST FAILS"} without ${name}`);
    if (!noticed) process.exitCode = 1;
  }
} finally {
  copy.remove();
}
