import { join } from "node:path";
import { ACCOUNT, type Sale, total } from "../sales.ts";
import { type Contender, get, type Started, waitFor } from "./contender.ts";
import {
  checkBalances,
  checkVerifies,
  createOrders,
  type Database,
  DATABASES,
  serve,
  type Server,
  usualSettings,
} from "./server.ts";

const SHOP = [`--import=${import.meta.resolve("tsx")}`, join(import.meta.dirname, "../programs/shop.ts")];

/** How these sales move the balances. */
export function movedBy(sales: Sale[]): Record<string, number> {
  const [amount, fees] = [total(sales, "amount"), total(sales, "fee")];
  return { [`provider:${ACCOUNT}`]: amount - fees, fees, sales: -amount };
}

async function withOrders(server: Server, sales: Sale[]): Promise<Started> {
  await createOrders(server, sales);
  return {
    port: server.port,
    async checkBooks() {
      await checkBalances(server, movedBy(sales));
      checkVerifies(server);
    },
  };
}

function served({ id, name, create }: Database): Contender {
  return {
    id,
    name: `paidonce on ${name}`,
    start: async (run, sales) => withOrders(await serve(run, await usualSettings(run, await create(run))), sales),
  };
}

/** The library in a shop's own process, with workers on and a handler that does nothing, like the recipe's. */
export function embedded({ id, name, create }: Database): Contender {
  return {
    id,
    name: `paidonce on ${name}`,
    async start(run, sales) {
      const server = await serve(run, await usualSettings(run, await create(run)), SHOP);
      const finished = async (): Promise<number> => Number(await get(server.port, "/finished"));
      return {
        ...(await withOrders(server, sales)),
        drain: (count) => waitFor(async () => (await finished()) === count),
      };
    },
  };
}

export const onSqlite = served(DATABASES[0]);
export const onPostgres = served(DATABASES[1]);
