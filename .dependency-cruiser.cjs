/** The parts of src/, top row first. A part imports only from itself and from the rows above its own. */
const ROWS = [
  ["domain/"],
  ["runtime/"],
  ["store/", "statements/"],
  ["providers/"],
  ["booking/", "jobs/"],
  ["intake/", "collection/", "delivery/", "reconciliation/"],
  ["config/"],
  ["app.ts"],
  ["access/", "reports/"],
  ["operations/"],
  ["http/", "adapters/"],
  ["library/"],
  ["index.ts", "testing/"],
  ["cli/"],
];

const within = (parts) => `^src/(${parts.join("|").replaceAll(".", "[.]")})`;

const rowRules = ROWS.flatMap((row, index) =>
  row.map((part) => ({
    name: `${part.replace("/", "")}-imports-only-from-rows-above`,
    from: { path: within([part]) },
    to: { path: "^src/", pathNot: within([part, ...ROWS.slice(0, index).flat()]) },
  })),
);

const rules = [
  ...rowRules,
  { name: "every-part-has-a-row", from: { path: "^src/", pathNot: within(ROWS.flat()) }, to: {} },
  {
    name: "domain-does-no-io",
    from: { path: "^src/domain/" },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?(assert|assert/strict|buffer|crypto|util)$" },
  },
  {
    name: "providers-import-no-sibling-but-its-statement-layout",
    from: { path: "^src/providers/([^/]+)/" },
    to: { path: "^src/providers/[^/]+/", pathNot: ["^src/providers/($1|shared)/", "^src/providers/[^/]+/statement"] },
  },
  {
    name: "aggregators-use-only-what-is-public",
    from: { path: "^src/providers/(flutterwave|pawapay|paydunya)/" },
    to: { path: "^src/", pathNot: ["^src/providers/$1/", "^src/providers/public[.]ts$"] },
  },
  { name: "src-imports-no-tests-or-tools", from: { path: "^src/" }, to: { path: "^(bench|scripts|test)/" } },
  { name: "no-cycles", from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules" },
    // An import of types alone ties two parts together too.
    tsPreCompilationDeps: true,
  },
};
