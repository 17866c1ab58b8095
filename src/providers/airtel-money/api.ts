import { MINUTE } from "../../domain/time.ts";
import type { ApiDescription, Lookup, Start } from "../provider.ts";
import { confirmed, PENDING, pendingUntil, requireAbout, schedule } from "../shared/answers.ts";
import type { ApiReply } from "../shared/client.ts";
import { countryNamed } from "../shared/countries.ts";
import { Refusal } from "../shared/failures.ts";
import { clientCredentials, hasOauthClient } from "../shared/setting-types.ts";
import { beforeCharging, majorUnits, refuseFraction, refuseOtherCurrency } from "../shared/starts.ts";
import { signatureHeaders } from "./encryption.ts";
import { readTransaction } from "./read.ts";
import type { Settings } from "./settings.ts";

const DOMAINS = new Map([
  ["KE", "airtelkenya.com"],
  ["MW", "airtel.mw"],
  ["RW", "airtel.co.rw"],
  ["TZ", "airtel.co.tz"],
  ["UG", "airtel.ug"],
  ["ZM", "airtel.co.zm"],
]);

/**
 * A reused id, an internal error, or ambiguous, in process or timed out: the prompt may be on the phone. Airtel advises
 * a lookup after ESB000008 too, although it calls that code "field validation".
 */
const OUTCOME_UNKNOWN = /^(?:ESB0000(?:01|04|08|41)|ROUTER117|DP008000010(?:00|06|24))$/;
const REFUSED = /^(?:ROUTER\d+|ESB0000(?:11|3[3-9])|DP008000010(?:0[2-57-9]|10|26|29))$/;
const NOT_FOUND = /^(?:ESB000045|DP00800001025)$/;
const AMBIGUOUS = /^DP008000010(?:00|24)$/;

export const api: ApiDescription<Settings> = {
  baseUrl({ country = "" }, mode) {
    const domain = DOMAINS.get(country);
    return domain ? `https://${mode === "live" ? "openapi" : "openapiuat"}.${domain}` : null;
  },
  configured: hasOauthClient,
  headers: ({ country = "", currency = "" }) => ({ "x-country": country, "x-currency": currency }),
  token: {
    request: (settings) => ({ path: "/auth/oauth2/token", json: clientCredentials(settings) }),
    expired: ({ status, optionalJson }) =>
      status === 401 || (status === 403 && optionalJson?.looseText("error") === "invalid_token"),
  },
};

export const start: Start<Settings> = {
  needs: () => ["phone"],
  country: ({ country }) => country ?? null,
  refuse({ money, phone }, settings) {
    if (!phone?.startsWith(callingCode(settings))) {
      return { field: "phone", detail: `This Airtel account takes only numbers that begin +${callingCode(settings)}.` };
    }
    // Airtel never reports the amount, so we would book a fraction that it had dropped.
    return (
      refuseOtherCurrency("This Airtel account", money, [settings.currency ?? ""]) ?? refuseFraction("Airtel", money)
    );
  },
  providerRef: (attemptId) => attemptId,
  async send({ id, money, phone }, { api, settings }) {
    const { country, currency, apiVersion, encryption = apiVersion === "2" } = settings;
    const json = JSON.stringify({
      reference: id,
      subscriber: { country, currency, msisdn: phone?.slice(callingCode(settings).length) },
      transaction: { amount: majorUnits(money), country, currency, id },
    });
    const headers = encryption ? await beforeCharging(() => signatureHeaders(json, api)) : {};
    const reply = await api.call({ path: `/merchant/v${apiVersion}/payments/`, headers, json });

    const status = reply.json.child("status");
    if (reply.ok && status.looseText("success") === "true") {
      return { prompt: "Approve the payment on your phone with your Airtel Money PIN." };
    }
    const code = codeIn(reply, REFUSED);
    if (!code || reply.status === 408 || codeIn(reply, OUTCOME_UNKNOWN)) throw reply.unexpected();
    throw new Refusal(status.looseText("message") ?? reply.json.looseText("status_message") ?? code, code);
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 3, 5, 10, 30], 1, 24),
  async ask({ attempt }, account) {
    // The answer has no amount, so without an attempt there would be nothing to book.
    if (!attempt?.providerRef) return null;
    const { providerRef } = attempt;
    const reply = await account.api.call({ path: `/standard/v1/payments/${encodeURIComponent(providerRef)}` });
    const transaction = reply.json.child("data").child("transaction");
    requireAbout(providerRef, transaction.optionalText("id"));

    const report = reply.ok && transaction.has("status") ? readTransaction(transaction) : null;
    if (report?.kind !== "received" && reply.status < 500) {
      if (codeIn(reply, NOT_FOUND))
        return pendingUntil(10 * MINUTE, attempt, account.now(), "Airtel has no such payment.");
      if (codeIn(reply, AMBIGUOUS)) return [PENDING];
    }
    if (!report) throw reply.unexpected();
    return confirmed({ ...report, providerRef, reference: providerRef });
  },
};

function callingCode({ country }: Settings): string {
  return countryNamed(country)?.callingCode ?? "";
}

/** The gateway puts its codes at the top, and the application under `status`. */
function codeIn({ json }: ApiReply, shape: RegExp): string | undefined {
  const codes = ["response_code", "result_code", "code"].map((name) => json.child("status").looseText(name) ?? "");
  return [...codes, json.looseText("status_code") ?? ""].find((code) => shape.test(code));
}
