import { query } from "../scripts/services/postgres.ts";
import { alternate } from "./alternate.ts";
import { type Contender, Run } from "./contenders/contender.ts";
import { sendAll } from "./load.ts";
import { callbacksFor, makeSales } from "./sales.ts";
import type { Bench, Table } from "./scenario.ts";
import { percentile } from "./statistics.ts";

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
  const warmUpSales = bench.sized(comparison.warmUpSales);
  const sales = makeSales(warmUpSales + bench.sized(comparison.timedSales));
  const warmUp = callbacksFor(sales.slice(0, warmUpSales));
  const timed = callbacksFor(sales.slice(warmUpSales));

  const results = await alternate(bench, [baseline, ...others], async (contender) => {
    await using run = new Run(bench);
    const server = await contender.start(run, sales);
    // Otherwise the set-up's dirty pages would be written during someone's timed part.
    await query(bench.postgres.url, "checkpoint");
    await sendAll(server.port, warmUp, connections);
    await server.drain?.(warmUpSales);

    const { startedAtMs, latenciesMs } = await sendAll(server.port, timed, connections);
    await server.drain?.(sales.length);
    const seconds = (performance.now() - startedAtMs) / 1000;

    await server.checkBooks();
    return { rate: timed.length / seconds, p50: percentile(latenciesMs, 50), p99: percentile(latenciesMs, 99) };
  });

  const baseRate = results.get(baseline)?.rate;
  return [...results].map(([{ name }, { rate, p50, p99 }]) => ({
    Server: name,
    "Callbacks a second": Math.round(rate).toLocaleString("en"),
    p50: `${p50.toFixed(1)} ms`,
    p99: `${p99.toFixed(1)} ms`,
    ...(baseRate && { [`Against ${baseline.name.toLowerCase()}`]: (rate / baseRate).toFixed(2) }),
  }));
}
