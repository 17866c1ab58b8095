// Receives providers' callbacks, from a Node.js request or a Fetch API one.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { MAX_CALLBACK_BYTES, type IncomingCallback } from "../intake/intake.ts";
import { readFetchBody, readNodeBody } from "./bodies.ts";
import { problemMaker, responseOf, type Answer } from "./problem.ts";

export interface FetchContext {
  /** The sender's address. Without it, a live account with an address list confirms each callback by a lookup. */
  ip?: string | undefined;
  /** Keeps a serverless host alive after the answer, while the callback's lookup and handlers run. */
  waitUntil?: ((work: Promise<unknown>) => void) | undefined;
}

export interface Hooks {
  node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  fetch: (request: Request, context?: FetchContext) => Promise<Response>;
}

export function hooksFor(app: App): Hooks {
  const problem = problemMaker(app.engine.logger);

  async function answer(
    path: string,
    { method, header, peer }: Omit<IncomingCallback, "bytes">,
    read: () => Promise<Buffer>,
    context?: FetchContext,
  ): Promise<Answer> {
    try {
      const hook = app.intake.findHook(path);
      if (method !== "POST" && method !== "PUT")
        throw new PaidOnceError("wrong_method", { detail: "Callbacks come by POST or PUT." });
      const { contentType, body } = await app.intake.receive(hook, { method, header, peer, bytes: await read() });
      context?.waitUntil?.(app.runJobsAfterCallback(hook.account.name));
      return { status: 200, headers: { "content-type": contentType }, body };
    } catch (error) {
      return problem(error);
    }
  }

  return {
    async node(request, response) {
      const { url = "", method = "", headers, socket } = request;
      const incoming = {
        method,
        header: (name: string) => headers[name]?.toString(),
        peer: socket.remoteAddress ?? "unknown",
      };
      const {
        status,
        headers: sent,
        body,
      } = await answer(url, incoming, () => readNodeBody(request, MAX_CALLBACK_BYTES));
      sent["content-length"] = String(Buffer.byteLength(body));
      if (!response.headersSent) response.writeHead(status, sent).end(body);
    },
    async fetch(request, context) {
      const incoming = {
        method: request.method,
        header: (name: string) => request.headers.get(name) ?? undefined,
        peer: context?.ip,
      };
      return responseOf(
        await answer(
          new URL(request.url).pathname,
          incoming,
          () => readFetchBody(request, MAX_CALLBACK_BYTES),
          context,
        ),
      );
    },
  };
}
