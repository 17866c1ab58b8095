import {
  Fields,
  jsonOrForm,
  movedMoney,
  payerPhone,
  requiredId,
  withMoney,
  type Body,
  type Mode,
  type Reading,
  type Report,
} from "../public.ts";
import { DEFAULT_CURRENCY, type Settings } from "./settings.ts";

const KINDS = new Map<string, Report["kind"]>([
  ["completed", "received"],
  ["cancelled", "failed"],
  ["failed", "failed"],
]);

export function readCallback(body: Body, settings: Settings | null): Reading[] {
  const data = dataOf(body);
  const invoice = data.child("invoice");
  // Payouts have no invoice, and their status is `success`.
  if (!invoice.has("token") && !invoice.has("total_amount") && data.text("status") !== "completed") return [];
  const currency = settings?.currency ?? DEFAULT_CURRENCY;
  return [withMoney(readOutcome(data), () => movedMoney(invoice.text("total_amount"), currency))];
}

/** What is under `data`: as PHP bracket keys, as JSON in a form field, or as JSON with or without the wrapper. */
export function dataOf(body: Body): Fields {
  const fields = jsonOrForm(body);
  const json = fields.looseText("data");
  if (json !== null) return Fields.parse(json);
  return (
    fields.optionalObject("data") ??
    (fields.has("data[hash]") || fields.has("data[status]") ? unbracket(fields) : fields)
  );
}

/** `response_code` 00 means only that the invoice was found. */
export function readOutcome(data: Fields): Report {
  const status = data.text("status").toLowerCase();
  const kind = KINDS.get(status) ?? "pending";
  const token = requiredId(data.child("invoice"), "token");
  const customer = data.child("customer");
  return {
    kind,
    transactionId: token,
    providerRef: token,
    reference: data.child("custom_data").looseText("reference"),
    payer: {
      name: customer.looseText("name"),
      email: customer.looseText("email"),
      phone: payerPhone(customer.looseText("phone")),
    },
    mode: modeOf(data, token),
    ...(kind === "failed" && { reason: data.looseText("fail_reason") ?? status, retryable: status === "failed" }),
  };
}

function modeOf(data: Fields, token: string): Mode | null {
  const mode = token.startsWith("test_") ? "test" : data.looseText("mode")?.toLowerCase();
  return mode === "test" || mode === "live" ? mode : null;
}

/** Takes only keys that we name. The sender's keys never shape an object. */
function unbracket(form: Fields): Fields {
  const pick = (prefix: string, names: string[]): object =>
    Object.fromEntries(names.map((name) => [name, form.optionalText(`${prefix}[${name}]`)]));
  return new Fields({
    ...pick("data", ["hash", "status", "mode", "fail_reason"]),
    invoice: pick("data[invoice]", ["token", "total_amount"]),
    custom_data: pick("data[custom_data]", ["reference"]),
    customer: pick("data[customer]", ["name", "email", "phone"]),
  });
}
