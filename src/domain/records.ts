// The rows that the books are made of. Times are milliseconds since the epoch, and rules never mutate a row.
// A "push" is an attempt that prompts a phone, as M-Pesa's STK push does. An "entry" is a payment booked by hand.
import type { Report, Source } from "./report.ts";

export const ORDER_STATUSES = [
  "open",
  "pending",
  "partially_paid",
  "paid",
  "refunded",
  "expired",
  "cancelled",
] as const;
export type OrderStatus = (typeof ORDER_STATUSES)[number];

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type JsonObject = Record<string, Json>;

export interface Order {
  id: string;
  reference: string;
  normalised: string;
  /** Null for an open order. */
  amountMinor: bigint | null;
  currency: string;
  status: OrderStatus;
  version: number;
  /** Its payments, excess included, before refunds. */
  paidMinor: bigint;
  refundedMinor: bigint;
  /** What was refunded out of a paid order, which therefore is not due again. */
  forgivenMinor: bigint;
  late: boolean;
  expiresAt: number | null;
  /** Equal to `expiresAt` while the order can still expire, and otherwise null. */
  dueAt: number | null;
  expiredAt: number | null;
  metadata: JsonObject | null;
  /** How often it has entered each status, and the counts of `countPayment`. Event ids are made from these. */
  entered: Partial<Record<OrderStatus | `${string}:${string}`, number>> | null;
  /** A digest of its first terms, once it is amended, so that its creation can still be repeated. */
  firstTerms: string | null;
  createdAt: number;
}

export type AttemptStatus = "pending" | "succeeded" | "failed" | "unknown";

export interface Attempt {
  /** The attempt's code. */
  id: string;
  orderId: string;
  orderReference: string;
  account: string;
  amountMinor: bigint;
  currency: string;
  status: AttemptStatus;
  idempotencyKey: string;
  requestDigest: string;
  /** The shop started the payment itself, and we only track it. */
  followed: boolean;
  /** The receipt will bear the attempt's code. */
  codeTravels: boolean;
  phone: string | null;
  providerRef: string | null;
  redirectUrl: string | null;
  prompt: string | null;
  qrCode: string | null;
  details: Record<string, string> | null;
  /** The call that starts it has not ended, or we crashed during it. */
  starting: boolean;
  /** The provider is still being asked about it. */
  asking: boolean;
  /** A signed amount from a hint, which caps what a lookup books. */
  ceilingMinor: bigint | null;
  failure: {
    code: "provider_refused" | "provider_unavailable" | "invalid_configuration" | "payment_failed";
    reason: string;
  } | null;
  /** Its first payment. */
  paymentId: string | null;
  createdAt: number;
}

/**
 * `kind:value`, such as `transaction:TAB1CD2EF3`. With the account, it is unique for ever. An `entry` key is an id that
 * a person typed, without its case and punctuation.
 */
export type Key = `${"transaction" | "request" | "refund" | "entry"}:${string}`;

/** The receipt that must exist, if a lookup or a person is right that a payment was made. */
export interface ExpectedReceipt {
  attemptId: string | null;
  /** The push's id, once a lookup has proven that it was paid. */
  providerRef: string | null;
  /** The id that a person typed. */
  typedId: string | null;
  /** In minor units. There are two if a push's amount had to be rounded, one way or the other. */
  amounts: number[];
  /** The receipt's time is between these two. */
  from: number;
  to: number;
  /** When the shop told us of the push, if it made the push itself. */
  followedAt?: number;
  /** The number that was prompted. */
  phone: string | null;
  /** The receipt will bear the attempt's code. */
  codeTravels: boolean;
  /** A person has said that the receipt which stands for it is its own. */
  confirmedByPerson?: boolean;
}

/** Where money on no order waits. `other` fails the account's `claims` or predates its `since`. `walk_in` is sales. */
export type Suspense = "unmatched" | "other" | "walk_in";

