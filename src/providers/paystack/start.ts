import { describeMoney, toScale } from "../../domain/money.ts";
import type { Start, Started, StartRequest } from "../provider.ts";
import type { Api, ApiReply } from "../shared/client.ts";
import { NoAnswer, Refusal } from "../shared/failures.ts";
import type { Fields } from "../shared/fields.ts";
import { refuseLiveKey, refuseOtherCurrency } from "../shared/starts.ts";
import { SCALE } from "./read.ts";
import type { Settings } from "./settings.ts";

/** Minimums are in ISO minor units. */
export const CURRENCIES = new Map([
  ["NGN", { minimum: 5000n, country: "NG" }],
  ["GHS", { minimum: 10n, country: "GH" }],
  ["KES", { minimum: 300n, country: "KE" }],
  ["ZAR", { minimum: 100n, country: "ZA" }],
  ["XOF", { minimum: 1n, country: "CI" }],
  ["USD", { minimum: 200n, country: null }],
]);

export const start: Start<Settings> = {
  needs: (_settings, { network }) => (network ? ["email", "phone"] : ["email"]),
  country: (_settings, currency) => CURRENCIES.get(currency)?.country ?? null,
  refuse({ money }, { secretKey }, mode) {
    const { minor, currency } = money;
    const minimum = CURRENCIES.get(currency)?.minimum;
    if (minimum === undefined) return refuseOtherCurrency("Paystack", money, [...CURRENCIES.keys()]);
    if (minor >= minimum) return refuseLiveKey(secretKey[0], mode);
    return { field: "amount", detail: `Paystack takes at least ${describeMoney({ minor: minimum, currency })}.` };
  },
  providerRef: (attemptId) => attemptId,
  send: (request, { api }) => (request.options.network ? promptPhone(request, api) : openCheckout(request, api)),
};

async function openCheckout(request: StartRequest, api: Api): Promise<Started> {
  const json = { ...chargeFields(request), callback_url: request.returnUrl ?? undefined };
  const checkout = dataOrThrow(await api.call({ path: "/transaction/initialize", json }));
  return { providerRef: request.id, redirectUrl: checkout.text("authorization_url") };
}

async function promptPhone(request: StartRequest, api: Api): Promise<Started> {
  const json = {
    ...chargeFields(request),
    mobile_money: { phone: `+${request.phone}`, provider: request.options.network },
  };
  const charge = dataOrThrow(await api.call({ path: "/charge", json }));
  if (charge.text("status") === "failed") throw new Refusal(reasonIn(charge) ?? "Paystack declined the charge.");
  return { providerRef: request.id, prompt: charge.looseText("display_text"), redirectUrl: charge.looseText("url") };
}

function chargeFields({ id, email, money }: StartRequest): object {
  return { email, amount: String(toScale(money, SCALE)), currency: money.currency, reference: id };
}

function dataOrThrow(reply: ApiReply): Fields {
  const { json, status } = reply;
  if (json.optionalText("status") !== "false" || ![200, 400, 403, 404, 422].includes(status)) {
    return reply.success.object("data");
  }
  const reason = reasonIn(json.child("data")) ?? json.text("message");
  // A transaction exists under our code, so money can still follow.
  if (/duplicate/i.test(reason)) throw new NoAnswer(reason);
  throw new Refusal(reason, json.looseText("code"));
}

function reasonIn(charge: Fields): string | null {
  return charge.looseText("message") ?? charge.looseText("gateway_response");
}
