// What a file and a listing have in common, as the provider's side of a comparison.
import type { Money } from "../domain/money.ts";
import type { Report } from "../domain/report.ts";
import type { Row } from "../domain/rules/rows.ts";
import type { Window } from "../domain/time.ts";
import type { FeeRow, PaymentRow, RefundMention, UnreadableRow } from "../statements/types.ts";

/** A listing has no lines, and leaves out what it does not say. */
type Said = Omit<Report, "kind"> & { line: number | null };
type Loose<Read extends PaymentRow | FeeRow> = Said & Pick<Read, "kind" | "transactionId" | "money">;

export type PaymentEntry = Loose<PaymentRow> & Partial<Pick<PaymentRow, "precision">>;
export type FeeEntry = Loose<FeeRow> & Pick<FeeRow, "label">;
export type RefundEntry = Said & { kind: "refund"; money?: Money | null };
export type UnreadableEntry = Said &
  Omit<UnreadableRow, "line"> & { /** Its being booked explains it. */ unlessBooked?: boolean };
/** A payment that the listing has just outside the period. */
type Neighbour = Said & { kind: "neighbour" };

export type Entry = PaymentEntry | FeeEntry | RefundEntry | (Said & RefundMention) | UnreadableEntry | Neighbour;

export interface Reach {
  /** The period that it covers. */
  window: Window;
  /** The part of it in which a payment cannot be on the neighbouring statement instead. */
  inner: Window;
  /** The whole days around it, if nothing but its first and last rows tells the period. */
  days?: Window;
}

export interface Verdict {
  reach: Reach | null;
  /** It is known to be this merchant's. */
  ours: boolean;
  /** Why nothing may be booked from it. */
  fault: string | null;
  warnings: string[];
}

export interface Source {
  kind: "file" | "listing";
  layout: string | null;
  /** Each call starts again. It can throw after giving some batches. */
  entries(): AsyncIterable<Entry[]> | Iterable<Entry[]>;
  /** Only after the entries have been read to their end. Throws `foreign_statement`. */
  verdict(): Verdict;
}

/** The entry as the rules of counting take it. */
export function rowOf(
  account: string,
  source: Source,
  entry: PaymentEntry | RefundEntry,
  fee: Money | null = null,
): Row {
  const {
    transactionId,
    originalTransactionId,
    providerRef,
    reference,
    typed,
    money,
    inFull,
    payer,
    occurredAt,
    mode,
  } = entry;
  const kind = entry.kind === "payment" ? "received" : "refunded";
  return {
    account,
    source: source.kind === "file" ? "statement" : "listing",
    reading: {
      kind,
      transactionId,
      originalTransactionId,
      providerRef,
      reference,
      typed,
      money,
      fee,
      inFull,
      payer,
      occurredAt,
      mode,
    },
  };
}
