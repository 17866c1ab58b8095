import { join } from "node:path";
import ts from "typescript";
import { beforeAll, expect, test } from "vitest";
import { readJson, ROOT } from "../package/install.ts";
import { blocksIn } from "./pages.ts";

const inHere = (name: string) => join(import.meta.dirname, name);
const PRELUDE = inHere("prelude.d.ts");
const MISTAKE = { file: inHere("mistake.ts"), text: `await pay.orders.create({ reference: 1042 });` };
const blocks = blocksIn("ts").map((block) => ({
  ...block,
  file: inHere(`${block.page.replace(/^docs\//, "").replaceAll("/", "-")}.${block.number}.ts`),
}));

let errorsIn: (file: string) => string;

beforeAll(() => {
  // Each subpath leads to its source, so that no stale build can hide a mistake.
  const paths = Object.entries<{ default?: string }>(readJson(ROOT, "package.json").exports).flatMap(
    ([subpath, { default: built }]) =>
      built ? [[join("paidonce", subpath), [built.replace("./dist", join(ROOT, "src")).replace(/\.js$/, ".ts")]]] : [],
  );
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...readJson(ROOT, "tsconfig.json").compilerOptions, paths: Object.fromEntries(paths) },
    ROOT,
  );
  const texts = new Map([...blocks, MISTAKE].map(({ file, text }) => [file, text]));
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => texts.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => texts.has(file) || ts.sys.fileExists(file);
  // skipLibCheck would hide a mistake in the prelude, and leave its names as `any`.
  const program = ts.createProgram([PRELUDE, ...texts.keys()], { ...options, skipLibCheck: false }, host);
  errorsIn = (file) => {
    const source = program.getSourceFile(file);
    return ts.formatDiagnostics(
      [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)],
      host,
    );
  };
}, 180_000);

test.for(blocks)("$page: TypeScript block $number type-checks", ({ file }) => {
  expect(errorsIn(file)).toBe("");
});

test("the prelude's names have real types", () => {
  expect(errorsIn(PRELUDE)).toBe("");
  expect(errorsIn(MISTAKE.file)).toContain("not assignable");
});
