import { formatAmount, toScale, type Money } from "../../domain/money.ts";
import type { Mode } from "../../domain/report.ts";
import type { ApiReply } from "./client.ts";
import { neverSent, Refusal } from "./failures.ts";

/** Why a provider cannot take a request. */
export interface Objection {
  field: string;
  detail: string;
}

/** A live key in test mode would take real money that no order is credited with. */
export function refuseLiveKey(key: string | undefined, mode: Mode): Objection | null {
  if (mode === "live" || !key?.includes("_live_")) return null;
  return { field: "account", detail: "This account has a live key, but the mode is test." };
}

/** Major units for a JSON number. Exact, because an amount has at most 15 digits. */
export function majorUnits({ minor, currency }: Money): number {
  return Number(formatAmount(minor, currency));
}

export function refuseOtherCurrency(provider: string, { currency }: Money, taken: readonly string[]): Objection | null {
  if (taken.includes(currency)) return null;
  return { field: "currency", detail: `${provider} does not take ${currency}. It takes ${taken.join(", ")}.` };
}

export function refuseFraction(provider: string, money: Money): Objection | null {
  if (toScale(money, 0) !== null) return null;
  return { field: "amount", detail: `${provider} is asked for whole ${money.currency} only.` };
}

/** Letters, digits and single spaces. Several providers refuse a label that holds anything else. */
export function plainLabel(text: string, length: number): string {
  const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "");
  return unaccented
    .replace(/[^A-Za-z0-9]+/g, " ")
    .slice(0, length)
    .trim();
}

/** Only a 4xx that gives a reason is a refusal. After any other reply, money may follow. */
export function startError(reply: ApiReply, reason: string | null | undefined, code?: string | null): Error {
  const refused = reply.status >= 400 && reply.status < 500 && reply.status !== 408;
  return refused && reason ? new Refusal(reason, code) : reply.unexpected();
}

/** Runs a step that comes before the call that charges: however it fails, no payment can follow. */
export async function beforeCharging<Result>(step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    throw error instanceof Refusal ? error : neverSent(error, "unclear");
  }
}
