import { generateKeyPairSync, type KeyPairKeyObjectResult, sign } from "node:crypto";
import { z } from "zod";
import { MINUTE } from "../../domain/time.ts";
import { type PayRequest, outcomeOf, type Refund, type Charge } from "../core/records.ts";
import { bearer, type Call, json, jsonBody, Refusal, type Reply, toJson } from "../core/http.ts";
import { defineModel, type Message, type Rendered, DEFAULTS } from "../core/model.ts";
import { digest, iso, isoSeconds, major, moneyOf, seconds } from "../core/wire.ts";

const KEY_ID = "HTTP_EC_P256_KEY:1";
const ZAMBIA = { provider: "MTN_MOMO_ZMB", country: "ZMB", currency: "ZMW", prefix: "26096", decimals: true };
/** A prefix is followed by seven digits. */
const OPERATORS = [
  ZAMBIA,
  { provider: "AIRTEL_OAPI_ZMB", country: "ZMB", currency: "ZMW", prefix: "26097", decimals: true },
  { provider: "MPESA_KEN", country: "KEN", currency: "KES", prefix: "25471", decimals: false },
  { provider: "MTN_MOMO_UGA", country: "UGA", currency: "UGX", prefix: "25677", decimals: true },
  { provider: "MTN_MOMO_RWA", country: "RWA", currency: "RWF", prefix: "25078", decimals: false },
  { provider: "MTN_MOMO_GHA", country: "GHA", currency: "GHS", prefix: "23324", decimals: true },
  { provider: "MTN_MOMO_CMR", country: "CMR", currency: "XAF", prefix: "23767", decimals: false },
  { provider: "MTN_MOMO_CIV", country: "CIV", currency: "XOF", prefix: "225055", decimals: false },
  { provider: "ORANGE_SEN", country: "SEN", currency: "XOF", prefix: "22177", decimals: false },
  { provider: "MPESA_ETH", country: "ETH", currency: "ETB", prefix: "25170", decimals: true },
  { provider: "MPESA_LSO", country: "LSO", currency: "LSL", prefix: "2665", decimals: true },
];

const phoneNumber = z.string().regex(/^[1-9]\d{9,14}$/);
const PRICE = z.object({
  amount: z.string().regex(/^(?=.*[1-9])(0|[1-9]\d{0,11})(\.\d{1,2})?$/),
  currency: z.string(),
});
const COMMON = z.object({
  depositId: z.uuidv4().toLowerCase(),
  clientReferenceId: z.string().optional(),
  customerMessage: z
    .string()
    .regex(/^[A-Za-z0-9 ]{4,22}$/)
    .optional(),
  metadata: z.array(z.record(z.string(), z.unknown())).max(10).default([]),
});
const DEPOSIT = COMMON.extend({
  ...PRICE.shape,
  payer: z.object({ type: z.literal("MMO"), accountDetails: z.object({ phoneNumber, provider: z.string() }) }),
});
const PAGE = COMMON.extend({
  returnUrl: z.url(),
  amountDetails: PRICE,
  country: z.string().length(3),
  phoneNumber: phoneNumber.optional(),
});

const refuse = (status: number, failureCode: string, failureMessage: string): Refusal =>
  new Refusal(status, { status: "REJECTED", failureReason: { failureCode, failureMessage } });
const badField = (field: string): Refusal => refuse(400, "INVALID_PARAMETER", `The parameter ${field} is invalid.`);
const newKeys = (): KeyPairKeyObjectResult => generateKeyPairSync("ec", { namedCurve: "P-256" });

