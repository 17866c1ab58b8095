import { callbacks } from "./callbacks.ts";
import { oneConnection } from "./one-connection.ts";
import { recipeWorker } from "./recipe-worker.ts";

export const scenarios = [callbacks, oneConnection, recipeWorker];
