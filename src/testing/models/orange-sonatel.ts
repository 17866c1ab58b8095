import { z } from "zod";
import { DAY } from "../../domain/time.ts";
import type { Charge } from "../core/records.ts";
import {
  type Call,
  count,
  formBody,
  httpsUrl,
  isoTime,
  json,
  jsonBody,
  numeral,
  POSITIVE,
  queryOf,
  Refusal,
  type Reply,
} from "../core/http.ts";
import { defineModel, DEFAULTS } from "../core/model.ts";
import { iso, majorNumber, unsigned, walletReceipt } from "../core/wire.ts";

const TOKEN_SECONDS = 300;
/** A PNG of one pixel. */
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

const TOKEN = z.object({
  client_id: z.string(),
  client_secret: z.string(),
  grant_type: z.literal("client_credentials"),
});
const QR_CODE = z.object({
  code: numeral(/^\d{6}$/),
  name: z.string().min(1),
  amount: z.object({ value: numeral(POSITIVE).refine((value) => Number(value) >= 10), unit: z.literal("XOF") }),
  validity: z.int().min(1).max(86_400).default(86_400),
  reference: z.string().optional(),
  metadata: z
    .record(z.string(), z.unknown())
    .refine((keys) => Object.keys(keys).length <= 10)
    .optional(),
  callbackSuccessUrl: z.url().optional(),
  callbackCancelUrl: z.url().optional(),
});
const REGISTRATION = z.object({
  apiKey: z.string(),
  code: numeral(/^\d{6}$/),
  name: z.string(),
  callbackUrl: httpsUrl,
});
const SEARCH = z.object({
  reference: z.string().optional(),
  transactionId: z.string().optional(),
  status: z.string().optional(),
  fromDateTime: isoTime.default(0),
  toDateTime: isoTime.default(Infinity),
  page: count.default(0),
  size: count.min(1).max(500).default(20),
});

const refuse = (status: number, code: string, detail: string): Refusal =>
  new Refusal(status, { type: "about:blank", status, code, detail });
const badField = (field: string): Refusal => refuse(400, "2", `Invalid ${field}`);

