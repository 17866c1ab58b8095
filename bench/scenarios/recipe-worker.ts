import { compareCallbacks } from "../compare-callbacks.ts";
import { recipe, recipeWithWorker } from "../contenders/baselines.ts";
import type { Scenario } from "../scenario.ts";

export const recipeWorker: Scenario = {
  name: "recipe-worker",
  about: "What its BullMQ worker costs the recipe at 64 connections, timed to the last finished job.",
  run: (bench) =>
    compareCallbacks(bench, {
      baseline: recipe,
      others: [recipeWithWorker],
      connections: 64,
      warmUpSales: 2700,
      timedSales: 9000,
    }),
};
