// The load generator shares its cores with the servers, so it does next to nothing: requests are built beforehand,
// and written to raw keep-alive sockets.
import { once } from "node:events";
import { connect, type Socket } from "node:net";

const ANSWER_LIMIT_MS = 30_000;

export function post(path: string, headers: Record<string, string>, body: string): Buffer {
  const all = {
    host: "127.0.0.1",
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    ...headers,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`POST ${path} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
}

export interface Load {
  startedAtMs: number;
  latenciesMs: Float64Array;
}

/** Sends every request, each connection waiting for one answer before it sends the next. Anything but 2xx rejects. */
export async function sendAll(port: number, requests: Buffer[], connections: number): Promise<Load> {
  const sockets = Array.from({ length: connections }, () => connect({ host: "127.0.0.1", port, noDelay: true }));
  const latenciesMs = new Float64Array(requests.length);
  let taken = 0;

  const work = (socket: Socket): Promise<void> =>
    new Promise((resolve, reject) => {
      let index = 0;
      let sentAtMs = 0;
      let answer = "";
      const sendNext = (): void => {
        index = taken++;
        const request = requests[index];
        if (!request) return resolve();
        answer = "";
        sentAtMs = performance.now();
        socket.write(request);
      };
      socket.on("data", (chunk) => {
        answer += chunk.toString("latin1");
        if (!isWhole(answer)) return;
        latenciesMs[index] = performance.now() - sentAtMs;
        if (answer.startsWith("HTTP/1.1 2")) sendNext();
        else reject(new Error(`Request ${index} was answered:\n${answer}`));
      });
      socket.on("error", reject);
      socket.on("close", () => reject(new Error(`The server closed the connection at request ${index}.`)));
      socket.setTimeout(ANSWER_LIMIT_MS, () => reject(new Error(`Request ${index} got no answer.`)));
      sendNext();
    });

  try {
    await Promise.all(sockets.map((socket) => once(socket, "connect")));
    const startedAtMs = performance.now();
    await Promise.all(sockets.map(work));
    return { startedAtMs, latenciesMs };
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

function isWhole(answer: string): boolean {
  const headLength = answer.indexOf("\r\n\r\n");
  if (headLength < 0) return false;
  const head = answer.slice(0, headLength);
  const bodyLength = /\ncontent-length: *(\d+)/i.exec(head)?.[1];
  if (bodyLength !== undefined) return answer.length >= headLength + 4 + Number(bodyLength);
  return !/\ntransfer-encoding: *chunked/i.test(head) || answer.endsWith("\r\n0\r\n\r\n");
}
