// As shapes.ts, for the overview, the search, the stories, acts and keys.
import { z } from "zod";
import { CASE_KINDS } from "../domain/records.ts";
import { ROLE_NAMES } from "../domain/roles.ts";
import { MATCHES } from "../store/reports/search.ts";
import {
  REASONS,
  type OrderStory,
  type OverviewView,
  type PaymentStory,
  type SearchView,
  type Suggestion,
} from "../reports/views.ts";
import type { ActView } from "../operations/acts.ts";
import type { KeyView } from "../operations/keys.ts";
import * as shapes from "./shapes.ts";
import { amount, maybe, text, time } from "./shapes.ts";

const day = text.meta({ format: "date" });
const order = shapes.order.omit({ payments: true, attempts: true });

export const act = z.object({
  id: text,
  actor: text,
  action: text,
  target: text,
  order: maybe,
  note: maybe,
  actedAt: time,
}) satisfies z.ZodType<ActView>;

export const key = z.object({
  name: text,
  role: z.enum(ROLE_NAMES),
  createdAt: time,
  createdBy: text,
  revokedAt: time.nullable(),
}) satisfies z.ZodType<KeyView>;

const counts = z.object({
  payments: z.int(),
  callbacks: z.int(),
  duplicates: z.int(),
  rejected: z.int(),
  recoveredByLookup: z.int(),
  recoveredBySweep: z.int(),
  recoveredByStatement: z.int(),
});

export const overview = z.object({
  mode: z.enum(["test", "live"]),
  now: time,
  days: z
    .object({ day, account: text, currency: text, payments: z.int(), received: amount, refunded: amount, fees: amount })
    .array(),
  provisional: z.object({ account: text, currency: text, amount }).array(),
  counts,
  accounts: z
    .object({
      name: text,
      provider: text,
      timezone: text,
      firstDay: day,
      today: day,
      retired: z.boolean(),
      lastCallbackAt: time.nullable(),
      lastPaymentAt: time.nullable(),
      sweeps: z.boolean(),
      lastSweepAt: time.nullable(),
      pausedUntil: time.nullable(),
      credentialsRefused: z.boolean(),
      rejections: shapes.rejection.array(),
      counts,
    })
    .array(),
  attention: z.object({
    cases: z.object({ kind: z.enum(CASE_KINDS), count: z.int() }).array(),
    deadLetters: z.object({ subscriber: text, count: z.int() }).array(),
  }),
}) satisfies z.ZodType<OverviewView>;

const matched = z.enum(MATCHES).array();

export const search = z.object({
  payments: shapes.payment.extend({ matched }).array(),
  orders: order.extend({ matched }).array(),
  hasMore: z.boolean(),
}) satisfies z.ZodType<SearchView>;

const entry = z.object({ at: time });
const story = z.object({
  entries: z
    .union([
      entry.extend({ type: z.literal("created") }),
      entry.extend({ type: z.literal("attempt"), attempt: shapes.attempt }),
      entry.extend({ type: z.enum(["callback", "lookup"]), notice: shapes.notice }),
      entry.extend({ type: z.literal("payment"), payment: shapes.payment }),
      entry.extend({ type: z.enum(["refund", "refund_undone"]), refund: shapes.refund }),
      entry.extend({ type: z.literal("posting"), posting: shapes.posting }),
      entry.extend({ type: z.enum(["case_opened", "case_resolved"]), case: shapes.openedCase }),
      entry.extend({ type: z.literal("act"), act }),
      entry.extend({ type: z.literal("event"), event: shapes.event.pick({ id: true, type: true }) }),
      entry.extend({ type: z.literal("delivery"), job: shapes.job }),
    ])
    .array(),
  truncated: z.boolean(),
});

export const orderStory = story.extend({ order }) satisfies z.ZodType<OrderStory>;
export const paymentStory = story.extend({ payment: shapes.payment }) satisfies z.ZodType<PaymentStory>;
export const suggestion = z.object({ order, reasons: z.enum(REASONS).array() }) satisfies z.ZodType<Suggestion>;
