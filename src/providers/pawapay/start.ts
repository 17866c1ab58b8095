import { setTimeout as sleep } from "node:timers/promises";
import {
  beforeCharging,
  countryNamed,
  countryOfCurrency,
  majorUnits,
  Refusal,
  refuseFraction,
  startError,
  type Api,
  type ApiReply,
  type Connection,
  type Country,
  type Start,
  type Started,
  type StartRequest,
} from "../public.ts";
import { fetchRecord } from "./lookup.ts";
import { failureOf } from "./read.ts";
import type { Settings } from "./settings.ts";

const AUTHORIZATION_WAITS_MS = [0, 500, 1000, 1500, 2000, 3000];

export const start: Start<Settings> = {
  needs(_, { provider }) {
    if (!provider) return [];
    return isWave(provider) ? ["phone", "returnUrl"] : ["phone"];
  },
  country: (settings, currency) => countryOf(currency, settings)?.code ?? null,
  refuse({ phone, returnUrl, money, options }, settings) {
    if (!phone && !returnUrl)
      return { field: "phone", detail: "Give phone for a prompt, or returnUrl for pawaPay's page." };
    if (!phone && !pageCountry(money.currency, options, settings)) {
      return { field: "options.country", detail: `pawaPay's page needs a country for ${money.currency}, such as SEN.` };
    }
    if (!/^[A-Za-z0-9 ]{4,22}$/.test(options.customerMessage ?? "none")) {
      return { field: "options.customerMessage", detail: "pawaPay takes 4 to 22 letters, digits and spaces." };
    }
    return money.currency === "KES" ? refuseFraction("pawaPay", money) : null;
  },
  providerRef: (_, uuid) => uuid,
  send: (request, account) => (request.phone ? promptPhone(request, account) : openPage(request, account)),
};

async function promptPhone(request: StartRequest, { api }: Connection<Settings>): Promise<Started> {
  const { id, providerRef, money, phone, returnUrl, options } = request;
  const accountDetails = options.provider
    ? { phoneNumber: phone, provider: options.provider }
    : await beforeCharging(() => predictWallet(phone, api));
  const reply = await api.call({
    path: "/v2/deposits",
    json: {
      depositId: providerRef,
      amount: String(majorUnits(money)),
      currency: money.currency,
      clientReferenceId: id,
      payer: { type: "MMO", accountDetails },
      customerMessage: options.customerMessage,
      preAuthorisationCode: options.preAuthorisationCode,
      ...(returnUrl && isWave(accountDetails.provider) && { successfulUrl: returnUrl, failedUrl: returnUrl }),
    },
  });
  const status = reply.json.looseText("status");
  if (!reply.ok || (status !== "ACCEPTED" && status !== "DUPLICATE_IGNORED")) throw errorIn(reply);
  if (reply.json.looseText("nextStep") !== "GET_AUTH_URL") {
    return { prompt: "Approve the payment on your phone with your PIN." };
  }
  const redirectUrl = await authorizationUrl(providerRef ?? "", api);
  return redirectUrl ? { redirectUrl } : { prompt: "The link to Wave did not arrive. Please start the payment again." };
}

async function openPage(request: StartRequest, { api, settings }: Connection<Settings>): Promise<Started> {
  const { providerRef, money, returnUrl, options } = request;
  const reply = await api.call({
    path: "/v2/paymentpage",
    json: {
      depositId: providerRef,
      returnUrl,
      amountDetails: { amount: String(majorUnits(money)), currency: money.currency },
      country: pageCountry(money.currency, options, settings),
      reason: options.reason,
    },
  });
  const redirectUrl = reply.json.looseText("redirectUrl");
  if (!reply.ok || !redirectUrl) throw errorIn(reply);
  return { redirectUrl };
}

/** pawaPay also rewrites the number into the form that its operator takes. */
async function predictWallet(
  phone: string | null,
  api: Api,
): Promise<{ phoneNumber: string | null; provider: string }> {
  const reply = await api.call({ path: "/v2/predict-provider", json: { phoneNumber: phone } });
  const provider = reply.json.looseText("provider");
  if (!reply.ok || !provider) throw errorIn(reply);
  return { phoneNumber: reply.json.looseText("phoneNumber") ?? phone, provider };
}

function isWave(provider: string): boolean {
  return provider.startsWith("WAVE");
}

/** Wave's link is made a moment after the deposit, and the customer cannot pay without it. */
async function authorizationUrl(depositId: string, api: Api): Promise<string | null> {
  for (const waitMs of AUTHORIZATION_WAITS_MS) {
    if (waitMs > 0) await sleep(waitMs);
    // The deposit exists already, so an error here must not look like a start that was never sent.
    const deposit = await fetchRecord("deposit", depositId, api).catch(() => null);
    const url = deposit?.looseText("authorizationUrl");
    if (url || deposit?.looseText("status") === "FAILED") return url ?? null;
  }
  return null;
}

function errorIn(reply: ApiReply): Error {
  const { reason, code } = failureOf(reply.json);
  if (code === "UNKNOWN_ERROR") return reply.unexpected();
  const rejected = reply.json.looseText("status") === "REJECTED";
  return rejected ? new Refusal(reason ?? "pawaPay gave no reason.", code) : startError(reply, reason, code);
}

function countryOf(currency: string, { country }: Settings): Country | null {
  return countryOfCurrency(currency) ?? countryNamed(country);
}

function pageCountry(currency: string, options: Record<string, string>, settings: Settings): string | undefined {
  return options.country
    ? (countryNamed(options.country)?.alpha3 ?? options.country)
    : countryOf(currency, settings)?.alpha3;
}
