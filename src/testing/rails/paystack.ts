import { z } from "zod";
import { parseMoney } from "../../domain/money.ts";
import { type Ask, outcomeOf, type Refund, refundedOf, type Try } from "../core/books.ts";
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
import { defineRail, type Message, USUAL } from "../core/rail.ts";
import { Timeline } from "../core/timeline.ts";
import { hmac, idNumber, iso, scaled, share } from "../core/wire.ts";

/** In Paystack's unit, which is a hundredth of every currency. */
const MINIMUMS: Record<string, number> = { NGN: 5000, USD: 200, GHS: 10, ZAR: 100, KES: 300, XOF: 100 };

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

export const paystack = defineRail({
  credentials: (random) => ({ secretKey: `sk_test_${random.hex(40)}` }),

  open(world, { secretKey }) {
    const { books, random } = world;
    const domain = secretKey.startsWith("sk_live_") ? "live" : "test";

    function guard(call: Call): void {
      if (!world.accepts(bearer(call), secretKey)) throw refuse(401, "Invalid key");
    }

    function accept(call: Call, body: z.infer<typeof START>, phone?: string): Ask {
      const { amount, currency, reference = random.text(10, SMALL), email, metadata } = body;
      const minimum = MINIMUMS[currency];
      if (minimum === undefined) throw refuse(403, "Currency not supported by merchant");
      if (Number(amount) < minimum) throw refuse(400, "Invalid Amount Sent");
      if (books.ask(reference)) throw refuse(400, "Duplicate Transaction Reference");
      const money = parseMoney(amount, currency, { scale: 2, fraction: "drop" });
      const returnUrl = body.callback_url;
      return world.accept(call, { money, reference, email, phone, returnUrl, hosted: !phone, echo: { metadata } });
    }

    function initialize(call: Call): Reply {
      const ask = accept(call, jsonBody(call, START, badField));
      const data = {
        authorization_url: world.pageUrl(ask),
        access_code: random.text(15, SMALL),
        reference: ask.providerRef,
      };
      return ok("Authorization URL created", data);
    }

    function charge(call: Call): Reply {
      const body = jsonBody(call, CHARGE, badField);
      const { providerRef: reference } = accept(call, body, body.mobile_money.phone.replace("+", ""));
      return ok("Charge attempted", { reference, status: "pay_offline", display_text: "Approve it on your phone" });
    }

    function statusOf(ask: Ask, tried: Try | undefined, asOf: number): string {
      if (!tried) return ask.hosted ? "abandoned" : "ongoing";
      if (!tried.paid) return "failed";
      return refundedOf(tried, asOf) === tried.money.minor ? "reversed" : "success";
    }

    function transaction(ask: Ask, asOf: number, tried = outcomeOf(ask, asOf)): object {
      const amount = scaled((tried ?? ask).money, 2);
      return {
        id: idNumber(ask.transactionId ?? ""),
        domain,
        status: statusOf(ask, tried, asOf),
        reference: ask.providerRef,
        amount,
        requested_amount: amount,
        currency: ask.money.currency,
        fees: tried?.fee ? scaled(tried.fee, 2) : null,
        gateway_response: tried?.paid ? "Approved" : tried ? "Declined" : "The transaction was not completed",
        paid_at: tried?.paid ? iso(tried.at) : null,
        created_at: iso(ask.at),
        channel: ask.phone ? "mobile_money" : "card",
        metadata: ask.echo?.metadata ?? "",
        customer: { email: ask.email ?? "customer@example.com", phone: ask.phone ?? null },
        authorization: tried?.paid ? { authorization_code: `AUTH_${tried.id}`, reusable: !ask.phone } : {},
      };
    }

    function found(ask: Ask | undefined, { asOf }: Call): Reply {
      if (!ask || (ask.unsolicited && ask.at > asOf)) throw refuse(400, "Transaction reference not found");
      return ok("Verification successful", transaction(ask, asOf));
    }

    function listTransactions(call: Call): Reply {
      const { from, to, perPage, page, status, use_cursor, next } = queryOf(call, LISTING, badField);
      const { asOf } = call;
      const where = status ? (ask: Ask) => statusOf(ask, outcomeOf(ask, asOf), asOf) === status : undefined;
      const window = { from, to: Math.min(to, asOf), where };
      const after = next === undefined ? undefined : books.ask(Buffer.from(next, "base64url").toString());
      if (next !== undefined && !after) throw badField("next");
      const offset = use_cursor === "true" ? 0 : (page - 1) * perPage;
      const { rows, more } = books.asks.page({ ...window, limit: perPage, offset, after, newestFirst: true });
      const cursor = more ? Buffer.from(rows.at(-1)?.providerRef ?? "").toString("base64url") : null;
      const meta =
        use_cursor === "true"
          ? { next: cursor, previous: null, perPage }
          : pages(books.asks.count(window), page, perPage);
      return ok(
        "Transactions retrieved",
        rows.map((ask) => transaction(ask, asOf)),
        meta,
      );
    }

    function listRefunds(call: Call): Reply {
      const { from, to, perPage, page, transaction: only } = queryOf(call, LISTING, badField);
      const own = (name: string): Refund[] =>
        books.named(name).flatMap(({ tries }) => tries.flatMap((tried) => tried.refunds));
      const refunds = only ? new Timeline(own(only)) : books.refunds;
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
          ...USUAL,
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
        ["POST /charge", "start", charge],
        ["GET /transaction/verify/:reference", "lookup", (call) => found(books.ask(call.params.reference), call)],
        [
          "GET /transaction/:id",
          "lookup",
          (call) =>
            found(
              books.named(call.params.id ?? "").find((ask) => ask.transactionId === call.params.id),
              call,
            ),
        ],
        ["GET /transaction", "listing", listTransactions],
        ["GET /refund", "listing", listRefunds],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      throttled: { status: false, message: "Rate limit exceeded" },
      // Half of the ids pass 2^53, which the API allows, so that a reader that rounds them is caught.
      name: ({ reference }) => ({
        providerRef: reference ?? random.text(10, SMALL),
        transactionId: random.digits(random.text(1, "01") === "0" ? 10 : 18),
      }),
      refundId: () => random.digits(9),
      fee: (money) => share(money, 150n),
      tried: (tried) => (tried.paid ? [event("charge.success", transaction(tried.ask, tried.at, tried))] : []),
      refunded({ id, payment, money, dispute }) {
        const [amount, { currency }, reference] = [scaled(money, 2), money, payment.ask.providerRef];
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

function event(name: string, data: object): Message<{ secretKey: string }> {
  const body = toJson({ event: name, data });
  return {
    name,
    seal: ({ credentials }) => ({
      body,
      headers: { "x-paystack-signature": hmac("sha512", credentials.secretKey, body) },
    }),
  };
}
