import { z } from "zod";
import { MINUTE } from "../../domain/time.ts";
import { type PayRequest, outcomeOf, stateOf, type Charge } from "../core/records.ts";
import { basic, type Call, DECIMAL, httpsUrl, json, jsonBody, Refusal, type Reply } from "../core/http.ts";
import { defineModel, DEFAULTS } from "../core/model.ts";
import { major, moneyOf, unsigned } from "../core/wire.ts";

const TOKEN_SECONDS = 3600;
const UGANDA = ["UGX", "25677#######"] as const;
const MARKETS: Record<string, readonly [currency: string, phonePattern: string]> = {
  sandbox: ["EUR", UGANDA[1]],
  mtnuganda: UGANDA,
  mtnghana: ["GHS", "23324#######"],
  mtnivorycoast: ["XOF", "2250505######"],
  mtnzambia: ["ZMW", "26096#######"],
  mtncameroon: ["XAF", "23767#######"],
  mtnbenin: ["XOF", "2290196######"],
  mtncongo: ["XAF", "242066######"],
  mtnswaziland: ["SZL", "26876######"],
  mtnguineaconakry: ["GNF", "22466#######"],
  mtnsouthafrica: ["ZAR", "2783#######"],
  mtnliberia: ["LRD", "23188#######"],
};

const note = z.string().regex(/^[^'&]{1,160}$/);
const REQUEST = z.object({
  amount: z.string().regex(DECIMAL),
  currency: z.string(),
  externalId: z.string().optional(),
  payer: z.object({ partyIdType: z.literal("MSISDN"), partyId: z.string().regex(/^[1-9]\d{9,14}$/) }),
  payerMessage: note,
  payeeNote: note,
});

const refuse = (status: number, code: string): Refusal =>
  new Refusal(status, { code, message: code.toLowerCase().replaceAll("_", " ") });
const badField = (): Refusal => new Refusal(400, undefined);

export const mtnMomo = defineModel({
  credentials: (random) => ({
    urlSecret: random.hex(32),
    apiUser: random.uuid(),
    apiKey: random.hex(32),
    subscriptionKey: random.hex(32),
  }),
  settings: () => ({ targetEnvironment: "mtnuganda" }),
  tokens: { lifetimeSeconds: TOKEN_SECONDS },

  open(context, account) {
    const { records, random } = context;
    const [currency, phonePattern] = MARKETS[account.targetEnvironment] ?? UGANDA;

    function checkSubscription({ headers }: Call): void {
      if (headers["ocp-apim-subscription-key"] === account.subscriptionKey) return;
      throw new Refusal(401, { statusCode: 401, message: "Access denied due to invalid subscription key." });
    }

    function token(call: Call): Reply {
      if (call.headers["content-length"] === undefined) throw new Refusal(411, "Length Required");
      checkSubscription(call);
      if (call.body) throw badField();
      if (!context.accepts(call.headers.authorization, basic(account.apiUser, account.apiKey))) {
        throw new Refusal(401, { error: "login_failed" });
      }
      return json({ access_token: context.issueToken(), token_type: "access_token", expires_in: TOKEN_SECONDS });
    }

    function guard(call: Call): void {
      checkSubscription(call);
      if (!context.hasToken(call)) throw new Refusal(401, undefined);
      if (call.headers["x-target-environment"] !== account.targetEnvironment) {
        throw refuse(500, "NOT_ALLOWED_TARGET_ENVIRONMENT");
      }
    }

    function requestToPay(call: Call): Reply {
      const { "x-reference-id": providerRef = "", "x-callback-url": callbackUrl } = call.headers;
      if (!z.uuidv4().safeParse(providerRef).success) throw badField();
      const body = jsonBody(call, REQUEST, badField);
      if (records.request(providerRef)) throw refuse(409, "RESOURCE_ALREADY_EXIST");
      if (!httpsUrl.optional().safeParse(callbackUrl).success) throw refuse(500, "INVALID_CALLBACK_URL_HOST");
      if (body.currency !== currency) throw refuse(500, "INVALID_CURRENCY");
      const terms = {
        money: moneyOf(body.amount, currency, badField),
        reference: body.externalId ?? null,
        phone: body.payer.partyId,
        callbackUrl,
        echo: { payeeNote: body.payeeNote, silent: !callbackUrl },
      };
      context.record(call, terms, { providerRef });
      return { status: 202, headers: {}, body: "" };
    }

    function lookUp({ params, asOf }: Call): Reply {
      const request = records.request(params.id);
      if (!request) throw refuse(404, "RESOURCE_NOT_FOUND");
      const expired = stateOf(request, asOf) === "expired" ? { status: "FAILED", reason: "EXPIRED" } : {};
      const charge = outcomeOf(request, asOf);
      return json({ ...describe(request, charge), ...(charge ? {} : expired) });
    }

    return {
      market: { currency, amount: "5000", needs: ["phone"], phonePattern, supports: { ...DEFAULTS, hints: true } },
      guard,
      routes: [
        ["POST /collection/token/", "token", token],
        ["POST /collection/v1_0/requesttopay", "start", requestToPay],
        ["GET /collection/v1_0/requesttopay/:id", "lookup", lookUp],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      newIds: () => ({ providerRef: random.uuid(), lifetimeMs: 5 * MINUTE }),
      transactionId: () => random.digits(11),
      onCharge(charge) {
        const { request } = charge;
        if (request.echo?.silent) return [];
        // Both methods are seen in real traffic.
        const method = random.text(1, "01") === "0" ? "PUT" : undefined;
        return [{ name: "collection", url: request.callbackUrl, render: unsigned(describe(request, charge), method) }];
      },
    };
  },
});

function describe(request: PayRequest, charge: Charge | undefined): object {
  return {
    financialTransactionId: charge?.id,
    externalId: request.reference ?? undefined,
    amount: major((charge ?? request).money),
    currency: request.money.currency,
    payer: { partyIdType: "MSISDN", partyId: (charge ?? request).phone },
    payeeNote: request.echo?.payeeNote,
    status: charge ? (charge.paid ? "SUCCESSFUL" : "FAILED") : "PENDING",
    reason: !charge || charge.paid ? undefined : charge.cancelled ? "APPROVAL_REJECTED" : "NOT_ENOUGH_FUNDS",
  };
}
