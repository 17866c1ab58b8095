import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { startProcess, TYPESCRIPT } from "../support/processes.ts";

const HEAVY = [
  "better-sqlite3",
  "pg",
  "hono",
  "undici",
  "@e965/xlsx",
  "papaparse",
  "luxon",
  "libphonenumber-js",
  "prom-client",
  "commander",
];
const ENTRY = fileURLToPath(new URL("../../src/index.ts", import.meta.url));

/** Runs the code in a new process, which must then end by itself, and gives the heavy packages that it loaded. */
async function loadedBy(code: string) {
  const hook = `import { writeSync } from "node:fs";
    export const resolve = async (...call) => { const found = await call[2](call[0], call[1]); writeSync(1, found.url + "\\n"); return found; };`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { createPaidOnce } = await import(${JSON.stringify(ENTRY)}); ${code}`;
  const { output, ended } = startProcess([...TYPESCRIPT, "--input-type=module", "--eval", script]);
  expect(await ended, output.stderr).toBe(0);
  return HEAVY.filter((name) => output.stdout.includes(`/node_modules/${name}/`));
}

test("importing the library starts nothing and loads nothing heavy", async () => {
  expect(await loadedBy("")).toEqual([]);
});

test.for(databases)(
  "using the library on $name loads that driver alone, and closing it lets the process end",
  async (kind) => {
    await using database = await kind.create();
    const loaded =
      await loadedBy(`const pay = await createPaidOnce(${JSON.stringify({ mode: "test", ...database.settings })});
    await pay.start(); await pay.orders.create({ reference: "A", amount: "1", currency: "KES" }); await pay.close();`);

    expect(loaded).toEqual([kind.name === "SQLite" ? "better-sqlite3" : "pg"]);
  },
);
