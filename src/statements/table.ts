/** A workbook's number cells stay numbers, and its date cells arrive as ISO text. */
export type Cell = string | number;

export interface TableRow {
  line: number;
  cells: Cell[];
  /** Set if the row's cells cannot be trusted at all. */
  damage?: string;
}

export interface TableBatch {
  /** Null in a text file. */
  sheet: string | null;
  rows: TableRow[];
}

export interface Position {
  sheet: string | null;
  line: number;
}

/** A file as rows of cells. It can be read any number of times, always in the same batches. */
export interface Table {
  /** Null for a workbook. */
  delimiter: string | null;
  batches(from?: Position): AsyncIterable<TableBatch>;
}

const PLAIN = /^[ -~]*$/;

/** Lower-case words without accents or punctuation, parted by single spaces. */
export function wordsOf(text: string): string {
  const bare = PLAIN.test(text) ? text : text.normalize("NFKD").replace(/\p{M}/gu, "");
  return bare
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** A column name, label or status without case, accents, spaces or punctuation. */
export function keyOf(cell: Cell | boolean): string {
  return wordsOf(String(cell)).replaceAll(" ", "");
}

export function listOf<Item>(items: Item | Item[] | undefined): Item[] {
  if (items === undefined) return [];
  return Array.isArray(items) ? items : [items];
}
