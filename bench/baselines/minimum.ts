// "The tuned minimum": the least that counts a callback once. It checks no amount, and keeps no payment, event or job.
import { parseArgs } from "node:util";
import fastify from "fastify";
import pg from "pg";
import { HOOK_PATH } from "../sales.ts";
import { type Callback, isSigned, POOL_SIZE } from "./paystack.ts";

const { values: options } = parseArgs({ options: { port: { type: "string" }, postgres: { type: "string" } } });
const pool = new pg.Pool({ connectionString: options.postgres, max: POOL_SIZE });

const BOOK = `
  with seen as (insert into callbacks (id) values ($1) on conflict do nothing returning id),
  paid as (
    update orders set status = 'paid' where reference = $2 and exists (select from seen)
    returning reference, amount, currency
  )
  insert into ledger (reference, amount, currency) select * from paid`;

const server = fastify();
server.addContentTypeParser("application/json", { parseAs: "buffer" }, (_, body, done) => done(null, body));
server.post<{ Body: Buffer }>(HOOK_PATH, async ({ body, headers }, reply) => {
  if (!isSigned(body, headers["x-paystack-signature"])) return reply.code(401).send();
  const { event, data } = JSON.parse(body.toString()) as Callback;
  if (event === "charge.success") await pool.query({ name: "book", text: BOOK, values: [data.id, data.reference] });
  return reply.send();
});
server.get("/readyz", () => "ready");
await server.listen({ host: "127.0.0.1", port: Number(options.port) });
