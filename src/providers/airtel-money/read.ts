import type { Reading, Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { optionalId } from "../shared/readings.ts";

const KINDS = new Map<string, Report["kind"]>([
  ["TS", "received"],
  ["TF", "failed"],
  ["TE", "failed"],
]);

export function readCallback({ json }: Body): Reading[] {
  return [readTransaction(json.object("transaction"))];
}

/** There is no amount. `message` is SMS prose that holds fees and balances too, so it is never read for one. */
export function readTransaction(transaction: Fields): Report {
  const status = (transaction.optionalText("status_code") ?? transaction.text("status")).toUpperCase();
  const kind = KINDS.get(status) ?? "pending";
  const id = transaction.optionalText("id");
  return {
    kind,
    transactionId: optionalId(transaction, "airtel_money_id"),
    providerRef: id,
    reference: id,
    reason: kind === "failed" ? (transaction.looseText("message") ?? status) : null,
  };
}
