import {
  looseFee,
  looseMoney,
  movedMoney,
  optionalId,
  parseMoney,
  parseTime,
  parseUnixTime,
  payerPhone,
  requiredId,
  unlessUnreadable,
  withMoney,
  type Alert,
  type Body,
  type Fields,
  type Money,
  type Payer,
  type Reading,
  type Report,
} from "../public.ts";
import { hasTestKey, type Settings } from "./settings.ts";

const KINDS = new Map<string, Report["kind"]>([
  ["successful", "received"],
  ["succeeded", "received"],
  ["failed", "failed"],
  ["cancelled", "failed"],
  ["voided", "failed"],
]);

/** One account gets v3, flat and v4 bodies, depending on the payment method. */
export function readCallback({ json }: Body, settings: Settings | null): Reading[] {
  const event = json.looseText("event") ?? json.looseText("type") ?? "";
  const record = json.optionalObject("data") ?? json;
  if (event.startsWith("chargeback")) return [alertOf(record, "dispute")];
  if (event.startsWith("refund") || json.has("AmountRefunded")) return [alertOf(record, "unexplained")];
  if (event !== "charge.completed" && !(record === json && json.has("txRef"))) return [];
  return [withMoney(readCharge(record, settings), () => moneyOf(record))];
}

/** `charge.completed` reports failures too, and `processor_response` can say "Successful" while it is pending. */
export function readCharge(charge: Fields, settings: Settings | null): Report {
  const status = charge.text("status").toLowerCase();
  const kind = KINDS.get(status) ?? "pending";
  return {
    kind,
    transactionId: kind === "received" ? requiredId(charge, "id") : optionalId(charge, "id"),
    reference: charge.looseText("tx_ref") ?? charge.looseText("txRef") ?? charge.looseText("reference"),
    fee: kind === "received" ? unlessUnreadable(() => merchantFee(charge)) : null,
    payer: payerOf(charge),
    occurredAt: createdAt(charge),
    mode: hasTestKey(settings) ? "test" : null,
    ...(kind === "failed" && { reason: charge.looseText("processor_response") ?? status, retryable: true }),
  };
}

/** Never `charged_amount`, which holds the fee where the customer bears it. */
export function moneyOf(charge: Fields): Money {
  return movedMoney(charge.text("amount"), charge.text("currency"));
}

export function createdAt(record: Fields): number | null {
  const time = record.looseText("created_at") ?? record.looseText("createdAt") ?? record.looseText("created_datetime");
  return parseTime(time) ?? parseUnixTime(time?.replace(/\.\d+$/, "") ?? null);
}

export function isV4Charge(id: string | null | undefined): boolean {
  return id?.startsWith("chg_") ?? false;
}

/** In minor units: what the customer was charged above the price. */
export function payerFee(charge: Fields): bigint {
  const { minor, currency } = moneyOf(charge);
  const charged = parseMoney(charge.looseText("charged_amount") ?? "0", currency, { fraction: "round" }).minor;
  return charged > minor ? charged - minor : 0n;
}

function merchantFee(charge: Fields): Money | null {
  const { currency } = moneyOf(charge);
  const parts = charge.has("fees")
    ? charge.list("fees").map((fee) => fee.looseText("amount"))
    : [charge.looseText("app_fee"), charge.looseText("merchant_fee")];
  const fees = parts.reduce((sum, part) => sum + (looseFee(part, currency)?.minor ?? 0n), 0n);
  const merchantPart = fees - payerFee(charge);
  return merchantPart > 0n ? { minor: merchantPart, currency } : null;
}

function payerOf(charge: Fields): Payer {
  const customer = charge.child("customer");
  const wallet = charge.child("payment_method").child("mobile_money");
  const phone = customer.looseText("phone_number") ?? customer.looseText("phone") ?? wallet.looseText("phone_number");
  return {
    name: customer.looseText("name") ?? customer.looseText("fullName") ?? charge.looseText("customer_name"),
    email: customer.looseText("email") ?? charge.looseText("customer_email"),
    phone: phone === "N/A" ? null : payerPhone(phone),
  };
}

/** The bodies of these callbacks are not documented, so they book nothing. */
function alertOf(record: Fields, about: "dispute" | "unexplained"): Alert {
  const what = about === "dispute" ? "chargeback" : "refund";
  const id = requiredId(record, "id");
  return {
    kind: "alert",
    about,
    id: `${what}:${id}`,
    transactionId:
      optionalId(record, "TransactionId") ?? optionalId(record, "charge_id") ?? optionalId(record, "tx_id"),
    money: looseMoney(record.looseText("amount_refunded") ?? record.looseText("amount"), record.looseText("currency")),
    detail: `Flutterwave announced ${what} ${id}. Check that the payment shows it after the next sweep, or record it.`,
  };
}
