// The shape of every answer and event. Each export is one named schema of the OpenAPI document, and views.ts derives
// the TypeScript types from them. Only that document loads this file: elsewhere, import it with `import type`.
import { z } from "zod";
import type { SimilarRecords } from "../domain/errors.ts";
import {
  DAY_STATES,
  GAP_KINDS,
  type CalendarView,
  type GapView,
  type ReconciliationSummary as ReconciliationSummaryView,
} from "../domain/reconciliations.ts";
import {
  ACCOUNT_PROBLEM_KINDS,
  CASE_KINDS,
  EVENT_TYPES,
  ORDER_STATUSES,
  OUTCOMES,
  POSTING_KINDS,
  type EventType,
  type JsonObject,
} from "../domain/records.ts";
import { ROLE_NAMES } from "../domain/roles.ts";
import type * as domain from "../domain/views.ts";
import { RECEIPT_STATES } from "../domain/views.ts";
import { LISTED_STATES } from "../store/records/payments.ts";
import { MATCHES } from "../store/reports/search.ts";
import { JOB_STATES } from "../store/tables.ts";

const text = z.string();
const textOrNull = text.nullable();
const amount = text.regex(/^-?\d+(\.\d+)?$/);
const time = text.meta({ format: "date-time" });
const date = text.meta({ format: "date" });
const jsonObject = z.record(text, z.unknown()) as z.ZodType<JsonObject>;
const source = z.enum(["callback", "lookup", "listing", "statement", "operator"]);
const receipt = z.enum(RECEIPT_STATES);
const caseState = z.enum(["open", "resolved"]);
const eventName = z.object({ id: text, type: z.enum(EVENT_TYPES) });
const matches = z.object({ matched: z.enum(MATCHES).array() });

function page<Item>(item: z.ZodType<Item>): z.ZodType<{ data: Item[]; next: string | null; hasMore: boolean }> {
  return z.object({ data: item.array(), next: textOrNull, hasMore: z.boolean() });
}

export const Payment: z.ZodType<domain.PaymentView> = z.object({
  id: text,
  account: text,
  transactionId: textOrNull,
  providerRef: textOrNull,
  amount,
  amountRefunded: amount,
  fee: amount.nullable(),
  feeCurrency: textOrNull,
  currency: text,
  reference: textOrNull,
  payer: z.object({ phone: textOrNull, name: textOrNull, email: textOrNull }).nullable(),
  paidAt: time,
  order: textOrNull,
  attempt: textOrNull,
  state: z.enum([...LISTED_STATES, "paired"]),
  receipt,
  pairedWith: textOrNull,
  late: z.boolean(),
  source,
});

export const Refund: z.ZodType<domain.RefundView> = z.object({
  id: text,
  payment: text,
  transactionId: textOrNull,
  amount,
  currency: text,
  source,
  receipt,
  refundedAt: time,
  undoneAt: time.nullable(),
});

export const PaymentWithRefunds = Payment.and(z.object({ refunds: Refund.array() }));

export const Attempt: z.ZodType<domain.AttemptView> = z.object({
  id: text,
  order: text,
  account: text,
  status: z.enum(["pending", "succeeded", "failed", "unknown"]),
  amount,
  currency: text,
  phone: textOrNull,
  providerRef: textOrNull,
  redirectUrl: textOrNull,
  prompt: textOrNull,
  qrCode: textOrNull,
  failure: z
    .object({
      code: z.enum(["provider_refused", "provider_unavailable", "invalid_configuration", "payment_failed"]),
      reason: text,
    })
    .nullable(),
  createdAt: time,
});

export const OrderSummary: z.ZodType<domain.OrderSummary> = z.object({
  reference: text,
  status: z.enum(ORDER_STATUSES),
  version: z.int(),
  amount: amount.nullable(),
  amountPaid: amount,
  amountRefunded: amount,
  currency: text,
  late: z.boolean(),
  expiresAt: time.nullable(),
  metadata: jsonObject.nullable(),
  createdAt: time,
});

