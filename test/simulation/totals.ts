import { FAULT_KINDS } from "./oracle.ts";

const NAMES = [
  "seeds",
  "payments",
  "refunds",
  "callbacks",
  "duplicates",
  "dropped",
  "forgeries",
  "lookups",
  "statements",
  "pairs",
  "acts",
  "slips",
  "questions",
  "voids",
  "commits",
  "crashes",
  "cuts",
  "restores",
  "held",
  "delivered",
  "redelivered",
  "waiting",
  "inDoubt",
  ...FAULT_KINDS,
] as const;

export type Totals = Record<(typeof NAMES)[number], number>;

export function newTotals(): Totals {
  return Object.fromEntries(NAMES.map((name) => [name, 0])) as Totals;
}

export function addTotals(sum: Totals, more: Totals): Totals {
  for (const name of NAMES) sum[name] += more[name];
  return sum;
}
