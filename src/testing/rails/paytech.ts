import { z } from "zod";
import { outcomeOf, type Try } from "../core/books.ts";
import { SMALL } from "../core/random.ts";
import { type Call, DECIMAL, httpsUrl, json, jsonBody, numeral, Refusal, type Reply } from "../core/http.ts";
import { defineRail, type Message, USUAL } from "../core/rail.ts";
import { digest, formSealed, hmac, iso, major, majorNumber, moneyOf } from "../core/wire.ts";

const words = z.string().min(1);
const REQUEST = z.object({
  item_name: words,
  item_price: numeral(DECIMAL),
  ref_command: words,
  command_name: words,
  currency: z.enum(["XOF", "EUR", "USD", "CAD", "GBP", "MAD"]).default("XOF"),
  env: z.enum(["test", "prod"]).default("prod"),
  ipn_url: httpsUrl.optional(),
  success_url: z.url().optional(),
  cancel_url: z.url().optional(),
  custom_field: z.string().default(""),
});

const badField = (field: string): Refusal => new Refusal(200, { success: 0, message: `Format de ${field} invalide` });

export const paytech = defineRail({
  credentials: (random) => ({ apiKey: random.hex(64), apiSecret: random.hex(64) }),

  open(world, account) {
    const { books, random } = world;

    function guard({ headers }: Call): void {
      if (headers.api_key === account.apiKey && world.accepts(headers.api_secret, account.apiSecret)) return;
      throw new Refusal(401, { success: -1, message: "Le vendeur n'existe pas ou clé API invalide" });
    }

    function requestPayment(call: Call): Reply {
      const body = jsonBody(call, REQUEST, badField);
      const { item_name, command_name, env, custom_field } = body;
      const ask = world.accept(call, {
        money: moneyOf(body.item_price, body.currency, badField),
        reference: body.ref_command,
        callbackUrl: body.ipn_url,
        returnUrl: body.success_url,
        cancelUrl: body.cancel_url,
        hosted: true,
        echo: { item_name, command_name, env, custom_field: Buffer.from(custom_field).toString("base64") },
      });
      const page = world.pageUrl(ask);
      return json({ success: 1, token: ask.providerRef, redirect_url: page, redirectUrl: page });
    }

    function status({ query, asOf }: Call): Reply {
      const ask = books.ask(query.get("token_payment"));
      const tried = ask && outcomeOf(ask, asOf);
      const paid = tried?.paid ? tried : undefined;
      const payment = ask && {
        state: paid ? "success" : "running",
        token: ask.providerRef,
        ref_command: ask.reference,
        item_price: majorNumber(paid && !paid.promotion ? paid.money : ask.money),
        item_name: ask.echo?.item_name,
        command_name: ask.echo?.command_name,
        buyer_full_name: paid ? "Example Customer" : null,
        buyer_phone_number: paid?.phone ?? null,
        created_at: iso(ask.at),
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
        supports: { ...USUAL, refunds: "whole", otherAmount: true, failureThenSuccess: true, hints: true },
      },
      guard,
      routes: [
        ["POST /api/payment/request-payment", "start", requestPayment],
        ["GET /api/payment/get-status", "lookup", status],
      ],
      statusWords: /(?<="state":")[^"]+/g,
      name() {
        const token = random.text(15, SMALL);
        return { providerRef: token, transactionId: token };
      },
      refundId: (payment) => `${payment.id}:refund`,
      tried: (tried) => [event(tried.paid ? "sale_complete" : "sale_canceled", tried)],
      refunded: ({ payment }) => [event("refund_complete", payment)],
    };
  },
});

function event(name: string, { ask, money, phone, promotion }: Try): Message<{ apiKey: string; apiSecret: string }> {
  const [price, finalPrice, reference] = [major(promotion ? ask.money : money), major(money), ask.reference ?? ""];
  return {
    name,
    url: ask.callbackUrl,
    seal: ({ credentials: { apiKey, apiSecret } }) =>
      formSealed({
        type_event: name,
        env: "test",
        ...(ask.echo as Record<string, string> | undefined),
        token: ask.providerRef,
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
