import type { IncomingMessage, ServerResponse } from "node:http";
import type { App } from "../app.ts";

/** The HTTP API, for mounting under any prefix. */
export interface Admin {
  node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** `ip` is the sender's address. Without it, wrong keys are counted against all senders together. */
  fetch: (request: Request, context?: { ip?: string | undefined }) => Promise<Response>;
}

/** Loads on the first request: many shops never mount it. */
export function adminFor(app: App): Admin {
  let loaded: Promise<Admin> | undefined;
  const load = async (): Promise<Admin> => {
    const [{ routerFor }, { getRequestListener }] = await Promise.all([
      import("./http/router.ts"),
      import("@hono/node-server"),
    ]);
    const router = routerFor(app);
    // The globals are the shop's.
    const node = getRequestListener(router.fetch, { overrideGlobalObjects: false });
    return { node, fetch: async (request, context) => router.fetch(request, context) };
  };
  return {
    node: async (request, response) => (await (loaded ??= load())).node(request, response),
    fetch: async (request, context) => (await (loaded ??= load())).fetch(request, context),
  };
}
