// The provider's side of a comparison: an uploaded file, or a period of its listing API.
import type { Money } from "../domain/money.ts";
import type { Report } from "../domain/report.ts";
import type { Row } from "../domain/rules/rows.ts";
import type { Window } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import type { Account } from "../providers/account.ts";
import type { FeeRow, PaymentRow, RefundMention, UnreadableRow } from "../statements/types.ts";

/** `line` is null in a listing. */
type Reported = Omit<Report, "kind"> & { line: number | null };
type Listed<Read extends PaymentRow | FeeRow> = Reported & Pick<Read, "kind" | "transactionId" | "money">;

export type PaymentItem = Listed<PaymentRow> & Partial<Pick<PaymentRow, "precision">>;
export type FeeItem = Listed<FeeRow> & Pick<FeeRow, "label">;
export type RefundItem = Reported & { kind: "refund"; money?: Money | null };
export type UnreadableItem = Reported &
  Omit<UnreadableRow, "line"> & { /** No gap if its payment is booked. */ unlessBooked?: boolean };
/** Listed just outside the period. It is not compared, and only shows that its payment is not missing. */
type OutsidePeriod = Reported & { kind: "outside_period" };

export type Item = PaymentItem | FeeItem | RefundItem | (Reported & RefundMention) | UnreadableItem | OutsidePeriod;

export interface Coverage {
  window: Window;
  /** The window without the margins in which a payment could be on the previous or next statement instead. */
  inner: Window;
  /** The whole days that the window touches. Set only if the window is just the file's first row to its last. */
  days?: Window;
}

export interface StatementCheck {
  coverage: Coverage | null;
  merchantVerified: boolean;
  /** Why a repair is refused, if it is. */
  fault: string | null;
  warnings: string[];
}

export interface ProviderStatement {
  kind: "file" | "listing";
  layout: string | null;
  /** Each call reads from the start. It can throw after yielding some batches. */
  items(): AsyncIterable<Item[]> | Iterable<Item[]>;
  /** Call it after reading every item. Throws `foreign_statement` if the file names another merchant. */
  check(): StatementCheck;
}

export interface RunContext {
  engine: Engine;
  account: Account;
  statement: ProviderStatement;
}

export function bookingRow(
  { account, statement }: RunContext,
  item: PaymentItem | RefundItem,
  fee: Money | null = null,
): Row {
  const { transactionId, originalTransactionId, providerRef, reference, typed } = item;
  const { money, inFull, payer, occurredAt, mode } = item;
  const ids = { transactionId, originalTransactionId, providerRef, reference, typed };
  const kind = item.kind === "payment" ? "received" : "refunded";
  const source = statement.kind === "file" ? "statement" : "listing";
  return { account: account.name, source, reading: { kind, ...ids, money, fee, inFull, payer, occurredAt, mode } };
}
