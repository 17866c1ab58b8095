import type { Money } from "../../../domain/money.ts";
import { type Ask, expiryOf, outcomeOf, type Refund, refundedOf, type Try } from "../../core/books.ts";
import { scaled, seconds } from "../../core/wire.ts";

export type StripeObject = { id: string } & Record<string, unknown>;

const WHOLE = new Set("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" "));
const THOUSANDTHS = new Set("BHD JOD KWD OMR TND".split(" "));

/** Stripe's unit is not always ISO's: UGX and ISK count hundredths, and MGA whole units. */
export function scaleOf(currency: string): number {
  return WHOLE.has(currency) ? 0 : THOUSANDTHS.has(currency) ? 3 : 2;
}

function units(money: Money | null): bigint {
  return money ? scaled(money, scaleOf(money.currency)) : 0n;
}

/** An intent, its charge and its balance row differ only in their prefixes, as do a refund and its row. */
export function withPrefix(prefix: string, id: string): string {
  return id.replace(/^[a-z]+/, prefix);
}

export function session(ask: Ask, url: string, asOf: number, tried = outcomeOf(ask, asOf)): StripeObject {
  const status = tried?.paid ? "complete" : asOf >= expiryOf(ask) ? "expired" : "open";
  return {
    id: ask.providerRef,
    object: "checkout.session",
    mode: "payment",
    status,
    payment_status: tried?.paid ? "paid" : "unpaid",
    payment_intent: tried?.id ?? null,
    amount_total: units((tried ?? ask).money),
    currency: ask.money.currency.toLowerCase(),
    client_reference_id: ask.reference,
    customer_details: tried ? { email: ask.email ?? "customer@example.com", name: "Example Customer" } : null,
    metadata: ask.echo?.metadata ?? {},
    created: seconds(ask.at),
    expires_at: seconds(expiryOf(ask)),
    success_url: ask.returnUrl,
    url: status === "open" ? url : null,
  };
}

export function intent(tried: Try): StripeObject {
  const { id, ask, paid, money } = tried;
  return {
    id,
    object: "payment_intent",
    status: paid ? "succeeded" : "requires_payment_method",
    amount: units(money),
    amount_received: paid ? units(money) : 0,
    currency: money.currency.toLowerCase(),
    client_secret: `${id}_secret_example`,
    last_payment_error: paid ? null : { code: "card_declined", message: "Your card was declined." },
    latest_charge: paid ? withPrefix("ch", id) : null,
    metadata: ask.unsolicited && ask.reference ? { reference: ask.reference } : (ask.echo?.intentMetadata ?? {}),
    created: seconds((ask.tries[0] ?? tried).at),
  };
}

export function charge(payment: Try, asOf: number): StripeObject {
  const { id, money, at } = payment;
  return {
    id: withPrefix("ch", id),
    object: "charge",
    status: "succeeded",
    paid: true,
    captured: true,
    amount: units(money),
    amount_captured: units(money),
    amount_refunded: units({ ...money, minor: refundedOf(payment, asOf) }),
    currency: money.currency.toLowerCase(),
    payment_intent: id,
    balance_transaction: withPrefix("txn", id),
    metadata: intent(payment).metadata,
    created: seconds(at),
  };
}

export function refundOrDispute({ id, payment, money, at, dispute }: Refund): StripeObject {
  return {
    id,
    object: dispute ? "dispute" : "refund",
    status: dispute ? "lost" : "succeeded",
    amount: units(money),
    currency: money.currency.toLowerCase(),
    charge: withPrefix("ch", payment.id),
    payment_intent: payment.id,
    metadata: {},
    created: seconds(at),
  };
}

export function balanceRow(movement: Try | Refund): StripeObject {
  const { id, money, at } = movement;
  const [type, reporting_category, source, amount, fee] = !("payment" in movement)
    ? (["charge", "charge", withPrefix("ch", id), units(money), units(movement.fee)] as const)
    : ([
        movement.dispute ? "adjustment" : "refund",
        movement.dispute ? "dispute" : "refund",
        id,
        -units(money),
        0n,
      ] as const);
  return {
    id: withPrefix("txn", id),
    object: "balance_transaction",
    type,
    reporting_category,
    source,
    amount,
    fee,
    net: amount - fee,
    currency: money.currency.toLowerCase(),
    exchange_rate: null,
    created: seconds(at),
  };
}
