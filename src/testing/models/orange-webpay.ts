import { z } from "zod";
import { MINUTE } from "../../domain/time.ts";
import { type PayRequest, outcomeOf, type Charge } from "../core/records.ts";
import { basic, type Call, formBody, json, jsonBody, numeral, Refusal, type Reply, toJson } from "../core/http.ts";
import { defineModel, DEFAULTS } from "../core/model.ts";
import { hmac, major, moneyOf, walletReceipt } from "../core/wire.ts";

const TOKEN_SECONDS = 3600;
const CURRENCIES: Record<string, string> = { cm: "XAF", gn: "GNF", mg: "MGA", bw: "BWP", sl: "SLE", cd: "CDF" };

const shortUrl = z.url().max(120);
const PAYMENT = z.object({
  merchant_key: z.string(),
  currency: z.string(),
  order_id: z.string().min(1).max(30),
  amount: z.number().positive(),
  return_url: shortUrl,
  cancel_url: shortUrl,
  notif_url: shortUrl,
});
const STATUS = z.object({ order_id: z.string(), amount: numeral(/^[\d.]+$/), pay_token: z.string() });

const refuse = (status: number, code: number, message: string, description = message): Refusal =>
  new Refusal(status, { code, message, description });
const badField = (field: string): Refusal => refuse(400, 23, "Missing or invalid body field", field);

export const orangeWebpay = defineModel({
  credentials: (random) => ({
    urlSecret: random.hex(32),
    clientId: random.text(32),
    clientSecret: random.text(32),
    merchantKey: random.hex(8),
  }),
  settings: (): { country: string; currency?: string } => ({ country: "ml" }),
  tokens: { lifetimeSeconds: TOKEN_SECONDS },

  open(context, account) {
    const { records, random } = context;
    const country = account.country.toLowerCase();
    const currency = account.currency?.toUpperCase() ?? CURRENCIES[country] ?? "XOF";
    const base = `/orange-money-webpay/${country}/v1` as const;

    function token(call: Call): Reply {
      formBody(call, z.object({ grant_type: z.literal("client_credentials") }), badField);
      if (!context.accepts(call.headers.authorization, basic(account.clientId, account.clientSecret))) {
        throw new Refusal(401, { error: "invalid_client", error_description: "The client credentials are invalid" });
      }
      return json({ token_type: "Bearer", access_token: context.issueToken(), expires_in: TOKEN_SECONDS });
    }

    function guard(call: Call): void {
      if (!context.hasToken(call)) throw refuse(401, 42, "Expired credentials");
    }

    function start(call: Call): Reply {
      const body = jsonBody(call, PAYMENT, badField);
      if (body.merchant_key !== account.merchantKey) throw badField("merchant_key");
      if (body.currency !== (country === "dev" ? "OUV" : currency)) throw badField("currency");
      if (records.request(body.order_id)) throw refuse(403, 1204, "Order Already exists");
      const request = context.record(call, {
        money: moneyOf(String(body.amount), currency, badField),
        reference: body.order_id,
        callbackUrl: body.notif_url,
        returnUrl: body.return_url,
        cancelUrl: body.cancel_url,
        hosted: true,
      });
      const notif_token = notifToken(request, account.clientSecret);
      return json(
        { status: 201, message: "OK", pay_token: request.token, payment_url: context.pageUrl(request), notif_token },
        201,
      );
    }

    function lookUp(call: Call): Reply {
      const { order_id, amount, pay_token } = jsonBody(call, STATUS, badField);
      const request = records.request(order_id);
      if (request?.token !== pay_token || Number(amount) !== Number(major(request.money))) {
        throw refuse(404, 60, "Resource not found");
      }
      const charge = outcomeOf(request, call.asOf);
      // An abandoned payment stays INITIATED, even past its ten minutes.
      return json({ order_id, ...(charge ? resultOf(charge) : { status: "INITIATED", txnid: "" }) }, 201);
    }

    return {
      market: {
        currency,
        amount: "5000",
        needs: ["returnUrl"],
        phonePattern: "22376######",
        supports: { ...DEFAULTS, hints: true },
      },
      guard,
      routes: [
        ["POST /oauth/v3/token", "token", token],
        [`POST ${base}/webpayment`, "start", start],
        [`POST ${base}/transactionstatus`, "lookup", lookUp],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      newIds: ({ reference }) => ({
        providerRef: reference ?? random.text(12),
        token: `v1${random.hex(62)}`,
        lifetimeMs: 10 * MINUTE,
      }),
      transactionId: () => walletReceipt(context.now(), random),
      onCharge: (charge) => [
        {
          name: "collection",
          url: charge.request.callbackUrl,
          render: ({ credentials }) => ({
            body: toJson({ ...resultOf(charge), notif_token: notifToken(charge.request, credentials.clientSecret) }),
          }),
        },
      ],
    };
  },
});

function resultOf({ paid, id }: Charge): object {
  return paid ? { status: "SUCCESS", txnid: id } : { status: "FAILED", txnid: "" };
}

/** Made from a secret, so that a forger's differs. */
function notifToken(request: PayRequest, secret: string): string {
  return hmac("md5", secret, request.token ?? "");
}
