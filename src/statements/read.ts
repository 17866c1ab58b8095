import { PaidOnceError } from "../domain/errors.ts";
import { decimalsOf } from "../domain/money.ts";
import { csvTables } from "./csv.ts";
import { unreadableStatement } from "./errors.ts";
import { findHeader } from "./header.ts";
import { Pass } from "./pass.ts";
import { bytesAt, openFile } from "./file.ts";
import { FileFormat } from "./format.ts";
import type { Table } from "./table.ts";
import type { Statement, StatementFile, StatementOptions, StatementRow, StatementSummary } from "./types.ts";
import { netOfUncaptured } from "./uncaptured.ts";
import { isWorkbook, workbookTable } from "./workbook.ts";

/** Opens a CSV, XLS or XLSX statement and finds its layout. Throws `unreadable_statement` or `too_large`. */
export async function readStatement(file: StatementFile, options: StatementOptions): Promise<Statement> {
  if (options.layouts.length === 0) {
    throw new PaidOnceError("unsupported", {
      detail: "No layout of this provider's statement files is known.",
      remedy: "Describe the file's layout in the configuration.",
    });
  }
  // A mistyped currency is one error, not one for each row.
  if (options.currency) decimalsOf(options.currency.toUpperCase());

  const header = await findHeader(await tablesOf(file), options.layouts);
  const format = new FileFormat();
  let summary: StatementSummary | undefined;

  /**
   * At an ambiguous cell, such as 03/04, stop yielding and read ahead for a cell that resolves it. Then start again,
   * skipping the batches already yielded.
   */
  async function* rows(): AsyncIterable<StatementRow[]> {
    let yielded = 0;
    for (let ambiguous = true; ambiguous;) {
      const pass = new Pass(header, format, options);
      let batches = 0;
      let searched = 0;
      ambiguous = false;
      for await (const batch of header.table.batches(header)) {
        const read = pass.read(batch);
        ambiguous ||= format.isAmbiguous;
        if (ambiguous) {
          format.resolve((searched += batch.rows.length));
          if (!format.isAmbiguous) break;
        } else if (++batches > yielded) {
          yielded++;
          if (read.length > 0) yield read;
        }
      }
      format.resolve(Infinity);
      if (!ambiguous) summary = pass.summary();
    }
  }

  return {
    layout: header.columns.layout.name,
    merchantNumbers: new Pass(header, new FileFormat(), options).summary().merchantNumbers,
    rows: header.columns.layout.rows?.some(({ is }) => is === "uncaptured") ? () => netOfUncaptured(rows) : rows,
    summary() {
      if (summary) return summary;
      throw new PaidOnceError("internal", { detail: "A statement has no summary until all its rows have been read." });
    },
  };
}

async function tablesOf(file: StatementFile): Promise<Table[]> {
  const opened = await openFile(file);
  const head = await bytesAt(opened, 0, 64);
  if (head.toString().startsWith("%PDF"))
    throw unreadableStatement("The file is a PDF.", "Export it as CSV, XLS or XLSX.");
  return isWorkbook(head) ? [await workbookTable(opened)] : csvTables(opened);
}