export interface Payment {
  id: string;
  account: string;
  /** The key that it was first booked under. Event ids are derived from this. */
  identity: Key;
  transactionId: string | null;
  providerRef: string | null;
  /** Its keys other than `transactionId` and `providerRef`. */
  moreKeys: Key[] | null;
  amountMinor: bigint;
  currency: string;
  refundedMinor: bigint;
  feeMinor: bigint | null;
  feeCurrency: string | null;
  reference: string | null;
  /** A customer typed the reference. */
  typed: boolean;
  payerPhone: string | null;
  payerName: string | null;
  payerEmail: string | null;
  /**
   * The last three count for nothing. A `paired` receipt is shown as part of the provisional payment that it is paired
   * with, and a `merged` row has turned out to be the same money as another.
   */
  state: "applied" | Suspense | "paired" | "merged" | "voided";
  orderId: string | null;
  orderReference: string | null;
  attemptId: string | null;
  /** Its normalised reference, if no order has that yet. An order that is created with it takes the payment. */
  waitingFor: string | null;
  /** It has no receipt of its own, so its money is in `clearing`. Its `transactionId` was typed, or is its pair's. */
  provisional: boolean;
  /** Set while it is provisional. On a receipt, it is the provisional payment that the receipt is taken to stand for. */
  expected: ExpectedReceipt | null;
  /** Copies of `expected.from` and `expected.to`, for the indexes. */
  expectedFrom: number | null;
  expectedTo: number | null;
  /** A provisional payment and the loose receipt that it is paired with name each other. */
  pairedWith: string | null;
  /** Where a paired receipt goes back to if the pair is undone. */
  pairedFrom: Suspense | null;
  mergedInto: string | null;
  /** A person said that it is none of the payments and attempts that its order had then. */
  another: boolean;
  /** When the pairing job must next look at it. */
  reviewAt: number | null;
  /** A person put it on an order or took it off one, so matching leaves it alone. */
  pinned: boolean;
  /** It reached its order after that had expired, or was due to. */
  late: boolean;
  /** How often it has been taken off an order. */
  unassignments: number;
  source: Source;
  paidAt: number;
  /** No source has given the time, so `paidAt` is our estimate. */
  timeAssumed: boolean;
  /** When the callback came or, for a row of a listing or statement, the provider's time. */
  seenAt: number;
  createdAt: number;
}

export interface Refund {
  id: string;
  account: string;
  paymentId: string;
  /** Null while it is provisional: only an operator has told of it. */
  key: Key | null;
  /** The id that an operator typed for it. */
  entryKey: Key | null;
  transactionId: string | null;
  idempotencyKey: string | null;
  amountMinor: bigint;
  currency: string;
  source: Source;
  refundedAt: number;
  undoneAt: number | null;
  createdAt: number;
}

export type LedgerAccount = `${"provider" | "clearing"}:${string}` | "sales" | "unmatched" | "other" | "owed" | "fees";

/** Only the first four move `provider:{account}`. */
export const POSTING_KINDS = [
  "payment",
  "fee",
  "refund",
  "refund_undone",
  "assignment",
  "unassignment",
  "amendment",
  "provisional_payment",
  "provisional_refund",
  "pairing",
  "correction",
  "void",
] as const;

export interface Posting {
  kind: (typeof POSTING_KINDS)[number];
  debit: LedgerAccount;
  credit: LedgerAccount;
  amountMinor: bigint;
  currency: string;
  paymentId: string | null;
  orderId: string | null;
  postedAt: number;
}

/** Something has stopped working for a whole account. */
export const ACCOUNT_PROBLEM_KINDS = [
  "credentials_refused",
  "calls_failing",
  "payments_not_shown",
  "callbacks_failing",
] as const;
export type AccountProblemKind = (typeof ACCOUNT_PROBLEM_KINDS)[number];

