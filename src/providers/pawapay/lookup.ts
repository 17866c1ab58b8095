import {
  confirmed,
  HOUR,
  MINUTE,
  PENDING,
  pendingUntil,
  requireAbout,
  schedule,
  type Api,
  type Fields,
  type Lookup,
} from "../public.ts";
import { moneyOf, readDeposit, readRefund } from "./read.ts";
import type { Settings } from "./settings.ts";

/** A payment page lasts about a quarter of an hour, and makes its deposit only when the customer pays. */
const PAGE_OVER_MS = HOUR;
/** pawaPay's own advice: before this, a deposit that it does not know may still appear. */
const PROMPT_OVER_MS = 15 * MINUTE;

export const lookup: Lookup<Settings> = {
  // pawaPay can take days to resolve `IN_RECONCILIATION`.
  scheduleMs: schedule([1, 2, 5, 15], 1, 7 * 24),
  async ask({ attempt, hint }, account) {
    if (hint?.kind === "refunded" && hint.transactionId) {
      const refund = await fetchRecord("refund", hint.transactionId, account.api);
      const reports = refund ? readRefund(refund) : [];
      return reports.length > 0 ? reports : [PENDING];
    }

    const id = hint?.transactionId ?? attempt?.providerRef;
    if (!id) return null;
    const own = attempt?.providerRef?.toLowerCase() === id.toLowerCase() ? attempt : null;
    const deposit = await fetchRecord("deposit", id, account.api);
    if (deposit) {
      return confirmed({ ...readDeposit(deposit), providerRef: own?.providerRef ?? id }, () => moneyOf(deposit));
    }
    if (!own) return [PENDING];
    const overMs = own.phone && !own.followed ? PROMPT_OVER_MS : PAGE_OVER_MS;
    return pendingUntil(overMs, own, account.now(), "pawaPay has no such deposit.");
  },
};

/** Null if pawaPay knows no such id under our token. */
export async function fetchRecord(kind: "deposit" | "refund", id: string, api: Api): Promise<Fields | null> {
  const reply = await api.call({ path: `/v2/${kind}s/${encodeURIComponent(id)}` });
  const status = reply.json.looseText("status");
  if (status === "NOT_FOUND" && reply.status < 500) return null;
  if (!reply.ok || status !== "FOUND") throw reply.unexpected();
  const record = reply.json.object("data");
  requireAbout(id.toLowerCase(), record.text(`${kind}Id`).toLowerCase());
  return record;
}
