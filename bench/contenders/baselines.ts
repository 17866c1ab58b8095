import assert from "node:assert/strict";
import { join } from "node:path";
import { Redis } from "ioredis";
import { query } from "../../scripts/services/postgres.ts";
import { type Sale, total } from "../sales.ts";
import { type Contender, get, type Run, type Started, waitFor } from "./contender.ts";

const TABLES = `
  create table orders (reference text primary key, amount integer not null, currency text not null, status text not null);
  create table callbacks (id bigint primary key, received_at timestamptz not null default now());
  create table ledger (
    id bigserial primary key, reference text not null, amount integer not null, currency text not null,
    posted_at timestamptz not null default now()
  )`;

const BOOKS = `
  select (select count(*) from orders where status = 'paid')::int as paid,
    count(*)::int as postings, sum(amount)::float8 as amount
  from ledger`;

async function startBaseline(run: Run, sales: Sale[], file: string, args: string[] = []): Promise<Started> {
  const url = await run.createDatabase();
  const orders = sales.map(({ reference, amount }) => `('${reference}', ${amount}, 'NGN', 'pending')`);
  await query(url, `${TABLES}; insert into orders values ${orders.join()}; analyze orders`);
  const program = [`--import=${import.meta.resolve("tsx")}`, join(import.meta.dirname, "../baselines", file)];
  return {
    port: await run.startServer((port) => [...program, `--port=${port}`, `--postgres=${url}`, ...args]),
    async checkBooks() {
      const expected = { paid: sales.length, postings: sales.length, amount: total(sales, "amount") };
      assert.deepEqual(await query(url, BOOKS), [expected]);
    },
  };
}

async function startRecipe(run: Run, sales: Sale[], { worker }: { worker: boolean }): Promise<Started> {
  const { url } = run.bench.redis;
  const redis = new Redis(url);
  run.defer(() => redis.flushall().finally(() => redis.disconnect()));
  const { port, checkBooks } = await startBaseline(run, sales, "recipe.ts", [
    `--redis=${url}`,
    ...(worker ? ["--worker"] : []),
  ]);
  const jobs = async (): Promise<{ waiting: number; finished: number }> => JSON.parse(await get(port, "/jobs"));
  return {
    port,
    drain: (count) => waitFor(async () => !worker || (await jobs()).finished >= count),
    async checkBooks() {
      await checkBooks();
      assert.deepEqual(
        await jobs(),
        worker ? { waiting: 0, finished: sales.length } : { waiting: sales.length, finished: 0 },
      );
    },
  };
}

export const recipe: Contender = {
  id: "recipe",
  name: "The recipe",
  start: (run, sales) => startRecipe(run, sales, { worker: false }),
};

export const recipeWithWorker: Contender = {
  id: "recipe-with-worker",
  name: "The recipe, with its worker",
  start: (run, sales) => startRecipe(run, sales, { worker: true }),
};

export const minimum: Contender = {
  id: "minimum",
  name: "The tuned minimum",
  start: (run, sales) => startBaseline(run, sales, "minimum.ts"),
};
