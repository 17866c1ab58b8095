// A card payment that was captured in part can have two rows: the whole hold, and the part that was released.
import type { Money } from "../domain/money.ts";
import type { StatementRow } from "./types.ts";

type Rows = () => AsyncIterable<StatementRow[]>;

/** Gives each payment less its released part. It reads the file twice, since either row can come first. */
export async function* netOfUncaptured(rows: Rows): AsyncIterable<StatementRow[]> {
  const released = new Map<string, Money>();
  for await (const batch of rows()) {
    for (const row of batch) if (isUncaptured(row)) released.set(row.transactionId, row.money);
  }
  for await (const batch of rows()) {
    yield batch.filter((row) => !isUncaptured(row)).map((row) => capturedPart(row, released));
  }
}

function isUncaptured(row: StatementRow): row is Extract<StatementRow, { kind: "refund_mention" }> {
  return row.kind === "refund_mention" && row.moneyIs === "uncaptured";
}

function capturedPart(row: StatementRow, released: Map<string, Money>): StatementRow {
  if (row.kind !== "payment") return row;
  const { line, transactionId, money } = row;
  const part = released.get(transactionId);
  if (!part) return row;
  if (part.currency === money.currency && part.minor < money.minor)
    return { ...row, money: { ...money, minor: money.minor - part.minor } };
  const cause = "The payment was captured in part, and the file does not show how much in the payment's currency.";
  return { kind: "unreadable", line, transactionId, cause };
}
