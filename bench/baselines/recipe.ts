// "The recipe": what a careful team writes by hand. A transaction for each callback, then a BullMQ job.
import { parseArgs } from "node:util";
import { Queue, Worker } from "bullmq";
import express from "express";
import { Redis } from "ioredis";
import pg from "pg";
import { HOOK_PATH } from "../sales.ts";
import { type Callback, isSigned, POOL_SIZE } from "./paystack.ts";

const { values: options } = parseArgs({
  options: {
    port: { type: "string" },
    postgres: { type: "string" },
    redis: { type: "string", default: "" },
    worker: { type: "boolean" },
  },
});

const pool = new pg.Pool({ connectionString: options.postgres, max: POOL_SIZE });
const connect = (): Redis => new Redis(options.redis, { maxRetriesPerRequest: null });
const queue = new Queue("paid", { connection: connect() });
let finished = 0;
if (options.worker) {
  const worker = new Worker("paid", () => Promise.resolve(), { connection: connect(), concurrency: 64 });
  worker.on("completed", () => finished++);
}

/** True if this callback paid its order. */
async function book(client: pg.PoolClient, { id, reference, amount, currency }: Callback["data"]): Promise<boolean> {
  const seen = await client.query("insert into callbacks (id) values ($1) on conflict do nothing", [id]);
  if (seen.rowCount === 0) return false;
  const { rows } = await client.query<{ status: string; amount: number; currency: string }>(
    "select status, amount, currency from orders where reference = $1 for update",
    [reference],
  );
  const [order] = rows;
  if (order?.status !== "pending" || order.amount !== amount || order.currency !== currency) return false;
  await client.query("update orders set status = 'paid' where reference = $1", [reference]);
  await client.query("insert into ledger (reference, amount, currency) values ($1, $2, $3)", [
    reference,
    amount,
    currency,
  ]);
  return true;
}

async function bookInTransaction(charge: Callback["data"]): Promise<boolean> {
  const client = await pool.connect();
  try {
    await client.query("begin");
    const paid = await book(client, charge);
    await client.query("commit");
    return paid;
  } catch (error) {
    await client.query("rollback");
    throw error;
  } finally {
    client.release();
  }
}

express()
  .post(HOOK_PATH, express.raw({ type: "application/json" }), async (request, response) => {
    const body = request.body as Buffer;
    if (!isSigned(body, request.headers["x-paystack-signature"])) return void response.status(401).end();
    const { event, data } = JSON.parse(body.toString()) as Callback;
    if (event === "charge.success" && (await bookInTransaction(data))) {
      await queue.add("order.paid", { reference: data.reference }, { removeOnComplete: true });
    }
    response.end();
  })
  .get("/readyz", (_, response) => void response.end())
  .get("/jobs", async (_, response) => void response.json({ waiting: await queue.getWaitingCount(), finished }))
  .listen(Number(options.port), "127.0.0.1");
