import {
  confirmed,
  DAY,
  PENDING,
  pendingUntil,
  requireAbout,
  schedule,
  selfNamed,
  type Alert,
  type Api,
  type ApiCall,
  type AttemptTerms,
  type Connection,
  type Fields,
  type Lookup,
  type Reading,
  type Report,
} from "../public.ts";
import { isV4Charge, moneyOf, readCharge } from "./read.ts";
import type { Settings } from "./settings.ts";

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 5, 15, 30], 1, 24),
  async ask({ attempt, hint }, account) {
    const id = hint?.transactionId;
    if (!id) return attempt && askByReference(attempt, account);
    if (isV4Charge(id)) return [v4Alert(hint, id), ...(attempt ? await askByReference(attempt, account) : [])];
    // By id: a reference can have several charges, and which one it returns is not documented.
    const charge = await fetchCharge(id, account.api);
    return charge ? readAnswer(charge, attempt, account) : [PENDING];
  },
};

/** Null if Flutterwave knows no such charge. */
export async function fetchCharge(id: string, api: Api): Promise<Fields | null> {
  const charge = await verify({ path: `/v3/transactions/${encodeURIComponent(id)}/verify` }, api);
  if (charge) requireAbout(id, charge.text("id"));
  return charge;
}

async function askByReference(attempt: AttemptTerms, account: Connection<Settings>): Promise<Reading[]> {
  const reference = attempt.providerRef ?? attempt.id;
  const call = { path: "/v3/transactions/verify_by_reference", query: { tx_ref: reference } };
  const charge = await verify(call, account.api);
  // Nothing exists until the customer tries.
  if (!charge) return pendingUntil(DAY, attempt, account.now(), "The customer did not try to pay.");
  requireAbout(reference, charge.text("tx_ref"));
  return readAnswer(charge, attempt, account);
}

async function verify(call: ApiCall, api: Api): Promise<Fields | null> {
  const reply = await api.call(call);
  const missing = reply.status === 400 || reply.status === 404;
  if (missing && /no transaction|not found/i.test(reply.json.looseText("message") ?? "")) return null;
  if (reply.success.looseText("status") !== "success") throw reply.unexpected();
  return reply.json.object("data");
}

function readAnswer(charge: Fields, attempt: AttemptTerms | null, { settings }: Connection<Settings>): Reading[] {
  const readings = confirmed(readCharge(charge, settings), () => moneyOf(charge));
  return selfNamed(readings, attempt);
}

/** One payment might have both a v3 number and a v4 id, so an account books under one kind only. */
function v4Alert({ money }: Report, id: string): Alert {
  const detail = `A callback told of the v4 charge ${id}, but this account books v3 charges only. Check that it is booked.`;
  return { kind: "alert", about: "unexplained", id, money, detail };
}
