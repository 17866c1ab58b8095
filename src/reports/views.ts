// Stored rows as callers see them. The views that events also carry are in domain/views.ts.
import type { z } from "zod";
import type { App } from "../app.ts";
import { formatAmount } from "../domain/money.ts";
import type { Notice } from "../domain/records.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import type { Delivery } from "../store/jobs/deliveries.ts";
import type { JobError } from "../store/jobs/job-claims.ts";
import { storedAccounts } from "../store/records/accounts.ts";
import type { NumberedAct } from "../store/records/acts.ts";
import { listRejections } from "../store/records/notices.ts";
import type { NumberedPosting } from "../store/reports/ledger.ts";
import type * as schemas from "./schemas.ts";

export type SchemaName = keyof typeof schemas;
export type View<Name extends SchemaName> = z.output<(typeof schemas)[Name]>;

export type AccountHealth = View<"AccountHealth">;
export type ActView = View<"Act">;
export type Counts = View<"Counts">;
export type DayView = View<"DayTotals">;
export type JobView = View<"Job">;
export type KeyView = View<"Key">;
export type OrderStory = View<"OrderStory">;
export type OrderView = View<"Order">;
export type OverviewView = View<"Overview">;
export type PaymentStory = View<"PaymentStory">;
export type Reason = Suggestion["reasons"][number];
export type ReconciliationView = View<"Reconciliation">;
export type SearchView = View<"SearchResult">;
export type StoryEntry = View<"StoryEntry">;
export type Suggestion = View<"Suggestion">;
export type { Match } from "../store/reports/search.ts";

// A body can be a mebibyte, and a page has up to a thousand.
const MAX_BODY_SHOWN = 8192;

export function actView({ sequence, actor, action, target, orderReference, note, actedAt }: NumberedAct): ActView {
  return { id: String(sequence), actor, action, target, order: orderReference, note, actedAt: isoTime(actedAt) };
}

export function jobView(job: Delivery): JobView {
  return {
    id: String(job.id),
    state: job.state,
    subscriber: job.subscriber,
    event: { id: job.eventId, type: job.eventType },
    order: job.orderReference,
    tries: job.tries,
    nextTryAt: job.state === "queued" ? optionalIsoTime(job.runAt) : null,
    held: job.held,
    errors: JSON.parse(job.errors ?? "[]") as JobError[],
    createdAt: isoTime(job.createdAt),
    finishedAt: optionalIsoTime(job.finishedAt),
  };
}

export async function latestRejections({ engine, intake }: App): Promise<View<"Rejection">[]> {
  await intake.rejections.flush();
  const rows = await listRejections(engine.store);
  return rows.map(({ slot, rejectedAt, ...rest }) => ({ ...rest, rejectedAt: isoTime(rejectedAt) }));
}

export function noticeView(notice: Notice & { sequence: number }): View<"Notice"> {
  return {
    id: String(notice.sequence),
    account: notice.account,
    source: notice.source,
    route: notice.route,
    outcome: notice.outcome,
    detail: notice.detail,
    attempt: notice.attemptId,
    payment: notice.paymentId,
    body: notice.body.slice(0, MAX_BODY_SHOWN),
    receivedAt: isoTime(notice.receivedAt),
    dealtAt: optionalIsoTime(notice.dealtAt),
  };
}

/** Postings are never rewritten, so the ledger accounts of a renamed account get its new name when they are shown. */
export async function ledgerNames({ engine }: App): Promise<(stored: string) => string> {
  const names = new Map<string, string>(
    (await storedAccounts(engine.store.read)).flatMap(({ origin, name }) =>
      ["provider", "clearing"].map((kind) => [`${kind}:${origin}`, `${kind}:${name}`] as const),
    ),
  );
  return (stored) => names.get(stored) ?? stored;
}

export function postingView(posting: NumberedPosting, nameOf: (stored: string) => string): View<"Posting"> {
  return {
    id: String(posting.sequence),
    kind: posting.kind,
    debit: nameOf(posting.debit),
    credit: nameOf(posting.credit),
    amount: formatAmount(posting.amountMinor, posting.currency),
    currency: posting.currency,
    payment: posting.paymentId,
    order: posting.orderReference,
    postedAt: isoTime(posting.postedAt),
  };
}
