import type { Reading } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { invoiceHint, readInvoice } from "./invoices.ts";
import { createdAt, modeOf, readDispute, readIntent, readRefund, readSession } from "./objects.ts";
import type { Settings } from "./settings.ts";

/** From this API version on, capturing part of a hold makes no Refund. */
const BASIL = "2025-03-31";

const intent = (object: Fields): Reading[] => [readIntent(object)];

// No `charge.succeeded`, which repeats its intent's event, and no `charge.refunded`, which has only a running total.
const READERS = new Map<string, (object: Fields, event: Fields, canAsk: boolean) => Reading[]>([
  ["payment_intent.succeeded", intent],
  ["payment_intent.canceled", intent],
  ["payment_intent.processing", intent],
  ["payment_intent.requires_action", intent],
  ["payment_intent.amount_capturable_updated", intent],
  ["payment_intent.payment_failed", (object) => [{ ...readIntent(object), kind: "failed", retryable: true }]],
  ["checkout.session.completed", readSession],
  ["checkout.session.async_payment_succeeded", readSession],
  ["checkout.session.async_payment_failed", (object) => readSession(object).map(failed)],
  ["checkout.session.expired", (object) => readSession(object).map(failed)],
  ["invoice.paid", readInvoice],
  ["refund.created", readRefundEvent],
  ["refund.updated", readRefundEvent],
  ["refund.failed", readRefundEvent],
  ["charge.refund.updated", readRefundEvent],
  ["charge.dispute.created", readDispute],
  ["charge.dispute.updated", readDispute],
  ["charge.dispute.closed", readDispute],
]);

export function readCallback({ json: event }: Body, settings: Settings | null): Reading[] {
  const read = READERS.get(event.text("type"));
  // An event that names an `account` is about a connected account's money.
  if (!read || event.has("account") || event.looseText("object") === "v2.core.event") return [];
  const canAsk = settings?.secretKey !== undefined;
  const hint = canAsk ? invoiceHint(event) : null;
  if (hint) return [hint];
  return read(event.object("data").object("object"), event, canAsk).map((reading) => ({
    ...reading,
    // An object's own `created` is when it was begun, which can be days before its money moved.
    occurredAt: createdAt(event) ?? reading.occurredAt,
    mode: modeOf(event) ?? reading.mode,
  }));
}

function readRefundEvent(refund: Fields, event: Fields, canAsk: boolean): Reading[] {
  const isOldVersion = (event.looseText("api_version") ?? BASIL) < BASIL;
  const mayBeUncaptured = isOldVersion && refund.text("status") === "succeeded" && !refund.has("reason");
  // Only its balance row can tell. The next sweep reads that row, and a refund that has none moved no money.
  if (mayBeUncaptured && (canAsk || !refund.has("balance_transaction"))) return [];
  return readRefund(refund, event.child("data").child("previous_attributes").looseText("status"));
}

function failed(reading: Reading): Reading {
  return reading.kind === "alert" ? reading : { ...reading, kind: "failed" };
}
