import type { Bench } from "./scenario.ts";
import { percentile } from "./statistics.ts";

/**
 * Measures the contenders in turn, each round starting one further on, so that a busy minute or a warm cache favours
 * none. Gives the median of each figure, in the contenders' order.
 */
export async function alternate<Contender extends { id: string }, Figure extends string>(
  bench: Bench,
  contenders: Contender[],
  measure: (contender: Contender) => Promise<Record<Figure, number>>,
): Promise<Map<Contender, Record<Figure, number>>> {
  const entries = contenders
    .filter(bench.includes)
    .map((contender) => ({ contender, runs: [] as Record<Figure, number>[] }));
  if (entries.length === 0) throw new Error(`--only names none of: ${contenders.map(({ id }) => id).join(", ")}.`);

  for (let round = 0; round < bench.runs; round++) {
    const first = round % entries.length;
    for (const { contender, runs } of [...entries.slice(first), ...entries.slice(0, first)]) {
      const figures = await measure(contender);
      runs.push(figures);
      const shown = Object.entries<number>(figures).map(([figure, value]) => `${figure} ${value.toFixed(1)}`);
      console.error(`run ${round + 1}, ${contender.id}: ${shown.join(", ")}`);
    }
  }
  return new Map(entries.map(({ contender, runs }) => [contender, medians(runs)]));
}

function medians<Figure extends string>(runs: Record<Figure, number>[]): Record<Figure, number> {
  const figures = Object.keys(runs[0] ?? {}) as Figure[];
  const median = (figure: Figure): number =>
    percentile(
      runs.map((run) => run[figure]),
      50,
    );
  return Object.fromEntries(figures.map((figure) => [figure, median(figure)])) as Record<Figure, number>;
}
