import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort, temporaryFolder } from "./daemon.ts";
import { postgresProgram, unprivilegedUser } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export interface PostgresOptions {
  /** Off is quicker, and loses commits only if the machine itself stops. */
  fsync: boolean;
  port?: number;
  /** Further lines of postgresql.conf. */
  settings?: Record<string, string | number>;
  /** Starts as a streaming copy of this server. `select pg_promote()` makes it a primary. */
  standbyOf?: Service;
}

/** Runs SQL on a connection of its own. */
export async function query<Row extends pg.QueryResultRow>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(text)).rows;
  } finally {
    await client.end();
  }
}

export async function startPostgres({ fsync, standbyOf, ...options }: PostgresOptions): Promise<Service> {
  const program = postgresProgram("postgres");
  const user = unprivilegedUser();
  const folder = temporaryFolder("postgres", user);
  const data = join(folder.path, "data");
  const [creator, ...creatorArgs]: [string, ...string[]] = standbyOf
    ? ["pg_basebackup", `--dbname=${standbyOf.url}`, "--write-recovery-conf", "--checkpoint=fast"]
    : ["initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale"];
  await promisify(execFile)(postgresProgram(creator), [...creatorArgs, `--pgdata=${data}`, "--no-sync"], {
    cwd: folder.path,
    ...user,
  });

  const port = options.port ?? (await freePort());
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const settings = {
    listen_addresses: "127.0.0.1",
    port,
    unix_socket_directories: "",
    max_connections: 300,
    fsync: fsync ? "on" : "off",
    ...options.settings,
  };
  return startService({ url, port }, folder, {
    program,
    args: ["-D", data, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)],
    user,
    probe: () => query(url, "select 1"),
    // An immediate shutdown: no checkpoint, so the next start replays the log. SIGKILL would orphan the backends.
    abortSignal: "SIGQUIT",
  });
}
