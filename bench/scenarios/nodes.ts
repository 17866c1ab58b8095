import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { movedBy } from "../contenders/paidonce.ts";
import { checkBalances, checkVerifies, createOrders, serve, usualSettings } from "../contenders/server.ts";
import { callbacksFor } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { cellsOf, salesFor, timeLoad } from "../time-load.ts";

export const nodes: Scenario = {
  name: "nodes",
  about: "Paystack callbacks over 64 connections, shared among nodes on one PostgreSQL and the same cores.",
  async run(bench) {
    const { sales, trafficOf } = salesFor(bench, 9000, 9000);
    const traffic = trafficOf(callbacksFor);
    const results = await alternate(
      bench,
      [1, 2, 4].map((count) => ({ id: "postgres", count })),
      async ({ count }) => {
        await using run = new Run(bench);
        const settings = await usualSettings(run, await run.createDatabase());
        const server = await serve(run, settings);
        const ports = [server.port];
        while (ports.length < count) ports.push((await serve(run, settings)).port);
        await createOrders(server, sales);
        const figures = await timeLoad(bench, ports, traffic);
        await checkBalances(server, movedBy(sales));
        checkVerifies(server);
        return figures;
      },
    );
    return [...results].map(([{ count }, figures]) => ({ Nodes: String(count), ...cellsOf(figures) }));
  },
};
