import { z } from "zod";
import { DAY, MINUTE } from "../../domain/time.ts";
import { type PayRequest, expiryOf, outcomeOf, type Refund, type Charge } from "../core/records.ts";
import { CAPITALS, SMALL } from "../core/random.ts";
import {
  bearer,
  type Call,
  count,
  DECIMAL,
  httpsUrl,
  json,
  jsonBody,
  queryOf,
  Refusal,
  type Reply,
  toJson,
} from "../core/http.ts";
import { defineModel, type Message, DEFAULTS } from "../core/model.ts";
import { hmac, isoSeconds, major, moneyOf, seconds, feeOf } from "../core/wire.ts";

const PAGE = 100;
const NO_FUNDS = { code: "insufficient-funds", message: "Insufficient balance" };

const SESSION = z.object({
  amount: z.string().regex(DECIMAL),
  currency: z.enum(["XOF", "GMD", "UGX", "GNF", "XAF", "SLE", "CDF"]),
  success_url: httpsUrl,
  error_url: httpsUrl,
  client_reference: z.string().max(255).nullish(),
  restrict_payer_mobile: z.e164().optional(),
});
const LISTING = z.object({
  date: z.iso.date().optional(),
  after: z.string().optional(),
  first: count.min(1).default(PAGE),
});

const refuse = (status: number, code: string, message: string): Refusal => new Refusal(status, { code, message });
const badField = (field: string): Refusal => refuse(400, "request-validation-error", `Invalid ${field}`);

export const wave = defineModel({
  credentials: (random) => ({
    apiKey: `wave_sn_prod_${random.text(40)}`,
    webhookSecret: `wave_sn_WHS_${random.text(40)}`,
  }),
  settings: (): { signingSecret?: string | string[]; referenceField?: string } => ({}),

  open(context, account) {
    const { records, random } = context;
    const { referenceField } = account;
    const [signingSecret] = [account.signingSecret].flat();

    function guard(call: Call): void {
      if (bearer(call) !== account.apiKey) throw refuse(401, "no-matching-api-key", "The key does not exist.");
      if (!context.accepts(bearer(call), account.apiKey)) throw refuse(401, "api-key-revoked", "The key was revoked.");
      if (signingSecret) checkSignature(call, signingSecret);
    }

    function checkSignature({ headers, body }: Call, secret: string): void {
      const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(headers["wave-signature"] ?? "") ?? [];
      if (!time) throw refuse(401, "missing-signature", "This key requires signed requests.");
      if (signature !== hmac("sha256", secret, time + body) || Math.abs(seconds(context.now()) - Number(time)) > 300) {
        throw refuse(401, "invalid-signature", "The signature is wrong or stale.");
      }
    }

    function session(request: PayRequest, asOf: number, charge = outcomeOf(request, asOf)): object {
      const paid = charge?.paid ? charge : undefined;
      return {
        id: request.providerRef,
        amount: major((paid ?? request).money),
        currency: request.money.currency,
        checkout_status: paid ? "complete" : asOf >= expiryOf(request) ? "expired" : "open",
        payment_status: paid ? "succeeded" : charge ? "cancelled" : "processing",
        client_reference: request.reference,
        transaction_id: paid?.id ?? null,
        last_payment_error: request.charges.some((each) => !each.paid && each.at <= asOf) ? NO_FUNDS : null,
        business_name: "Example Shop",
        success_url: request.returnUrl,
        error_url: request.cancelUrl,
        wave_launch_url: context.pageUrl(request),
        when_created: isoSeconds(request.at),
        when_expires: isoSeconds(expiryOf(request)),
        when_completed: paid ? isoSeconds(paid.at) : null,
      };
    }

    function create(call: Call): Reply {
      const body = jsonBody(call, SESSION, badField);
      if (body.currency === "XOF" && body.amount.includes(".")) throw badField("amount");
      const request = context.record(call, {
        money: moneyOf(body.amount, body.currency, badField),
        reference: body.client_reference ?? null,
        phone: body.restrict_payer_mobile?.slice(1),
        returnUrl: body.success_url,
        cancelUrl: body.error_url,
        hosted: true,
      });
      return json(session(request, call.asOf));
    }

    function found(request: PayRequest | undefined, call: Call): Reply {
      if (!request || request.unsolicited) throw refuse(404, "checkout-session-not-found", "No such checkout session.");
      return json(session(request, call.asOf));
    }

    function search(call: Call): Reply {
      const reference = call.query.get("client_reference");
      if (!reference) throw badField("client_reference");
      const requests = records
        .named(reference)
        .filter((request) => request.reference === reference && !request.unsolicited);
      return json({ result: requests.map((request) => session(request, call.asOf)) });
    }

    function list(call: Call): Reply {
      const { date = isoSeconds(context.now()).slice(0, 10), after, first } = queryOf(call, LISTING, badField);
      const id = Buffer.from(after ?? "", "base64url").toString();
      const last = records.refundById.get(id) ?? records.chargeById.get(id);
      if (after !== undefined && !last) throw badField("after");
      const from = Date.parse(date);
      const to = Math.min(from + DAY - 1, call.asOf);
      const { rows, more } = records.movements.page({ from, to, after: last, limit: Math.min(first, PAGE) });
      const page_info = { start_cursor: cursorOf(rows[0]), end_cursor: cursorOf(rows.at(-1)), has_next_page: more };
      return json({ page_info, date, items: rows.map((row) => item(row, customFields)) });
    }

    function customFields({ request }: Charge): object | undefined {
      return request.unsolicited && referenceField && request.reference
        ? { [referenceField]: request.reference }
        : undefined;
    }

    function balance(): Reply {
      const minor = records.payments.rows.reduce((sum, each) => (each.refunds[0] ? sum : sum + netOf(each)), 0n);
      return json({ amount: String(minor), currency: "XOF" });
    }

    function event(type: string, data: object): Message<{ webhookSecret: string }> {
      // Wave puts a space after each colon and comma, so a body that was parsed and written again fails its signature.
      const body = toJson({ id: `AE_${random.text(12)}`, type, data }, 1).replace(/(,?)\n */g, (_, comma) =>
        comma ? ", " : "",
      );
      return {
        name: type,
        render({ credentials, now }) {
          const signature = hmac("sha256", credentials.webhookSecret, `${seconds(now)}${body}`);
          return { body, headers: { "wave-signature": `t=${seconds(now)},v1=${signature}` } };
        },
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
          refunds: "whole",
          unsolicited: referenceField ? "typed" : "bare",
          failureThenSuccess: true,
        },
      },
      guard,
      routes: [
        ["POST /v1/checkout/sessions", "start", create],
        ["GET /v1/checkout/sessions/search", "lookup", search],
        ["GET /v1/checkout/sessions/:id", "lookup", (call) => found(records.request(call.params.id), call)],
        [
          "GET /v1/checkout/sessions",
          "lookup",
          (call) => found(records.chargeById.get(call.query.get("transaction_id") ?? "")?.request, call),
        ],
        ["GET /v1/transactions", "listing", list],
        ["GET /v1/balance", "other", balance],
      ],
      statusWords: /(?<="(payment|checkout)_status":")[^"]+/g,
      throttled: { code: "too-many-requests", message: "Too many requests." },
      newIds: () => ({ providerRef: `cos-${random.text(13, SMALL)}`, lifetimeMs: 30 * MINUTE }),
      transactionId: (request) => `${request.unsolicited ? "T_" : "T"}${random.text(10, CAPITALS)}`,
      otherIds: (payment) => (payment.request.unsolicited ? [] : [listedId(payment)]),
      refundId: (payment) => `${payment.id}:reversal`,
      fee: (money) => feeOf(money, 100n),
      onCharge(charge) {
        const { request } = charge;
        if (!charge.paid) {
          const data = {
            id: request.providerRef,
            payment_status: "failed",
            checkout_status: "failed",
            last_payment_error: NO_FUNDS,
          };
          return [event("checkout.session.payment_failed", data)];
        }
        if (!request.unsolicited) return [event("checkout.session.completed", session(request, charge.at, charge))];
        const data = {
          id: charge.id,
          ...amountsOf(charge, 1n),
          sender_mobile: `+${charge.phone}`,
          merchant_name: "Example Shop",
          custom_fields: customFields(charge),
          when_created: isoSeconds(charge.at),
        };
        return [event("merchant.payment_received", data)];
      },
    };
  },
});

