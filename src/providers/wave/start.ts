import { formatAmount } from "../../domain/money.ts";
import type { Start } from "../provider.ts";
import type { ApiReply } from "../shared/client.ts";
import { requiredId } from "../shared/readings.ts";
import { refuseOtherCurrency, startError } from "../shared/starts.ts";
import type { Settings } from "./settings.ts";

export const CURRENCIES = ["XOF", "GMD", "UGX", "GNF", "XAF", "SLE", "CDF"];

export const start: Start<Settings> = {
  needs: (_settings, options) => (restrictsPayer(options) ? ["returnUrl", "phone"] : ["returnUrl"]),
  country: ({ apiKey }) => /^wave_([a-z]{2})_/.exec(apiKey?.[0] ?? "")?.[1]?.toUpperCase() ?? null,
  refuse({ money, returnUrl, options }) {
    const urls = Object.entries({ returnUrl, "options.errorUrl": options.errorUrl });
    const [field] = urls.find(([, url]) => url && !/^https:\/\//i.test(url)) ?? [];
    if (field) return { field, detail: "Wave sends customers back only to https URLs." };
    return refuseOtherCurrency("Wave", money, CURRENCIES);
  },
  async send({ id, money, phone, returnUrl, options }, { api }) {
    const reply = await api.call({
      path: "/v1/checkout/sessions",
      json: {
        amount: formatAmount(money.minor, money.currency),
        currency: money.currency,
        client_reference: id,
        success_url: returnUrl,
        error_url: options.errorUrl ?? returnUrl,
        restrict_payer_mobile: restrictsPayer(options) ? `+${phone}` : undefined,
      },
    });
    if (reply.status === 400 || reply.status === 422) throw errorIn(reply);
    return { providerRef: requiredId(reply.success, "id"), redirectUrl: reply.success.text("wave_launch_url") };
  },
};

/** Wave's errors come in several shapes. */
function errorIn(reply: ApiReply): Error {
  const { json } = reply;
  const nested = json.child("error");
  const code =
    json.looseText("code") ?? json.looseText("error_code") ?? json.looseText("error") ?? nested.looseText("code");
  const message = json.looseText("message") ?? json.looseText("error_message") ?? nested.looseText("message");
  return startError(reply, code && (message ?? code), code);
}

function restrictsPayer(options: Record<string, string>): boolean {
  return options.restrictPayerMobile === "true";
}
