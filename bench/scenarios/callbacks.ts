import { compareCallbacks } from "../compare-callbacks.ts";
import { minimum, recipe } from "../contenders/baselines.ts";
import { onPostgres, onSqlite } from "../contenders/paidonce.ts";
import type { Scenario } from "../scenario.ts";

export const callbacks: Scenario = {
  name: "callbacks",
  about: "Signed Paystack callbacks over 64 connections: one order each, a tenth duplicates, workers off.",
  run: (bench) =>
    compareCallbacks(bench, {
      baseline: recipe,
      others: [minimum, onSqlite, onPostgres],
      connections: 64,
      warmUpSales: 4500,
      timedSales: 27_000,
    }),
};
