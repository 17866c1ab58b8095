import { z } from "zod";
import { outcomeOf, type Charge } from "../core/records.ts";
import { SMALL } from "../core/random.ts";
import { type Call, DECIMAL, httpsUrl, json, jsonBody, numeral, Refusal, type Reply } from "../core/http.ts";
import { defineModel, type Message, DEFAULTS } from "../core/model.ts";
import { digest, renderForm, hmac, iso, major, majorNumber, moneyOf } from "../core/wire.ts";

const words = z.string().min(1);
const REQUEST = z.object({
  item_name: words,
  item_price: numeral(DECIMAL),
  ref_command: words,
  command_name: words,
  currency: z.enum(["XOF", "EUR", "USD", "CAD", "GBP", "MAD"]).default("XOF"),
  env: z.enum(["test", "prod"]).default("prod"),
  ipn_url: httpsUrl.optional(),
  refund_notif_url: httpsUrl.optional(),
  success_url: z.url().optional(),
  cancel_url: z.url().optional(),
  custom_field: z.string().default(""),
});

const badField = (field: string): Refusal => new Refusal(200, { success: 0, message: `Format de ${field} invalide` });

export const paytech = defineModel({
  credentials: (random) => ({ apiKey: random.hex(64), apiSecret: random.hex(64) }),

  open(context, account) {
    const { records, random } = context;

    const refundUrls = new Map<string, string>();

    function guard({ headers }: Call): void {
      if (headers.api_key === account.apiKey && context.accepts(headers.api_secret, account.apiSecret)) return;
      throw new Refusal(401, { success: -1, message: "Le vendeur n'existe pas ou clé API invalide" });
    }

    function requestPayment(call: Call): Reply {
      const body = jsonBody(call, REQUEST, badField);
      const { item_name, command_name, env, custom_field } = body;
      const request = context.record(call, {
        money: moneyOf(body.item_price, body.currency, badField),
        reference: body.ref_command,
        callbackUrl: body.ipn_url,
        returnUrl: body.success_url,
        cancelUrl: body.cancel_url,
        hosted: true,
        echo: { item_name, command_name, env, custom_field: Buffer.from(custom_field).toString("base64") },
      });
      if (body.refund_notif_url) refundUrls.set(request.providerRef, body.refund_notif_url);
      const page = context.pageUrl(request);
      return json({ success: 1, token: request.providerRef, redirect_url: page, redirectUrl: page });
    }

    function status({ query, asOf }: Call): Reply {
      const request = records.request(query.get("token_payment"));
      const charge = request && outcomeOf(request, asOf);
      const paid = charge?.paid ? charge : undefined;
      const payment = request && {
        state: paid ? "success" : "running",
        token: request.providerRef,
        ref_command: request.reference,
        item_price: majorNumber(paid && !paid.promotion ? paid.money : request.money),
        item_name: request.echo?.item_name,
        command_name: request.echo?.command_name,
        buyer_full_name: paid ? "Example Customer" : null,
        buyer_phone_number: paid?.phone ?? null,
        created_at: iso(request.at),
        date_checkout: paid ? iso(paid.at) : null,
        token_expire_at: null,
      };
      return { ...json({ success: payment ? 1 : 0, payment: payment ?? null }), headers: {} };
    }

    return {
      market: {
        currency: "XOF",
        amount: "5000",
        needs: ["returnUrl"],
        phonePattern: "22177#######",
        supports: { ...DEFAULTS, refunds: "whole", otherAmount: true, failureThenSuccess: true, hints: true },
      },
      guard,
      routes: [
        ["POST /api/payment/request-payment", "start", requestPayment],
        ["GET /api/payment/get-status", "lookup", status],
      ],
      statusWords: /(?<="state":")[^"]+/g,
      newIds() {
        const token = random.text(15, SMALL);
        return { providerRef: token, transactionId: token };
      },
      refundId: (payment) => `${payment.id}:refund`,
      onCharge: (charge) => [event(charge.paid ? "sale_complete" : "sale_canceled", charge)],
      onRefund({ payment }) {
        const { providerRef, callbackUrl } = payment.request;
        return [{ ...event("refund_complete", payment), url: refundUrls.get(providerRef) ?? callbackUrl }];
      },
    };
  },
});

function event(
  name: string,
  { request, money, phone, promotion }: Charge,
): Message<{ apiKey: string; apiSecret: string }> {
  const [price, finalPrice, reference] = [
    major(promotion ? request.money : money),
    major(money),
    request.reference ?? "",
  ];
  return {
    name,
    url: request.callbackUrl,
    render: ({ credentials: { apiKey, apiSecret } }) =>
      renderForm({
        type_event: name,
        env: "test",
        ...(request.echo as Record<string, string> | undefined),
        token: request.providerRef,
        ref_command: reference,
        item_price: price,
        initial_item_price: price,
        final_item_price: finalPrice,
        promo_enabled: String(promotion ?? false),
        currency: money.currency,
        payment_method: "Wave",
        client_phone: phone,
        api_key_sha256: digest("sha256", apiKey),
        api_secret_sha256: digest("sha256", apiSecret),
        hmac_compute: hmac("sha256", apiSecret, `${finalPrice}|${reference}|${apiKey}`),
      }),
  };
}
