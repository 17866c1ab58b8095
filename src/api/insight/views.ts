// What the overview, the search, the stories and the suggestions give: codes and facts, for a reader to put into words.
import type { CaseKind } from "../../domain/records.ts";
import type { Mode } from "../../domain/report.ts";
import type {
  AttemptView,
  CaseView,
  OrderSummary,
  PaidOnceEvent,
  PaymentView,
  RefundView,
} from "../../domain/views.ts";
import type { Match } from "../../store/search.ts";
import type { ActView } from "../operations/acts.ts";
import type { JobView } from "../operations/jobs.ts";
import type { PostingView } from "../operations/ledger.ts";
import type { NoticeView, RejectionView } from "../operations/notices.ts";

/** What the provider reported on one day, in the account's time zone. */
export interface DayView {
  /** Such as `2026-03-31`. */
  day: string;
  account: string;
  currency: string;
  payments: number;
  received: string;
  /** Less the refunds that were undone, so it can be negative. */
  refunded: string;
  fees: string;
}

/** Provisional payments that no receipt accounts for yet, less provisional refunds. It can be negative. */
export interface ProvisionalView {
  account: string;
  currency: string;
  amount: string;
}

export interface Counts {
  payments: number;
  callbacks: number;
  /** Callbacks about money that was booked already. */
  duplicates: number;
  /** Callbacks that failed authentication: forgeries, or a mistyped secret. */
  rejected: number;
  /** Payments that no callback had told of, by what found them. */
  recoveredByLookup: number;
  recoveredBySweep: number;
  recoveredByStatement: number;
}

export interface AccountHealth {
  name: string;
  /** The provider's id, such as `mpesa`. */
  provider: string;
  timezone: string;
  /** The period's first and last days, in its time zone. */
  firstDay: string;
  today: string;
  retired: boolean;
  lastCallbackAt: string | null;
  lastPaymentAt: string | null;
  /** Whether its provider has a listing that we can read. */
  sweeps: boolean;
  lastSweepAt: string | null;
  /** No lookup or listing call is made before this: the provider is down, or its allowance is used up. */
  pausedUntil: string | null;
  credentialsRefused: boolean;
  /** The last few within the period, newest first. */
  rejections: RejectionView[];
  counts: Counts;
}

export interface OverviewView {
  mode: Mode;
  now: string;
  /** Oldest first. A day on which nothing was booked is left out. */
  days: DayView[];
  /** Now, whatever the period. None of it is in `days`. A sum of zero is left out. */
  provisional: ProvisionalView[];
  /** Over the period, for all accounts. */
  counts: Counts;
  accounts: AccountHealth[];
  /** Now, whatever the period. */
  attention: {
    cases: { kind: CaseKind; count: number }[];
    deadLetters: { subscriber: string; count: number }[];
  };
}

export type { Match };

/** Receipts and references come first, then phone numbers, then amounts; the newest first within each. */
export interface SearchView {
  payments: (PaymentView & { matched: Match[] })[];
  orders: (OrderSummary & { matched: Match[] })[];
  /** More payments or orders fit than the limit allows. */
  hasMore: boolean;
}

export type StoryEntry = { at: string } & (
  | { type: "created" }
  | { type: "attempt"; attempt: AttemptView }
  | { type: "callback" | "lookup"; notice: NoticeView }
  | { type: "payment"; payment: PaymentView }
  | { type: "refund" | "refund_undone"; refund: RefundView }
  | { type: "posting"; posting: PostingView }
  | { type: "case_opened" | "case_resolved"; case: CaseView }
  | { type: "act"; act: ActView }
  | { type: "event"; event: Pick<PaidOnceEvent, "id" | "type"> }
  | { type: "delivery"; job: JobView }
);

export interface Story {
  /** Oldest first. Callbacks, lookups and deliveries are kept for a week after they are dealt with. */
  entries: StoryEntry[];
  /** Only the latest entries are given. */
  truncated: boolean;
}

export interface OrderStory extends Story {
  order: OrderSummary;
}

export interface PaymentStory extends Story {
  payment: PaymentView;
}

export const REASONS = ["same_reference", "similar_reference", "same_phone", "same_amount", "near_in_time"] as const;
export type Reason = (typeof REASONS)[number];

/** An order, in the payment's currency, that can take it. */
export interface Suggestion {
  order: OrderSummary;
  reasons: Reason[];
}
