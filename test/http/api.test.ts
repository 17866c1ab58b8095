import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../src/operations/index.ts";
import * as schemas from "../../src/reports/schemas.ts";
import { databases, sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const order = { reference: "A", amount: "100", currency: "KES" };

test("a stranger who asks the console for an impossible file gets 404, and writes nothing to the log", async () => {
  await using shop = await openShop(sqlite);
  const logged = shop.logs.length;

  expect((await fetch(`${shop.url}/console/assets/${"a".repeat(300)}.js`)).status).toBe(404);
  expect(shop.logs.slice(logged)).toEqual([]);
});

test.for([
  ["amount", { ...order, amount: 100 }],
  ["amount", { ...order, amount: undefined }],
  ["amount", { ...order, amount: "0" }],
  ["amount", { ...order, amount: "-5" }],
  ["amount", { ...order, amount: "1e3" }],
  ["amount", { ...order, amount: "10.5", currency: "XOF" }],
  ["amount", { ...order, amount: "99999999999999.99" }],
  ["currency", { ...order, currency: "KSH" }],
  ["reference", { ...order, reference: " " }],
  ["reference", { ...order, reference: "a\u0000" }],
  ["reference", { ...order, reference: "x".repeat(256) }],
  ["expiresAt", { ...order, expiresAt: "2027-03-01 12:00" }],
  ["metadata", { ...order, metadata: { text: "x".repeat(9000) } }],
  ["metadata", { ...order, metadata: JSON.parse(`${'{"a":'.repeat(11)}1${"}".repeat(11)}`) }],
  ["colour", { ...order, colour: "red" }],
] as const)("a bad %s is a problem that names it (%#)", async ([field, body]) => {
  await using shop = await openShop(sqlite, { workers: false });
  const answer = await shop.api("POST /v1/orders", body);

  expect(answer).toMatchObject({ status: 400, body: { status: 400, field, code: expect.any(String) } });
  expect(answer.headers.get("content-type")).toBe("application/problem+json");
  expect((await shop.pay.orders.list()).data).toEqual([]);
});

test("a wrong key, body, limit, reference or route gets its own status and code", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  const failure = async (...call: Parameters<typeof shop.api>) => {
    const { status, body } = await shop.api(...call);
    return [status, body.code];
  };

  expect(await failure("GET /v1/orders", undefined, { authorization: "Bearer wrong" })).toEqual([401, "unauthorized"]);
  expect(await failure("POST /v1/orders", "{")).toEqual([400, "invalid_request"]);
  expect(await failure("POST /v1/orders", "x".repeat(70_000))).toEqual([413, "too_large"]);
  expect(await failure("GET /v1/orders?limit=1001")).toEqual([400, "invalid_request"]);
  expect(await failure("GET /v1/orders/nobody")).toEqual([404, "order_not_found"]);
  expect(await failure("POST /v1/payments/pay_0/refunds", {})).toEqual([400, "invalid_request"]);
  expect(await failure("GET /v2/orders")).toEqual([404, "not_found"]);
});

test("the OpenAPI document and the library have every call", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  const document = await (await fetch(`${shop.url}/openapi.json`)).json();

  expect(document.info.version).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
  expect(document.paths["/v1/orders"].post.requestBody.content["application/json"].schema.required).toEqual([
    "reference",
    "amount",
    "currency",
  ]);
  for (const { route, resource, method } of OPERATIONS) {
    const [verb, path] = route.split(" ");
    expect(document.paths[path][verb.toLowerCase()].operationId).toBe(`${resource}.${method}`);
    expect(shop.pay[resource][method], route).toBeTypeOf("function");
  }
});

describe.for(databases)("lists on $name", (database) => {
  test.for(["orders", "payments", "cases", "events", "ledger/postings", "notices", "jobs"])(
    "%s page to the end",
    async (list) => {
      await using shop = await openShop(database, {
        workers: false,
        subscribers: { shop: { handle: () => undefined } },
      });
      for (let index = 0; index < 5; index++)
        await Promise.all([shop.order(`A${index}`), shop.send({ transactionId: `T${index}`, amount: "5" })]);

      const pages = [];
      for (let after = "", more = true; more;) {
        const { body } = await shop.api(`GET /v1/${list}?limit=2&after=${after}`);
        pages.push(body.data);
        [after, more] = [body.next, body.hasMore];
      }

      expect(pages.map((page) => page.length)).toEqual([2, 2, 1]);
      expect(pages.flat()).toEqual((await shop.api(`GET /v1/${list}`)).body.data);
      schemas[OPERATIONS.find(({ route }) => route === `GET /v1/${list}`).output].parse({
        data: pages.flat(),
        next: "0",
        hasMore: false,
      });
    },
  );

  test("the event list always gives a cursor, from which only new events come", async () => {
    await using shop = await openShop(database, { workers: false });
    const { next } = await shop.pay.events.list();
    await shop.send({ transactionId: "T1", amount: "5" });

    const page = await shop.pay.events.list({ after: next });
    expect(page.data).toMatchObject([{ type: "case.opened" }]);
    expect(await shop.pay.events.list({ after: page.next })).toEqual({ data: [], next: page.next, hasMore: false });
  });
});
