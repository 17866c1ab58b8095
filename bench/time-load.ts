import { execFileSync } from "node:child_process";
import { query } from "../scripts/services/postgres.ts";
import { sendAll } from "./load.ts";
import { makeSales, type Sale } from "./sales.ts";
import type { Bench } from "./scenario.ts";
import { percentile } from "./statistics.ts";

export type Figures = Record<"rate" | "p50" | "p99", number>;

interface Traffic {
  warmUp: Buffer[];
  timed: Buffer[];
  connections: number;
}

interface Sales {
  sales: Sale[];
  warmUpSales: number;
  /** The same requests are made of the sales that warm a server up, and of those that are timed. */
  trafficOf: (requestsFor: (sales: Sale[]) => Buffer[], connections?: number) => Traffic;
}

export function salesFor(bench: Bench, warmUp: number, timed: number, vary = (sale: Sale): Sale => sale): Sales {
  const warmUpSales = bench.sized(warmUp);
  const sales = makeSales(warmUpSales + bench.sized(timed)).map(vary);
  return {
    sales,
    warmUpSales,
    trafficOf: (requestsFor, connections = 64) => ({
      warmUp: requestsFor(sales.slice(0, warmUpSales)),
      timed: requestsFor(sales.slice(warmUpSales)),
      connections,
    }),
  };
}

/** Otherwise the set-up's dirty pages would be written during someone's timed part. */
export async function flushSetUp(bench: Bench): Promise<void> {
  await query(bench.postgres.url, "checkpoint");
  execFileSync("sync");
}

/** Shares the requests and connections among the ports. `after` waits for work that follows the answers. */
export async function timeLoad(
  bench: Bench,
  ports: number[],
  traffic: Traffic,
  after?: (phase: "warmUp" | "timed") => unknown,
): Promise<Figures> {
  const send = async (phase: "warmUp" | "timed"): Promise<Figures> => {
    const shares = ports.map((_, turn) => traffic[phase].filter((_request, index) => index % ports.length === turn));
    const loads = await Promise.all(
      ports.map((port, turn) => sendAll(port, shares[turn] ?? [], traffic.connections / ports.length)),
    );
    await after?.(phase);
    const seconds = (performance.now() - Math.min(...loads.map(({ startedAtMs }) => startedAtMs))) / 1000;
    const latenciesMs = loads.flatMap((load) => [...load.latenciesMs]);
    return { rate: latenciesMs.length / seconds, p50: percentile(latenciesMs, 50), p99: percentile(latenciesMs, 99) };
  };
  await flushSetUp(bench);
  await send("warmUp");
  return send("timed");
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

export function cellsOf({ rate, p50, p99 }: Figures, unit = "Callbacks"): Record<string, string> {
  return { [`${unit} a second`]: whole(rate), p50: `${p50.toFixed(1)} ms`, p99: `${p99.toFixed(1)} ms` };
}
