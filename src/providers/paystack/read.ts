import type { Money, Units } from "../../domain/money.ts";
import type { Alert, Mode, Payer, Reading, Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import { unreadable, type Fields } from "../shared/fields.ts";
import {
  looseFee,
  looseMoney,
  movedMoney,
  optionalId,
  optionalMoney,
  payerPhone,
  requiredId,
} from "../shared/readings.ts";
import { parseTime } from "../shared/times.ts";

/** Paystack multiplies every currency by 100, XOF too, and ignores a fraction of a franc. */
export const SCALE = 2;
const UNITS: Units = { scale: SCALE, fraction: "drop" };

/** The statuses of a paid transaction once any refund, whole or part, has been asked for. */
export const REVERSED = ["reversed", "reversal-pending"];

export function readCallback({ json }: Body): Reading[] {
  // Payouts, invoices and payment requests carry an id, an amount and `status: "success"` too.
  switch (json.text("event")) {
    case "charge.success":
      return [readTransaction(json.object("data"), "success")];
    case "refund.processed":
      return readRefund(json.object("data"), "processed");
    case "charge.dispute.create":
    case "charge.dispute.remind":
    case "charge.dispute.resolve":
      return [readDispute(json.object("data"))];
    default:
      return [];
  }
}

/** `implied` is the status that an event's name gives, for a body that states none. */
export function readTransaction(transaction: Fields, implied?: string): Report {
  const status = transaction.optionalText("status") ?? implied ?? transaction.text("status");
  const reference = transaction.optionalText("reference");
  const paidAt = transaction.looseText("paid_at") ?? transaction.looseText("paidAt");
  const mode = modeOf(transaction);

  if (status === "failed") {
    const reason = transaction.looseText("gateway_response");
    return { kind: "failed", providerRef: reference, reference, mode, reason, retryable: true };
  }
  // `abandoned` shows as soon as a checkout is made, and only means "not yet".
  if (status !== "success" && !(REVERSED.includes(status) && paidAt !== null)) {
    return { kind: "pending", providerRef: reference, reference, mode };
  }

  const charged = movedMoney(transaction.text("amount"), transaction.text("currency"), UNITS);
  const requested = optionalMoney(transaction.optionalText("requested_amount"), charged.currency, UNITS);
  // Where the customer bears the fee, `amount` includes it, and the order would look overpaid.
  const money = requested && requested.minor < charged.minor ? requested : charged;
  return {
    kind: "received",
    transactionId: requiredId(transaction, "id"),
    providerRef: reference,
    reference,
    money,
    fee: merchantFee(transaction, charged, money),
    payer: payerOf(transaction.optionalObject("customer")),
    occurredAt: parseTime(paidAt) ?? createdAt(transaction),
    mode,
  };
}

export function readRefund(refund: Fields, implied?: string): Report[] {
  if ((refund.optionalText("status") ?? implied ?? refund.text("status")) !== "processed") return [];
  const originalTransactionId = refundedTransactionId(refund);
  const reference = refund.optionalText("transaction_reference");
  if (originalTransactionId === null && reference === null) throw unreadable("The refund names no payment.");
  return [
    {
      kind: "refunded",
      // Never `refund_reference`: the listing lacks it, so one refund would be counted under two keys.
      transactionId: optionalId(refund, "id"),
      originalTransactionId,
      providerRef: reference,
      reference,
      money: movedMoney(refund.text("amount"), refund.text("currency"), UNITS),
      mayIncludePayerFee: true,
      occurredAt: parseTime(refund.looseText("refunded_at")) ?? createdAt(refund),
      mode: modeOf(refund),
    },
  ];
}

export function refundedTransactionId(refund: Fields): string | null {
  const transaction = refund.optionalObject("transaction");
  return transaction ? optionalId(transaction, "id") : optionalId(refund, "transaction");
}

function readDispute(dispute: Fields): Alert {
  const id = requiredId(dispute, "id");
  const transaction = dispute.optionalObject("transaction");
  return {
    kind: "alert",
    about: "dispute",
    id,
    transactionId: transaction && optionalId(transaction, "id"),
    money: looseMoney(dispute.looseText("refund_amount"), dispute.looseText("currency"), UNITS),
    mode: modeOf(dispute),
    detail: `A customer disputes this payment (Paystack dispute ${id}). If it is accepted, its refund will be booked.`,
  };
}

function merchantFee(transaction: Fields, charged: Money, counted: Money): Money | null {
  const fees = looseFee(transaction.looseText("fees"), charged.currency, SCALE);
  const minor = (fees?.minor ?? 0n) - (charged.minor - counted.minor);
  return minor > 0n ? { minor, currency: charged.currency } : null;
}

function payerOf(customer: Fields | null): Payer | null {
  if (!customer) return null;
  const name = `${customer.looseText("first_name") ?? ""} ${customer.looseText("last_name") ?? ""}`.trim();
  return { name: name || null, email: customer.looseText("email"), phone: payerPhone(customer.looseText("phone")) };
}

function createdAt(record: Fields): number | null {
  return parseTime(record.looseText("created_at") ?? record.looseText("createdAt"));
}

function modeOf(record: Fields): Mode | null {
  const domain = record.looseText("domain");
  return domain === "test" || domain === "live" ? domain : null;
}
