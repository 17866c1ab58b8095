import type { Money } from "../../domain/money.ts";
import type { Reading, Report } from "../../domain/report.ts";
import { withMoney } from "../shared/answers.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { movedMoney, optionalId, payerPhone } from "../shared/readings.ts";
import { SANDBOX, type Settings } from "./settings.ts";

const KINDS = new Map<string, Report["kind"]>([
  ["SUCCESSFUL", "received"],
  ["FAILED", "failed"],
  ["REJECTED", "failed"],
  ["TIMEOUT", "failed"],
  ["EXPIRED", "failed"],
]);

export function readCallback({ json }: Body, settings: Settings | null): Reading[] {
  return isOutgoing(json) ? [] : [withMoney(readOutcome(json, settings), () => moneyOf(json))];
}

/** Nothing else tells a transfer or a refund from a collection. */
export function isOutgoing(request: Fields): boolean {
  return request.has("payee") && !request.has("payer");
}

export function readOutcome(request: Fields, settings: Settings | null): Report {
  const status = request.text("status").toUpperCase();
  const kind = KINDS.get(status) ?? "pending";
  // An object in the specification, and plain text in real traffic.
  const reason = request.looseText("reason") ?? request.child("reason").looseText("code") ?? status;
  return {
    kind,
    transactionId: optionalId(request, "financialTransactionId"),
    reference: request.optionalText("externalId"),
    payer: { phone: payerPhone(request.child("payer").looseText("partyId")) },
    mode: settings?.targetEnvironment === SANDBOX ? "test" : null,
    reason: kind === "failed" ? reason : null,
  };
}

export function moneyOf(request: Fields): Money {
  return movedMoney(request.text("amount"), request.text("currency"));
}
