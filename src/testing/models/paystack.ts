import { z } from "zod";
import { parseMoney } from "../../domain/money.ts";
import { MINUTE } from "../../domain/time.ts";
import { type PayRequest, outcomeOf, type Refund, refundedOf, type Charge } from "../core/records.ts";
import { SMALL } from "../core/random.ts";
import {
  bearer,
  type Call,
  count,
  isoTime,
  json,
  jsonBody,
  numeral,
  queryOf,
  Refusal,
  type Reply,
  toJson,
} from "../core/http.ts";
import { defineModel, type Message, type Rendered, DEFAULTS } from "../core/model.ts";
import { Timeline } from "../core/timeline.ts";
import { hmac, idNumber, iso, scaled, feeOf, seconds } from "../core/wire.ts";

/** In Paystack's unit, which is a hundredth of every currency. */
const MINIMUMS: Record<string, number> = { NGN: 5000, USD: 200, GHS: 10, ZAR: 100, KES: 300, XOF: 100 };

const REVERSAL_MS = 10 * MINUTE;

const START = z.object({
  email: z.email(),
  amount: numeral(),
  currency: z.string().default("NGN"),
  reference: z
    .string()
    .regex(/^[A-Za-z0-9.=-]+$/)
    .optional(),
  callback_url: z.url().optional(),
  metadata: z.unknown().optional(),
});
const CHARGE = START.extend({
  mobile_money: z.object({
    phone: z.string().regex(/^\+?\d{9,15}$/),
    provider: z.enum(["mtn", "mpesa", "mpesa_offline", "mptill", "orange", "wave", "atl", "vod"]),
  }),
});
const LISTING = z.object({
  from: isoTime.default(0),
  to: isoTime.default(Infinity),
  perPage: count
    .min(1)
    .default(50)
    .transform((size) => Math.min(size, 100)),
  page: count.min(1).default(1),
  status: z.string().optional(),
  use_cursor: z.string().optional(),
  next: z.string().optional(),
  transaction: z.string().optional(),
});

const refuse = (status: number, message: string): Refusal => new Refusal(status, { status: false, message });
const badField = (field: string): Refusal => refuse(400, `Invalid ${field}`);
const ok = (message: string, data: unknown, meta?: object): Reply => json({ status: true, message, data, meta });

