import { z } from "zod";
import { DAY, MINUTE } from "../../domain/time.ts";
import type { PayRequest, Charge } from "../core/records.ts";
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
import { defineModel, DEFAULTS } from "../core/model.ts";
import { Timeline } from "../core/timeline.ts";
import { idNumber, iso, majorNumber, moneyOf, feeOf } from "../core/wire.ts";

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

export const flutterwave = defineModel({
  credentials: (random) => ({ secretKey: `FLWSECK_TEST-${random.hex(32)}-X`, secretHash: random.hex(40) }),

  settings: (): { currency: string | string[] } => ({ currency: "NGN" }),

  open(context, { secretKey, currency: currencies }) {
    const { records, random } = context;
    /** Each page states its window's total, which a timeline for each filter gives without counting. */
    const filtered = new Map<string, Timeline<Charge>>();

    function guard(call: Call): void {
      if (!context.accepts(bearer(call), secretKey)) throw refuse(401, "Invalid authorization key");
    }

    function hostedPayment(call: Call): Reply {
      const { tx_ref, amount, currency, redirect_url, customer, configurations } = jsonBody(call, PAYMENT, badField);
      const money = moneyOf(amount, currency, badField);
      const terms = { money, reference: tx_ref, email: customer.email, returnUrl: redirect_url, hosted: true };
      const lifetimeMs = (configurations?.session_duration ?? Infinity) * MINUTE;
      return ok("Hosted Link", { link: context.pageUrl(context.record(call, terms, { lifetimeMs })) });
    }

    function start(call: Call): Reply {
      const type = call.query.get("type") ?? "";
      const { tx_ref, amount, currency, email, phone_number, country } = jsonBody(call, CHARGE, badField);
      if (!Object.hasOwn(CHARGE_CURRENCIES, type)) throw badField("type");
      if (!CHARGE_CURRENCIES[type]?.includes(currency)) throw badField("currency");
      if (type === "mobile_money_franco" && !country) throw badField("country");
      const terms = {
        money: moneyOf(amount, currency, badField),
        reference: tx_ref,
        email,
        phone: phone_number.replace("+", ""),
      };
      return ok("Charge initiated", pending(context.record(call, terms, { token: random.digits(13) })));
    }

    function verified(charge: Charge | undefined, request: PayRequest | undefined, { asOf }: Call): Reply {
      if (charge && charge.at <= asOf) return ok("Transaction fetched successfully", transaction(charge));
      // A prompt is a transaction from the start. A page has none until the customer tries.
      if (request?.token) return ok("Transaction fetched successfully", pending(request));
      throw refuse(400, "No transaction was found for this id");
    }

    function verify(call: Call): Reply {
      const { id = "" } = call.params;
      return verified(
        records.chargeById.get(id),
        records.named(id).find((request) => request.token === id),
        call,
      );
    }

    function chargesOf(reference: string | null): Charge[] {
      return records
        .named(reference ?? "")
        .flatMap((request) => (request.providerRef === reference ? request.charges : []));
    }

    function verifyByReference(call: Call): Reply {
      const reference = call.query.get("tx_ref");
      return verified(
        chargesOf(reference).findLast(({ at }) => at <= call.asOf),
        records.request(reference),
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
          ? (filtered.get(filter) ?? new Timeline<Charge>())
          : new Timeline(chargesOf(tx_ref).filter((charge) => filtersOf(charge).includes(filter)));
      return listed(timeline.page(query).rows.map(listedRow), timeline.count(query), page);
    }

    function listRefunds(call: Call): Reply {
      const query = paging(call);
      const rows = records.refunds.page(query).rows.map(({ id, payment, money, at }) => ({
        id: idNumber(id),
        tx_id: idNumber(payment.id),
        flw_ref: "N/A",
        amount_refunded: majorNumber(money),
        status: "completed",
        meta: toJson({ disburse_status: "successful" }),
        created_at: iso(at),
      }));
      return listed(rows, records.refunds.count(query), query.page);
    }

    return {
      market: {
        currency: [currencies].flat()[0]?.toUpperCase() ?? "NGN",
        amount: "1450",
        needs: ["email", "returnUrl"],
        phonePattern: "25471#######",
        supports: {
          ...DEFAULTS,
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
        ["POST /v3/charges", "start", start],
        ["GET /v3/transactions/verify_by_reference", "lookup", verifyByReference],
        ["GET /v3/transactions/:id/verify", "lookup", verify],
        ["GET /v3/transactions", ({ query }) => (query.has("tx_ref") ? "lookup" : "listing"), listTransactions],
        ["GET /v3/refunds", "listing", listRefunds],
      ],
      statusWords: /(?<="status":")(successful|failed|pending)/g,
      throttled: { status: "error", message: "Too many requests", data: null },
      newIds: ({ reference }) => ({ providerRef: reference ?? random.text(16) }),
      // A prompt is known by the id that its start gave.
      transactionId: (request) => (request.token && request.charges.length === 0 ? request.token : random.digits(10)),
      refundId: () => random.digits(8),
      fee: (money) => feeOf(money, 140n),
      onCharge(charge) {
        for (const filter of charge.forgedOnly ? [] : filtersOf(charge)) {
          const timeline = filtered.get(filter) ?? new Timeline();
          timeline.add(charge);
          filtered.set(filter, timeline);
        }
        const type = charge.request.phone ? "MOBILEMONEY_TRANSACTION" : "CARD_TRANSACTION";
        const body = toJson({ event: "charge.completed", data: transaction(charge), "event.type": type });
        return [
          {
            name: "charge.completed",
            render: ({ credentials }) => ({ body, headers: { "verif-hash": credentials.secretHash } }),
          },
        ];
      },
    };
  },
});

function listed(rows: object[], total: number, current_page: number): Reply {
  return ok("Fetched", rows, { page_info: { total, current_page, total_pages: Math.ceil(total / PAGE) } });
}

function statusOf({ paid }: Charge): string {
  return paid ? "successful" : "failed";
}

function filterOf(status = "", currency = ""): string {
  return `${status} ${currency}`;
}

function filtersOf(charge: Charge): string[] {
  return ["", statusOf(charge)].flatMap((status) => [filterOf(status), filterOf(status, charge.money.currency)]);
}

/** A listed row has no `customer` object. */
function listedRow(charge: Charge): object {
  const { name, email } = customerOf(charge.request);
  return { ...transaction(charge), customer: undefined, customer_name: name, customer_email: email };
}

function customerOf({ email, phone }: PayRequest): { name: string; email: string; phone_number: string | null } {
  return { name: "Example Customer", email: email ?? "customer@example.com", phone_number: phone ?? null };
}

function pending(request: PayRequest): object {
  return {
    id: idNumber(request.token ?? ""),
    tx_ref: request.providerRef,
    flw_ref: "N/A",
    amount: majorNumber(request.money),
    currency: request.money.currency,
    status: "pending",
    processor_response: "Successful",
    payment_type: request.phone ? "mobilemoney" : "card",
    created_at: iso(request.at),
    customer: customerOf(request),
  };
}

function transaction(charge: Charge): object {
  return {
    ...pending(charge.request),
    id: idNumber(charge.id),
    amount: majorNumber(charge.money),
    charged_amount: majorNumber(charge.money),
    app_fee: charge.fee ? majorNumber(charge.fee) : 0,
    merchant_fee: 0,
    status: statusOf(charge),
    processor_response: charge.paid ? "Approved" : "Declined",
    created_at: iso(charge.at),
  };
}
