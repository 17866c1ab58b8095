import type { Money } from "../../domain/money.ts";
import type { Alert, Mode, Reading, Report } from "../../domain/report.ts";
import type { Fields } from "../shared/fields.ts";
import { looseFee, looseMoney, movedMoney, optionalId, payerPhone, requiredId } from "../shared/readings.ts";
import { parseUnixTime } from "../shared/times.ts";
import { scaleOf } from "./units.ts";

/** Asks for the intent's charge, which has the payer and the time, and its balance row, which alone has the fee. */
export const WITH_FEE = "latest_charge.balance_transaction";

const OPEN_DISPUTES = new Set(["warning_needs_response", "warning_under_review", "needs_response", "under_review"]);

export function readIntent(intent: Fields): Report {
  const id = requiredId(intent, "id");
  const status = intent.text("status");
  const known = { transactionId: id, providerRef: id, reference: referenceIn(intent), mode: modeOf(intent) };
  if (status !== "succeeded") {
    const reason = intent.child("last_payment_error").looseText("message") ?? intent.looseText("cancellation_reason");
    return {
      kind: status === "canceled" ? "failed" : "pending",
      ...known,
      money: amountIn(intent, "amount"),
      reason,
    };
  }
  const charge = intent.child("latest_charge");
  // A partial capture leaves `amount` above what was paid.
  const money = moneyIn(intent.text("amount_received"), intent.text("currency"));
  return {
    kind: "received",
    ...known,
    money,
    fee: feeIn(charge.child("balance_transaction"), money.currency),
    payer: payerIn(charge.optionalObject("billing_details")),
    occurredAt: createdAt(charge) ?? createdAt(intent),
  };
}

/** Gives no report for a session that took no one-off payment: it was free, or it began a subscription. */
export function readSession(session: Fields): Report[] {
  const status = session.text("payment_status");
  const known = {
    transactionId: intentIdIn(session),
    providerRef: requiredId(session, "id"),
    reference: session.optionalText("client_reference_id") ?? referenceIn(session),
    mode: modeOf(session),
  };
  if (status === "no_payment_required") return [];
  if (status !== "paid") {
    const money = amountIn(session, "amount_total");
    const isExpired = session.looseText("status") === "expired";
    return [isExpired ? { kind: "failed", ...known, money, reason: "expired" } : { kind: "pending", ...known, money }];
  }
  if (!session.has("payment_intent")) return [];
  // Before 2025-03-31, Adaptive Pricing put the customer's currency on the session, and the shop's own price here.
  const conversion = session.optionalObject("currency_conversion");
  const money = conversion
    ? moneyIn(conversion.text("amount_total"), conversion.text("source_currency"))
    : moneyIn(session.text("amount_total"), session.text("currency"));
  const transactionId = known.transactionId ?? requiredId(session, "payment_intent");
  return [
    { kind: "received", ...known, transactionId, money, payer: payerIn(session.optionalObject("customer_details")) },
  ];
}

export function readRefund(refund: Fields): Reading[] {
  const status = refund.text("status");
  if (status === "succeeded") return asRefund(refund);
  if (status !== "failed") return [];
  const detail = "Stripe could not deliver this refund, and the money is back in the balance.";
  return [alertOn(refund, "refund_undone", detail)];
}

export function readDispute(dispute: Fields): Reading[] {
  const status = dispute.text("status");
  if (status === "lost") return asRefund(dispute);
  if (!OPEN_DISPUTES.has(status)) return [];
  const detail = "A customer disputes this payment. Answer in Stripe's dashboard; it is booked only if it is lost.";
  return [alertOn(dispute, "dispute", detail)];
}

export function createdAt(object: Fields): number | null {
  return parseUnixTime(object.looseText("created"));
}

export function modeOf(object: Fields): Mode | null {
  const live = object.looseText("livemode");
  if (live === null) return null;
  return live === "true" ? "live" : "test";
}

function asRefund(object: Fields): Report[] {
  const originalTransactionId = intentIdIn(object);
  // A charge that has no intent was never counted.
  if (originalTransactionId === null) return [];
  return [
    {
      kind: "refunded",
      transactionId: requiredId(object, "id"),
      originalTransactionId,
      money: moneyIn(object.text("amount"), object.text("currency")),
      occurredAt: createdAt(object),
      mode: modeOf(object),
    },
  ];
}

function alertOn(object: Fields, about: Alert["about"], detail: string): Alert {
  return {
    kind: "alert",
    about,
    id: requiredId(object, "id"),
    transactionId: intentIdIn(object),
    money: amountIn(object, "amount"),
    occurredAt: createdAt(object),
    mode: modeOf(object),
    detail,
  };
}

function intentIdIn(object: Fields): string | null {
  return optionalId(object, "payment_intent") ?? optionalId(object.child("payment_intent"), "id");
}

function referenceIn(object: Fields): string | null {
  return object.child("metadata").looseText("reference");
}

function moneyIn(amount: string, currency: string): Money {
  return movedMoney(amount, currency, { scale: scaleOf(currency) });
}

function amountIn(object: Fields, name: string): Money | null {
  const currency = object.looseText("currency");
  return looseMoney(object.looseText(name), currency, { scale: scaleOf(currency ?? "") });
}

/** A balance row is in the settlement currency. A fee in another currency than its payment is not posted. */
function feeIn(balanceRow: Fields, currency: string): Money | null {
  const isSameCurrency = balanceRow.looseText("currency")?.toUpperCase() === currency;
  return isSameCurrency ? looseFee(balanceRow.looseText("fee"), currency, scaleOf(currency)) : null;
}

function payerIn(details: Fields | null): Report["payer"] {
  return (
    details && {
      name: details.looseText("name"),
      email: details.looseText("email"),
      phone: payerPhone(details.looseText("phone")),
    }
  );
}
