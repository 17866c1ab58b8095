import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { describe, expect, test } from "vitest";
import type { PaidOnce } from "../../src/index.ts";
import { databases, sqlite } from "../support/databases.ts";
import { callApi, openShop, sendSigned } from "../support/shop.ts";

const callback = { transactionId: "T1", reference: "A", amount: "100" };
const json = { headers: { "content-type": "application/json" } };
const honoServer = (app: Hono) =>
  createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }).listen(0, "127.0.0.1") as Server;

const HOSTS: Record<string, (pay: PaidOnce) => Server | Promise<Server>> = {
  Express: (pay) =>
    express()
      .use("/shop/hooks", pay.hooks.node)
      .use("/shop/pay", pay.admin.node)
      .use(express.json())
      .listen(0, "127.0.0.1"),
  async Fastify(pay) {
    const app = Fastify();
    app.register(async (scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser("*", (_request, _body, done) => done(null));
      scope.all("/shop/hooks/*", (request, reply) => pay.hooks.node(request.raw, reply.hijack().raw));
      scope.all("/shop/pay/*", (request, reply) => pay.admin.node(request.raw, reply.hijack().raw));
    });
    await app.listen({ host: "127.0.0.1", port: 0 });
    return app.server;
  },
  Hono: (pay) =>
    honoServer(
      new Hono()
        .all("/shop/hooks/*", ({ req }) => pay.hooks.fetch(req.raw, { ip: "127.0.0.1" }))
        .all("/shop/pay/*", ({ req }) => pay.admin.fetch(req.raw)),
    ),
};

const PARSING_FIRST: typeof HOSTS = {
  Express: (pay) => express().use(express.json()).use("/shop/hooks", pay.hooks.node).listen(0, "127.0.0.1"),
  async Fastify(pay) {
    const app = Fastify().all("/shop/hooks/*", (request, reply) => pay.hooks.node(request.raw, reply.hijack().raw));
    await app.listen({ host: "127.0.0.1", port: 0 });
    return app.server;
  },
  Hono: (pay) =>
    honoServer(new Hono().all("/shop/hooks/*", async ({ req }) => (await req.json(), pay.hooks.fetch(req.raw)))),
};

async function listening(starting: Server | Promise<Server>) {
  const server = await starting;
  if (!server.listening) await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/shop`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

describe.for(Object.keys(HOSTS))("inside %s", (name) => {
  test.for(databases)("callbacks and the API work under a prefix ($name)", async (database) => {
    await using shop = await openShop(database);
    using host = await listening(HOSTS[name](shop.pay));

    expect(
      (
        await callApi(
          `${host.url}/pay`,
          "POST /v1/orders",
          { reference: "A", amount: "100", currency: "KES" },
          json.headers,
        )
      ).status,
    ).toBe(201);
    expect((await sendSigned(host.url, callback, { ...json, secret: "wrong" })).status).toBe(401);
    expect((await sendSigned(host.url, "x".repeat(2 ** 20 + 1), json)).status).toBe(413);
    for (let repeat = 0; repeat < 2; repeat++) expect((await sendSigned(host.url, callback, json)).status).toBe(200);

    expect((await callApi(`${host.url}/pay`, "GET /v1/orders/A")).body).toMatchObject({
      status: "paid",
      amountPaid: "100.00",
    });
  });

  test("a body that a parser has consumed gives the remedy, not a 401", async () => {
    await using shop = await openShop(sqlite);
    using host = await listening(PARSING_FIRST[name](shop.pay));

    expect(await sendSigned(host.url, callback, json)).toMatchObject({
      status: 500,
      body: { code: "body_already_read", remedy: expect.stringContaining("before") },
    });
    expect(shop.logs.join()).toContain("body_already_read");
  });
});

test("the API mounted behind a body parser answers body_already_read, with the remedy", async () => {
  await using shop = await openShop(sqlite);
  using host = await listening(express().use(express.json()).use("/shop", shop.pay.admin.node).listen(0, "127.0.0.1"));

  expect(await callApi(host.url, "POST /v1/jobs/discard", { subscriber: "one" }, json.headers)).toMatchObject({
    status: 500,
    body: { code: "body_already_read", remedy: expect.stringContaining("pay.admin.node before") },
  });
  expect((await callApi(host.url, "GET /v1/jobs", undefined, json.headers)).status).toBe(200);
});

test("a callback behind express.raw is read from the bytes that it kept", async () => {
  await using shop = await openShop(sqlite);
  using host = await listening(
    express()
      .use(express.raw({ type: "*/*" }))
      .use("/shop/hooks", shop.pay.hooks.node)
      .listen(0, "127.0.0.1"),
  );

  expect((await sendSigned(host.url, callback, json)).status).toBe(200);
  expect(await shop.payments()).toHaveLength(1);
});

test.for(databases)("with waitUntil, a callback's handlers run with no worker ($name)", async (database) => {
  const handled: string[] = [];
  await using shop = await openShop(database, {
    workers: false,
    subscribers: { shop: { handle: ({ type }) => void handled.push(type) } },
  });
  const pending: Promise<unknown>[] = [];
  const waitUntil = (work: Promise<unknown>) => void pending.push(work);
  using host = await listening(
    honoServer(new Hono().all("*", ({ req }) => shop.pay.hooks.fetch(req.raw, { waitUntil }))),
  );
  await shop.order("A");

  await sendSigned(host.url, callback);
  await Promise.all(pending);

  expect(handled).toEqual(["payment.applied", "order.paid"]);
});
