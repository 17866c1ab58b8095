// A subscription is paid through an invoice. Its intent has the money, but only the invoice or the session has the
// shop's reference.
import type { Report } from "../../domain/report.ts";
import type { Fields } from "../shared/fields.ts";
import { requiredId } from "../shared/readings.ts";
import { intentIdIn, modeOf, moneyIn, referenceIn, sessionReference } from "./objects.ts";

const PAID_SESSION_EVENTS = new Set(["checkout.session.completed", "checkout.session.async_payment_succeeded"]);

/** Before API version 2025-03-31 an invoice names its intent. A later one gives no report: see `invoiceHint`. */
export function readInvoice(invoice: Fields): Report[] {
  const transactionId = intentIdIn(invoice);
  const reference = invoiceReference(invoice);
  if (transactionId === null || reference === null || !isPaidThroughStripe(invoice)) return [];
  const money = moneyIn(invoice.text("amount_paid"), invoice.text("currency"));
  return [{ kind: "received", transactionId, reference, money, mode: modeOf(invoice) }];
}

/**
 * What to look up, for an event that has a reference and an invoice's money but names no intent. Otherwise null.
 * It must only ever be a hint: booked without the intent's id, it would count again when the intent is reported.
 */
export function invoiceHint(event: Fields): Report | null {
  const type = event.looseText("type");
  const object = event.child("data").child("object");
  if (event.has("account") || object.has("payment_intent")) return null;
  const isInvoice = type === "invoice.paid" && isPaidThroughStripe(object);
  const isSession = PAID_SESSION_EVENTS.has(type ?? "") && isPaidByInvoice(object);
  if (!isInvoice && !isSession) return null;
  const reference = isInvoice ? invoiceReference(object) : sessionReference(object);
  if (reference === null) return null;
  return { kind: "received", providerRef: requiredId(object, "id"), reference, mode: modeOf(event) };
}

export function isPaidByInvoice(session: Fields): boolean {
  const isPaid = session.looseText("payment_status") === "paid" && session.looseText("amount_total") !== "0";
  return isPaid && session.has("invoice") && !session.has("payment_intent");
}

/** A subscription's reference names the order that began it. A renewal would overpay that order, so it has none. */
export function invoiceReference(invoice: Fields): string | null {
  const isFirst = (invoice.looseText("billing_reason") ?? "subscription_create") === "subscription_create";
  const subscription = (invoice.optionalObject("parent") ?? invoice).child("subscription_details");
  return referenceIn(invoice) ?? (isFirst ? referenceIn(subscription) : null);
}

function isPaidThroughStripe(invoice: Fields): boolean {
  return invoice.looseText("amount_paid") !== "0" && invoice.looseText("paid_out_of_band") !== "true";
}
