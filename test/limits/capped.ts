import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { PARTNER_SECRET } from "../support/shop.ts";

export const MIB = 1024 * 1024;
const HEAP_MIB = 160;

/** A real server that dies if its heap passes the cap. */
export async function openCapped(settings: Record<string, unknown> = {}) {
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const site = await openSite(sqlite, settings, { env });
  const { url, child, output } = await site.serve();
  let peakMib = 0;
  const look = () => {
    if (child.exitCode !== null || child.signalCode !== null) return (peakMib = Infinity);
    const kib = Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)], { encoding: "utf8" }));
    return (peakMib = Math.max(peakMib, kib / 1024));
  };
  const watch = setInterval(look, 250);
  return {
    url,
    child,
    output,
    database: site.settings.database,
    /** The most resident memory that was seen, which also counts buffers. Infinite if the server has died. */
    peakMib: look,
    [Symbol.asyncDispose]: () => (clearInterval(watch), site[Symbol.asyncDispose]()),
  };
}

export function head(route: string, headers: Record<string, string | number> = {}) {
  const lines = Object.entries({ host: "localhost", ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${route} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

export function callback(transactionId: string, secret = PARTNER_SECRET) {
  const body = JSON.stringify({ transactionId, amount: "1", currency: "KES", status: "success" });
  const signature = createHmac("sha256", secret).update(body).digest("hex");
  return head("POST /hooks/partner", { "content-length": body.length, "x-signature": signature }) + body;
}

/** A connection that sends whatever it is told to, whenever it is told to. */
export async function dial(url: string) {
  const socket = connect({ port: Number(new URL(url).port), host: "127.0.0.1", noDelay: true });
  const answers: { status: number; retryAfter: boolean }[] = [];
  let unread = "";
  let heard = () => undefined;
  socket.on("data", (chunk) => {
    const heads = (unread + chunk.toString("latin1")).split("\r\n\r\n");
    unread = heads.pop() ?? "";
    for (const text of heads) {
      const status = /HTTP\/1\.1 (\d{3})/.exec(text)?.[1];
      if (status) answers.push({ status: Number(status), retryAfter: /^retry-after: \d/im.test(text) });
    }
    heard();
  });
  const closed = new Promise((resolve) => socket.on("error", () => undefined).on("close", resolve));
  void closed.then(() => heard());
  await once(socket, "connect");
  return {
    socket,
    answers,
    closed,
    /** Waits for the answer, or the connection's end. */
    async ask(request: string) {
      const before = answers.length;
      if (!socket.destroyed) {
        await new Promise((resolve) => {
          heard = () => void ((answers.length > before || socket.destroyed) && resolve(null));
          socket.write(request);
        });
      }
      return answers.slice(before);
    },
  };
}

export function times<Value>(count: number, make: (index: number) => Value) {
  return Array.from({ length: count }, (_item, index) => make(index));
}
