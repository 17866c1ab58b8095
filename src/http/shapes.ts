// The answers' shapes, for the OpenAPI document. The compiler holds each to the type that the code gives.
import { z } from "zod";
import type { SimilarRecords } from "../domain/errors.ts";
import {
  CASE_KINDS,
  EVENT_TYPES,
  ORDER_STATUSES,
  OUTCOMES,
  POSTING_KINDS,
  type JsonObject,
} from "../domain/records.ts";
import { RECEIPT_STATES, type AttemptView, type CaseView, type PaymentView, type RefundView } from "../domain/views.ts";
import { LISTED_STATES } from "../store/records/payments.ts";
import { JOB_STATES } from "../store/tables.ts";
import type { JobView } from "../operations/jobs.ts";
import type { BalanceView, PostingView } from "../operations/ledger.ts";
import type { NoticeView, RejectionView } from "../operations/notices.ts";
import type { OrderView } from "../operations/order-lists.ts";
import type { SubscriberView } from "../operations/subscribers.ts";

export const text = z.string();
export const maybe = text.nullable();
export const amount = text.regex(/^-?\d+(\.\d+)?$/);
export const time = text.meta({ format: "date-time" });
const object = z.record(text, z.unknown()) as z.ZodType<JsonObject>;
const source = z.enum(["callback", "lookup", "listing", "statement", "operator"]);
const receipt = z.enum(RECEIPT_STATES);

export function page(item: z.ZodType): z.ZodType {
  return z.object({ data: z.array(item), next: maybe, hasMore: z.boolean() });
}

export const payment = z.object({
  id: text,
  account: text,
  transactionId: maybe,
  providerRef: maybe,
  amount,
  amountRefunded: amount,
  fee: amount.nullable(),
  feeCurrency: maybe,
  currency: text,
  reference: maybe,
  payer: z.object({ phone: maybe, name: maybe, email: maybe }).nullable(),
  paidAt: time,
  order: maybe,
  attempt: maybe,
  state: z.enum([...LISTED_STATES, "paired"]),
  receipt,
  pairedWith: maybe,
  late: z.boolean(),
  source,
}) satisfies z.ZodType<PaymentView>;

export const refund = z.object({
  id: text,
  payment: text,
  transactionId: maybe,
  amount,
  currency: text,
  source,
  receipt,
  refundedAt: time,
  undoneAt: time.nullable(),
}) satisfies z.ZodType<RefundView>;

export const attempt = z.object({
  id: text,
  order: text,
  account: text,
  status: z.enum(["pending", "succeeded", "failed", "unknown"]),
  amount,
  currency: text,
  phone: maybe,
  providerRef: maybe,
  redirectUrl: maybe,
  prompt: maybe,
  qrCode: maybe,
  failure: z
    .object({
      code: z.enum(["provider_refused", "provider_unavailable", "invalid_configuration", "payment_failed"]),
      reason: text,
    })
    .nullable(),
  createdAt: time,
}) satisfies z.ZodType<AttemptView>;

export const order = z.object({
  reference: text,
  status: z.enum(ORDER_STATUSES),
  version: z.int(),
  amount: amount.nullable(),
  amountPaid: amount,
  amountRefunded: amount,
  currency: text,
  late: z.boolean(),
  expiresAt: time.nullable(),
  metadata: object.nullable(),
  createdAt: time,
  payments: z.array(payment),
  attempts: z.array(attempt),
}) satisfies z.ZodType<OrderView>;

export const balance = z.object({
  ledgerAccount: text,
  currency: text,
  balance: amount,
}) satisfies z.ZodType<BalanceView>;

export const posting = z.object({
  id: text,
  kind: z.enum(POSTING_KINDS),
  debit: text,
  credit: text,
  amount,
  currency: text,
  payment: maybe,
  order: maybe,
  postedAt: time,
}) satisfies z.ZodType<PostingView>;

export const event = z.object({
  id: text,
  type: z.enum(EVENT_TYPES),
  timestamp: time,
  data: object,
  held: text.optional(),
});

export const openedCase = z.object({
  id: text,
  kind: z.enum(CASE_KINDS),
  state: z.enum(["open", "resolved"]),
  account: maybe,
  transactionId: maybe,
  payment: maybe,
  order: maybe,
  amount: amount.nullable(),
  currency: maybe,
  detail: text,
  facts: object.nullable(),
  openedAt: time,
  resolvedAt: time.nullable(),
  resolvedBy: maybe,
  note: maybe,
}) satisfies z.ZodType<CaseView>;

export const job = z.object({
  id: text,
  state: z.enum(JOB_STATES),
  subscriber: text,
  event: z.object({ id: text, type: z.enum(EVENT_TYPES) }),
  order: maybe,
  tries: z.int(),
  nextTryAt: time.nullable(),
  held: maybe,
  errors: z.array(z.object({ at: time, message: text })),
  createdAt: time,
  finishedAt: time.nullable(),
}) satisfies z.ZodType<JobView>;

export const subscriber = z.object({
  name: text,
  events: z.array(z.enum(EVENT_TYPES)).nullable(),
  configured: z.boolean(),
}) satisfies z.ZodType<SubscriberView>;

export const notice = z.object({
  id: text,
  account: text,
  source: z.enum(["callback", "lookup"]),
  route: maybe,
  outcome: z.enum(OUTCOMES),
  detail: maybe,
  attempt: maybe,
  payment: maybe,
  body: text,
  receivedAt: time,
  dealtAt: time.nullable(),
}) satisfies z.ZodType<NoticeView>;

export const rejection = z.object({
  account: text,
  reason: text,
  address: maybe,
  bytes: z.int(),
  rejectedAt: time,
}) satisfies z.ZodType<RejectionView>;

export const count = z.object({ count: z.int() });

const similarRecords = z.object({
  payments: z.array(payment),
  attempts: z.array(attempt),
  refunds: z.array(refund),
}) satisfies z.ZodType<SimilarRecords>;

export const problem = z.object({
  type: text,
  title: text,
  status: z.int(),
  code: text,
  detail: text,
  remedy: text.optional(),
  field: text.optional(),
  records: similarRecords.optional().meta({ description: "With may_be_booked: what the entry may repeat." }),
});
