// The real server, as a process of its own, on either database.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { post, sendAll } from "../load.ts";
import { ACCOUNT, type Sale, SECRET_KEY } from "../sales.ts";
import { get, type Run } from "./contender.ts";

export const COMMAND = join(import.meta.dirname, "../../dist/cli/main.js");
export const WEBHOOK_SECRET = `whsec_${randomBytes(32).toString("base64")}`;
const ADMIN_KEY = randomBytes(32).toString("hex");
export const AUTHORIZED = { authorization: `Bearer ${ADMIN_KEY}` };

export interface Database {
  id: "sqlite" | "postgres";
  name: string;
  create(run: Run): Promise<string>;
}

export const DATABASES: [Database, Database] = [
  { id: "sqlite", name: "SQLite", create: (run) => Promise.resolve(join(run.folder, "paidonce.db")) },
  { id: "postgres", name: "PostgreSQL", create: (run) => run.createDatabase() },
];

/** Stands in for a provider's API or for the shop, so that every call stays on this machine. */
export async function startOutsideWorld(
  run: Run,
  answer: RequestListener = (_, response) => response.writeHead(503).end(),
): Promise<string> {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  run.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A Paystack account, one subscriber, and workers off. */
export async function usualSettings(run: Run, database: string): Promise<Record<string, unknown>> {
  const outside = await startOutsideWorld(run);
  return {
    mode: "test",
    database,
    adminKey: ADMIN_KEY,
    workers: false,
    accounts: { [ACCOUNT]: { provider: "paystack", secretKey: SECRET_KEY, baseUrl: outside } },
    subscribers: { shop: { url: `${outside}/paid`, secret: WEBHOOK_SECRET, events: ["order.paid"] } },
  };
}

export interface Server {
  port: number;
  config: string;
}

/** `program` takes the configuration's path as its last argument. */
export async function serve(run: Run, settings: object, program = [COMMAND, "serve", "--config"]): Promise<Server> {
  const config = join(run.folder, "paidonce.yaml");
  const port = await run.startServer((port) => {
    writeFileSync(
      config,
      JSON.stringify({ ...settings, listen: `127.0.0.1:${port}`, publicUrl: `http://127.0.0.1:${port}` }),
    );
    return [...program, config];
  });
  return { port, config };
}

/** From hundredths. */
export function major(minor: number): string {
  return (minor / 100).toFixed(2);
}

export function orderRequests(sales: Sale[], currency = "NGN"): Buffer[] {
  return sales.map(({ reference, amount }) =>
    post("/v1/orders", AUTHORIZED, JSON.stringify({ reference, amount: major(amount), currency })),
  );
}

export async function createOrders({ port }: Server, sales: Sale[], currency?: string): Promise<void> {
  await sendAll(port, orderRequests(sales, currency), 64);
}

/** In hundredths, by ledger account, with its currencies added together. */
export async function balancesOf({ port }: Server): Promise<Record<string, number>> {
  const { data } = JSON.parse(await get(port, "/v1/ledger/balances", AUTHORIZED)) as {
    data: { ledgerAccount: string; balance: string }[];
  };
  const balances: Record<string, number> = {};
  for (const { ledgerAccount, balance } of data)
    balances[ledgerAccount] = (balances[ledgerAccount] ?? 0) + Math.round(Number(balance) * 100);
  return balances;
}

/** Throws unless the balances have moved from `before` by exactly this much. */
export async function checkBalances(
  server: Server,
  moved: Record<string, number>,
  before: Record<string, number> = {},
): Promise<void> {
  const changes = Object.entries(await balancesOf(server)).map(([name, balance]) => [
    name,
    balance - (before[name] ?? 0),
  ]);
  assert.deepEqual(Object.fromEntries(changes.filter(([, change]) => change !== 0)), moved);
}

export function checkVerifies({ config }: Pick<Server, "config">): void {
  const verify = spawnSync(process.execPath, [COMMAND, "verify", "--config", config], { encoding: "utf8" });
  assert.equal(verify.status, 0, `paidonce verify failed:\n${verify.stdout}${verify.stderr}`);
}
