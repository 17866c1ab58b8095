import { MINUTE, SECOND } from "../../domain/time.ts";
import type { ApiDescription, Connection, Start } from "../provider.ts";
import type { ApiReply } from "../shared/client.ts";
import { fingerprint } from "../shared/readings.ts";
import { clientCredentials, hasOauthClient } from "../shared/setting-types.ts";
import { majorUnits, plainLabel, refuseOtherCurrency, startError } from "../shared/starts.ts";
import type { Settings } from "./settings.ts";

export const VALIDITY_MS = 30 * MINUTE;
/** A long or accented name has been answered with HTTP 500. */
const NAME_LENGTH = 20;
const LEAST_FRANCS = 10n;

export const api: ApiDescription<Settings> = {
  baseUrl: (_, mode) => `https://api.${mode === "live" ? "" : "sandbox."}orange-sonatel.com`,
  configured: hasOauthClient,
  // Sonatel wants a content type even on a GET.
  headers: ({ apiKey }) => ({ "content-type": "application/json", ...(apiKey && { "x-api-key": apiKey[0] }) }),
  token: { request: (settings) => ({ path: "/oauth/v1/token", form: clientCredentials(settings) }) },
  // The live limit depends on the contract.
  callsPerMinute: (mode) => (mode === "live" ? 300 : 60),
  // Rights are granted operation by operation, so a token does not prove that we may search.
  probe: { path: "/api/eWallet/v1/transactions", query: { size: "1" } },
};

export const start: Start<Settings> = {
  needs: () => [],
  country: () => "SN",
  refuse({ money }) {
    if (money.currency !== "XOF") return refuseOtherCurrency("Orange Money Senegal", money, ["XOF"]);
    if (money.minor >= LEAST_FRANCS) return null;
    return { field: "amount", detail: `Orange Money Senegal takes at least ${LEAST_FRANCS} XOF.` };
  },
  providerRef: (attemptId) => attemptId,
  async send({ id, money, returnUrl, options }, account) {
    const reply = await account.api.call({
      path: "/api/eWallet/v4/qrcode",
      headers: { "x-callback-url": account.callbackUrl("collection", id) },
      json: {
        ...merchant(account),
        amount: { value: majorUnits(money), unit: money.currency },
        validity: VALIDITY_MS / SECOND,
        reference: id,
        metadata: { reference: id },
        restrictions: { isSingleUse: true },
        ...(returnUrl && { callbackSuccessUrl: returnUrl, callbackCancelUrl: options.cancelUrl ?? returnUrl }),
      },
    });
    if (!reply.ok) throw startError(reply, reasonOf(reply), reply.json.looseText("code"));
    const { json } = reply;
    const redirectUrl = json.optionalText("deepLink") ?? json.child("deepLinks").optionalText("MAXIT");
    const qrCode = json.optionalText("qrCode");
    if (!redirectUrl && !qrCode) throw reply.unexpected();
    return {
      redirectUrl,
      qrCode,
      prompt: "Scan the code with Max it or Orange Money, or open the link on your phone.",
    };
  },
};

/** Payments to the shop's fixed QR code are announced only to the registered address. */
export async function register(account: Connection<Settings>): Promise<string[]> {
  const { code, name } = merchant(account);
  // Sonatel demands a key to send back. The URL secret already guards the call, so none needs keeping.
  const apiKey = fingerprint(`callback:${account.settings.urlSecret[0]}`);
  const reply = await account.api.call({
    path: "/api/notification/v1/merchantcallback",
    json: { apiKey, code, name, callbackUrl: account.callbackUrl("collection") },
  });
  if (reply.ok) return [`Registered the callback URL of merchant ${code}.`];
  const reason = reasonOf(reply)?.replaceAll(account.settings.urlSecret[0], "…");
  throw startError(reply, reason, reply.json.looseText("code"));
}

function merchant({ name, settings }: Connection<Settings>): { code: string; name: string } {
  return { code: settings.merchantCode ?? "", name: plainLabel(settings.merchantName ?? name, NAME_LENGTH) || "Shop" };
}

function reasonOf({ json }: ApiReply): string | null {
  return json.looseText("detail") ?? json.looseText("title");
}