export const Order = OrderSummary.and(z.object({ payments: Payment.array(), attempts: Attempt.array() }));

export const Case: z.ZodType<domain.CaseView> = z.object({
  id: text,
  kind: z.enum(CASE_KINDS),
  state: caseState,
  account: textOrNull,
  transactionId: textOrNull,
  payment: textOrNull,
  order: textOrNull,
  amount: amount.nullable(),
  currency: textOrNull,
  detail: text,
  facts: jsonObject.nullable(),
  openedAt: time,
  resolvedAt: time.nullable(),
  resolvedBy: textOrNull,
  note: textOrNull,
});

export const Balance = z.object({
  ledgerAccount: text,
  currency: text,
  /** A debit balance is positive. */
  balance: amount,
});

export const Posting = z.object({
  id: text,
  kind: z.enum(POSTING_KINDS),
  debit: text,
  credit: text,
  amount,
  currency: text,
  payment: textOrNull,
  order: textOrNull,
  postedAt: time,
});

export const Job = z.object({
  id: text,
  state: z.enum(JOB_STATES),
  subscriber: text,
  event: eventName,
  order: textOrNull,
  tries: z.int(),
  /** Null unless the job is queued and is not waiting for an earlier job of its order. */
  nextTryAt: time.nullable(),
  /** Why its event was held after a restore. */
  held: textOrNull,
  errors: z.object({ at: time, message: text }).array(),
  createdAt: time,
  finishedAt: time.nullable(),
});

export const Subscriber = z.object({
  name: text,
  /** Null means every event. */
  events: z.enum(EVENT_TYPES).array().nullable(),
  /** Whether this node has its handler or URL. */
  configured: z.boolean(),
});

export const Notice = z.object({
  id: text,
  account: text,
  source: z.enum(["callback", "lookup"]),
  route: textOrNull,
  outcome: z.enum(OUTCOMES),
  detail: textOrNull,
  attempt: textOrNull,
  payment: textOrNull,
  /** With credentials removed. */
  body: text,
  receivedAt: time,
  dealtAt: time.nullable(),
});

export const Rejection = z.object({
  account: text,
  reason: text,
  address: textOrNull,
  bytes: z.int(),
  rejectedAt: time,
});

export const Act = z.object({
  id: text,
  /** A key's name, or the name that the library or a command was given. */
  actor: text,
  /** Such as `payment.assign`. */
  action: text,
  /** The id, reference or name of what was acted on. */
  target: text,
  order: textOrNull,
  note: textOrNull,
  actedAt: time,
});

export const Key = z.object({
  /** Acts made with the key are recorded under this name. */
  name: text,
  role: z.enum(ROLE_NAMES),
  createdAt: time,
  createdBy: text,
  revokedAt: time.nullable(),
});

export const NewKey = Key.extend({ key: text });

export const Count = z.object({ count: z.int() });

const sums = z.object({ count: z.int(), payments: amount, fees: amount, refunds: amount });

export const ReconciliationSummary: z.ZodType<ReconciliationSummaryView> = z.object({
  id: textOrNull,
  account: text,
  source: z.enum(["file", "listing"]),
  layout: textOrNull,
  from: time.nullable(),
  to: time.nullable(),
  matched: z.int(),
  linked: z.int(),
  gapCount: z.int(),
  gapCounts: z.record(z.enum(GAP_KINDS), z.int()),
  totals: z.object({ currency: text, statement: sums, ledger: sums }).array(),
  booked: z
    .object({
      payments: z.int(),
      fees: z.int(),
      refunds: z.int(),
      heldBack: z.int(),
      totals: sums.extend({ currency: text }).array(),
    })
    .nullable(),
  warnings: text.array(),
  by: textOrNull,
  note: textOrNull,
  createdAt: time,
});

