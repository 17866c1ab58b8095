import type { StatementLayout } from "./layout.ts";
import { type Cell, keyOf } from "./table.ts";

export type Label = keyof NonNullable<StatementLayout["labels"]>;

/** `From Date= 02/03/2026`, `Short Code: 600000` or `Montant (XOF)`. */
const IN_ONE_CELL = /^([^:=(]*)(?:[:=](.*)|\((.*)\))$/;

/** The facts that a row states: each is in its label's cell, or in the next cell that is not empty. */
export function labelledValues(row: Cell[], { labels = {} }: StatementLayout): [Label, Cell][] {
  const wanted = new Map(Object.entries(labels).map(([label, text]) => [keyOf(text), label as Label]));
  if (wanted.size === 0) return [];
  const cells = filledCells(row);
  return cells.flatMap((cell, index): [Label, Cell][] => {
    const [, name = cell, afterSign, inBrackets] = IN_ONE_CELL.exec(String(cell).normalize("NFKC")) ?? [];
    const label = wanted.get(keyOf(name));
    const value = label && ((afterSign ?? inBrackets)?.trim() || cells[index + 1]);
    // A label with no value is followed by the next label.
    return label && value !== undefined && !String(value).endsWith(":") ? [[label, value]] : [];
  });
}

export function filledCells(row: Cell[]): Cell[] {
  return row.map((cell) => (typeof cell === "string" ? cell.trim() : cell)).filter((cell) => cell !== "");
}
