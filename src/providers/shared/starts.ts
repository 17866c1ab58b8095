import type { Mode } from "../../domain/report.ts";

/** Why a provider cannot take a request. */
export interface Objection {
  field: string;
  detail: string;
}

/** A live key in test mode would take real money, which test books never credit. */
export function refuseLiveKey(key: string | undefined, mode: Mode): Objection | null {
  if (mode === "live" || !key?.includes("_live_")) return null;
  return { field: "account", detail: "This account has a live key, but the mode is test." };
}

export function refuseCurrency(provider: string, currency: string, taken: Iterable<string>): Objection {
  return { field: "currency", detail: `${provider} does not take ${currency}. It takes ${[...taken].join(", ")}.` };
}
