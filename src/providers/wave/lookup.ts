import type { Reading, Report } from "../../domain/report.ts";
import { DAY, HOUR, MINUTE } from "../../domain/time.ts";
import type { AttemptTerms, Connection, Lookup } from "../provider.ts";
import { PENDING, pendingUntil, requireAbout } from "../shared/answers.ts";
import { NoAnswer } from "../shared/failures.ts";
import { dayPages, readRow } from "./listing.ts";
import { readSession } from "./read.ts";
import type { Settings } from "./settings.ts";

const SESSION_LIFE_MS = 30 * MINUTE;

export const lookup: Lookup<Settings> = {
  scheduleMs: [MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 20 * MINUTE, SESSION_LIFE_MS + MINUTE, HOUR, 6 * HOUR, DAY],
  async ask({ attempt, hint }, account) {
    if (attempt) return attempt.providerRef ? askSession(attempt.providerRef, account) : findSession(attempt, account);
    if (hint?.providerRef) return askSession(hint.providerRef, account);
    return hint && findInListing(hint, account);
  },
};

async function askSession(id: string, { api }: Connection<Settings>): Promise<Report[]> {
  const reply = await api.call({ path: `/v1/checkout/sessions/${encodeURIComponent(id)}` });
  if (reply.status === 404) throw new NoAnswer("Wave knows no such checkout session in this key's wallet.");
  requireAbout(id, reply.success.text("id"));
  return [readSession(reply.success)];
}

/** The start's answer was lost, so only our code can find the session. */
async function findSession(attempt: AttemptTerms, account: Connection<Settings>): Promise<Report[]> {
  const reply = await account.api.call({
    path: "/v1/checkout/sessions/search",
    query: { client_reference: attempt.id },
  });
  const reports = reply.success
    .list("result")
    .map(readSession)
    .filter(({ reference }) => reference === attempt.id);
  if (reports.length > 0) return reports;
  return pendingUntil(SESSION_LIFE_MS, attempt, account.now(), "Wave made no checkout session.");
}

/** A payment to the shop's QR code has no session. A business payment is listed under another id, so it is not found. */
async function findInListing(hint: Report, account: Connection<Settings>): Promise<Reading[] | null> {
  const { transactionId, occurredAt } = hint;
  if (!transactionId || transactionId.startsWith("b2b-")) return null;
  for await (const rows of dayPages(occurredAt ?? account.now(), account.api)) {
    const own = rows.filter((row) => row.looseText("transaction_id") === transactionId);
    if (own.length > 0) return own.flatMap((row) => readRow(row, account.settings));
  }
  return [PENDING];
}
