import type { Reading, Report } from "../../domain/report.ts";
import { DAY, HOUR, MINUTE } from "../../domain/time.ts";
import type { Lookup } from "../provider.ts";
import { lostStart, requireAbout } from "../shared/answers.ts";
import type { Api, ApiCall } from "../shared/client.ts";
import { NoAnswer } from "../shared/failures.ts";
import type { Fields } from "../shared/fields.ts";
import { readDispute, readIntent, readRefund, readSession, WITH_FEE } from "./objects.ts";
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
    const reports = id.startsWith("cs_") ? await askSession(id, api) : [await askIntent(id, api)];
    // Where the start's answer was lost, only Stripe's own record of our code ties the hint's object to the attempt.
    const isForeign = attempt && !attempt.providerRef && reports.some(({ reference }) => reference !== attempt.id);
    return isForeign ? null : reports;
  },
};

async function askSession(id: string, api: Api): Promise<Report[]> {
  const session = await retrieve(api, "checkout/sessions", id);
  const reports = readSession(session);
  const [report] = reports;
  if (report?.kind !== "pending" || !report.transactionId || session.looseText("status") !== "complete") return reports;
  // The customer is done, and only the intent knows how the delayed payment ended.
  return [{ ...(await askIntent(report.transactionId, api)), providerRef: id, reference: report.reference }];
}

async function askIntent(id: string, api: Api): Promise<Report> {
  return readIntent(await retrieve(api, "payment_intents", id, { "expand[]": WITH_FEE }));
}

async function askRefundOrDispute(id: string, api: Api): Promise<Reading[]> {
  const isDispute = /^d[pu]_/.test(id);
  return isDispute ? readDispute(await retrieve(api, "disputes", id)) : readRefund(await retrieve(api, "refunds", id));
}

async function retrieve(api: Api, resource: string, id: string, query?: ApiCall["query"]): Promise<Fields> {
  const reply = await api.call({ path: `/v1/${resource}/${encodeURIComponent(id)}`, query });
  if (reply.status === 404) throw new NoAnswer("Stripe knows no such id in this key's account and mode.");
  requireAbout(id, reply.success.text("id"));
  return reply.success;
}
