import type { Money } from "../../domain/money.ts";
import type { Alert, Mode, Reading, Report } from "../../domain/report.ts";
import { unreadable, type Fields } from "../shared/fields.ts";
import { looseFee, looseMoney, movedMoney, optionalId, payerPhone, requiredId } from "../shared/readings.ts";
import { parseUnixTime } from "../shared/times.ts";
import { scaleOf } from "./units.ts";

/** Asks for the intent's charge, which has the payer and the time, and its balance row, which alone has the fee. */
export const WITH_FEE = "latest_charge.balance_transaction";

/** Asks for a refund's balance row, which alone tells it from the uncaptured part of a hold. */
export const WITH_BALANCE_ROW = "balance_transaction";

const UNDELIVERED_REFUNDS = new Set(["failed", "canceled", "requires_action"]);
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

/** Gives nothing for a session that was paid through an invoice: see invoices.ts. */
export function readSession(session: Fields): Reading[] {
  const status = session.text("payment_status");
  const known = {
    transactionId: intentIdIn(session),
    providerRef: requiredId(session, "id"),
    reference: sessionReference(session),
    mode: modeOf(session),
  };
  const isFree = status === "no_payment_required" || (status === "paid" && session.looseText("amount_total") === "0");
  if (isFree && session.looseText("status") === "complete") {
    const ended: Report = { kind: "failed", ...known, reason: "The checkout was completed with nothing to pay." };
    // A trial or a saved card is meant to be free. A purchase leaves its order waiting for money that will not come.
    if (session.looseText("mode") !== "payment" || known.reference === null) return [ended];
    const detail = `The checkout for ${known.reference} was completed with nothing to pay, so its order stays unpaid. Fulfil or cancel the order yourself.`;
    return [ended, { kind: "alert", about: "unexplained", id: known.providerRef, mode: known.mode, detail }];
  }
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

/** `previousStatus` is the status that an event says the refund had. */
export function readRefund(refund: Fields, previousStatus: string | null = null): Reading[] {
  const status = refund.text("status");
  if (releasesHold(refund)) return [];
  if (status === "succeeded") return asRefund(refund);
  // A refund can also begin in `requires_action`, before any money has left.
  const hadLeft = previousStatus === "succeeded" || refund.has("balance_transaction");
  if (status === "pending" || (status === "requires_action" && !hadLeft)) return [];
  if (!UNDELIVERED_REFUNDS.has(status)) throw unreadable("The refund's status is not known.");
  const detail = `This refund has not reached the customer: Stripe says "${status}". If it is booked, undo it.`;
  return [alertOn(refund, "refund_undone", detail)];
}

/** Before API version 2025-03-31, Stripe makes a Refund for whatever part of a hold is not captured. */
function releasesHold(refund: Fields): boolean {
  // A hold that was released whole never touched the balance.
  const hasNoBalanceRow = (refund.value as { balance_transaction?: unknown }).balance_transaction === null;
  return (
    (hasNoBalanceRow && refund.text("status") === "succeeded") ||
    refund.looseText("reason") === "expired_uncaptured_charge" ||
    refund.child("balance_transaction").looseText("reporting_category") === "partial_capture_reversal"
  );
}

export function readDispute(dispute: Fields): Reading[] {
  const status = dispute.text("status");
  if (status === "lost") return asRefund(dispute);
  if (status === "warning_closed" || status === "charge_refunded") return [];
  if (status === "won") {
    // Nothing on a dispute shows whether it was lost first.
    const detail = "This dispute was won. If it was lost first and booked as a refund, undo that refund.";
    return [alertOn(dispute, "refund_undone", detail)];
  }
  if (status === "prevented") {
    const detail =
      "This dispute was prevented. If the customer was repaid and the payment shows no refund, record one.";
    // An id of its own, since the dispute's first case may be resolved already.
    return [{ ...alertOn(dispute, "dispute", detail), id: `${requiredId(dispute, "id")}:prevented` }];
  }
  if (!OPEN_DISPUTES.has(status)) throw unreadable("The dispute's status is not known.");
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

export function intentIdIn(object: Fields): string | null {
  return optionalId(object, "payment_intent") ?? optionalId(object.child("payment_intent"), "id");
}

export function sessionReference(session: Fields): string | null {
  return session.optionalText("client_reference_id") ?? referenceIn(session);
}

export function referenceIn(object: Fields): string | null {
  return object.child("metadata").looseText("reference");
}

export function moneyIn(amount: string, currency: string): Money {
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
