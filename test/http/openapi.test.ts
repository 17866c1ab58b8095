import { join } from "node:path";
import createClient from "openapi-fetch";
import openapiTypescript, { astToString } from "openapi-typescript";
import ts from "typescript";
import { expect, test } from "vitest";
import { EVENT_TYPES } from "../../src/domain/records.ts";
import { sqlite } from "../support/databases.ts";
import { ADMIN_KEY, openShop } from "../support/shop.ts";

const PRELUDE = `
  import createClient from "openapi-fetch";
  import type { components, paths, webhooks } from "./generated.js";
  type Schemas = components["schemas"];
  const client = createClient<paths>();`;

const PROGRAMS = {
  calls: `
    const { data, error } = await client.POST("/v1/orders", { body: { reference: "A", amount: "1", currency: "KES" } });
    const order: Schemas["Order"] | undefined = data;
    const payment: Schemas["Payment"] | undefined = data?.payments[0];
    const code: string | undefined = error?.code;
    await client.POST("/v1/payments/{id}/refunds", {
      params: { path: { id: "pay_1" }, header: { "Idempotency-Key": "1" } },
      body: { amount: "1" },
    });
    await client.GET("/v1/cases", { params: { query: { state: "open", limit: 5 } } });`,
  receiver: `
    type Paid = webhooks["order.paid"]["post"]["requestBody"]["content"]["application/json"];
    const referenceOf = (event: Paid): string => event.data.order.reference;
    function receive(event: Schemas["Event"]): string | undefined {
      if (event.type === "order.paid") return referenceOf(event);
      if (event.type === "case.opened") return event.data.case.kind;
    }`,
  numericAmount: `await client.POST("/v1/orders", { body: { reference: "A", amount: 1, currency: "KES" } });`,
  wrongReceiver: `(event: Schemas["OrderPaidEvent"]) => event.data.payment;`,
};

/** Type-checks files that exist only in memory, and returns each one's errors. */
function errorsIn(sources: Record<string, string>) {
  const pathOf = (name: string) => join(import.meta.dirname, `${name}.ts`);
  const texts = new Map(Object.entries(sources).map(([name, text]) => [pathOf(name), text]));
  const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [], lib: ["lib.es2022.d.ts", "lib.dom.d.ts"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => texts.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => texts.has(file) || ts.sys.fileExists(file);
  const program = ts.createProgram([...texts.keys()], options, host);
  const errorsOf = (name: string) =>
    ts.formatDiagnostics(ts.getPreEmitDiagnostics(program, program.getSourceFile(pathOf(name))), host);
  return Object.fromEntries(Object.keys(sources).map((name) => [name, errorsOf(name)]));
}

test("a client generated from the OpenAPI document accepts right calls and receivers, and refuses wrong ones", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  const { body: document } = await shop.api("GET /openapi.json");
  expect(Object.keys(document.webhooks)).toEqual(EVENT_TYPES);
  expect(Object.keys(document.components.schemas)).toEqual(
    expect.arrayContaining(["Order", "Payment", "Refund", "Attempt", "Case", "Job", "Event", "Problem"]),
  );

  const generated = astToString(await openapiTypescript(document));
  const programs = Object.entries(PROGRAMS).map(([name, text]) => [name, PRELUDE + text]);

  expect(errorsIn({ generated, ...Object.fromEntries(programs) })).toEqual({
    generated: "",
    calls: "",
    receiver: "",
    numericAmount: expect.stringContaining("Type 'number' is not assignable to type 'string'"),
    wrongReceiver: expect.stringContaining("Property 'payment' does not exist"),
  });
}, 60_000);

test("an openapi-fetch call that creates gets 201, and 200 when it is repeated", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  const client = createClient({ baseUrl: shop.url, headers: { authorization: `Bearer ${ADMIN_KEY}` } });
  const create = () => client.POST("/v1/orders", { body: { reference: "A", amount: "1", currency: "KES" } });

  const [first, repeat] = [await create(), await create()];

  expect([first.response.status, repeat.response.status]).toEqual([201, 200]);
  expect(repeat.data).toEqual(first.data);
});
