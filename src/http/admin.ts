import type { IncomingMessage, ServerResponse } from "node:http";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { problemMaker, responseOf } from "./problem.ts";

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
      import("./router.ts"),
      import("@hono/node-server"),
    ]);
    const router = routerFor(app);
    const problem = problemMaker(app.engine.logger);
    // By default the adapter would replace the global Request and Response of the shop's process.
    const node = getRequestListener(
      (request, env) => (wasParsed(env.incoming) ? responseOf(problem(bodyAlreadyRead())) : router.fetch(request, env)),
      { overrideGlobalObjects: false },
    );
    return { node, fetch: async (request, context) => router.fetch(request, context) };
  };
  return {
    node: async (request, response) => (await (loaded ??= load())).node(request, response),
    fetch: async (request, context) => (await (loaded ??= load())).fetch(request, context),
  };
}

/** Some hosts keep the bytes as `rawBody`, and those are then read instead. */
function wasParsed({ readableDidRead, rawBody }: { readableDidRead: boolean; rawBody?: unknown }): boolean {
  return readableDidRead && !Buffer.isBuffer(rawBody);
}

function bodyAlreadyRead(): PaidOnceError {
  return new PaidOnceError("body_already_read", {
    detail: "The body was read before it reached paidonce.",
    remedy: "Mount pay.admin.node before express.json() or any other body parser.",
  });
}
