// A comparison of the books with the provider's statement, as users see it in the API and in events alike.
import type { CaseKind } from "./records.ts";

export const GAP_KINDS = [
  "missing_in_ledger",
  "missing_on_statement",
  "amount_differs",
  "repeated_on_statement",
  "unreadable_row",
  "refund_not_booked",
] as const satisfies CaseKind[];
export type GapKind = (typeof GAP_KINDS)[number];

export interface Sums {
  /** How many payments. */
  count: number;
  /** Their gross amount. */
  payments: string;
  fees: string;
  refunds: string;
}

export interface ReconciliationSummary {
  /** Null for a preview, which is not stored. */
  id: string | null;
  account: string;
  source: "file" | "listing";
  /** The name of the file's layout. */
  layout: string | null;
  /** `[from, to)` is the period that the statement covers. Null if nothing says which that is. */
  from: string | null;
  to: string | null;
  /** The payments that agree in id and amount. */
  matched: number;
  /** Those of them that had no receipt until now. */
  linked: number;
  gapCount: number;
  gapCounts: Record<GapKind, number>;
  /** `ledger` sums the booked money that the statement names, plus that which is `missing_on_statement`. */
  totals: { currency: string; statement: Sums; ledger: Sums }[];
  /** What a repair booked, or in a preview would book. Null if none was asked for. */
  booked: {
    payments: number;
    fees: number;
    refunds: number;
    /** Rows left for a person, since they may be booked already. */
    heldBack: number;
    totals: (Sums & { currency: string })[];
  } | null;
  /** What could not be checked, or does not add up. */
  warnings: string[];
  /** Null for the daily job. */
  by: string | null;
  note: string | null;
  createdAt: string;
}

export interface GapSide {
  amount: string | null;
  currency: string | null;
  reference: string | null;
  time: string | null;
}

export interface GapView {
  kind: GapKind;
  transactionId: string | null;
  detail: string;
  /** `line` is the row's line number in the file, and null in a listing. */
  statement: (GapSide & { line: number | null }) | null;
  ledger: (GapSide & { payment: string }) | null;
  /** Its case, as that stands now. Null if it has none. */
  case: { id: string; state: "open" | "resolved" } | null;
}

/**
 * `clean`: compared, and no gap is open. `waiting`, then `overdue`: it has payments that no statement has covered.
 * `quiet`: no payments and no statement. `unchecked`: before the account's `since`, or there is no way to compare it.
 */
export const DAY_STATES = ["clean", "gaps", "waiting", "overdue", "quiet", "unchecked", "today", "future"] as const;

export interface DayView {
  /** `YYYY-MM-DD`, in the account's zone. */
  date: string;
  state: (typeof DAY_STATES)[number];
  /** How many the ledger has. */
  payments: number;
  /** How many cases about its gaps are open. */
  openCases: number;
  /** The latest run that covers any of it. */
  reconciliation: string | null;
}

export interface CalendarView {
  account: string;
  timezone: string;
  /** `YYYY-MM`. */
  month: string;
  /** A day can be fetched from the provider. */
  hasListing: boolean;
  /** A layout of its files is known. */
  takesFiles: boolean;
  days: DayView[];
}
