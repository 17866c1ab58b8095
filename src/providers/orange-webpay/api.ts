import { MINUTE } from "../../domain/time.ts";
import type { ApiDescription, Lookup, Start } from "../provider.ts";
import { confirmed, lostStart, pendingUntil, requireAbout, schedule } from "../shared/answers.ts";
import { basicAuthorization } from "../shared/client.ts";
import { hasOauthClient } from "../shared/setting-types.ts";
import { majorUnits, plainLabel, refuseFraction, refuseOtherCurrency, startError } from "../shared/starts.ts";
import { readOutcome } from "./read.ts";
import { currencyOf, SANDBOX, type Settings } from "./settings.ts";

export const URL_LENGTH = 120;
const LABEL_LENGTH = 30;

export const api: ApiDescription<Settings> = {
  baseUrl: () => "https://api.orange.com",
  configured: hasOauthClient,
  token: {
    request: ({ clientId = "", clientSecret }) => ({
      path: "/oauth/v3/token",
      headers: { authorization: basicAuthorization(clientId, clientSecret?.[0] ?? "") },
      form: { grant_type: "client_credentials" },
    }),
  },
  // A used order id gets 403 too, and says nothing about our keys.
  unauthorized: ({ status, text }) => status === 401 || (status === 403 && !/order/i.test(text)),
};

export const start: Start<Settings> = {
  needs: () => ["returnUrl"],
  refuse({ money, returnUrl, options }, settings, mode) {
    for (const [field, url] of Object.entries({ returnUrl, "options.cancelUrl": options.cancelUrl })) {
      if (url && url.length > URL_LENGTH)
        return { field, detail: `WebPay takes URLs of up to ${URL_LENGTH} characters.` };
    }
    const sandbox = settings.country === SANDBOX.country;
    if (sandbox && mode === "live") return { field: "account", detail: "WebPay's sandbox takes no real money." };
    // WebPay never reports the amount, so ask for exactly what will be booked.
    const objection = sandbox ? null : refuseOtherCurrency("This WebPay account", money, [currencyOf(settings) ?? ""]);
    return objection ?? refuseFraction("WebPay", money);
  },
  providerRef: (attemptId) => attemptId,
  async send({ id, money, returnUrl, orderReference, options }, account) {
    const { settings } = account;
    const reply = await account.api.call({
      path: pathOf("webpayment", settings),
      json: {
        merchant_key: settings.merchantKey?.[0],
        currency: currencyOf(settings),
        order_id: id,
        amount: majorUnits(money),
        return_url: returnUrl,
        cancel_url: options.cancelUrl ?? returnUrl,
        notif_url: account.callbackUrl("collection", id),
        lang: options.lang ?? "fr",
        reference: plainLabel(orderReference, LABEL_LENGTH) || id,
      },
    });
    const { json } = reply;
    if (!reply.ok) {
      throw startError(reply, json.looseText("description") ?? json.looseText("message"), json.looseText("code"));
    }
    return { redirectUrl: json.text("payment_url"), details: { payToken: json.text("pay_token") } };
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 5, 11, 30], 1, 24),
  followNeeds: ["payToken"],
  async ask({ attempt, hint }, account) {
    if (!attempt?.providerRef) return null;
    const { providerRef, money, details } = attempt;
    if (!details.payToken) {
      const answer = lostStart(attempt, account.now());
      // A success that can never be checked is held for a person, not answered with a failure.
      return hint?.kind === "received" && answer[0]?.kind === "failed" ? null : answer;
    }
    const { success: payment } = await account.api.call({
      path: pathOf("transactionstatus", account.settings),
      json: { order_id: providerRef, amount: majorUnits(money), pay_token: details.payToken },
    });
    requireAbout(providerRef, payment.optionalText("order_id"));
    // An abandoned payment keeps this status for ever, though its page dies after ten minutes.
    if (payment.text("status") === "INITIATED") {
      return pendingUntil(30 * MINUTE, attempt, account.now(), "The customer did not finish the payment.");
    }
    return confirmed({ ...readOutcome(payment, account.settings), providerRef, reference: providerRef });
  },
};

function pathOf(operation: string, { country = "" }: Settings): string {
  return `/orange-money-webpay/${country}/v1/${operation}`;
}
