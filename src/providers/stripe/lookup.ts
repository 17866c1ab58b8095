import type { Reading, Report } from "../../domain/report.ts";
import { DAY, HOUR, MINUTE } from "../../domain/time.ts";
import type { Lookup } from "../provider.ts";
import { lostStart, requireAbout } from "../shared/answers.ts";
import type { Api, ApiCall } from "../shared/client.ts";
import { NoAnswer } from "../shared/failures.ts";
import type { Fields } from "../shared/fields.ts";
import { invoiceReference, isPaidByInvoice } from "./invoices.ts";
import {
  intentIdIn,
  readDispute,
  readIntent,
  readRefund,
  readSession,
  sessionReference,
  WITH_BALANCE_ROW,
  WITH_FEE,
} from "./objects.ts";
import type { Settings } from "./settings.ts";

// A session expires after a day. A bank debit can then be `processing` for two weeks.
const DAILY = Array.from({ length: 15 }, (_, index) => (index + 1) * DAY + 5 * MINUTE);

export const lookup: Lookup<Settings> = {
  scheduleMs: [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, ...DAILY],
  async ask({ attempt, hint }, account) {
    const { api } = account;
    if (hint?.kind === "refunded") return hint.transactionId ? askRefundOrDispute(hint.transactionId, api) : null;
    const id = attempt?.providerRef ?? hint?.providerRef;
    if (!id) return attempt && lostStart(attempt, account.now());
    const readings = await askPayment(id, api);
    // Where the start's answer was lost, only Stripe's own record of our code ties the hint's object to the attempt.
    const isForeign = (reading: Reading): boolean => reading.kind !== "alert" && reading.reference !== attempt?.id;
    return attempt && !attempt.providerRef && readings.some(isForeign) ? null : readings;
  },
};

async function askPayment(id: string, api: Api): Promise<Reading[]> {
  if (id.startsWith("cs_")) return askSession(id, api);
  if (!id.startsWith("in_")) return [await askIntent(id, api)];
  const reference = invoiceReference(await retrieve(api, "invoices", id));
  return askInvoicePayments(id, { providerRef: id, reference }, api);
}

async function askSession(id: string, api: Api): Promise<Reading[]> {
  const session = await retrieve(api, "checkout/sessions", id, { "expand[]": "payment_intent" });
  const own = { providerRef: id, reference: sessionReference(session) };
  if (isPaidByInvoice(session)) return askInvoicePayments(session.text("invoice"), own, api);
  const readings = readSession(session);
  const [report] = readings;
  if (!report?.transactionId || session.looseText("status") !== "complete") return readings;
  // The customer is done. Only the intent knows how a delayed payment ended, or how much of a hold was captured.
  const intent = session.child("payment_intent");
  const isPaidInFull = intent.looseText("amount_received") === intent.looseText("amount");
  if (report.kind !== "pending" && isPaidInFull) return readings;
  return [{ ...(await askIntent(report.transactionId, api)), ...own }];
}

/** `own` is what the session or the invoice knows, and the intent does not. */
async function askInvoicePayments(
  invoice: string,
  own: { providerRef: string; reference: string | null },
  api: Api,
): Promise<Report[]> {
  const query = { invoice, status: "paid", limit: "100" };
  const rows = (await api.call({ path: "/v1/invoice_payments", query })).success.list("data");
  const ids = rows.flatMap((row) => intentIdIn(row.child("payment")) ?? []);
  const reports: Report[] = [];
  for (const id of ids) {
    // `providerRef` is a key, so several payments of one invoice cannot share it.
    const providerRef = ids.length === 1 ? own.providerRef : id;
    reports.push({ ...(await askIntent(id, api)), providerRef, reference: own.reference });
  }
  return reports;
}

async function askIntent(id: string, api: Api): Promise<Report> {
  return readIntent(await retrieve(api, "payment_intents", id, { "expand[]": WITH_FEE }));
}

async function askRefundOrDispute(id: string, api: Api): Promise<Reading[]> {
  if (/^d[pu]_/.test(id)) return readDispute(await retrieve(api, "disputes", id));
  return readRefund(await retrieve(api, "refunds", id, { "expand[]": WITH_BALANCE_ROW }));
}

async function retrieve(api: Api, resource: string, id: string, query?: ApiCall["query"]): Promise<Fields> {
  const reply = await api.call({ path: `/v1/${resource}/${encodeURIComponent(id)}`, query });
  if (reply.status === 404) throw new NoAnswer("Stripe knows no such id in this key's account and mode.");
  requireAbout(id, reply.success.text("id"));
  return reply.success;
}
