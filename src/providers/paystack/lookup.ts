import type { Reading, Report } from "../../domain/report.ts";
import { DAY, HOUR, isoTime, MINUTE } from "../../domain/time.ts";
import type { AttemptTerms, Connection, Lookup } from "../provider.ts";
import { requireAbout } from "../shared/answers.ts";
import type { ApiReply } from "../shared/client.ts";
import { readRows } from "../shared/readings.ts";
import { refundPages } from "./listing.ts";
import { readRefund, readTransaction, refundedTransactionId, REVERSED } from "./read.ts";
import type { Settings } from "./settings.ts";

const UNKNOWN_REFERENCE_GRACE_MS = 15 * MINUTE;

export const lookup: Lookup<Settings> = {
  scheduleMs: [MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY],
  async ask({ attempt, hint }, account) {
    const reference = attempt?.providerRef ?? hint?.providerRef;
    const id = hint?.kind === "refunded" ? hint.originalTransactionId : hint?.transactionId;
    if (!reference && !id) return null;

    const path = reference ? `verify/${encodeURIComponent(reference)}` : encodeURIComponent(id ?? "");
    const reply = await account.api.call({ path: `/transaction/${path}` });
    if (isNotFound(reply)) return [notFound(attempt, account.now())];
    const transaction = reply.success.object("data");
    const report = readTransaction(transaction);
    if (reference) requireAbout(reference.toLowerCase(), transaction.text("reference").toLowerCase());
    const mayBeRefunded = hint?.kind === "refunded" || REVERSED.includes(transaction.text("status"));
    return report.kind === "received" && mayBeRefunded ? [report, ...(await refundsOf(report, account))] : [report];
  },
};

function isNotFound({ status, optionalJson }: ApiReply): boolean {
  return (status === 400 || status === 404) && /not found/i.test(optionalJson?.looseText("message") ?? "");
}

function notFound(attempt: AttemptTerms | null, now: number): Report {
  const providerRef = attempt?.providerRef;
  if (!attempt || now - attempt.createdAt < UNKNOWN_REFERENCE_GRACE_MS) return { kind: "pending", providerRef };
  // A shop's own pop-up creates its transaction only when the customer opens it.
  return { kind: "failed", providerRef, reason: "Paystack does not know this reference.", retryable: attempt.followed };
}

async function refundsOf({ transactionId, occurredAt }: Report, { api }: Connection<Settings>): Promise<Reading[]> {
  const readings: Reading[] = [];
  const filter = { transaction: transactionId ?? undefined, from: occurredAt ? isoTime(occurredAt - DAY) : undefined };
  for await (const rows of refundPages(api, filter)) {
    const own = rows.filter((row) => refundedTransactionId(row) === transactionId);
    readings.push(...readRows(own, "id", readRefund));
  }
  return readings;
}
