import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, temporaryFolder } from "./daemon.ts";
import { query } from "./postgres.ts";
import { pgBouncerProgram, unprivilegedUser } from "./programs.ts";
import { type Service, startService } from "./service.ts";

/** A pooler in transaction mode. It has few servers and takes them in turn, so that no client keeps one by luck. */
export async function startPgBouncer(postgres: Pick<Service, "port">): Promise<Service> {
  const program = pgBouncerProgram();
  const user = unprivilegedUser();
  const folder = temporaryFolder("pgbouncer", user);
  const port = await freePort();
  const lines = [
    "[databases]",
    `postgres = host=127.0.0.1 port=${postgres.port} user=postgres`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "default_pool_size = 4",
    "server_round_robin = 1",
    "server_login_retry = 1",
  ];
  writeFileSync(join(folder.path, "pgbouncer.ini"), lines.join("\n"));
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  return startService({ url, port }, folder, {
    program,
    args: ["pgbouncer.ini"],
    user,
    probe: () => query(url, "select 1"),
  });
}
