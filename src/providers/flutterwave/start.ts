import {
  countryOfCurrency,
  countryOfPhone,
  majorUnits,
  Refusal,
  refuseOtherCurrency,
  startError,
  type Start,
  type StartRequest,
} from "../public.ts";
import { hasTestKey, type Settings } from "./settings.ts";

const PROMPT_TYPES = new Map([
  ["GHS", "mobile_money_ghana"],
  ["KES", "mpesa"],
  ["RWF", "mobile_money_rwanda"],
  ["TZS", "mobile_money_tanzania"],
  ["UGX", "mobile_money_uganda"],
  ["XAF", "mobile_money_franco"],
  ["XOF", "mobile_money_franco"],
  ["ZMW", "mobile_money_zambia"],
]);

export const start: Start<Settings> = {
  needs: (_, options) => (options.type ? ["email", "phone"] : ["email"]),
  country: (_, currency) => countryOfCurrency(currency)?.code ?? null,
  refuse(request, settings, mode) {
    const { phone, money, options } = request;
    if (mode === "live" && hasTestKey(settings)) {
      return { field: "account", detail: "This account has a test key, but the mode is live." };
    }
    if (!promptsPhone(request)) return null;
    if (!phone) return { field: "returnUrl", detail: "Give returnUrl for Flutterwave's page, or phone for a prompt." };
    const type = PROMPT_TYPES.get(money.currency);
    if (type && options.type && options.type !== type) {
      return { field: "options.type", detail: `Flutterwave's prompt for ${money.currency} is ${type}.` };
    }
    return refuseOtherCurrency("Flutterwave's phone prompt", money, [...PROMPT_TYPES.keys()]);
  },
  providerRef: (attemptId) => attemptId,
  async send(request, { api }) {
    const { id, money, email, phone, returnUrl, options } = request;
    const prompting = promptsPhone(request);
    const terms = {
      tx_ref: id,
      amount: majorUnits(money),
      currency: money.currency,
      redirect_url: returnUrl ?? undefined,
    };
    const country = options.country ?? countryOfPhone(phone)?.code;
    const reply = await api.call(
      prompting
        ? {
            path: "/v3/charges",
            query: { type: PROMPT_TYPES.get(money.currency) },
            json: { ...terms, email, phone_number: phone, country, network: options.network },
          }
        : { path: "/v3/payments", json: { ...terms, customer: { email, phonenumber: phone ?? undefined } } },
    );

    const { json } = reply;
    const data = json.child("data");
    if (json.looseText("status") === "error") {
      const reason = json.looseText("message") ?? "Flutterwave gave no reason.";
      throw reply.ok ? new Refusal(reason) : startError(reply, reason);
    }
    if (reply.success.looseText("status") !== "success") throw reply.unexpected();
    if (!prompting) return { redirectUrl: data.text("link") };
    if (data.looseText("status") === "failed") throw new Refusal(data.looseText("processor_response") ?? "It failed.");
    const redirectUrl = json.child("meta").child("authorization").looseText("redirect");
    return redirectUrl ? { redirectUrl } : { prompt: "Approve the payment on your phone with your PIN." };
  },
};

function promptsPhone({ options, returnUrl }: StartRequest): boolean {
  return options.type !== undefined || returnUrl === null;
}
