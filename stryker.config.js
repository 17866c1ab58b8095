// See docs/mutation-testing.md.
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";

/** The lines of `authenticate`, for a provider that keeps it beside its other parts. */
function authenticateIn(file) {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  const lineAt = (position) => source.getLineAndCharacterOfPosition(position).line + 1;
  const find = (node) =>
    node.name?.text === "authenticate" && (node.body ?? node.initializer)
      ? `${file}:${lineAt(node.getStart(source))}-${lineAt(node.end)}`
      : ts.forEachChild(node, find);
  return find(source) ?? [];
}

const providers = readdirSync("src/providers", { recursive: true }).filter((path) => path.endsWith("/index.ts"));

export default {
  mutate: [
    "src/domain/**/*.ts",
    // It only saves trips to the database: whatever it leaves out is asked for later.
    "!src/domain/prefetch.ts",
    "src/intake/{intake,contents}.ts",
    "src/runtime/addresses.ts",
    "src/providers/shared/{secrets,signatures}.ts",
    "src/providers/*/authenticate.ts",
    ...providers.flatMap((path) => authenticateIn(`src/providers/${path}`)),
  ],
  ignorers: ["wording"],
  plugins: ["@stryker-mutator/vitest-runner", "./scripts/mutation/wording.js"],
  ignorePatterns: ["/*", "!/src", "!/test", "!/scripts", "!/package.json", "!/vitest.quick.config.ts"],
  testRunner: "vitest",
  vitest: { configFile: "vitest.quick.config.ts", related: false },
  concurrency: 1,
  incremental: true,
  disableTypeChecks: false,
  // Only an endless loop should time out, not a test on a busy machine.
  timeoutMS: 30_000,
  reporters: ["progress-append-only", "clear-text", "html"],
  clearTextReporter: { reportMutants: false, reportTests: false },
  thresholds: { break: 90 },
};
