import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Body } from "../../src/providers/shared/body.ts";
import { createApi } from "../../src/providers/shared/client.ts";
import { networkTransport } from "../../src/runtime/transport.ts";
import { VirtualClock } from "../../src/testing/virtual-clock.ts";

export const NOW = Date.parse("2026-03-04T22:30:00Z");
export const CODE = "ZP7K2W9RT4XA";

export const money = (minor, currency) => ({ minor: BigInt(minor), currency });

export const bodyOf = (value, route = null) =>
  new Body(Buffer.from(typeof value === "string" ? value : JSON.stringify(value)), "application/json", route);

export function authenticate(provider, settings, body, headers) {
  const account = { settings: provider.settings.parse(settings), now: () => NOW };
  return provider.authenticate({ header: (name) => headers[name], body: bodyOf(body) }, account).trust;
}

export function attemptOf(changes) {
  const terms = { id: CODE, orderReference: "1042", phone: null, providerRef: null, followed: false, details: {} };
  return { ...terms, createdAt: NOW, email: null, returnUrl: null, options: {}, ...changes };
}

/** An account whose API is a loopback server. It gives each `[status, body]` in turn, and records the requests. */
export async function scriptedAccount(provider, given, ...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, "http://127.0.0.1");
    const { method, headers } = request;
    requests.push({ method, path, query: Object.fromEntries(searchParams), headers, body: await text(request) });
    const [status, body] = replies.shift() ?? [500, "The script has no more replies."];
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const transport = networkTransport();
  onTestFinished(async () => {
    await transport.close();
    server.close();
  });

  let token;
  const tokens = {
    get: async (fetch, refused) => (token && token !== refused ? token : (token = (await fetch()).value)),
  };
  const settings = provider.settings.parse(given);
  const clock = new VirtualClock(NOW);
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const account = {
    mode: "test",
    settings,
    api: createApi({ description: provider.api, settings, baseUrl, tokens, transport, clock }),
    now: () => clock.now(),
    callbackUrl: (...parts) => ["https://pay.example.com/hooks/shop", settings.urlSecret?.[0], ...parts].join("/"),
  };
  return {
    account,
    requests,
    start: (request) => provider.start.send(attemptOf(request), account),
    ask: (attempt, hint = null) => provider.lookup.ask({ attempt: attempt && attemptOf(attempt), hint }, account),
    async sweep(from, to = NOW) {
      const readings = [];
      for await (const page of provider.listing.pages({ from, to }, account)) readings.push(...page);
      return readings;
    },
  };
}
