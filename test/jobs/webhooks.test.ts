import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { afterEach, describe, expect, test, vi } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop, START, type Shop } from "../support/shop.ts";

const SECRETS = [1, 2].map((byte) => `whsec_${Buffer.alloc(32, byte).toString("base64")}`);

async function openEndpoint(answer: (response: ServerResponse, count: number) => void = (response) => response.end()) {
  const received: { path: string; headers: Record<string, string>; body: string }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers as never, body: await text(request) });
    answer(response, received.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/paid`;
  return {
    received,
    subscriber: { url, secret: SECRETS, events: ["order.paid"] },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

async function sell(shop: Shop, reference = "A") {
  await shop.order(reference, "100", { metadata: { name: "Thé ☕" } });
  await shop.send({ transactionId: `T-${reference}`, reference, amount: "100" });
  await shop.app.idle();
}

afterEach(() => vi.restoreAllMocks());

describe.for(databases)("HTTP subscribers on $name", (database) => {
  test("the standardwebhooks package accepts each try under either secret, with one id", async () => {
    using endpoint = await openEndpoint((response, count) =>
      response.writeHead(count === 1 ? 503 : 204, { "retry-after": "600" }).end(),
    );
    await using shop = await openShop(database, { subscribers: { shop: endpoint.subscriber } });
    await sell(shop);
    await shop.clock.advance("599s");
    expect(endpoint.received).toHaveLength(1);
    await shop.clock.advance("1s");

    const [event] = await shop.events("order.paid");
    expect(endpoint.received).toHaveLength(2);
    for (const [index, { headers, body }] of endpoint.received.entries()) {
      vi.spyOn(Date, "now").mockReturnValue(Date.parse(START) + index * 600_000);
      expect(new Webhook(SECRETS[index]).verify(body, headers)).toEqual(event);
      expect(headers["webhook-id"]).toBe(event.id);
    }
    expect(event.data.order).not.toHaveProperty("payments");
  });

  test.for([
    ["redirects", (response) => response.writeHead(302, { location: "/elsewhere" }).end(), "queued"],
    ["hangs up", (response) => response.destroy(), "queued"],
    ["never answers", () => undefined, "queued"],
    ["is gone", (response) => response.writeHead(410).end(), "dead"],
    [
      "answers without end",
      (response) =>
        new Readable({
          read() {
            this.push(Buffer.alloc(65_536));
          },
        }).pipe(response),
      "done",
    ],
  ] as const)("an endpoint that %s costs only its own job", async ([, misbehave, state]) => {
    using endpoint = await openEndpoint((response, count) => (count === 1 ? misbehave(response) : response.end()));
    await using shop = await openShop(database, { subscribers: { shop: { ...endpoint.subscriber, timeout: "2s" } } });
    await sell(shop, "A");
    await sell(shop, "B");

    await expect
      .poll(async () => (await shop.pay.jobs.list()).data.map((job) => job.state), { timeout: 10_000 })
      .toEqual(["done", state]);
    expect(endpoint.received.map(({ path }) => path)).toEqual(["/paid", "/paid"]);
  });

  test("a replay from a cursor delivers again under the same ids", async () => {
    using endpoint = await openEndpoint();
    await using shop = await openShop(database, { subscribers: { shop: endpoint.subscriber } });
    await sell(shop, "A");
    const { next } = await shop.pay.events.list();
    await sell(shop, "B");

    expect((await shop.api("POST /v1/subscribers/shop/replay", { after: next })).body).toEqual({ count: 1 });
    await shop.app.idle();

    const [, original, replayed, ...more] = endpoint.received;
    expect(replayed).toEqual(original);
    expect(more).toEqual([]);
  });
});
