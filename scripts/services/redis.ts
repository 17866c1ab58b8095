import { once } from "node:events";
import { connect } from "node:net";
import { freePort, temporaryFolder } from "./daemon.ts";
import { redisProgram } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export interface RedisOptions {
  /** On, every write is on disk before its reply. Off, nothing is written to disk at all. */
  fsync: boolean;
}

async function ping(port: number): Promise<void> {
  const socket = connect(port, "127.0.0.1").end("PING\r\n");
  const reply = String(await once(socket, "data"));
  if (!reply.startsWith("+PONG")) throw new Error(`Redis answered ${reply}`);
}

export async function startRedis({ fsync }: RedisOptions): Promise<Service> {
  const program = redisProgram();
  const port = await freePort();
  const settings = { bind: "127.0.0.1", port, save: "", appendonly: fsync ? "yes" : "no", appendfsync: "always" };
  return startService({ url: `redis://127.0.0.1:${port}`, port }, temporaryFolder("redis"), {
    program,
    args: Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    probe: () => ping(port),
  });
}
