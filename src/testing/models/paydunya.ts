import { z } from "zod";
import { type PayRequest, outcomeOf, type Charge } from "../core/records.ts";
import { type Call, json, jsonBody, numeral, POSITIVE, Refusal, type Reply } from "../core/http.ts";
import { defineModel, DEFAULTS } from "../core/model.ts";
import { digest, renderForm } from "../core/wire.ts";

const MIN_FRANCS = 200n;

const url = z.url().optional();
const INVOICE = z.object({
  invoice: z.object({ total_amount: numeral(POSITIVE), description: z.string().optional() }),
  store: z.object({ name: z.string().min(1) }),
  custom_data: z.record(z.string(), z.unknown()).default({}),
  actions: z.object({ callback_url: url, return_url: url, cancel_url: url }).default({}),
});

/** PayDunya refuses with HTTP 200. */
const refuse = (response_code: string, response_text: string): Refusal =>
  new Refusal(200, { response_code, response_text });
const badField = (field: string): Refusal => refuse("4002", `Invalid ${field}`);

export const paydunya = defineModel({
  credentials: (random) => ({
    masterKey: random.text(32),
    privateKey: `test_private_${random.text(27)}`,
    token: random.text(20),
  }),
  settings: (): { currency?: string } => ({}),

  open(context, account) {
    const { records, random } = context;
    const { currency = "XOF" } = account;
    const live = account.privateKey.startsWith("live_");
    const base = live ? "/api/v1" : "/sandbox-api/v1";

    function guard({ headers }: Call): void {
      if (!headers["user-agent"]) throw new Refusal(403, "Attention Required");
      const right = headers["paydunya-master-key"] === account.masterKey && headers["paydunya-token"] === account.token;
      if (!right || !context.accepts(headers["paydunya-private-key"], account.privateKey)) {
        throw refuse("1001", "Invalid Masterkey Specified");
      }
    }

    function create(call: Call): Reply {
      const { invoice, custom_data, actions } = jsonBody(call, INVOICE, badField);
      const minor = BigInt(invoice.total_amount);
      if (minor < MIN_FRANCS) throw refuse("4003", "Invalid Total Amount. Minimum checkout amount is 200 FCFA.");
      const request = context.record(call, {
        money: { minor, currency },
        reference: typeof custom_data.reference === "string" ? custom_data.reference : null,
        callbackUrl: actions.callback_url,
        returnUrl: actions.return_url,
        cancelUrl: actions.cancel_url,
        hosted: true,
        echo: { custom_data, actions },
      });
      const description = "Checkout Invoice Created";
      return json({
        response_code: "00",
        response_text: context.pageUrl(request),
        description,
        token: request.providerRef,
      });
    }

    function describe(request: PayRequest, charge: Charge | undefined, masterKey: string): object {
      const { minor } = (charge ?? request).money;
      return {
        response_code: "00",
        response_text: "Transaction Found",
        hash: digest("sha512", masterKey),
        invoice: { token: request.providerRef, total_amount: minor, total_amount_without_fees: minor },
        custom_data: { reference: request.reference },
        ...request.echo,
        mode: live ? "live" : "test",
        status: !charge ? "pending" : charge.paid ? "completed" : charge.cancelled ? "cancelled" : "failed",
        customer: charge && { name: "Example Customer", phone: charge.phone.slice(-9), payment_method: "wave_senegal" },
      };
    }

    function confirm({ params, asOf }: Call): Reply {
      const request = records.request(params.token);
      if (!request) throw refuse("4004", "Transaction Not Found");
      return json(describe(request, outcomeOf(request, asOf), account.masterKey));
    }

    return {
      market: {
        currency,
        amount: "5000",
        needs: ["returnUrl"],
        phonePattern: "22177#######",
        supports: { ...DEFAULTS, failureThenSuccess: true, hints: true },
      },
      guard,
      routes: [
        [`POST ${base}/checkout-invoice/create`, "start", create],
        [`GET ${base}/checkout-invoice/confirm/:token`, "lookup", confirm],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      newIds() {
        const token = live ? random.text(20) : `test_${random.text(10)}`;
        return { providerRef: token, transactionId: token };
      },
      onCharge: (charge) => [
        {
          name: "ipn",
          url: charge.request.callbackUrl,
          render: ({ credentials }) =>
            renderForm(Object.fromEntries(bracketed("data", describe(charge.request, charge, credentials.masterKey)))),
        },
      ],
    };
  },
});

/** Nested values under PHP's bracket keys. */
function bracketed(key: string, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  if (typeof value !== "object") return [[key, (value as string | number | bigint | boolean).toString()]];
  return Object.entries(value).flatMap(([name, inner]) => bracketed(`${key}[${name}]`, inner));
}
