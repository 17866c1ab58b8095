import { alternate } from "./alternate.ts";
import { type Contender, Run } from "./contenders/contender.ts";
import { callbacksFor } from "./sales.ts";
import type { Bench, Table } from "./scenario.ts";
import { cellsOf, salesFor, timeLoad } from "./time-load.ts";

export interface Comparison {
  /** The others' rates are given as multiples of this one's. */
  baseline: Contender;
  others: Contender[];
  connections: number;
  warmUpSales: number;
  timedSales: number;
}

/** Sends every contender the same callbacks, and checks its books after each run. */
export async function compareCallbacks(bench: Bench, comparison: Comparison): Promise<Table> {
  const { baseline, others, connections } = comparison;
  const { sales, warmUpSales, trafficOf } = salesFor(bench, comparison.warmUpSales, comparison.timedSales);
  const traffic = trafficOf(callbacksFor, connections);

  const results = await alternate(bench, [baseline, ...others], async (contender) => {
    await using run = new Run(bench);
    const server = await contender.start(run, sales);
    const figures = await timeLoad(bench, [server.port], traffic, (phase) =>
      server.drain?.(phase === "warmUp" ? warmUpSales : sales.length),
    );
    await server.checkBooks();
    return figures;
  });

  const baseRate = results.get(baseline)?.rate;
  return [...results].map(([{ name }, figures]) => ({
    Server: name,
    ...cellsOf(figures),
    ...(baseRate && { [`Against ${baseline.name.toLowerCase()}`]: (figures.rate / baseRate).toFixed(2) }),
  }));
}
