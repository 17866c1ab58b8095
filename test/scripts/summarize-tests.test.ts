import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../scripts/services/daemon.ts";

test.for([
  { name: "a clean run", statuses: ["passed", "passed"], line: "2 passed, 0 failed", exit: 0 },
  { name: "a failed test", statuses: ["passed", "failed"], steps: ["tests"], line: "1 passed, 1 failed", exit: 1 },
  { name: "a file that did not load", statuses: ["passed"], steps: ["tests"], line: "1 passed, 1 failed", exit: 1 },
  { name: "failed checks", statuses: ["passed"], steps: ["lint", "types"], line: "1 passed, 2 failed", exit: 1 },
  { name: "a skip at a desk", statuses: ["passed", "skipped"], line: "1 passed, 0 failed", exit: 0 },
  { name: "skips in CI", statuses: ["passed", "skipped", "todo"], ci: "true", line: "1 passed, 2 failed", exit: 1 },
  { name: "no tests", statuses: [], line: "0 passed, 1 failed", exit: 1 },
])("the last line and the exit code after $name", ({ statuses, steps = [], ci = "", line, exit }) => {
  const folder = temporaryFolder("summary");
  onTestFinished(folder.remove);
  const path = join(folder.path, "tests.json");
  const assertionResults = statuses.map((status) => ({ status, fullName: "a test" }));
  writeFileSync(path, JSON.stringify({ testResults: [{ assertionResults }] }));

  const run = spawnSync(process.execPath, ["--import=tsx", "scripts/summarize-tests.ts", path, ...steps], {
    env: { ...process.env, CI: ci },
    encoding: "utf8",
  });

  expect([run.stdout.trimEnd().split("\n").at(-1), run.status]).toEqual([line, exit]);
});
