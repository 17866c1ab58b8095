import { writeXlsxStream } from "hucre/xlsx";
import type { Table } from "./tables.ts";

const COLUMN_WIDTH = 22;

/** Past a sheet's last row it goes on in a further sheet. Amounts have at most 15 digits, which a number cell holds exactly. */
export function xlsxOf(
  { headings, numeric, slices }: Table,
  name: string,
  maxRowsPerSheet?: number,
): AsyncIterable<Uint8Array> {
  const isNumeric = headings.map((heading) => numeric.includes(heading));
  async function* rows(): AsyncIterable<(string | number | null)[]> {
    for await (const slice of slices) {
      for (const row of slice)
        yield row.map((cell, column) => (cell === null ? null : isNumeric[column] ? Number(cell) : literal(cell)));
    }
  }
  const columns = headings.map((header) => ({ header, width: COLUMN_WIDTH }));
  return writeXlsxStream(rows(), { name, columns, freezePane: { rows: 1 }, maxRowsPerSheet });
}

/** A workbook reads `_x0041_` as "A". */
function literal(text: string): string {
  return text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
}
