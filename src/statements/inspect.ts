import { formatAmount } from "../domain/money.ts";
import { readStatement } from "./read.ts";
import type { StatementFile, StatementOptions, StatementRow, UnreadableRow } from "./types.ts";

interface InspectedRow {
  transactionId: string | null;
  amount: string;
  currency: string;
  reference: string | null;
}

export interface InspectedStatement {
  payments: InspectedRow[];
  fees: InspectedRow[];
  refunds: (InspectedRow & { originalTransactionId: string | null })[];
  unreadable: Omit<UnreadableRow, "kind">[];
}

/** How a file would be read, as `paidonce inspect statement` prints it. It shows no times, so it needs no zone. */
export async function inspectStatement(
  file: StatementFile,
  options: Omit<StatementOptions, "timezone">,
): Promise<InspectedStatement> {
  const statement = await readStatement(file, { ...options, timezone: "UTC" });
  const inspected: InspectedStatement = { payments: [], fees: [], refunds: [], unreadable: [] };
  for await (const rows of statement.rows()) {
    for (const row of rows) {
      if (row.kind === "payment") inspected.payments.push(show(row));
      if (row.kind === "fee") inspected.fees.push(show(row));
      if (row.kind === "refund")
        inspected.refunds.push({ ...show(row), originalTransactionId: row.originalTransactionId });
      if ("cause" in row)
        inspected.unreadable.push({ line: row.line, transactionId: row.transactionId, cause: row.cause });
    }
  }
  return inspected;
}

function show({ transactionId, money, reference }: Exclude<StatementRow, UnreadableRow>): InspectedRow {
  return { transactionId, amount: formatAmount(money.minor, money.currency), currency: money.currency, reference };
}