const side = z.object({
  amount: amount.nullable(),
  currency: textOrNull,
  reference: textOrNull,
  time: time.nullable(),
});

export const Gap: z.ZodType<GapView> = z.object({
  kind: z.enum(GAP_KINDS),
  transactionId: textOrNull,
  detail: text,
  statement: side.extend({ line: z.int().nullable() }).nullable(),
  ledger: side.extend({ payment: text }).nullable(),
  case: z.object({ id: text, state: caseState }).nullable(),
});

export const Reconciliation = ReconciliationSummary.and(
  z.object({
    /** The first 10,000. After a repair, only those that remain. */
    gaps: Gap.array(),
  }),
);

export const Calendar: z.ZodType<CalendarView> = z.object({
  account: text,
  timezone: text,
  month: text,
  hasListing: z.boolean(),
  takesFiles: z.boolean(),
  days: z
    .object({ date, state: z.enum(DAY_STATES), payments: z.int(), openCases: z.int(), reconciliation: textOrNull })
    .array(),
});

export const Download = z
  .custom<{
    filename: string;
    contentType: string;
    /** Rows are read from the database only as fast as this is consumed. */
    body: AsyncIterable<Uint8Array>;
  }>()
  .meta({ type: "string", format: "binary" });

/** What the provider reported on one day, in the account's time zone. */
export const DayTotals = z.object({
  day: date,
  account: text,
  currency: text,
  payments: z.int(),
  received: amount,
  /** Less the refunds that were undone, so it can be negative. */
  refunded: amount,
  fees: amount,
});

export const Counts = z.object({
  payments: z.int(),
  callbacks: z.int(),
  /** Callbacks about money that was booked already. */
  duplicates: z.int(),
  /** Callbacks that failed authentication: forgeries, or a mistyped secret. */
  rejected: z.int(),
  /** Payments that no callback had reported, by what found them. */
  recoveredByLookup: z.int(),
  recoveredBySweep: z.int(),
  recoveredByStatement: z.int(),
});

export const AccountHealth = z.object({
  name: text,
  /** The provider's id, such as `mpesa`. */
  provider: text,
  timezone: text,
  /** The period runs from `firstDay` to `today`, in the account's time zone. */
  firstDay: date,
  today: date,
  retired: z.boolean(),
  lastCallbackAt: time.nullable(),
  lastPaymentAt: time.nullable(),
  /** Whether its provider has a listing that can be swept. */
  sweeps: z.boolean(),
  lastSweepAt: time.nullable(),
  /** No lookup or listing call is made before this: the provider is down, or its rate limit is used up. */
  pausedUntil: time.nullable(),
  credentialsRefused: z.boolean(),
  /** What has failed and has not worked since. Empty for a healthy account. Resolving a case does not change it. */
  problems: z.object({ kind: z.enum(ACCOUNT_PROBLEM_KINDS), since: time, detail: text }).array(),
  /** The last few within the period, newest first. */
  rejections: Rejection.array(),
  counts: Counts,
});

export const Overview = z.object({
  mode: z.enum(["test", "live"]),
  now: time,
  /** Oldest first. A day on which nothing was booked is left out. */
  days: DayTotals.array(),
  /**
   * Provisional payments that still have no receipt, less provisional refunds, whatever the period. None of it is in
   * `days`. A sum can be negative, and a sum of zero is left out.
   */
  provisional: z.object({ account: text, currency: text, amount }).array(),
  /** Over the period, for all accounts. */
  counts: Counts,
  accounts: AccountHealth.array(),
  /** What waits for a person now, whatever the period. */
  attention: z.object({
    cases: z.object({ kind: z.enum(CASE_KINDS), count: z.int() }).array(),
    deadLetters: z.object({ subscriber: text, count: z.int() }).array(),
  }),
});

/** Matches by receipt or reference come first, then by phone number, then by amount; the newest first within each. */
export const SearchResult = z.object({
  payments: Payment.and(matches).array(),
  orders: OrderSummary.and(matches).array(),
  /** More payments or orders match than the limit allows. */
  hasMore: z.boolean(),
});

