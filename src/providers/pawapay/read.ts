import {
  movedMoney,
  optionalId,
  parseTime,
  payerPhone,
  requiredId,
  unreadable,
  withMoney,
  type Body,
  type Fields,
  type Money,
  type Reading,
  type Report,
} from "../public.ts";

const OTHER_OPERATIONS = ["payoutId", "remittanceId", "statementId", "checkoutId"];
const KINDS = new Map<string, Report["kind"]>([
  ["COMPLETED", "received"],
  ["FAILED", "failed"],
]);

/** There is no event name, and payouts say `COMPLETED` too: only the id's name tells what a body is. */
export function readCallback({ json }: Body): Reading[] {
  if (json.has("refundId")) return readRefund(json);
  if (OTHER_OPERATIONS.some((name) => json.has(name))) return [];
  if (!json.has("depositId")) throw unreadable("The body names no deposit, refund or other operation.");
  return [withMoney(readDeposit(json), () => moneyOf(json))];
}

export function readDeposit(deposit: Fields): Report {
  const kind = KINDS.get(deposit.text("status")) ?? "pending";
  const id = requiredId(deposit, "depositId").toLowerCase();
  const payer = deposit.child("payer");
  const phone = payer.child("accountDetails").looseText("phoneNumber") ?? payer.child("address").looseText("value");
  return {
    kind,
    transactionId: id,
    providerRef: id,
    reference: deposit.looseText("clientReferenceId"),
    payer: { phone: payerPhone(phone) },
    occurredAt: parseTime(deposit.looseText("created")),
    reason: kind === "failed" ? failureOf(deposit).reason : null,
  };
}

/** In version 1, `requestedAmount` is not always what arrived. */
export function moneyOf(deposit: Fields): Money {
  return movedMoney(deposit.optionalText("depositedAmount") ?? deposit.text("amount"), deposit.text("currency"));
}

export function readRefund(refund: Fields): Report[] {
  if (refund.text("status") !== "COMPLETED") return [];
  return [
    {
      kind: "refunded",
      transactionId: requiredId(refund, "refundId").toLowerCase(),
      originalTransactionId: refundedDeposit(refund)?.toLowerCase() ?? null,
      money: moneyOf(refund),
      occurredAt: parseTime(refund.looseText("created")),
    },
  ];
}

export function failureOf(record: Fields): { reason: string | null; code: string | null } {
  const failure = record.child("failureReason");
  const code = failure.looseText("failureCode");
  return { reason: failure.looseText("failureMessage") ?? code, code };
}

/** pawaPay is not known to name it, but whoever asks for the refund can put it in the metadata. */
function refundedDeposit(refund: Fields): string | null {
  const metadata = refund.child("metadata");
  const places = [refund, ...(Array.isArray(metadata.value) ? metadata.list() : [metadata])];
  const named = (place: Fields): string | null =>
    optionalId(place, place.looseText("fieldName") === "depositId" ? "fieldValue" : "depositId");
  return places.map(named).find((id) => id !== null) ?? null;
}
