import assert from "node:assert/strict";
import { alternate } from "../alternate.ts";
import { get, Run } from "../contenders/contender.ts";
import { AUTHORIZED, DATABASES, major, orderRequests, serve, usualSettings } from "../contenders/server.ts";
import { createPaidOnce } from "../programs/built.ts";
import type { Sale } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { salesFor, timeLoad, whole } from "../time-load.ts";

async function throughLibrary(database: string, warmUp: Sale[], timed: Sale[]): Promise<number> {
  const pay = await createPaidOnce({ mode: "test", database });
  const create = async (sales: Sale[]): Promise<number> => {
    const left = sales.values();
    const caller = async (): Promise<void> => {
      for (const { reference, amount } of left)
        await pay.orders.create({ reference, amount: major(amount), currency: "NGN" });
    };
    const startedAtMs = performance.now();
    await Promise.all(Array.from({ length: 64 }, caller));
    return (sales.length * 1000) / (performance.now() - startedAtMs);
  };
  await create(warmUp);
  return create(timed).finally(() => pay.close());
}

export const orders: Scenario = {
  name: "orders",
  about: "Creating orders, 64 at a time.",
  async run(bench) {
    const { sales, warmUpSales, trafficOf } = salesFor(bench, 4000, 16_000);
    const [warmUp, timed] = [sales.slice(0, warmUpSales), sales.slice(warmUpSales)];
    const contenders = DATABASES.flatMap((database) =>
      ["HTTP", "The library"].map((through) => ({ ...database, through })),
    );
    const results = await alternate(bench, contenders, async ({ create, through }) => {
      await using run = new Run(bench);
      const database = await create(run);
      const { port } = await serve(run, await usualSettings(run, database));
      const rate =
        through === "HTTP"
          ? (await timeLoad(bench, [port], trafficOf(orderRequests))).rate
          : await throughLibrary(database, warmUp, timed);
      const last = sales.at(-1) as Sale;
      assert.equal(JSON.parse(await get(port, `/v1/orders/${last.reference}`, AUTHORIZED)).amount, major(last.amount));
      return { rate };
    });
    return [...results].map(([{ name, through }, { rate }]) => ({
      Database: name,
      Through: through,
      "Orders a second": whole(rate),
    }));
  },
};
