import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

function folderWith(program: string, alsoIn: string[] = []): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...alsoIn];
  return folders.find((folder) => existsSync(join(folder, program)));
}

/** Debian keeps the server's programs off the PATH, in one folder for each major version. */
function debianPostgresFolders(): string[] {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, "bin"));
}

export function postgresFolder(): string | undefined {
  return folderWith("postgres", debianPostgresFolders());
}

export function postgresProgram(name: string): string {
  const folder = postgresFolder();
  if (!folder) throw new Error("PostgreSQL's programs were not found. Install them (Debian's package is postgresql).");
  // The PATH may hold links to only some of the programs; all of them sit beside the real server.
  return join(dirname(realpathSync(join(folder, "postgres"))), name);
}

export function redisProgram(): string {
  const folder = folderWith("redis-server");
  if (!folder) throw new Error("redis-server was not found. Install it (Debian's package is redis-server).");
  return join(folder, "redis-server");
}

export function pgBouncerProgram(): string {
  const folder = folderWith("pgbouncer", ["/usr/sbin"]);
  if (!folder) throw new Error("pgbouncer was not found. Install it (Debian's package is pgbouncer).");
  return join(folder, "pgbouncer");
}

export function chromiumProgram(): string {
  const folder = folderWith("chromium");
  if (!folder) throw new Error("chromium was not found. Install it (Debian's package is chromium).");
  return join(folder, "chromium");
}

export function caddyProgram(): string {
  const folder = folderWith("caddy");
  if (!folder) throw new Error("caddy was not found. Install it (Debian's package is caddy).");
  return join(folder, "caddy");
}

export interface User {
  uid: number;
  gid: number;
}

/** PostgreSQL refuses to run as root, so root lends its servers to `nobody`. Anyone else runs their own. */
export function unprivilegedUser(): User | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}
