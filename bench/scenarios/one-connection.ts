import { compareCallbacks } from "../compare-callbacks.ts";
import { minimum, recipe } from "../contenders/baselines.ts";
import { onPostgres, onSqlite } from "../contenders/paidonce.ts";
import type { Scenario } from "../scenario.ts";

export const oneConnection: Scenario = {
  name: "one-connection",
  about: "Signed Paystack callbacks, one at a time: one order each, a tenth duplicates, workers off.",
  run: (bench) =>
    compareCallbacks(bench, {
      baseline: recipe,
      others: [minimum, onSqlite, onPostgres],
      connections: 1,
      warmUpSales: 2700,
      timedSales: 4500,
    }),
};