export const CASE_KINDS = [
  "unmatched",
  "excess",
  "short",
  "conflict",
  "ambiguous",
  "corrected",
  "unreadable",
  "wrong_mode",
  "held_notice",
  "amount_unknown",
  "refund_without_payment",
  "refund_exceeds_payment",
  "refund_undone",
  "dispute",
  "unexplained",
  ...ACCOUNT_PROBLEM_KINDS,
  "subscriber_failing",
  "dead_letters",
  "subscriber_missing",
  "restored",
  "held_events",
  "missing_in_ledger",
  "missing_on_statement",
  "amount_differs",
  "repeated_on_statement",
  "unreadable_row",
  "refund_not_booked",
  "statement_overdue",
] as const;
export type CaseKind = (typeof CASE_KINDS)[number];

export interface Case {
  id: string;
  /** What it is about, in a form derived from the facts. There is one case for each subject. */
  subject: string;
  kind: CaseKind;
  state: "open" | "resolved";
  /** How often it has been opened. */
  occurrence: number;
  account: string | null;
  transactionId: string | null;
  paymentId: string | null;
  orderReference: string | null;
  amountMinor: bigint | null;
  currency: string | null;
  detail: string;
  facts: JsonObject | null;
  openedAt: number;
  resolvedAt: number | null;
  /** Null if later evidence closed it. */
  resolvedBy: string | null;
  note: string | null;
}

/** A report in a form that JSON can hold. */
export type StoredReport = Omit<Report, "money" | "fee"> & Record<"money" | "fee", [string, string] | null>;

/** Something that waits for a row to be booked. See `rules/holds.ts`. */
export interface Hold {
  id: string;
  /** The lock key that this row waits under. */
  token: string;
  /** The subject of its case. */
  subject: string;
  account: string;
  /** All the hold's lock keys. It has one row for each. */
  tokens: string[];
  content:
    | {
        type: "report";
        report: StoredReport;
        source: Source;
        seenAt: number;
        history?: boolean | undefined;
      }
    | { type: "hint"; report: StoredReport }
    | { type: "case" };
}

export const EVENT_TYPES = [
  ...ORDER_STATUSES.map((status) => `order.${status}` as const),
  "payment.applied",
  "payment.unapplied",
  "payment.refunded",
  "attempt.failed",
  "case.opened",
  "reconciliation.completed",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export interface StoredEvent {
  id: string;
  type: EventType;
  /** Events of one order are delivered in order. */
  orderId: string | null;
  /** JSON. */
  data: string;
  /** Why its jobs wait for a person: the shop may have had it under another id, before a restore. */
  held: string | null;
  createdAt: number;
}

export const OUTCOMES = [
  "booked",
  "duplicate",
  "failed",
  "pending",
  "ignored",
  "asked",
  "confirmed",
  "held",
  "conflict",
  "alert",
  "wrong_mode",
  "unreadable",
  "no_answer",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One callback as it was received, with credentials cut out, or one lookup's answer. */
export interface Notice {
  account: string;
  source: "callback" | "lookup";
  route: string | null;
  attemptId: string | null;
  contentType: string | null;
  body: string;
  /** The connection's address, after any that forwarding headers gave, comma-separated. */
  addresses: string | null;
  /** Why it was only a hint. `sender`: its credentials were right, but its address is not on the list. */
  doubt: "sender" | "credentials" | null;
  outcome: Outcome;
  detail: string | null;
  paymentId: string | null;
  orderId: string | null;
  /** The case or hint that it waits on. */
  subject: string | null;
  receivedAt: number;
  /** When it stopped waiting on `subject`, or was stored if it never waited. Null while it waits. */
  dealtAt: number | null;
}

export interface Actor {
  name: string;
  note: string | null;
}

/** What a person did, when and why. */
export interface Act {
  actor: string;
  action: string;
  /** What it was done to: an id, reference or name. */
  target: string;
  orderId: string | null;
  note: string | null;
  actedAt: number;
}

/** A job of our own, one for each queue and `key`. Scheduled twice, it keeps the earlier time or, if running, reruns. */
export interface Task {
  queue: string;
  key: string;
  payload: object | null;
  runAt: number;
}
