import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { stringify } from "yaml";
import { post, sendAll } from "../load.ts";
import { ACCOUNT, type Sale, SECRET_KEY, total } from "../sales.ts";
import { type Contender, get, type Run, type Started } from "./contender.ts";

const COMMAND = join(import.meta.dirname, "../../dist/cli/main.js");

function naira(kobo: number): string {
  return (kobo / 100).toFixed(2);
}

/** Stands in for Paystack's API and for the shop, so that a stray call stays on this machine. */
async function startOutsideWorld(run: Run): Promise<string> {
  const server = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  run.defer(() => server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function start(run: Run, sales: Sale[], database: string): Promise<Started> {
  const outside = await startOutsideWorld(run);
  const adminKey = randomBytes(32).toString("hex");
  const config = join(run.folder, "paidonce.yaml");
  const port = await run.startServer((port) => {
    const settings = {
      mode: "test",
      database,
      listen: `127.0.0.1:${port}`,
      publicUrl: `http://127.0.0.1:${port}`,
      adminKey,
      workers: false,
      accounts: { [ACCOUNT]: { provider: "paystack", secretKey: SECRET_KEY, baseUrl: outside } },
      subscribers: {
        shop: { url: `${outside}/paid`, secret: `whsec_${randomBytes(32).toString("base64")}`, events: ["order.paid"] },
      },
    };
    writeFileSync(config, stringify(settings));
    return [COMMAND, "serve", "--config", config];
  });

  const headers = { authorization: `Bearer ${adminKey}` };
  const orders = sales.map(({ reference, amount }) =>
    post("/v1/orders", headers, JSON.stringify({ reference, amount: naira(amount), currency: "NGN" })),
  );
  await sendAll(port, orders, 64);

  return {
    port,
    async checkBooks() {
      const { data } = JSON.parse(await get(port, "/v1/ledger/balances", headers)) as {
        data: { ledgerAccount: string; currency: string; balance: string }[];
      };
      const balances = data.filter(({ balance }) => Number(balance) !== 0);
      const [amount, fees] = [total(sales, "amount"), total(sales, "fee")];
      assert.deepEqual(
        Object.fromEntries(balances.map((row) => [`${row.ledgerAccount} ${row.currency}`, row.balance])),
        {
          [`provider:${ACCOUNT} NGN`]: naira(amount - fees),
          "fees NGN": naira(fees),
          "sales NGN": naira(-amount),
        },
      );
      const verify = spawnSync(process.execPath, [COMMAND, "verify", "--config", config], {
        cwd: run.folder,
        encoding: "utf8",
      });
      assert.equal(verify.status, 0, `paidonce verify failed:\n${verify.stdout}${verify.stderr}`);
    },
  };
}

export const onSqlite: Contender = {
  id: "sqlite",
  name: "paidonce on SQLite",
  start: (run, sales) => start(run, sales, join(run.folder, "paidonce.db")),
};

export const onPostgres: Contender = {
  id: "postgres",
  name: "paidonce on PostgreSQL",
  start: async (run, sales) => start(run, sales, await run.createDatabase()),
};
