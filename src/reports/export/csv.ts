import Papa from "papaparse";
import type { Row, Table } from "./tables.ts";

/** What a spreadsheet would run as a formula, or round as a number of more than 15 digits. Each gets an apostrophe. */
const NOT_KEPT_AS_TEXT = /^(?:\s*[=+\-@＝＋－＠]|[\t\r]|\d{16,}$)/;
// Semicolons and tabs separate cells in some locales, so a cell that has one is quoted.
const OPTIONS = {
  escapeFormulae: NOT_KEPT_AS_TEXT,
  quotes: (cell: unknown) => /[;\t]/.test(String(cell)),
  newline: "\r\n",
};

export async function* csvOf({ headings, slices }: Table): AsyncIterable<Uint8Array> {
  const lines = (rows: Row[]): string => `${Papa.unparse(rows, OPTIONS)}\r\n`;
  // Without a byte order mark, Excel reads UTF-8 as another encoding.
  yield Buffer.from(`\uFEFF${lines([headings])}`);
  for await (const rows of slices) if (rows.length > 0) yield Buffer.from(lines(rows));
}