export const orangeSonatel = defineModel({
  credentials: (random) => ({ urlSecret: random.hex(32), clientId: random.uuid(), clientSecret: random.uuid() }),
  settings: (random): { merchantCode: string; apiKey?: string | string[] } => ({ merchantCode: random.digits(6) }),
  tokens: { lifetimeSeconds: TOKEN_SECONDS },

  open(context, account) {
    const { records, random } = context;
    const merchantCode = String(account.merchantCode);
    const [apiKey] = [account.apiKey].flat();
    let registeredUrl: string | undefined;

    function token(call: Call): Reply {
      const { client_id, client_secret } = formBody(call, TOKEN, badField);
      if (client_id !== account.clientId || !context.accepts(client_secret, account.clientSecret)) {
        throw new Refusal(401, { error: "unauthorized_client", error_description: "Invalid client credentials" });
      }
      return json({ access_token: context.issueToken(), token_type: "Bearer", expires_in: TOKEN_SECONDS });
    }

    function guard(call: Call): void {
      if (!context.hasToken(call)) throw refuse(401, "7", "The access token is invalid or has expired");
      if (apiKey && call.headers["x-api-key"] !== apiKey) throw refuse(403, "11", "Not allowed");
    }

    function createQrCode(call: Call): Reply {
      const body = jsonBody(call, QR_CODE, badField);
      const callbackUrl = call.headers["x-callback-url"];
      if (!httpsUrl.optional().safeParse(callbackUrl).success) throw badField("X-Callback-Url");
      if (body.code !== merchantCode) throw refuse(403, "11", "Not allowed");
      if (!/^[ -~]{1,50}$/.test(body.name)) throw refuse(500, "50", "Internal error");
      const terms = {
        money: { minor: BigInt(body.amount.value), currency: "XOF" },
        reference: body.reference ?? null,
        callbackUrl,
        returnUrl: body.callbackSuccessUrl,
        cancelUrl: body.callbackCancelUrl,
        hosted: true,
        echo: { metadata: body.metadata },
      };
      const request = context.record(call, terms, { lifetimeMs: body.validity * 1000 });
      const link = context.pageUrl(request);
      return json({
        qrId: request.token,
        qrCode: PICTURE,
        deepLink: link,
        deepLinks: { MAXIT: link, OM: link },
        shortLink: link,
        validFor: { startDateTime: iso(request.at), endDateTime: iso(request.at + body.validity * 1000) },
      });
    }

    function register(call: Call): Reply {
      const { code, callbackUrl } = jsonBody(call, REGISTRATION, badField);
      if (code !== merchantCode) throw refuse(403, "11", "Not allowed");
      registeredUrl = callbackUrl;
      return json({ code, callbackUrl }, 201);
    }

    function search(call: Call): Reply {
      const {
        reference,
        transactionId,
        status,
        fromDateTime: from,
        toDateTime,
        page,
        size,
      } = queryOf(call, SEARCH, badField);
      // In production, a search by type finds nothing, even when there are rows of that type.
      if (call.query.has("type")) return json([]);
      const to = Math.min(toDateTime, call.asOf);
      const where = (charge: Charge): boolean =>
        (status ?? statusOf(charge)) === statusOf(charge) &&
        (reference ?? charge.request.providerRef) === charge.request.providerRef;
      if (!isLookup(call)) {
        const paging = { from, to, limit: size, offset: page * size };
        const { rows } =
          status === "SUCCESS"
            ? records.payments.page(paging)
            : records.charges.page({ ...paging, where: status ? where : undefined });
        return json(rows.map(row));
      }
      const candidates = transactionId
        ? [records.chargeById.get(transactionId) ?? []].flat()
        : records.named(reference ?? "").flatMap((request) => request.charges);
      const found = candidates.filter((charge) => charge.at >= from && charge.at <= to && where(charge));
      return json(found.slice(page * size, (page + 1) * size).map(row));
    }

    function statusById({ params, asOf }: Call): Reply {
      const charge = records.chargeById.get(params.id ?? "");
      if (!charge || charge.at > asOf) throw refuse(404, "2003", "Transaction not found");
      return json({ status: statusOf(charge) });
    }

    function row(charge: Charge): object {
      return {
        transactionId: charge.id,
        status: statusOf(charge),
        type: "MERCHANT_PAYMENT",
        amount: { value: majorNumber(charge.money), unit: charge.money.currency },
        reference: charge.request.providerRef,
        partner: { idType: "CODE", id: merchantCode },
        customer: { idType: "MSISDN", id: charge.phone.slice(-9) },
        channel: "API",
        paymentMethod: "QRCODE",
        metadata: charge.request.echo?.metadata,
      };
    }

    return {
      market: {
        currency: "XOF",
        amount: "5000",
        needs: ["returnUrl"],
        phonePattern: "22177#######",
        supports: {
          ...DEFAULTS,
          listing: true,
          unsolicited: "bare",
          secondPayment: true,
          failureThenSuccess: true,
          hints: true,
        },
      },
      guard,
      routes: [
        ["POST /oauth/v1/token", "token", token],
        ["POST /api/eWallet/v4/qrcode", "start", createQrCode],
        ["POST /api/notification/v1/merchantcallback", "other", register],
        ["GET /api/eWallet/v1/transactions", (call) => (isLookup(call) ? "lookup" : "listing"), search],
        ["GET /api/eWallet/v1/transactions/:id/status", "lookup", statusById],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      throttled: { type: "about:blank", status: 429, code: "9", detail: "Too many requests" },
      // A QR code that was made without a reference brings one of Sonatel's own.
      newIds: ({ reference }) => ({
        providerRef: reference ?? random.uuid(),
        token: random.text(20),
        lifetimeMs: DAY,
      }),
      transactionId: () => walletReceipt(context.now(), random),
      onCharge: (charge) => [
        { name: "collection", url: charge.request.callbackUrl ?? registeredUrl, render: unsigned(row(charge)) },
      ],
    };
  },
});

function isLookup({ query }: Call): boolean {
  return query.has("reference") || query.has("transactionId");
}

function statusOf({ paid, cancelled }: Charge): string {
  return paid ? "SUCCESS" : cancelled ? "CANCELLED" : "FAILED";
}