export const pawapay = defineModel({
  credentials: (random) => ({ urlSecret: random.hex(32), apiToken: random.text(64) }),
  settings: (): { signedCallbacks?: boolean; country?: string } => ({}),

  open(context, { apiToken, signedCallbacks = false, country }) {
    const { records, random } = context;
    const home = OPERATORS.find((operator) => operator.country === country?.toUpperCase()) ?? ZAMBIA;
    const [keys, forgersKeys] = [newKeys(), newKeys()];

    function guard(call: Call): void {
      if (!context.accepts(bearer(call), apiToken))
        throw refuse(401, "AUTHENTICATION_ERROR", "The API token is invalid.");
    }

    function accept(
      call: Call,
      body: z.infer<typeof COMMON>,
      price: z.infer<typeof PRICE>,
      rest: Partial<PayRequest>,
    ): PayRequest {
      const { depositId, clientReferenceId = null, metadata } = body;
      const money = moneyOf(price.amount, price.currency, badField);
      const echo = {
        ...rest.echo,
        metadata: metadata.length > 0 ? (Object.assign({}, ...metadata) as object) : undefined,
      };
      const ids = {
        providerRef: depositId,
        transactionId: depositId,
        lifetimeMs: rest.hosted ? 15 * MINUTE : Infinity,
      };
      return context.record(call, { ...rest, money, reference: clientReferenceId, echo }, ids);
    }

    function startDeposit(call: Call): Reply {
      const body = jsonBody(call, DEPOSIT, badField);
      const {
        depositId,
        payer: { accountDetails },
      } = body;
      if (records.request(depositId)) return json({ depositId, status: "DUPLICATE_IGNORED" });
      const operator = OPERATORS.find(({ provider }) => provider === accountDetails.provider);
      // These refusals come with HTTP 200.
      if (!operator) throw refuse(200, "INVALID_PROVIDER", "The provider is not known.");
      if (operator.currency !== body.currency)
        throw refuse(200, "INVALID_CURRENCY", "The provider does not take this currency.");
      if (!operator.decimals && body.amount.includes("."))
        throw refuse(200, "INVALID_AMOUNT", "The provider takes no decimals.");
      const request = accept(call, body, body, {
        phone: accountDetails.phoneNumber,
        echo: { provider: operator.provider },
      });
      return json({ depositId, status: "ACCEPTED", created: isoSeconds(request.at), nextStep: "FINAL_STATUS" });
    }

    function startPage(call: Call): Reply {
      const body = jsonBody(call, PAGE, badField);
      if (records.request(body.depositId)) throw badField("depositId");
      const request = accept(call, body, body.amountDetails, {
        phone: body.phoneNumber,
        returnUrl: body.returnUrl,
        hosted: true,
      });
      return json({ redirectUrl: context.pageUrl(request) });
    }

    function predict(call: Call): Reply {
      const digits = jsonBody(call, z.object({ phoneNumber: z.string() }), badField).phoneNumber.replace(/\D/g, "");
      const operator =
        OPERATORS.find(({ prefix }) => digits.startsWith(prefix)) ??
        OPERATORS.find(({ prefix }) => digits.startsWith(prefix.slice(0, 3)));
      if (!operator) throw refuse(400, "INVALID_PHONE_NUMBER", "The number belongs to no known provider.");
      return json({ country: operator.country, provider: operator.provider, phoneNumber: digits });
    }

    function lookUpDeposit({ params, asOf }: Call): Reply {
      const request = records.request(params.id?.toLowerCase());
      const charge = request && outcomeOf(request, asOf);
      // A payment page makes no deposit until the customer tries.
      return found(request && (charge || !request.hosted) ? deposit(request, charge) : undefined);
    }

    function lookUpRefund({ params, asOf }: Call): Reply {
      const known = records.refundById.get(params.id ?? "");
      return found(known && { ...refund(known), ...(known.at > asOf && { status: "PROCESSING" }) });
    }

    function message(name: string, facts: object): Message<object> {
      const body = toJson(facts);
      return {
        name,
        render: ({ url, now, forged }) =>
          signedCallbacks ? signedBy(forged ? forgersKeys : keys, body, url, now) : { body },
      };
    }

    return {
      market: {
        currency: home.currency,
        amount: "1500",
        needs: ["phone"],
        phonePattern: `${home.prefix}#######`,
        supports: { ...DEFAULTS, refunds: "part", hints: !signedCallbacks },
      },
      guard,
      routes: [
        ["POST /v2/deposits", "start", startDeposit],
        ["POST /v2/paymentpage", "start", startPage],
        ["POST /v2/predict-provider", "other", predict],
        ["GET /v2/deposits/:id", "lookup", lookUpDeposit],
        ["GET /v2/refunds/:id", "lookup", lookUpRefund],
        [
          "GET /v2/public-key/http",
          "other",
          () => json([{ id: KEY_ID, key: keys.publicKey.export({ type: "spki", format: "pem" }) }]),
        ],
        [
          "GET /v2/active-conf",
          "other",
          () => json({ signatureConfiguration: { signedCallbacks, signedRequestsOnly: false } }),
        ],
      ],
      statusWords: /(?<="status":")(COMPLETED|FAILED|PROCESSING)/g,
      newIds() {
        const depositId = random.uuid();
        return { providerRef: depositId, transactionId: depositId };
      },
      onCharge: (charge) => [message("deposit", deposit(charge.request, charge))],
      onRefund: (made) => [message("refund", refund(made))],
    };
  },
});

function found(data: object | undefined): Reply {
  return json(data ? { status: "FOUND", data } : { status: "NOT_FOUND" });
}

function party(request: PayRequest, phone: string | undefined): object {
  return { type: "MMO", accountDetails: { phoneNumber: phone, provider: request.echo?.provider ?? ZAMBIA.provider } };
}

function deposit(request: PayRequest, charge: Charge | undefined): object {
  const { money, phone } = charge ?? request;
  const failureCode = charge?.cancelled ? "PAYMENT_NOT_APPROVED" : "INSUFFICIENT_BALANCE";
  return {
    depositId: request.providerRef,
    status: charge ? (charge.paid ? "COMPLETED" : "FAILED") : "PROCESSING",
    // Replies pad even currencies that have no decimals.
    amount: major(money).replace(/^\d+$/, "$&.00"),
    currency: money.currency,
    country: OPERATORS.find(({ currency }) => currency === money.currency)?.country,
    payer: party(request, phone),
    created: isoSeconds(request.at),
    clientReferenceId: request.reference ?? undefined,
    metadata: request.echo?.metadata,
    failureReason:
      charge?.paid === false ? { failureCode, failureMessage: "The payment did not complete." } : undefined,
  };
}

/** It names its deposit only because the shop put the id in the refund's metadata. */
function refund({ id, payment, money, at }: Refund): object {
  return {
    refundId: id,
    status: "COMPLETED",
    amount: major(money),
    currency: money.currency,
    recipient: party(payment.request, payment.phone),
    created: isoSeconds(at),
    metadata: { depositId: payment.id },
  };
}

/** RFC 9421, except that pawaPay writes its ECDSA signatures in DER. */
function signedBy({ privateKey }: KeyPairKeyObjectResult, body: string, url: string, now: number): Rendered {
  const { host, pathname } = new URL(url);
  const headers = {
    "signature-date": iso(now),
    "content-digest": `sha-512=:${digest("sha512", body, "base64")}:`,
    "content-type": "application/json; charset=UTF-8",
  };
  const covered = Object.entries({ "@method": "POST", "@authority": host, "@path": pathname, ...headers });
  const names = covered.map(([name]) => `"${name}"`).join(" ");
  const input = `(${names});alg="ecdsa-p256-sha256";keyid="${KEY_ID}";created=${seconds(now)};expires=${seconds(now) + 60}`;
  const base = [...covered, ["@signature-params", input]].map(([name, value]) => `"${name}": ${value}`).join("\n");
  const signature = sign("sha256", Buffer.from(base), privateKey).toString("base64");
  return { body, headers: { ...headers, "signature-input": `sig-pp=${input}`, signature: `sig-pp=:${signature}:` } };
}
