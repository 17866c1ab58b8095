import { isAscii } from "node:buffer";
import chardet from "chardet";
import { Parser } from "csv-parse";
import iconv, { type Encoding } from "iconv-lite";
import { EXPORT_AGAIN, tooLarge, unreadableStatement } from "./faults.ts";
import { STATEMENT_LIMITS } from "./limits.ts";
import { bytesAt, type Source } from "./source.ts";
import type { Table, TableBatch, TableRow } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_BYTES = 8 * 1024;

/** The file under each delimiter. The right one is the one that shows a known header. */
export async function csvTables(source: Source): Promise<Table[]> {
  const sample = await bytesAt(source, await scan(source), SAMPLE_BYTES);
  const encoding = chardet.detect(sample) ?? "";
  if (!iconv.encodingExists(encoding)) throw unreadableStatement("The file is not CSV, XLS or XLSX.", EXPORT_AGAIN);
  return DELIMITERS.map((delimiter) => ({
    delimiter,
    batches: (from) => parse(decode(source, encoding), delimiter, from?.line ?? 1),
  }));
}

/** Enforces the limit on lines, and tells where to sample the encoding: plain ASCII says nothing of what follows it. */
async function scan(source: Source): Promise<number> {
  let sampleAt: number | undefined;
  let offset = 0;
  let feeds = 0;
  let returns = 0;
  for await (const chunk of source.chunks()) {
    if (sampleAt === undefined && !isAscii(chunk)) {
      sampleAt = Math.max(0, offset + chunk.findIndex((byte) => byte > 127) - SAMPLE_BYTES / 2);
    }
    offset += chunk.length;
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) feeds++;
    for (let at = chunk.indexOf(13); at >= 0; at = chunk.indexOf(13, at + 1)) returns++;
    if (Math.max(feeds, returns) > STATEMENT_LIMITS.lines) {
      throw tooLarge(`The file has more than ${STATEMENT_LIMITS.lines.toLocaleString("en")} lines.`);
    }
  }
  return sampleAt ?? 0;
}

/** Text with every kind of line end as `\n`. */
async function* decode(source: Source, encoding: Encoding): AsyncIterable<string> {
  const decoder = iconv.getDecoder(encoding);
  let afterReturn = false;
  for await (const chunk of source.chunks()) {
    const text = decoder.write(chunk);
    yield (afterReturn && text.startsWith("\n") ? text.slice(1) : text).replace(/\r\n?/g, "\n");
    afterReturn = text.endsWith("\r");
  }
  yield decoder.end() ?? "";
}

async function* parse(texts: AsyncIterable<string>, delimiter: string, fromLine: number): AsyncIterable<TableBatch> {
  const parser = new RowParser(delimiter, fromLine);
  let lineLength = 0;
  for await (const text of texts) {
    // The parser's own limit counts no delimiters, so a line of nothing else would grow without bound.
    const lastEnd = text.lastIndexOf("\n");
    lineLength = lastEnd < 0 ? lineLength + text.length : text.length - lastEnd - 1;
    const failed =
      lineLength > STATEMENT_LIMITS.lineBytes || (await new Promise<unknown>((done) => parser.write(text, done)));
    yield parser.batch();
    if (failed)
      throw parser.fault(
        `is longer than ${STATEMENT_LIMITS.lineBytes / 1024} KiB, or opens a quote that is never closed`,
      );
  }
  const failed = await new Promise((done) => parser.end(done));
  if (lineLength > 0) parser.checkUnendedLine();
  yield parser.batch();
  if (failed) throw parser.fault("opens a quote that is never closed, so the rest of the file cannot be read");
}

/** Gathers rows with their lines as they are parsed. The parser's `info` option costs an object for each row. */
class RowParser extends Parser {
  private readonly delimiter: string;
  private rows: TableRow[] = [];
  private lastLine: number;
  private emptyLines = 0;
  private width: number | undefined;
  private shortRows = 0;

  constructor(delimiter: string, fromLine: number) {
    super({
      delimiter,
      record_delimiter: "\n",
      // The parser builds an error for each row that is not as wide as its first, so the first must be the header.
      from_line: fromLine,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      skip_empty_lines: true,
      max_record_size: STATEMENT_LIMITS.lineBytes,
    });
    this.delimiter = delimiter;
    this.lastLine = fromLine - 1;
    // Errors are taken from the callbacks of `write` and `end`.
    this.on("error", () => {});
  }

  override push(cells: string[] | null): boolean {
    if (cells === null) return super.push(null);
    const row: TableRow = { line: this.nextLine(), cells };
    this.lastLine = this.info.lines;
    this.emptyLines = this.info.empty_lines;
    if (this.lastLine > row.line && cells.some((cell) => this.holdsRows(cell, cells.length))) {
      row.damage = `A stray quote joins lines ${row.line} to ${this.lastLine} into one row.`;
    }
    this.width ??= cells.length;
    if (cells.length < this.width) this.shortRows++;
    this.rows.push(row);
    return true;
  }

  /** A download that broke off can end in the middle of an amount. */
  checkUnendedLine(): void {
    const last = this.rows.at(-1);
    if (last && this.shortRows === 1 && last.cells.length < (this.width ?? 0)) {
      last.damage = "The file ends in the middle of this row.";
    }
  }

  batch(): TableBatch {
    const { rows } = this;
    this.rows = [];
    return { sheet: null, rows };
  }

  fault(what: string): Error {
    return unreadableStatement(`Line ${this.nextLine()} ${what}.`, "Mend that line, or export the file again.");
  }

  private nextLine(): number {
    return this.lastLine + 1 + this.info.empty_lines - this.emptyLines;
  }

  /** A customer's text may hold a line break, but not with a row's worth of delimiters. */
  private holdsRows(cell: string, width: number): boolean {
    return cell.includes("\n") && cell.split(this.delimiter).length >= width;
  }
}
