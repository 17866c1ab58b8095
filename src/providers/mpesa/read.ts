import type { Money } from "../../domain/money.ts";
import type { Alert, Payer, Reading, Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import { Fields, unreadable } from "../shared/fields.ts";
import { optionalId, payerPhone, requiredId } from "../shared/readings.ts";
import { MERCHANT_NUMBER, merchantNumbers, type Settings } from "./settings.ts";
import { parseNairobiTime, shillings } from "./units.ts";

export const ROUTES = ["stk", "c2b-confirmation", "c2b-validation", "status-result", "reversal-result", "timeout"];
export const SUCCESS = "0";
const STILL_PROCESSING = "4999";
const FAILED_STATUSES = new Set(["Cancelled", "Declined", "Expired"]);
const NOT_A_COLLECTION = /Payment to Customer|Salary Payment|Promotion Payment|Reversal/i;

export function readCallback(body: Body, settings: Settings | null): Reading[] {
  switch (body.route) {
    case "stk":
      return [readPush(body.json.object("Body").object("stkCallback"))];
    case "c2b-confirmation":
      return [readConfirmation(body.json, settings)];
    case "status-result":
      return readResult(body, (parameters) => readStatus(parameters, settings));
    case "reversal-result":
      return readResult(body, (parameters, result) => [readReversal(parameters, result, settings)]);
    // A validation looks like a confirmation, but no money has moved yet.
    case "c2b-validation":
    case "timeout":
      return [];
    default:
      throw unreadable(`An M-Pesa body means nothing without its route, which is one of: ${ROUTES.join(", ")}.`);
  }
}

function readPush(push: Fields): Report {
  const code = push.text("ResultCode");
  const providerRef = optionalId(push, "CheckoutRequestID");
  if (code === STILL_PROCESSING) return { kind: "pending", providerRef };
  if (code !== SUCCESS) return pushFailure(push, providerRef);

  const items = byName(push.object("CallbackMetadata"), "Item", "Name");
  return {
    kind: "received",
    transactionId: requiredId(items, "MpesaReceiptNumber"),
    providerRef,
    money: shillings(items.text("Amount")),
    payer: { phone: payerPhone(items.looseText("PhoneNumber")) },
    occurredAt: parseNairobiTime(items.looseText("TransactionDate")),
  };
}

export function pushFailure(result: Fields, providerRef: string | null): Report {
  const reason = `${result.looseText("ResultDesc") ?? "The push failed"} (${result.text("ResultCode")})`;
  return { kind: "failed", providerRef, reason };
}

// `TransactionType` and the phone number are not checked: tills and businesses send other types, and no number.
function readConfirmation(confirmation: Fields, settings: Settings | null): Reading {
  const transactionId = requiredId(confirmation, "TransID");
  const money = shillings(confirmation.text("TransAmount"));
  const shortCode = confirmation.looseText("BusinessShortCode");
  if (shortCode !== null && !isOurs(shortCode, settings))
    return otherMerchant("payment", transactionId, money, shortCode);

  const names = ["FirstName", "MiddleName", "LastName"].map((name) => confirmation.looseText(name));
  return {
    kind: "received",
    transactionId,
    reference: confirmation.looseText("BillRefNumber"),
    typed: true,
    money,
    payer: { phone: payerPhone(confirmation.looseText("MSISDN")), name: names.filter(Boolean).join(" ") || null },
    occurredAt: parseNairobiTime(confirmation.looseText("TransTime")),
  };
}

function readResult({ json }: Body, read: (parameters: Fields, result: Fields) => Reading[]): Reading[] {
  const result = json.object("Result");
  // Any other code means that the request failed, which says nothing of the money.
  if (result.text("ResultCode") !== SUCCESS) return [];
  return read(byName(result.object("ResultParameters"), "ResultParameter", "Key"), result);
}

// Use `ReceiptNo`: the result's `TransactionID` is a placeholder, shared by a whole day of queries.
function readStatus(parameters: Fields, settings: Settings | null): Reading[] {
  const payer = partyOf(parameters.looseText("DebitPartyName"));
  const payee = partyOf(parameters.looseText("CreditPartyName")).phone;
  const isPayout = settings !== null && isOurs(payer.phone, settings);
  if (isPayout || NOT_A_COLLECTION.test(parameters.looseText("ReasonType") ?? "")) return [];

  const status = parameters.text("TransactionStatus");
  if (status !== "Completed") {
    const kind = FAILED_STATUSES.has(status) ? "failed" : "pending";
    return [{ kind, transactionId: optionalId(parameters, "ReceiptNo"), reason: status }];
  }
  const transactionId = requiredId(parameters, "ReceiptNo");
  const money = shillings(parameters.text("Amount"));
  if (!isOurs(payee, settings)) return [otherMerchant("payment", transactionId, money, payee)];
  const occurredAt = parseNairobiTime(parameters.looseText("FinalisedTime"));
  return [{ kind: "received", transactionId, money, payer, occurredAt }];
}

function readReversal(parameters: Fields, result: Fields, settings: Settings | null): Reading {
  const transactionId = requiredId(result, "TransactionID");
  const money = shillings(parameters.text("Amount"));
  const debited = partyOf(parameters.looseText("DebitPartyPublicName")).phone;
  if (debited !== null && !isOurs(debited, settings)) return otherMerchant("reversal", transactionId, money, debited);
  return {
    kind: "refunded",
    transactionId,
    originalTransactionId: requiredId(parameters, "OriginalTransactionID"),
    money,
    occurredAt: parseNairobiTime(parameters.looseText("TransCompletedTime")),
  };
}

/** Turns `[{ Name, Value }]` into an object. Positions shift, and a list of one may come as a bare object. */
function byName(parent: Fields, list: string, key: string): Fields {
  const single = parent.optionalObject(list);
  const values = Object.create(null) as Record<string, unknown>;
  for (const entry of single ? [single] : parent.list(list))
    values[entry.looseText(key) ?? ""] ??= entry.child("Value").value;
  return new Fields(values, list);
}

/** Reads `254700000108 - Amani Example`. A business has its shortcode in place of the phone number. */
function partyOf(text: string | null): Required<Pick<Payer, "phone" | "name">> {
  const [number = null, ...name] = text?.split("-") ?? [];
  return { phone: payerPhone(number), name: name.join("-").trim() || null };
}

/** With no settings, under `inspect`, any merchant's number will do. */
function isOurs(number: string | null, settings: Settings | null): boolean {
  return number !== null && (settings ? merchantNumbers(settings).includes(number) : MERCHANT_NUMBER.test(number));
}

function otherMerchant(what: string, id: string, money: Money, party: string | null): Alert {
  const whose = party !== null && MERCHANT_NUMBER.test(party) ? `shortcode ${party}` : "no shortcode";
  const detail = `M-Pesa ${what} ${id} names ${whose}, not this account's shortCode or tillNumber. It was not booked.`;
  return { kind: "alert", about: "unexplained", id, transactionId: id, money, detail };
}
