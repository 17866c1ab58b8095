import type { Money } from "../../../domain/money.ts";
import { type PayRequest, expiryOf, outcomeOf, type Refund, refundedOf, type Charge } from "../../core/records.ts";
import { scaled, seconds } from "../../core/wire.ts";

export type StripeObject = { id: string } & Record<string, unknown>;

const ZERO_DECIMAL = new Set("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" "));
const THREE_DECIMAL = new Set("BHD JOD KWD OMR TND".split(" "));

/** Stripe's unit is not always ISO's: UGX and ISK count hundredths, and MGA whole units. */
export function scaleOf(currency: string): number {
  return ZERO_DECIMAL.has(currency) ? 0 : THREE_DECIMAL.has(currency) ? 3 : 2;
}

function units(money: Money | null): bigint {
  return money ? scaled(money, scaleOf(money.currency)) : 0n;
}

/** An intent, its charge and its balance row differ only in their prefixes, as do a refund and its row. */
export function withPrefix(prefix: string, id: string): string {
  return id.replace(/^[a-z]+/, prefix);
}

export function session(
  request: PayRequest,
  url: string,
  asOf: number,
  charge = outcomeOf(request, asOf),
): StripeObject {
  const status = charge?.paid ? "complete" : asOf >= expiryOf(request) ? "expired" : "open";
  return {
    id: request.providerRef,
    object: "checkout.session",
    mode: "payment",
    status,
    payment_status: charge?.paid ? "paid" : "unpaid",
    payment_intent: charge?.id ?? null,
    amount_total: units((charge ?? request).money),
    currency: request.money.currency.toLowerCase(),
    client_reference_id: request.reference,
    customer_details: charge ? { email: request.email ?? "customer@example.com", name: "Example Customer" } : null,
    metadata: request.echo?.metadata ?? {},
    created: seconds(request.at),
    expires_at: seconds(expiryOf(request)),
    success_url: request.returnUrl,
    url: status === "open" ? url : null,
  };
}

export function intent(charge: Charge): StripeObject {
  const { id, request, paid, money } = charge;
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
    metadata:
      request.unsolicited && request.reference
        ? { reference: request.reference }
        : (request.echo?.intentMetadata ?? {}),
    created: seconds((request.charges[0] ?? charge).at),
  };
}

export function chargeJson(payment: Charge, asOf: number): StripeObject {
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
    ...(!dispute && { balance_transaction: withPrefix("txn", id) }),
    metadata: {},
    created: seconds(at),
  };
}

export function balanceRow(movement: Charge | Refund): StripeObject {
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