export const StoryEntry = z.union([
  z.object({ at: time, type: z.literal("created") }),
  z.object({ at: time, type: z.literal("attempt"), attempt: Attempt }),
  z.object({ at: time, type: z.enum(["callback", "lookup"]), notice: Notice }),
  z.object({ at: time, type: z.literal("payment"), payment: Payment }),
  z.object({ at: time, type: z.enum(["refund", "refund_undone"]), refund: Refund }),
  z.object({ at: time, type: z.literal("posting"), posting: Posting }),
  z.object({ at: time, type: z.enum(["case_opened", "case_resolved"]), case: Case }),
  z.object({ at: time, type: z.literal("act"), act: Act }),
  z.object({ at: time, type: z.literal("event"), event: eventName }),
  z.object({ at: time, type: z.literal("delivery"), job: Job }),
]);

const story = z.object({
  /** Oldest first. Callbacks, lookups and deliveries are kept for a week after they are dealt with. */
  entries: StoryEntry.array(),
  /** True if older entries were left out. */
  truncated: z.boolean(),
});
export const OrderStory = story.extend({ order: OrderSummary });
export const PaymentStory = story.extend({ payment: Payment });

/** An order that an unmatched payment may be for. */
export const Suggestion = z.object({
  order: OrderSummary,
  reasons: z.enum(["same_reference", "similar_reference", "same_phone", "same_amount", "near_in_time"]).array(),
});

const orderChange = z.object({ order: OrderSummary });
const moneyChange = z.object({ payment: Payment, order: OrderSummary, amount });
const EVENT_DATA: { [Type in EventType]: z.ZodType<domain.EventData[Type]> } = {
  "order.open": orderChange,
  "order.pending": orderChange,
  "order.partially_paid": orderChange,
  "order.paid": orderChange,
  "order.refunded": orderChange,
  "order.expired": orderChange,
  "order.cancelled": orderChange,
  "payment.applied": moneyChange,
  "payment.unapplied": moneyChange,
  "payment.refunded": moneyChange,
  "attempt.failed": z.object({ attempt: Attempt, order: OrderSummary }),
  "case.opened": z.object({ case: Case }),
  "reconciliation.completed": z.object({ reconciliation: ReconciliationSummary }),
};

export const Event = z.union(
  EVENT_TYPES.map((type) =>
    z.object({ id: text, type: z.literal(type), timestamp: time, data: EVENT_DATA[type] as z.ZodType }),
  ),
);

const held = z.object({
  /** Set if the shop may have had this event under another id before a restore. Do not act on it until it is released. */
  held: text.optional(),
});
export const EventPage = z.object({
  data: (Event as z.ZodType<domain.PaidOnceEvent>).and(held).array(),
  next: text,
  hasMore: z.boolean(),
});

export const ActPage = page(Act);
export const BalancePage = page(Balance);
export const CalendarPage = page(Calendar);
export const CasePage = page(Case);
export const GapPage = page(Gap);
export const JobPage = page(Job);
export const KeyPage = page(Key);
export const NoticePage = page(Notice);
export const OrderPage = page(Order);
export const PaymentPage = page(Payment);
export const PostingPage = page(Posting);
export const ReconciliationPage = page(ReconciliationSummary);
export const RejectionPage = page(Rejection);
export const SubscriberPage = page(Subscriber);
export const SuggestionPage = page(Suggestion);

const similarRecords: z.ZodType<SimilarRecords> = z.object({
  payments: Payment.array(),
  attempts: Attempt.array(),
  refunds: Refund.array(),
});

export const Problem = z.object({
  type: text,
  title: text,
  status: z.int(),
  code: text,
  detail: text,
  remedy: text.optional(),
  field: text.optional(),
  records: similarRecords.optional().meta({ description: "With may_be_booked: what the entry may repeat." }),
});