export const paystack = defineModel({
  credentials: (random) => ({ secretKey: `sk_test_${random.hex(40)}` }),

  settings: (): { webhookSecret?: string | string[] } => ({}),

  open(context, { secretKey, webhookSecret }) {
    const { records, random } = context;
    const domain = secretKey.startsWith("sk_live_") ? "live" : "test";

    function event(name: string, data: object): Message<{ secretKey: string }> {
      const body = toJson({ event: name, data });
      const [secret] = [webhookSecret].flat();
      return {
        name,
        render({ credentials, forged, now }): Rendered {
          if (!secret)
            return { body, headers: { "x-paystack-signature": hmac("sha512", credentials.secretKey, body) } };
          // An account that has a signing secret and a restricted key gets the newer header alone.
          const signature = hmac("sha512", forged ? credentials.secretKey : secret, `${seconds(now)}.${body}`);
          return { body, headers: { "paystack-signature": `t=${seconds(now)},v1=whk_example:${signature}` } };
        },
      };
    }

    function guard(call: Call): void {
      if (!context.accepts(bearer(call), secretKey)) throw refuse(401, "Invalid key");
    }

    function accept(call: Call, body: z.infer<typeof START>, phone?: string): PayRequest {
      const { amount, currency, reference = random.text(10, SMALL), email, metadata } = body;
      const minimum = MINIMUMS[currency];
      if (minimum === undefined) throw refuse(403, "Currency not supported by merchant");
      if (Number(amount) < minimum) throw refuse(400, "Invalid Amount Sent");
      if (records.request(reference)) throw refuse(400, "Duplicate Transaction Reference");
      const money = parseMoney(amount, currency, { scale: 2, fraction: "drop" });
      const returnUrl = body.callback_url;
      return context.record(call, { money, reference, email, phone, returnUrl, hosted: !phone, echo: { metadata } });
    }

    function initialize(call: Call): Reply {
      const request = accept(call, jsonBody(call, START, badField));
      const data = {
        authorization_url: context.pageUrl(request),
        access_code: random.text(15, SMALL),
        reference: request.providerRef,
      };
      return ok("Authorization URL created", data);
    }

    function start(call: Call): Reply {
      const body = jsonBody(call, CHARGE, badField);
      const { providerRef: reference } = accept(call, body, body.mobile_money.phone.replace("+", ""));
      return ok("Charge attempted", { reference, status: "pay_offline", display_text: "Approve it on your phone" });
    }

    function statusOf(request: PayRequest, charge: Charge | undefined, asOf: number): string {
      if (!charge) return request.hosted ? "abandoned" : "ongoing";
      if (!charge.paid) return "failed";
      // A part refund reverses the transaction too, and its status lags behind the refund's.
      if (refundedOf(charge, asOf - REVERSAL_MS) > 0n) return "reversed";
      return refundedOf(charge, asOf) > 0n ? "reversal-pending" : "success";
    }

    function transaction(request: PayRequest, asOf: number, charge = outcomeOf(request, asOf)): object {
      const amount = scaled((charge ?? request).money, 2);
      return {
        id: idNumber(request.transactionId ?? ""),
        domain,
        status: statusOf(request, charge, asOf),
        reference: request.providerRef,
        amount,
        requested_amount: amount,
        currency: request.money.currency,
        fees: charge?.fee ? scaled(charge.fee, 2) : null,
        gateway_response: charge?.paid ? "Approved" : charge ? "Declined" : "The transaction was not completed",
        paid_at: charge?.paid ? iso(charge.at) : null,
        created_at: iso(request.at),
        channel: request.phone ? "mobile_money" : "card",
        metadata: request.echo?.metadata ?? "",
        customer: { email: request.email ?? "customer@example.com", phone: request.phone ?? null },
        authorization: charge?.paid ? { authorization_code: `AUTH_${charge.id}`, reusable: !request.phone } : {},
      };
    }

    function found(request: PayRequest | undefined, { asOf }: Call): Reply {
      if (!request || (request.unsolicited && request.at > asOf)) throw refuse(400, "Transaction reference not found");
      return ok("Verification successful", transaction(request, asOf));
    }

    function listTransactions(call: Call): Reply {
      const { from, to, perPage, page, status, use_cursor, next } = queryOf(call, LISTING, badField);
      const { asOf } = call;
      const where = status
        ? (request: PayRequest) => statusOf(request, outcomeOf(request, asOf), asOf) === status
        : undefined;
      const window = { from, to: Math.min(to, asOf), where };
      const after = next === undefined ? undefined : records.request(Buffer.from(next, "base64url").toString());
      if (next !== undefined && !after) throw badField("next");
      const offset = use_cursor === "true" ? 0 : (page - 1) * perPage;
      const { rows, more } = records.requests.page({ ...window, limit: perPage, offset, after, newestFirst: true });
      const cursor = more ? Buffer.from(rows.at(-1)?.providerRef ?? "").toString("base64url") : null;
      const meta =
        use_cursor === "true"
          ? { next: cursor, previous: null, perPage }
          : pages(records.requests.count(window), page, perPage);
      return ok(
        "Transactions retrieved",
        rows.map((request) => transaction(request, asOf)),
        meta,
      );
    }

    function listRefunds(call: Call): Reply {
      const { from, to, perPage, page, transaction: only } = queryOf(call, LISTING, badField);
      const own = (name: string): Refund[] =>
        records.named(name).flatMap(({ charges }) => charges.flatMap((charge) => charge.refunds));
      const refunds = only ? new Timeline(own(only)) : records.refunds;
      const window = { from, to: Math.min(to, call.asOf) };
      const { rows } = refunds.page({
        ...window,
        limit: perPage,
        offset: (page - 1) * perPage,
        newestFirst: true,
      });
      const data = rows.map(({ id, payment, money, at, dispute }) => ({
        id: idNumber(id),
        domain,
        transaction: idNumber(payment.id),
        dispute: dispute ? idNumber(id) : null,
        amount: scaled(money, 2),
        currency: money.currency,
        status: "processed",
        refunded_at: iso(at),
        createdAt: iso(at),
      }));
      return ok("Refunds retrieved", data, pages(refunds.count(window), page, perPage));
    }

    return {
      market: {
        currency: "NGN",
        amount: "1450.00",
        needs: ["email"],
        phonePattern: "23324#######",
        supports: {
          ...DEFAULTS,
          listing: true,
          refunds: "part",
          disputes: true,
          unsolicited: "sent",
          otherAmount: true,
          failureThenSuccess: true,
        },
      },
      guard,
      routes: [
        ["POST /transaction/initialize", "start", initialize],
        ["POST /charge", "start", start],
        ["GET /transaction/verify/:reference", "lookup", (call) => found(records.request(call.params.reference), call)],
        [
          "GET /transaction/:id",
          "lookup",
          (call) =>
            found(
              records.named(call.params.id ?? "").find((request) => request.transactionId === call.params.id),
              call,
            ),
        ],
        ["GET /transaction", "listing", listTransactions],
        ["GET /refund", "listing", listRefunds],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      throttled: { status: false, message: "Rate limit exceeded" },
      // Half of the ids pass 2^53, which the API allows, so that a reader that rounds them is caught.
      newIds: ({ reference }) => ({
        providerRef: reference ?? random.text(10, SMALL),
        transactionId: random.digits(random.text(1, "01") === "0" ? 10 : 18),
      }),
      refundId: () => random.digits(9),
      fee: (money) => feeOf(money, 150n),
      onCharge: (charge) =>
        charge.paid ? [event("charge.success", transaction(charge.request, charge.at, charge))] : [],
      onRefund({ id, payment, money, dispute }) {
        const [amount, { currency }, reference] = [scaled(money, 2), money, payment.request.providerRef];
        const processed = event("refund.processed", {
          status: "processed",
          transaction_reference: reference,
          refund_reference: random.digits(12),
          amount: String(amount),
          currency,
          domain,
        });
        if (!dispute) return [processed];
        const resolved = event("charge.dispute.resolve", {
          id: idNumber(id),
          status: "resolved",
          resolution: "merchant-accepted",
          refund_amount: amount,
          currency,
          domain,
          transaction: { id: idNumber(payment.id), reference },
        });
        return [resolved, processed];
      },
    };
  },
});

function pages(total: number, page: number, perPage: number): object {
  return { total, skipped: (page - 1) * perPage, perPage, page, pageCount: Math.ceil(total / perPage) };
}
