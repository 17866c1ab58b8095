// Installs the package outside the checkout, as its users do.
import { execFile } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { temporaryFolder } from "../../scripts/services/daemon.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const INSTALL_LIMIT_MS = 480_000;

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Gives what the program printed, and rejects with all of it if the program fails. */
export async function run(cwd: string, [program = "", ...args]: string[], env = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(NODE_PATH|NODE_ENV|npm_command)$/.test(name));
  try {
    return await promisify(execFile)(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

export function scratch(name: string) {
  const { path, remove } = temporaryFolder(name);
  return { path, [Symbol.dispose]: remove };
}

/** Packs a copy of the last build. Packing the checkout would build again, under the other tests' feet. */
export async function pack(folder: string) {
  using copy = scratch("pack");
  const manifest = readJson(ROOT, "package.json");
  delete manifest.scripts.prepare;
  writeFileSync(join(copy.path, "package.json"), JSON.stringify(manifest));
  for (const name of [...manifest.files, "README.md", "LICENSE"])
    cpSync(join(ROOT, name), join(copy.path, name), { recursive: true });
  const { stdout } = await run(copy.path, ["npm", "pack", "--silent", "--pack-destination", folder]);
  return join(folder, stdout.trim());
}

/** `npm install`, scripts and all. better-sqlite3 finds the checkout's binary as a prebuilt one, and compiles nothing. */
async function install(folder: string, paidonce: string) {
  using prebuilds = scratch("prebuilds");
  const sqlite = join(ROOT, "node_modules/better-sqlite3");
  const { version } = readJson(sqlite, "package.json");
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run(sqlite, ["tar", "-czf", join(prebuilds.path, name), "build/Release/better_sqlite3.node"]);

  const manifest = readJson(folder, "package.json");
  manifest.dependencies = { ...manifest.dependencies, paidonce, "better-sqlite3": version };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  await run(folder, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"], {
    npm_config_better_sqlite3_local_prebuilds: prebuilds.path,
  });
}

/** Copies a project of the checkout into `folder`, and installs it with paidonce from `source`. */
export async function installProject(project: string, folder: string, source?: string) {
  const path = join(folder, basename(project));
  cpSync(join(ROOT, project), path, {
    recursive: true,
    filter: (file) => !/(node_modules|\.next|\.db.*)$/.test(basename(file)),
  });
  await install(path, source ?? `file:${await pack(folder)}`);
  return path;
}
