import { availableParallelism, cpus } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import { query, startPostgres } from "../scripts/services/postgres.ts";
import { startRedis } from "../scripts/services/redis.ts";
import type { Bench, Table } from "./scenario.ts";
import { scenarios } from "./scenarios/index.ts";

interface Options {
  runs: number;
  scale: number;
  only?: string[];
}

function numberUpTo(most: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number above 0 and at most ${most}.`);
  };
}

/** Markdown, so that it can be pasted into the docs. */
function format(table: Table): string {
  const columns = Object.keys(table[0] ?? {});
  const widths = columns.map((column) => Math.max(column.length, ...table.map((row) => row[column]?.length ?? 0)));
  const rows = [columns, widths.map((width) => "-".repeat(width)), ...table.map((row) => Object.values(row))];
  return rows
    .map((cells) => `| ${cells.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join(" | ")} |`)
    .join("\n");
}

async function main(names: string[], { runs, scale, only }: Options): Promise<void> {
  await using postgres = await startPostgres({ fsync: true });
  // Like Redis's own default, which answers before the disk does. That favours the recipe.
  await using redis = await startRedis({ fsync: false });
  const bench: Bench = {
    postgres,
    redis,
    runs: Math.ceil(runs),
    sized: (usual) => Math.ceil(usual * scale),
    includes: ({ id }) => only?.includes(id) ?? true,
  };

  const [server] = await query<{ server_version: string }>(postgres.url, "show server_version");
  console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), Node.js ${process.version},`);
  console.log(`PostgreSQL ${server?.server_version} with fsync on. Each figure is the median of ${bench.runs}.`);
  for (const scenario of scenarios.filter(({ name }) => names.length === 0 || names.includes(name))) {
    console.log(`\n## ${scenario.name}\n\n${scenario.about}\n`);
    console.log(format(await scenario.run(bench)));
  }
}

// An ordinary exit stops the servers and removes their files; death by a signal would not.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

await new Command("npm run bench --")
  .addArgument(new Argument("[scenarios...]", "by default, all").choices(scenarios.map(({ name }) => name)))
  .option("--runs <count>", "measurements of each contender", numberUpTo(25), 3)
  .option("--scale <factor>", "multiplies the amount of work", numberUpTo(20), 1)
  .option("--only <ids>", "contenders, such as recipe,sqlite", (ids) => ids.split(","))
  .action(main)
  .parseAsync();
