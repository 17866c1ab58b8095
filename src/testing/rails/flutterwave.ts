import { z } from "zod";
import { DAY, MINUTE } from "../../domain/time.ts";
import type { Ask, Try } from "../core/books.ts";
import {
  bearer,
  type Call,
  count,
  DECIMAL,
  json,
  jsonBody,
  numeral,
  queryOf,
  Refusal,
  type Reply,
  toJson,
} from "../core/http.ts";
import { defineRail, USUAL } from "../core/rail.ts";
import { Timeline } from "../core/timeline.ts";
import { idNumber, iso, majorNumber, moneyOf, share } from "../core/wire.ts";

const PAGE = 10;
const CHARGE_CURRENCIES: Record<string, string[]> = {
  mpesa: ["KES"],
  mobile_money_ghana: ["GHS"],
  mobile_money_uganda: ["UGX"],
  mobile_money_rwanda: ["RWF"],
  mobile_money_zambia: ["ZMW"],
  mobile_money_tanzania: ["TZS"],
  mobile_money_franco: ["XAF", "XOF"],
};

const PRICED = z.object({
  tx_ref: z.string().min(1).max(100),
  amount: numeral(DECIMAL),
  currency: z.string().default("NGN"),
});
const PAYMENT = PRICED.extend({
  redirect_url: z.url(),
  customer: z.object({ email: z.email() }),
  configurations: z.object({ session_duration: count.min(1).max(1440).optional() }).optional(),
});
const CHARGE = PRICED.extend({
  email: z.email(),
  phone_number: numeral(/^\+?\d{9,15}$/),
  country: z.string().optional(),
});
const day = z.iso.date().transform(Date.parse);
const LISTING = z.object({
  from: day.default(0),
  to: day.default(Infinity),
  page: count.min(1).default(1),
  status: z.string().optional(),
  tx_ref: z.string().optional(),
  currency: z.string().optional(),
});

const refuse = (status: number, message: string): Refusal =>
  new Refusal(status, { status: "error", message, data: null });
const badField = (field: string): Refusal => refuse(400, `${field} is missing or invalid`);
const ok = (message: string, data: unknown, meta?: object): Reply => json({ status: "success", message, meta, data });

