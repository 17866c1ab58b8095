// Papa Parse, because csv-parse takes six to nine times as long over a statement.
import Papa from "papaparse";
import { unreadableStatement } from "./errors.ts";
import { STATEMENT_LIMITS } from "./limits.ts";
import type { TableBatch, TableRow } from "./table.ts";

/** Each stray quote makes us parse the text after it again. */
const MAX_STRAY_QUOTES = 100;

/** Takes text whose lines end in `\n`, in pieces cut anywhere. */
export async function* parseCsv(
  texts: AsyncIterable<string>,
  delimiter: string,
  fromLine: number,
): AsyncIterable<TableBatch> {
  const parser = new RowParser(delimiter, fromLine);
  for await (const text of texts) yield { sheet: null, rows: parser.write(text) };
  yield { sheet: null, rows: parser.end() };
}

class RowParser {
  private readonly delimiter: string;
  private readonly fromLine: number;
  private readonly paddedQuote: RegExp;
  /** The text not yet made into rows, and the line on which it starts. */
  private rest = "";
  private line = 1;
  private width: number | undefined;
  private shortRows = 0;
  private strayQuotes = 0;

  constructor(delimiter: string, fromLine: number) {
    this.delimiter = delimiter;
    this.fromLine = fromLine;
    this.paddedQuote = new RegExp(`(?<=[${delimiter}\\n]) +(?="(?!"[^${delimiter}\\n]))`, "g");
  }

  write(text: string): TableRow[] {
    // A quote only counts at the very start of a cell. Files that were pasted together each bring a byte order mark.
    this.rest = (this.rest + text).replaceAll("\uFEFF", "");
    if (this.rest.includes(' "')) this.rest = this.rest.replace(this.paddedQuote, "");
    const rows = this.takeRows(false);
    if (this.rest.length > STATEMENT_LIMITS.rowLength) {
      throw this.lineError(`is longer than ${STATEMENT_LIMITS.rowLength.toLocaleString("en")} characters`);
    }
    return rows;
  }

  end(): TableRow[] {
    const unended = this.rest !== "" && !this.rest.endsWith("\n");
    this.rest += "\n";
    const rows = this.takeRows(true);
    const last = rows.at(-1);
    // A download that broke off can end in the middle of an amount.
    if (unended && last && this.shortRows === 1 && last.cells.length < (this.width ?? 0)) {
      last.damage = "The file ends in the middle of this row.";
    }
    return rows;
  }

  private takeRows(atEnd: boolean): TableRow[] {
    const rows: TableRow[] = [];
    for (;;) {
      const stoppedAt = this.takeWellQuotedRows(rows);
      const mayYetClose = stoppedAt === "open quote" && !atEnd && this.rest.length <= STATEMENT_LIMITS.rowLength;
      if (stoppedAt === "end" || mayYetClose) return rows;

      // A quote that a customer typed must not swallow the rows below it: read its line as if quotes meant nothing.
      if (++this.strayQuotes > MAX_STRAY_QUOTES)
        throw this.lineError(`has a stray quote, as do ${MAX_STRAY_QUOTES} lines above it`);
      const end = this.rest.indexOf("\n");
      const cells = this.rest.slice(0, end).split(this.delimiter);
      this.add(
        rows,
        cells.map((cell) => cell.replace(/^"(.*)"$/, "$1")),
        1,
      );
      this.rest = this.rest.slice(end + 1);
    }
  }

  private takeWellQuotedRows(rows: TableRow[]): "end" | "open quote" | "stray quote" {
    const text = this.rest.slice(0, this.rest.lastIndexOf("\n") + 1);
    let stoppedAt: "end" | "open quote" | "stray quote" = "end";
    let start = 0;
    Papa.parse<string[]>(text, {
      delimiter: this.delimiter,
      newline: "\n",
      step: ({ data: cells, errors: [error], meta: { cursor } }, parser) => {
        let lines = 0;
        for (let at = start; at < cursor; at = text.indexOf("\n", at) + 1) lines++;
        if (error || (lines > 1 && cells.some((cell) => this.containsRows(cell)))) {
          stoppedAt = error?.code === "MissingQuotes" ? "open quote" : "stray quote";
          return parser.abort();
        }
        this.add(rows, cells, lines);
        start = cursor;
      },
    });
    this.rest = this.rest.slice(start);
    return stoppedAt;
  }

  private add(rows: TableRow[], cells: string[], lines: number): void {
    if (this.line >= this.fromLine && (cells.length > 1 || cells[0]?.trim())) {
      this.width ??= cells.length;
      if (cells.length < this.width) this.shortRows++;
      rows.push({ line: this.line, cells });
    }
    this.line += lines;
  }

  /** A customer's text may hold a line break, but not with a row's worth of delimiters. */
  private containsRows(cell: string): boolean {
    return cell.includes("\n") && cell.split(this.delimiter).length >= Math.max(3, this.width ?? Infinity);
  }

  private lineError(what: string): Error {
    return unreadableStatement(`Line ${this.line} ${what}.`, "Mend the file, or export it again.");
  }
}
