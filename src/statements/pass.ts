import currencyCodes from "currency-codes";
import { AmountReader } from "./amounts.ts";
import { EXPORT_AGAIN, RowError, unreadableStatement } from "./errors.ts";
import { type Columns, type Header, repeatedHeader } from "./header.ts";
import { freeText } from "./ids.ts";
import { filledCells, labelledValues } from "./labels.ts";
import { type RowContext, RowReader } from "./row-reader.ts";
import type { FileFormat } from "./format.ts";
import { type Cell, type TableBatch, type TableRow, wordsOf } from "./table.ts";
import { SummaryBuilder } from "./summary.ts";
import { TimeReader } from "./times.ts";
import type { StatementOptions, StatementRow, StatementSummary } from "./types.ts";

const SUM = /^(?:grand |sub ?|sous )?(?:totals?|totaux|sum|somme|solde|(?:opening|closing) balance)(?: |$)/i;
const DATE = /\d[-/.]\d\d?[-/.]\d|\d:\d\d|\d-[a-z]{3}-\d/i;

/** One reading of a file from top to bottom. It tells transactions from the titles, sums and headers around them. */
export class Pass {
  private readonly header: Header;
  private readonly context: RowContext;
  private readonly reader: RowReader;
  private readonly totals: AmountReader;
  private columns: Columns;
  /** The sheet on which a header was last seen. */
  private headerSheet: string | null;

  constructor(header: Header, format: FileFormat, { timezone, currency, date }: StatementOptions) {
    const { layout } = header.columns;
    const { delimiter } = header.table;
    const times = new TimeReader({ format, timezone: layout.timezone ?? timezone, dateOrder: layout.dateOrder, date });
    this.header = header;
    this.columns = header.columns;
    this.headerSheet = header.sheet;
    this.context = { layout, delimiter, format, times, summary: new SummaryBuilder() };
    this.reader = new RowReader(this.context);
    this.reader.currency = (layout.currency ?? currency)?.toUpperCase() ?? null;
    this.totals = new AmountReader("total", { format, delimiter, decimalMark: layout.decimalMark });
    for (const row of header.preamble) this.readLabels(row);
  }

  read({ sheet, rows }: TableBatch): StatementRow[] {
    const results: StatementRow[] = [];
    for (const row of rows) results.push(...this.readRow(row, sheet));
    return results;
  }

  summary(): StatementSummary {
    return this.context.summary.build();
  }

  private readRow(row: TableRow, sheet: string | null): StatementRow[] {
    this.context.format.currentLine = row.line;
    const result = this.reader.read(row, this.columns);
    if (Array.isArray(result) && result.length > 0) return result;

    // A row with a date of its own is a transaction, whatever a customer has typed into it.
    const dated = this.context.times.tryRead(this.columns.cell.time?.(row.cells) ?? "") !== null;
    const columns = dated ? null : repeatedHeader(row.cells, this.columns);
    if (columns) [this.columns, this.headerSheet] = [columns, sheet];
    if (Array.isArray(result)) {
      if (!columns && !dated) this.readLabels(row);
      return result;
    }
    const { recognised, ...failure } = result;
    if (columns || (!recognised && this.isTitleOrFooter(row, dated, sheet))) return [];
    if (sheet !== this.header.sheet) failure.cause += ` It is on the sheet ${JSON.stringify(sheet)}.`;
    return [failure];
  }

  private isTitleOrFooter(row: TableRow, dated: boolean, sheet: string | null): boolean {
    const id = String(this.columns.cell.transactionId?.(row.cells));
    if (dated && /\d/.test(id)) return false;
    if (this.readLabels(row)) return true;
    if (dated && this.columns.cell.amount?.(row.cells) !== "") return false;
    // A later sheet without the header may be the rest of the table, or somebody's notes.
    if (sheet !== this.headerSheet) return true;
    const texts = filledCells(row.cells).map(String);
    if (texts.some((text) => SUM.test(wordsOf(text))) && !texts.some((text) => DATE.test(text))) return true;
    // A note such as "Generated on 03/03/2026", or a pair such as "Operator:" and a name.
    const note =
      texts.length === 1 ? /^\D+\s/.test(texts[0] ?? "") && (texts[0] ?? "").length < 80 : texts[0]?.endsWith(":");
    return note === true || (!/\d/.test(id) && !texts.some((text) => DATE.test(text)));
  }

  /** Returns whether the row had any label. */
  private readLabels({ line, cells }: TableRow): boolean {
    const { layout, format, summary, times } = this.context;
    format.currentLine = line;
    const values = labelledValues(cells, layout);
    for (const [label, value] of values) {
      const moment = label === "from" || label === "to" ? times.tryRead(value) : null;
      if (moment && label === "from") summary.declareStart(moment);
      if (moment && label === "to") summary.declareEnd(moment);
      if (label === "merchantNumber") summary.declareMerchant(freeText(value) ?? "");
      if (label === "currency") this.reader.currency = currencyCodes.code(String(value))?.code ?? this.reader.currency;
      if (label === "totalIn") this.declareTotal("in", value, line);
      if (label === "totalOut") this.declareTotal("out", value, line);
    }
    return values.length > 0;
  }

  private declareTotal(direction: "in" | "out", value: Cell, line: number): void {
    const { currency } = this.reader;
    try {
      if (currency) this.context.summary.declareTotal(direction, this.totals.read(value, currency));
    } catch (error) {
      throw error instanceof RowError ? unreadableStatement(`Line ${line}: ${error.message}`, EXPORT_AGAIN) : error;
    }
  }
}