export const flutterwave = defineRail({
  credentials: (random) => ({ secretKey: `FLWSECK_TEST-${random.hex(32)}-X`, secretHash: random.hex(40) }),

  settings: (): { currency: string | string[] } => ({ currency: "NGN" }),

  open(world, { secretKey, currency: currencies }) {
    const { books, random } = world;
    /** Each page states its window's total, which a timeline for each filter gives without counting. */
    const filtered = new Map<string, Timeline<Try>>();

    function guard(call: Call): void {
      if (!world.accepts(bearer(call), secretKey)) throw refuse(401, "Invalid authorization key");
    }

    function hostedPayment(call: Call): Reply {
      const { tx_ref, amount, currency, redirect_url, customer, configurations } = jsonBody(call, PAYMENT, badField);
      const money = moneyOf(amount, currency, badField);
      const asking = { money, reference: tx_ref, email: customer.email, returnUrl: redirect_url, hosted: true };
      const lifetimeMs = (configurations?.session_duration ?? Infinity) * MINUTE;
      return ok("Hosted Link", { link: world.pageUrl(world.accept(call, asking, { lifetimeMs })) });
    }

    function charge(call: Call): Reply {
      const type = call.query.get("type") ?? "";
      const { tx_ref, amount, currency, email, phone_number, country } = jsonBody(call, CHARGE, badField);
      if (!Object.hasOwn(CHARGE_CURRENCIES, type)) throw badField("type");
      if (!CHARGE_CURRENCIES[type]?.includes(currency)) throw badField("currency");
      if (type === "mobile_money_franco" && !country) throw badField("country");
      const asking = {
        money: moneyOf(amount, currency, badField),
        reference: tx_ref,
        email,
        phone: phone_number.replace("+", ""),
      };
      return ok("Charge initiated", pending(world.accept(call, asking, { token: random.digits(13) })));
    }

    function verified(tried: Try | undefined, ask: Ask | undefined, { asOf }: Call): Reply {
      if (tried && tried.at <= asOf) return ok("Transaction fetched successfully", transaction(tried));
      // A prompt is a transaction from the start. A page has none until the customer tries.
      if (ask?.token) return ok("Transaction fetched successfully", pending(ask));
      throw refuse(400, "No transaction was found for this id");
    }

    function verify(call: Call): Reply {
      const { id = "" } = call.params;
      return verified(
        books.tryById.get(id),
        books.named(id).find((ask) => ask.token === id),
        call,
      );
    }

    function triesOf(reference: string | null): Try[] {
      return books.named(reference ?? "").flatMap((ask) => (ask.providerRef === reference ? ask.tries : []));
    }

    function verifyByReference(call: Call): Reply {
      const reference = call.query.get("tx_ref");
      return verified(
        triesOf(reference).findLast(({ at }) => at <= call.asOf),
        books.ask(reference),
        call,
      );
    }

    function paging(call: Call): z.infer<typeof LISTING> & { limit: number; offset: number; newestFirst: true } {
      const query = queryOf(call, LISTING, badField);
      const to = Math.min(query.to + DAY - 1, call.asOf);
      return { ...query, to, limit: PAGE, offset: (query.page - 1) * PAGE, newestFirst: true };
    }

    function listTransactions(call: Call): Reply {
      const query = paging(call);
      const { status, tx_ref, currency, page } = query;
      const filter = filterOf(status, currency);
      const timeline =
        tx_ref === undefined
          ? (filtered.get(filter) ?? new Timeline<Try>())
          : new Timeline(triesOf(tx_ref).filter((tried) => filtersOf(tried).includes(filter)));
      return listed(timeline.page(query).rows.map(transaction), timeline.count(query), page);
    }

    function listRefunds(call: Call): Reply {
      const query = paging(call);
      const rows = books.refunds.page(query).rows.map(({ id, payment, money, at }) => ({
        id: idNumber(id),
        tx_id: idNumber(payment.id),
        flw_ref: "N/A",
        amount_refunded: majorNumber(money),
        status: "completed",
        created_at: iso(at),
      }));
      return listed(rows, books.refunds.count(query), query.page);
    }

    return {
      market: {
        currency: [currencies].flat()[0]?.toUpperCase() ?? "NGN",
        amount: "1450",
        needs: ["email", "returnUrl"],
        phonePattern: "25471#######",
        supports: {
          ...USUAL,
          listing: true,
          refunds: "part",
          unsolicited: "sent",
          secondPayment: true,
          otherAmount: true,
          failureThenSuccess: true,
          hints: true,
        },
      },
      guard,
      routes: [
        ["POST /v3/payments", "start", hostedPayment],
        ["POST /v3/charges", "start", charge],
        ["GET /v3/transactions/verify_by_reference", "lookup", verifyByReference],
        ["GET /v3/transactions/:id/verify", "lookup", verify],
        ["GET /v3/transactions", ({ query }) => (query.has("tx_ref") ? "lookup" : "listing"), listTransactions],
        ["GET /v3/refunds", "listing", listRefunds],
      ],
      statusWords: /(?<="status":")(successful|failed|pending)/g,
      throttled: { status: "error", message: "Too many requests", data: null },
      name: ({ reference }) => ({ providerRef: reference ?? random.text(16) }),
      // A prompt is known by the id that its start gave.
      transactionId: (ask) => (ask.token && ask.tries.length === 0 ? ask.token : random.digits(10)),
      refundId: () => random.digits(8),
      fee: (money) => share(money, 140n),
      tried(tried) {
        for (const filter of tried.invented ? [] : filtersOf(tried)) {
          const timeline = filtered.get(filter) ?? new Timeline();
          timeline.add(tried);
          filtered.set(filter, timeline);
        }
        const type = tried.ask.phone ? "MOBILEMONEY_TRANSACTION" : "CARD_TRANSACTION";
        const body = toJson({ event: "charge.completed", data: transaction(tried), "event.type": type });
        return [
          {
            name: "charge.completed",
            seal: ({ credentials }) => ({ body, headers: { "verif-hash": credentials.secretHash } }),
          },
        ];
      },
    };
  },
});

function listed(rows: object[], total: number, current_page: number): Reply {
  return ok("Fetched", rows, { page_info: { total, current_page, total_pages: Math.ceil(total / PAGE) } });
}

function statusOf({ paid }: Try): string {
  return paid ? "successful" : "failed";
}

function filterOf(status = "", currency = ""): string {
  return `${status} ${currency}`;
}

function filtersOf(tried: Try): string[] {
  return ["", statusOf(tried)].flatMap((status) => [filterOf(status), filterOf(status, tried.money.currency)]);
}

function pending(ask: Ask): object {
  return {
    id: idNumber(ask.token ?? ""),
    tx_ref: ask.providerRef,
    flw_ref: "N/A",
    amount: majorNumber(ask.money),
    currency: ask.money.currency,
    status: "pending",
    processor_response: "Successful",
    payment_type: ask.phone ? "mobilemoney" : "card",
    created_at: iso(ask.at),
    customer: { name: "Example Customer", email: ask.email ?? "customer@example.com", phone_number: ask.phone ?? null },
  };
}

function transaction(tried: Try): object {
  return {
    ...pending(tried.ask),
    id: idNumber(tried.id),
    amount: majorNumber(tried.money),
    charged_amount: majorNumber(tried.money),
    app_fee: tried.fee ? majorNumber(tried.fee) : 0,
    merchant_fee: 0,
    status: statusOf(tried),
    processor_response: tried.paid ? "Approved" : "Declined",
    created_at: iso(tried.at),
  };
}
