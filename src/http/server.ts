import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { App } from "../app.ts";
import { invalidConfiguration } from "../config/faults.ts";
import { messageOf } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";
import { resolvesWithin } from "../runtime/repeat.ts";
import { Connections } from "./connections.ts";
import { hooksFor } from "./hooks.ts";
import { routerFor } from "./router.ts";

const DRAIN_MS = 20 * SECOND;
const BACKLOG = 4096;
const LIMITS = {
  headersTimeout: 10 * SECOND,
  // One limit cannot suit both a callback and a statement, so `Connections` times bodies.
  requestTimeout: 0,
  maxHeaderSize: 16 * 1024,
  connectionsCheckingInterval: 2 * SECOND,
  // Longer than a proxy's usual minute, so that we never close a connection just as it sends a callback down it.
  keepAliveTimeout: 75 * SECOND,
};

export interface Server {
  url: string;
  /** Takes no more requests, and answers those that it has. */
  close(): Promise<void>;
}

export async function listen(app: App): Promise<Server> {
  const hooks = hooksFor(app);
  const admin = getRequestListener(routerFor(app).fetch);
  let closing = false;
  const server = createServer(LIMITS, (request, response) => {
    const isCallback = request.url?.startsWith("/hooks/");
    if (!connections.admit(request, response, !isCallback)) return;
    if (closing) response.setHeader("connection", "close");
    void (isCallback ? hooks.node(request, response) : admin(request, response));
  });
  const connections = new Connections(server);

  const { host, port } = app.config.listen;
  await once(server.listen({ host, port, backlog: BACKLOG }), "listening").catch((error: unknown) => {
    throw invalidConfiguration("listen", messageOf(error), "Stop what is using the address, or choose another.");
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      closing = true;
      app.orderWatch.close();
      const closed = new Promise((resolve) => server.close(resolve));
      const sweeper = setInterval(() => server.closeIdleConnections(), 50);
      if (!(await resolvesWithin(DRAIN_MS, closed))) server.closeAllConnections();
      clearInterval(sweeper);
    },
  };
}
