import { attemptCodeIn } from "../../domain/attempt-code.ts";
import type { Money } from "../../domain/money.ts";
import type { Reading, Report } from "../../domain/report.ts";
import { withMoney } from "../shared/answers.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { movedMoney, optionalId, payerPhone } from "../shared/readings.ts";
import { parseTime } from "../shared/times.ts";

export const COLLECTION = "MERCHANT_PAYMENT";

// `ACCEPTED` is not here: it means that the payment is still under way.
const KINDS = new Map<string, Report["kind"]>([
  ["SUCCESS", "received"],
  ["FAILED", "failed"],
  ["REJECTED", "failed"],
  ["CANCELLED", "failed"],
]);

export function readCallback({ json }: Body): Reading[] {
  // A callback is only a hint, so one with no type is still worth a search.
  return (typeOf(json) ?? COLLECTION) === COLLECTION ? [withMoney(readOutcome(json), () => moneyOf(json))] : [];
}

export function typeOf(transaction: Fields): string | undefined {
  return transaction.looseText("type")?.toUpperCase();
}

export function readOutcome(transaction: Fields): Report {
  const status = transaction.text("status").toUpperCase();
  const kind = KINDS.get(status) ?? "pending";
  return {
    kind,
    transactionId: optionalId(transaction, "transactionId"),
    reference: referenceOf(transaction),
    payer: { phone: payerPhone(transaction.child("customer").looseText("id")) },
    occurredAt: parseTime(transaction.looseText("createdAt")),
    ...(kind === "failed" && { reason: status, retryable: true }),
  };
}

/** We send the attempt's code twice, because Sonatel sometimes puts its own id in `reference`. */
export function referenceOf(transaction: Fields): string | null {
  return attemptCodeIn(transaction.child("metadata").looseText("reference")) ?? transaction.looseText("reference");
}

export function moneyOf(transaction: Fields): Money {
  const amount = transaction.object("amount");
  return movedMoney(amount.text("value"), amount.optionalText("unit") ?? "XOF");
}
