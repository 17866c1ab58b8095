import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isLoopback } from "../../runtime/addresses.ts";
import type { Api } from "../core/api.ts";
import type { SimulatorState } from "../core/simulator-state.ts";
import type { Simulator } from "../simulator.ts";
import { controlRoutes } from "./control.ts";
import { pageRoutes } from "./page.ts";

interface Served {
  url: string;
  close(): Promise<void>;
}

export async function serve(simulator: Simulator, state: SimulatorState, api: Api, port: number): Promise<Served> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.onError((error, context) => context.json({ error: error.message }, 500));
  app.use(bodyLimit({ maxSize: 1024 * 1024, onError: (context) => context.text("Payload Too Large", 413) }));
  // These routes sign callbacks with the account's secrets, so no other site in a browser may drive them.
  app.use("/_simulator/*", async (context, next) => {
    const own = new URL(context.req.url).origin;
    if (isLoopback(own) && (context.req.header("origin") ?? own) === own) return next();
    return context.json({ error: "The simulator takes orders only from this machine." }, 403);
  });
  app.route("/_simulator/pay", pageRoutes(state));
  app.route("/_simulator", controlRoutes(simulator));
  // Written straight to the socket: a dropped connection, or PayTech's missing Content-Type, is no `Response`.
  app.all("*", async ({ req, env: { outgoing } }) => {
    const reply = await api.answer({ method: req.method, url: req.url, headers: req.header(), body: await req.text() });
    if (reply) outgoing.writeHead(reply.status, reply.headers).end(reply.body);
    else outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  });

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  // No idle limit: it runs on real time, and on a busy machine would close a connection just as a call comes down it.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => void listener(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
