import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT, run, scratch } from "../package/install.ts";
import { blocksIn } from "./pages.ts";

test("the first example of docs/testing.md passes as plain JavaScript under node:test", async () => {
  const { text } = blocksIn("js").find(({ page }) => page === "docs/testing.md");
  using folder = scratch("testing-page");
  const file = join(folder.path, "checkout.test.mjs");
  const built = process.env.PAIDONCE_TEST_BUILT;
  const testing = pathToFileURL(join(ROOT, built ? "dist/testing/index.js" : "src/testing/index.ts"));
  writeFileSync(file, text.replace('"paidonce/testing"', JSON.stringify(testing)));

  // tsx would accept syntax that Node.js itself does not.
  await run(ROOT, [process.execPath, "--check", file]);
  const loader = built ? [] : ["--import", "tsx"];
  const { stdout } = await run(ROOT, [process.execPath, ...loader, "--test", "--test-reporter=tap", file]);
  expect(stdout).toMatch(/^ok 1 - a payment [^]*^# pass 1\n# fail 0$/m);
});
