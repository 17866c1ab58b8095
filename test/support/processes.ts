import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import type { DatabaseKind } from "./databases.ts";
import { ADMIN_KEY, PARTNER_SECRET } from "./shop.ts";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Node's arguments for running a TypeScript file. */
export const TYPESCRIPT = ["--import", pathToFileURL(inProject("node_modules/tsx/dist/loader.mjs")).href];

/** scripts/test builds first, and then tests what it built. A lone test file runs the source. */
export const COMMAND = process.env.PAIDONCE_TEST_BUILT
  ? [inProject("dist/cli/main.js")]
  : [...TYPESCRIPT, inProject("src/cli/main.ts")];

export function startProcess(args: string[], options: SpawnOptions = {}) {
  const child = spawn(process.execPath, args, options);
  const output = { stdout: "", stderr: "" };
  child.stdout?.on("data", (chunk) => (output.stdout += chunk));
  child.stderr?.on("data", (chunk) => (output.stderr += chunk));
  const ended = once(child, "close").then(([code]) => code as number | null);
  const kill = (signal: NodeJS.Signals = "SIGKILL") => (child.kill(signal), ended);
  return {
    child,
    output,
    ended,
    kill,
    /** Resolves with the first match in its standard output. */
    printed: (pattern: RegExp) =>
      new Promise<RegExpExecArray>((resolve, reject) => {
        const look = () => {
          const found = pattern.exec(output.stdout);
          if (found) resolve(found);
        };
        child.stdout?.on("data", look);
        look();
        void ended.then(() => reject(new Error(`It ended without printing ${pattern}: ${output.stderr}`)));
      }),
    [Symbol.asyncDispose]: async () => void (await kill()),
  };
}

/** Runs the command to its end. */
export async function paidonce(args: string[], options: SpawnOptions = {}) {
  const { output, ended } = startProcess([...COMMAND, ...args], options);
  const code = await ended;
  return { code, ...output, json: args.includes("--json") && output.stdout ? JSON.parse(output.stdout) : undefined };
}

/** A folder with a configuration and a database, for real processes. */
export async function openSite(kind: DatabaseKind, changes: Record<string, unknown> = {}, serving: SpawnOptions = {}) {
  const database = await kind.create();
  const folder = temporaryFolder("site");
  const started: ReturnType<typeof startProcess>[] = [];
  const accounts = { partner: { provider: "hmac", secret: PARTNER_SECRET } };
  const settings = {
    mode: "test",
    ...database.settings,
    listen: "127.0.0.1:0",
    adminKey: ADMIN_KEY,
    accounts,
    ...changes,
  };
  const configure = (more: Record<string, unknown> = {}) =>
    writeFileSync(join(folder.path, "paidonce.yaml"), stringify({ ...settings, ...more }));
  configure();
  return {
    folder: folder.path,
    settings,
    configure,
    run: (...args: string[]) => paidonce(args, { cwd: folder.path }),
    async serve(...args: string[]) {
      const server = startProcess([...COMMAND, "serve", ...args], { cwd: folder.path, ...serving });
      started.push(server);
      const [, url = ""] = await server.printed(/listening on (\S+),/);
      return { ...server, url };
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(started.map((server) => server.kill()));
      await database.drop();
      folder.remove();
    },
  };
}
