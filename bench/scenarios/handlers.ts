import { compareCallbacks } from "../compare-callbacks.ts";
import { recipeWithWorker } from "../contenders/baselines.ts";
import { embedded } from "../contenders/paidonce.ts";
import { DATABASES } from "../contenders/server.ts";
import type { Scenario } from "../scenario.ts";

export const handlers: Scenario = {
  name: "handlers",
  about: "From callback to finished handler, with workers on: 64 connections, timed to the last handler.",
  run: (bench) =>
    compareCallbacks(bench, {
      baseline: recipeWithWorker,
      others: DATABASES.map(embedded),
      connections: 64,
      warmUpSales: 4500,
      timedSales: 13_500,
    }),
};
