import type { Money } from "../../domain/money.ts";
import type { Mode, Reading, Report } from "../../domain/report.ts";
import { jsonOrForm, type Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { movedMoney, payerPhone, requiredId } from "../shared/readings.ts";

export const REFUND = "refund_complete";

const MODES = new Map<string | null, Mode>([
  ["test", "test"],
  ["prod", "live"],
]);

export function readCallback(body: Body): Reading[] {
  const event = jsonOrForm(body);
  switch (event.text("type_event")) {
    case "sale_complete":
      return [
        {
          kind: "received",
          transactionId: requiredId(event, "token"),
          ...checkout(event),
          money: moneyOf(event),
          amountSigned: event.looseText("hmac_compute") !== null,
          payer: { phone: payerPhone(event.looseText("client_phone")) },
        },
      ];
    case "sale_canceled":
      return [{ kind: "failed", ...checkout(event), reason: "The customer cancelled.", retryable: true }];
    case REFUND:
      return [
        {
          kind: "refunded",
          originalTransactionId: requiredId(event, "token"),
          ...checkout(event),
          money: moneyOf(event),
          inFull: true,
        },
      ];
    default:
      return [];
  }
}

/** Under a promotion the payer pays the final price. */
export function priceOf(sale: Fields): string {
  return sale.optionalText("final_item_price") ?? sale.text("item_price");
}

function moneyOf(event: Fields): Money {
  return movedMoney(priceOf(event), event.optionalText("currency") ?? "XOF");
}

function checkout(event: Fields): Pick<Report, "providerRef" | "reference" | "mode"> {
  return {
    providerRef: requiredId(event, "token"),
    reference: event.optionalText("ref_command"),
    mode: MODES.get(event.looseText("env")) ?? null,
  };
}
