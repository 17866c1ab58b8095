import type { Money } from "../domain/money.ts";
import type { Payer } from "../domain/report.ts";
import type { Window } from "../domain/time.ts";
import type { StatementLayout } from "./layout.ts";

/** The file's bytes, or its path. A path is never held in memory, unless it is a workbook. */
export type StatementFile = Uint8Array | string;

export interface StatementOptions {
  /** The first whose columns the header has is used. */
  layouts: readonly StatementLayout[];
  /** The account's zone, for times whose zone neither the cell nor the layout gives. */
  timezone: string;
  /** For a file that names no currency. */
  currency?: string | null;
  /** `YYYY-MM-DD`, a day that the file is said to cover. It only decides whether 03/04 is in March or April. */
  date?: string | null;
}

export interface Statement {
  layout: string;
  /** The merchant's numbers as the file's head states them. Empty if it does not. */
  merchantNumbers: string[];
  /**
   * The rows in the file's order, a few milliseconds' worth at a time; each call reads the file again. It can throw
   * `unreadable_statement` after giving some batches, so change nothing until one pass has ended.
   */
  rows(): AsyncIterable<StatementRow[]>;
  /** What the whole file says. Throws until `rows()` has been read to its end. */
  summary(): StatementSummary;
}

export interface StatementSummary {
  /** Those of the head, of any statement pasted below it, and of the payments where each names its receiver. */
  merchantNumbers: string[];
  /** As the file declares it. */
  period: Window | null;
  /** From the first row to the end of the last row's second, minute or day. Failed rows count too. */
  span: Window | null;
  /** The totals that the file declares. The rows add up if every one `agrees`. */
  totals: DeclaredTotal[];
}

export type Precision = "second" | "minute" | "day";

export interface DeclaredTotal {
  direction: "in" | "out";
  declared: Money;
  /** The sum of the rows, payouts and sweeps included. */
  counted: Money;
  agrees: boolean;
}

export type StatementRow = PaymentRow | FeeRow | RefundRow | RefundMention | UnreadableRow;

interface MoneyRow {
  /** The line of a text file, or the row of a sheet, from 1. */
  line: number;
  /** Always positive. Gross, for a payment or a refund. */
  money: Money;
  providerRef: string | null;
  reference: string | null;
  typed: boolean;
  payer: Payer | null;
  /** The start of the second, minute or day. Null only where the layout lets the file do without times. */
  occurredAt: number | null;
  precision: Precision | null;
}

export interface PaymentRow extends MoneyRow {
  kind: "payment";
  transactionId: string;
}

/** A fee in a payment's own row follows that payment. One with a row of its own can be anywhere in the file. */
export interface FeeRow extends MoneyRow {
  kind: "fee";
  /** The payment's. */
  transactionId: string;
  /** Tells one payment's fees apart: the row's type in lower case, or `fee` for a cell of the payment's row. */
  label: string;
}

export interface RefundRow extends MoneyRow {
  kind: "refund";
  /** The refund's own id. Null exactly when `inFull`. */
  transactionId: string | null;
  /** Null if the file does not name the payment. */
  originalTransactionId: string | null;
  inFull: boolean;
}

/** The file says that a payment was refunded, but gives the refund no id, so it cannot be booked from here. */
export interface RefundMention extends MoneyRow {
  kind: "refund_mention";
  /** The payment's. */
  transactionId: string;
  /**
   * What `money` is: the payment (which has no other row), all its refunds so far, or one of its refunds.
   * `uncaptured` never leaves this folder: see uncaptured.ts.
   */
  moneyIs: "payment" | "running_total" | "refund" | "uncaptured";
}

/** `unknown` is a row whose status or type the layout does not know; `unreadable` has a damaged cell. */
export interface UnreadableRow {
  kind: "unreadable" | "unknown";
  line: number;
  cause: string;
  transactionId: string | null;
}
