import { copyFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "../../scripts/services/daemon.ts";
import { startProcess } from "../support/processes.ts";
import { INSTALL_LIMIT_MS, installProject, pack, ROOT, run, scratch } from "./install.ts";

const tool = (name: string) => join(ROOT, "node_modules/.bin", name);
const folder = scratch("package");
let tarball: string;

beforeAll(async () => void (tarball = await pack(folder.path)));
afterAll(() => folder[Symbol.dispose]());

/** A repository of the working tree as it stands, with no dist/ in it. */
async function gitUrl() {
  const repository = join(folder.path, "paidonce.git");
  const git = ["git", `--git-dir=${repository}`, `--work-tree=${ROOT}`];
  await run(ROOT, ["git", "init", "--bare", repository]);
  await run(ROOT, [...git, "add", "--all"]);
  const author = ["user.name=test", "user.email=test@example.com", "commit.gpgSign=false"];
  await run(ROOT, [...git, ...author.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "--message=Test"]);
  return `git+${pathToFileURL(repository)}`;
}

test("publint finds nothing", async () => {
  expect((await run(ROOT, [tool("publint"), "run", tarball, "--strict"])).stdout).toContain("All good");
});

test("attw finds nothing", { timeout: INSTALL_LIMIT_MS }, async () => {
  const options = ["--profile=strict", "--no-definitely-typed"];
  expect((await run(ROOT, [tool("attw"), tarball, ...options])).stdout).toContain("No problems found");
});

describe.for([
  { from: "a tarball", module: "node16", source: async () => `file:${tarball}` },
  { from: "git", module: "nodenext", source: gitUrl },
])(
  "installed from $from, with TypeScript's module set to $module",
  { timeout: INSTALL_LIMIT_MS },
  ({ source, module }) => {
    const place = scratch("consumer");
    let project: string;

    beforeAll(async () => {
      project = await installProject("test/package/consumer", place.path, await source());
    }, INSTALL_LIMIT_MS);
    afterAll(() => place[Symbol.dispose]());

    /** Compiles a file of the consumer as both kinds of module, runs both, and gives what they printed. */
    async function asBothKinds(name: string, ...options: string[]) {
      const files = [`${name}.mts`, `${name}.cts`];
      for (const file of files) copyFileSync(join(project, `${name}.ts`), join(project, file));
      const strict = ["--strict", "--module", module, "--target", "es2022", "--lib", "es2023", "--types", "node"];
      await run(project, [tool("tsc"), ...strict, ...options, ...files]);
      const outputs = ["mjs", "cjs"].map((kind) => run(project, [process.execPath, `${name}.${kind}`, `${kind}.db`]));
      return (await Promise.all(outputs)).map(({ stdout }) => stdout.trim());
    }

    test("it holds the build, and no source, test or optional peer", () => {
      expect(
        readdirSync(join(project, "node_modules/paidonce"))
          .filter((name) => name !== "node_modules")
          .sort(),
      ).toEqual(["LICENSE", "README.md", "dist", "package.json"]);
      expect(
        readdirSync(join(project, "node_modules")).filter((name) => /^(drizzle-orm|@prisma|vite)$/.test(name)),
      ).toEqual([]);
    });

    test("the command counts a payment, and serves the console", async () => {
      const command = join(project, "node_modules/.bin/paidonce");
      const port = await freePort();
      await run(project, [command, "init", "--providers", "mpesa", "--simulated", "--port", String(port)]);
      const config = join(project, "paidonce.yaml");
      writeFileSync(config, readFileSync(config, "utf8").replace(`:${port + 1}`, `:${await freePort()}`));
      await using server = startProcess([command, "simulate", "serve"], { cwd: project });
      const [, url] = await server.printed(/The console is at (\S+)\./);

      await run(project, [command, "simulate", "pay", "1042", "--times", "3"]);
      const { stdout } = await run(project, [command, "payments", "--json"]);
      expect(JSON.parse(stdout).data).toHaveLength(1);

      const [, script = ""] = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text()) ?? [];
      expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("text/javascript");
    });

    test("the library works from ESM and CommonJS, under strict types with no skipLibCheck", async () => {
      const printed = JSON.stringify({ amountPaid: "1450.00", refused: true, oneCopy: true });
      expect(await asBothKinds("shop")).toEqual([printed, printed]);
    });

    // Drizzle's own declarations need skipLibCheck.
    test("paidonce/drizzle works once its peer is there", async () => {
      symlinkSync(join(ROOT, "node_modules/drizzle-orm"), join(project, "node_modules/drizzle-orm"));
      expect(await asBothKinds("drizzle", "--skipLibCheck")).toEqual(["function", "function"]);
    });
  },
);
