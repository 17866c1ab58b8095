import type { Agent } from "undici";

export interface Outgoing {
  url: string;
  method: "GET" | "POST" | "PUT" | "DELETE";
  headers: Record<string, string>;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs: number;
  /** The answer is cut off here, and the connection dropped. */
  maxBytes: number;
}

export interface Incoming {
  status: number;
  header(name: string): string | undefined;
  text: string;
}

/** How we reach providers and subscribers. It follows no redirect, and rejects if no whole answer came in time. */
export interface Transport {
  send(request: Outgoing): Promise<Incoming>;
  close(): Promise<void>;
}

export function networkTransport(): Transport {
  // Loaded on first use: a node that only takes callbacks never needs it.
  let agent: Promise<Agent> | undefined;
  return {
    async send({ url, method, headers, body, signal, timeoutMs, maxBytes }) {
      agent ??= import("undici").then((undici) => new undici.Agent());
      const { origin, pathname, search } = new URL(url);
      const deadline = new AbortController();
      const abort = (): void => deadline.abort(signal?.reason ?? new Error(`No answer within ${timeoutMs} ms.`));
      const timer = setTimeout(abort, timeoutMs);
      signal?.addEventListener("abort", abort);
      try {
        signal?.throwIfAborted();
        const answer = await (
          await agent
        ).request({
          origin,
          path: pathname + search,
          method,
          headers: { "user-agent": "paidonce", ...headers },
          body,
          signal: deadline.signal,
        });
        const chunks: Buffer[] = [];
        let size = 0;
        for await (const chunk of answer.body as AsyncIterable<Buffer>) {
          chunks.push(chunk);
          if ((size += chunk.length) > maxBytes) break;
        }
        return {
          status: answer.statusCode,
          header: (name) => answer.headers[name]?.toString(),
          text: Buffer.concat(chunks).toString("utf8", 0, maxBytes),
        };
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      }
    },
    async close() {
      await (await agent)?.destroy();
    },
  };
}

/** The wait that a `Retry-After` header asks for, in either of its forms. */
export function retryAfterMs(answer: Incoming, now: number): number | null {
  const value = answer.header("retry-after")?.trim() ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return wait >= 0 ? wait : null;
}
