// Usage: summarize-tests.ts VITEST_JSON [FAILED_STEP...]
// Prints the last lines of scripts/test, and gives it its exit code.
import { existsSync, readFileSync } from "node:fs";
import type { JsonTestResults } from "vitest/node";

const [path = "", ...failedSteps] = process.argv.slice(2);
const files = existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as JsonTestResults).testResults : [];
const tests = files.flatMap((file) => file.assertionResults);
const passed = tests.filter(({ status }) => status === "passed");
const failed = tests.filter(({ status }) => status === "failed");
const skipped = tests.filter(({ status }) => status !== "passed" && status !== "failed");

// A failed step counts as one failure, so that the last line never says "0 failed" of a run that failed.
// The step "tests" counts only when no test explains it: a file did not load, or an error went unhandled.
const failures = [
  ...failed.map(({ fullName }) => fullName),
  ...(process.env.CI ? skipped.map(({ fullName }) => `${fullName} (skipped, which CI does not allow)`) : []),
  ...failedSteps.filter((step) => step !== "tests" || failed.length === 0).map((step) => `the step "${step}"`),
];
if (passed.length === 0 && failures.length === 0) failures.push("no test was run");

console.log();
if (skipped.length > 0) console.log(`${skipped.length} skipped`);
for (const failure of failures) console.log(`Failed: ${failure}`);
console.log(`${passed.length} passed, ${failures.length} failed`);
process.exitCode = failures.length === 0 ? 0 : 1;
