import { PaidOnceError } from "../domain/errors.ts";
import { decimalsOf } from "../domain/money.ts";
import { csvTables } from "./csv.ts";
import { unreadableStatement } from "./faults.ts";
import { findHeader } from "./header.ts";
import { Pass } from "./pass.ts";
import { bytesAt, openSource } from "./source.ts";
import { Spelling } from "./spelling.ts";
import type { Table } from "./table.ts";
import type { Statement, StatementFile, StatementOptions, StatementRow, StatementSummary } from "./types.ts";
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
  const spelling = new Spelling();
  let summary: StatementSummary | undefined;

  /** A cell in doubt, such as 03/04, stops the rows. The pass reads on for proof, and a new one takes up where it stopped. */
  async function* rows(): AsyncIterable<StatementRow[]> {
    let given = 0;
    for (let doubted = true; doubted;) {
      const pass = new Pass(header, spelling, options);
      let batches = 0;
      let searched = 0;
      doubted = false;
      for await (const batch of header.table.batches(header)) {
        const read = pass.read(batch);
        doubted ||= spelling.inDoubt;
        if (doubted) {
          spelling.settle((searched += batch.rows.length));
          if (!spelling.inDoubt) break;
        } else if (++batches > given) {
          given++;
          if (read.length > 0) yield read;
        }
      }
      spelling.settle(Infinity);
      if (!doubted) summary = pass.summary();
    }
  }

  return {
    layout: header.columns.layout.name,
    merchantNumbers: new Pass(header, new Spelling(), options).summary().merchantNumbers,
    rows,
    summary() {
      if (summary) return summary;
      throw new PaidOnceError("internal", { detail: "A statement has no summary until all its rows have been read." });
    },
  };
}

async function tablesOf(file: StatementFile): Promise<Table[]> {
  const source = await openSource(file);
  const head = await bytesAt(source, 0, 64);
  if (head.toString().startsWith("%PDF"))
    throw unreadableStatement("The file is a PDF.", "Export it as CSV, XLS or XLSX.");
  return isWorkbook(head) ? [await workbookTable(source)] : csvTables(source);
}
