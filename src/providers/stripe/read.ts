import type { Reading, Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { createdAt, modeOf, readDispute, readIntent, readRefund, readSession } from "./objects.ts";

const intent = (object: Fields): Reading[] => [readIntent(object)];

// No `charge.succeeded`, which repeats its intent's event, and no `charge.refunded`, which has only a running total.
const READERS = new Map<string, (object: Fields) => Reading[]>([
  ["payment_intent.succeeded", intent],
  ["payment_intent.canceled", intent],
  ["payment_intent.processing", intent],
  ["payment_intent.requires_action", intent],
  ["payment_intent.amount_capturable_updated", intent],
  ["payment_intent.payment_failed", (object) => [{ ...failed(readIntent(object)), retryable: true }]],
  ["checkout.session.completed", readSession],
  ["checkout.session.async_payment_succeeded", readSession],
  ["checkout.session.async_payment_failed", (object) => readSession(object).map(failed)],
  ["checkout.session.expired", (object) => readSession(object).map(failed)],
  ["refund.created", readRefund],
  ["refund.updated", readRefund],
  ["refund.failed", readRefund],
  ["charge.refund.updated", readRefund],
  ["charge.dispute.created", readDispute],
  ["charge.dispute.closed", readDispute],
]);

export function readCallback({ json: event }: Body): Reading[] {
  const read = READERS.get(event.text("type"));
  // An event that names an `account` is about a connected account's money.
  if (!read || event.has("account") || event.looseText("object") === "v2.core.event") return [];
  return read(event.object("data").object("object")).map((reading) => ({
    ...reading,
    // An object's own `created` is when it was begun, which can be days before its money moved.
    occurredAt: createdAt(event) ?? reading.occurredAt,
    mode: modeOf(event) ?? reading.mode,
  }));
}

function failed(report: Report): Report {
  return { ...report, kind: "failed" };
}
