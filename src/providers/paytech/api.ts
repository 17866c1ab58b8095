import type { Report } from "../../domain/report.ts";
import type { ApiDescription, Lookup, Start } from "../provider.ts";
import { confirmed, lostStart, PENDING, requireAbout, schedule } from "../shared/answers.ts";
import type { ApiCall } from "../shared/client.ts";
import { Refusal } from "../shared/failures.ts";
import { movedMoney, payerPhone, requiredId } from "../shared/readings.ts";
import { majorUnits, refuseOtherCurrency } from "../shared/starts.ts";
import { parseTime } from "../shared/times.ts";
import { priceOf } from "./read.ts";
import type { Settings } from "./settings.ts";

export const CURRENCIES = ["XOF", "EUR", "USD", "CAD", "GBP", "MAD"];

export const api: ApiDescription<Settings> = {
  baseUrl: () => "https://paytech.sn",
  configured: () => true,
  headers: ({ apiKey, apiSecret }) => ({ API_KEY: apiKey[0], API_SECRET: apiSecret[0] }),
  probe: statusCall("probe"),
};

export const start: Start<Settings> = {
  needs: () => ["returnUrl"],
  refuse: ({ money }) => refuseOtherCurrency("PayTech", money, CURRENCIES),
  async send({ id, money, orderReference, returnUrl, options }, account) {
    const label = options.itemName ?? `Order ${orderReference}`;
    const callbackUrl = account.callbackUrl("collection", id);
    const reply = await account.api.call({
      path: "/api/payment/request-payment",
      json: {
        item_name: label,
        item_price: majorUnits(money),
        ref_command: id,
        command_name: label,
        currency: money.currency,
        env: account.mode === "live" ? "prod" : "test",
        ipn_url: callbackUrl,
        refund_notif_url: callbackUrl,
        success_url: returnUrl,
        cancel_url: options.cancelUrl ?? returnUrl,
        target_payment: options.targetPayment,
      },
    });
    const { json } = reply;
    const success = json.looseText("success");
    if (success === "0" || success === "-1") throw new Refusal(json.looseText("message") ?? "PayTech gave no reason.");
    if (success !== "1") throw reply.unexpected();
    return {
      providerRef: requiredId(json, "token"),
      redirectUrl: json.optionalText("redirect_url") ?? json.text("redirectUrl"),
    };
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 5, 15, 60, 180], 6, 24),
  async ask({ attempt, hint }, account) {
    // The answer names no currency and no environment. Only an attempt knows them, and only for its own token.
    if (!attempt || (hint?.mode && hint.mode !== account.mode)) return null;
    const token = attempt.providerRef ?? hint?.providerRef;
    if (!token) return lostStart(attempt, account.now());
    if (hint?.providerRef && hint.providerRef !== token) return null;

    const reply = await account.api.call(statusCall(token));
    const { json } = reply;
    if (reply.status < 500 && json.looseText("success") === "0" && !json.has("payment")) return [PENDING];
    if (reply.success.looseText("success") !== "1") throw reply.unexpected();
    const payment = json.object("payment");
    requireAbout(token, payment.optionalText("token"));
    const reference = payment.text("ref_command");
    if (!attempt.followed) requireAbout(attempt.id, reference);
    // No failed state is known: an unpaid checkout stays `running`, and payable.
    if (payment.text("state") !== "success") return [PENDING];

    const report: Report = {
      kind: "received",
      transactionId: token,
      providerRef: token,
      reference,
      payer: { name: payment.looseText("buyer_full_name"), phone: payerPhone(payment.looseText("buyer_phone_number")) },
      occurredAt: parseTime(payment.looseText("date_checkout")),
    };
    return confirmed(report, () => movedMoney(priceOf(payment), attempt.money.currency));
  },
};

function statusCall(token: string): ApiCall {
  return { path: "/api/payment/get-status", query: { token_payment: token } };
}