function cursorOf(row: Charge | Refund | undefined): string | null {
  return row ? Buffer.from(row.id).toString("base64url") : null;
}

/** Wave does not say that the listing spells a checkout's id as the checkout does, so here it does not. */
function listedId({ id, request }: Charge): string {
  return request.unsolicited ? id : `T_${id.slice(1)}`;
}

function netOf({ money, fee }: Charge): bigint {
  return money.minor - (fee?.minor ?? 0n);
}

/** The signed change of the balance, and the fee that was kept from it. */
function amountsOf(payment: Charge, sign: bigint): object {
  const { minor, currency } = payment.money;
  const net = netOf(payment);
  return {
    amount: major({ minor: sign * net, currency }),
    fee: major({ minor: sign * (minor - net), currency }),
    currency,
  };
}

function item(movement: Charge | Refund, customFields: (payment: Charge) => object | undefined): object {
  const back = "payment" in movement;
  const payment = back ? movement.payment : movement;
  const { unsolicited, reference, providerRef } = payment.request;
  return {
    timestamp: isoSeconds(movement.at),
    transaction_id: listedId(payment),
    transaction_type: (unsolicited ? "merchant_payment" : "api_checkout") + (back ? "_refund" : ""),
    ...amountsOf(payment, back ? -1n : 1n),
    is_reversal: back || undefined,
    custom_fields: back ? undefined : customFields(payment),
    client_reference: back || unsolicited ? undefined : (reference ?? undefined),
    checkout_api_session_id: unsolicited ? undefined : providerRef,
    counterparty_name: "Example Customer",
    counterparty_mobile: `+${payment.phone}`,
  };
}
