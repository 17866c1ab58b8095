import { statSync } from "node:fs";
import { query } from "../../scripts/services/postgres.ts";
import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { movedBy } from "../contenders/paidonce.ts";
import { balancesOf, checkBalances, createOrders, DATABASES, serve } from "../contenders/server.ts";
import { filledDatabase, filledSettings } from "../fill.ts";
import { booksFor } from "../history.ts";
import { callbacksFor } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { timeCommand } from "../time-command.ts";
import { cellsOf, salesFor, timeLoad, whole } from "../time-load.ts";

async function bytesOf(id: string, database: string): Promise<number> {
  if (id === "sqlite") return statSync(database).size;
  return Number(
    (await query<{ size: string }>(database, "select pg_database_size(current_database()) as size"))[0]?.size,
  );
}

export const growth: Scenario = {
  name: "growth",
  about:
    "Paystack callbacks over 64 connections, and then verify, as the books grow. The bytes include a week of notices.",
  async run(bench) {
    const { sales, trafficOf } = salesFor(bench, 4500, 18_000);
    const traffic = trafficOf(callbacksFor);
    const sizes = [0, booksFor(bench.sized(100_000)), booksFor(bench.sized(1_000_000))];
    const contenders = DATABASES.flatMap((database) => sizes.map((stored) => ({ ...database, stored })));

    const results = await alternate(bench, contenders, async (contender) => {
      await using run = new Run(bench);
      const database =
        contender.stored > 0 ? await filledDatabase(run, contender, contender.stored) : await contender.create(run);
      const bytes = contender.stored > 0 ? (await bytesOf(contender.id, database)) / contender.stored : 0;
      const settings = await filledSettings(run, database);
      const server = await serve(run, settings);
      const before = await balancesOf(server);
      await createOrders(server, sales);
      const figures = await timeLoad(bench, [server.port], traffic);
      await checkBalances(server, movedBy(sales), before);
      return { ...figures, bytes, ...(await timeCommand(run, settings, ["verify"], "keep every promise")) };
    });
    const emptyOn = (id: string): number => [...results].find(([contender]) => contender.id === id)?.[1].rate ?? NaN;
    return [...results].map(([{ id, name, stored }, figures]) => ({
      Database: name,
      Stored: whole(stored),
      ...cellsOf(figures),
      "Against empty": (figures.rate / emptyOn(id)).toFixed(2),
      verify: `${figures.seconds.toFixed(1)} s, ${whole(figures.megabytes)} MB`,
      "Bytes a payment": stored > 0 ? whole(figures.bytes) : "",
    }));
  },
};
