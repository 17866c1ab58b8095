import type { Reading, Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import type { Fields } from "../shared/fields.ts";
import { looseMoney, movedMoney, optionalId, optionalMoney, payerPhone, requiredId } from "../shared/readings.ts";
import { parseTime } from "../shared/times.ts";
import type { Settings } from "./settings.ts";

export function readCallback({ json }: Body, settings: Settings | null): Reading[] {
  switch (json.text("type")) {
    case "checkout.session.completed":
      return [readSession(json.object("data"))];
    case "checkout.session.payment_failed":
      return [{ ...unpaid(json.object("data"), "failed"), retryable: true }];
    case "merchant.payment_received":
      return [readMerchantPayment(json.object("data"), settings)];
    case "b2b.payment_received":
      return [readBusinessPayment(json.object("data"))];
    default:
      return [];
  }
}

export function readSession(session: Fields): Report {
  // `last_payment_error` stays on a session that was paid at the second try, so it decides nothing.
  if (session.text("payment_status") !== "succeeded") {
    return unpaid(session, session.looseText("checkout_status") === "expired" ? "failed" : "pending");
  }
  return {
    kind: "received",
    transactionId: requiredId(session, "transaction_id"),
    providerRef: optionalId(session, "id"),
    reference: session.optionalText("client_reference"),
    money: movedMoney(session.text("amount"), session.text("currency")),
    occurredAt: parseTime(session.looseText("when_completed")),
  };
}

/** Outside a checkout session, Wave's `amount` is what reached the balance, after its `fee`. */
export function grossAndFee(record: Fields): Pick<Report, "money" | "fee"> {
  const { minor, currency } = movedMoney(record.text("amount"), record.text("currency"));
  const fee = optionalMoney(record.optionalText("fee"), currency, { scale: 0, fraction: "round" });
  return { money: { minor: minor + (fee?.minor ?? 0n), currency }, fee };
}

export function typedReference(record: Fields, settings: Settings | null): Pick<Report, "reference" | "typed"> {
  const field = settings?.referenceField;
  return { reference: field ? record.optionalObject("custom_fields")?.looseText(field) : null, typed: true };
}

function unpaid(session: Fields, kind: "failed" | "pending"): Report {
  const error = session.optionalObject("last_payment_error");
  return {
    kind,
    providerRef: requiredId(session, "id"),
    reference: session.optionalText("client_reference"),
    money: looseMoney(session.looseText("amount"), session.looseText("currency")),
    reason: error?.looseText("message") ?? error?.looseText("code") ?? session.looseText("checkout_status"),
  };
}

function readMerchantPayment(payment: Fields, settings: Settings | null): Report {
  return {
    kind: "received",
    transactionId: requiredId(payment, "id"),
    ...typedReference(payment, settings),
    ...grossAndFee(payment),
    payer: { phone: payerPhone(payment.looseText("sender_mobile")) },
    occurredAt: parseTime(payment.looseText("when_created")),
  };
}

function readBusinessPayment(payment: Fields): Report {
  return {
    kind: "received",
    transactionId: requiredId(payment, "id"),
    reference: payment.optionalText("client_reference"),
    money: movedMoney(payment.text("amount"), payment.text("currency")),
    occurredAt: parseTime(payment.looseText("when_created")),
  };
}
