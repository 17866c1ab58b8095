import type { PaymentView } from "../../../src/domain/views.ts";
import { paymentWords } from "../words/money.ts";

/** Why the payment is not simply confirmed, or null if it is. */
export function receiptNote({ state, receipt, pairedWith, source }: PaymentView): string | null {
  const { receiptNotes } = paymentWords;
  if (receipt === "confirmed" || state === "voided") return null;
  if (receipt === "inferred") return pairedWith === null ? receiptNotes.sameOrder : receiptNotes.paired;
  return source === "operator" ? receiptNotes.byHand : receiptNotes.byLookup;
}
