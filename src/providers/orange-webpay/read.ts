import type { Reading, Report } from "../../domain/report.ts";
import { withMoney } from "../shared/answers.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { looseMoney, optionalId } from "../shared/readings.ts";
import { SANDBOX, type Settings } from "./settings.ts";

const KINDS = new Map<string, Report["kind"]>([
  ["SUCCESS", "received"],
  ["FAILED", "failed"],
  ["FAILURE", "failed"],
  ["EXPIRED", "failed"],
]);

export function readCallback({ json }: Body, settings: Settings | null): Reading[] {
  // Only Mali's callbacks have an order and an amount.
  return [
    withMoney(readOutcome(json, settings), () => looseMoney(json.looseText("amount"), json.looseText("currency"))),
  ];
}

export function readOutcome(payment: Fields, settings: Settings | null): Report {
  const status = payment.text("status").toUpperCase();
  const kind = KINDS.get(status) ?? "pending";
  const orderId = payment.optionalText("order_id");
  return {
    kind,
    transactionId: optionalId(payment, "txnid"),
    providerRef: orderId,
    reference: orderId,
    mode: settings?.country === SANDBOX.country ? "test" : null,
    reason: kind === "failed" ? status : null,
  };
}
