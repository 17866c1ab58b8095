import { decimalsOf } from "../../domain/money.ts";
import type { Report } from "../../domain/report.ts";
import type { Body } from "../shared/body.ts";
import { unreadable, type Fields } from "../shared/fields.ts";
import { looseFee, movedMoney, optionalId, payerPhone, requiredId } from "../shared/readings.ts";
import { parseTime, parseUnixTime } from "../shared/times.ts";
import { layout, type Layout } from "./settings.ts";

const DEFAULT_LAYOUT = layout.parse({});

export function readCallback({ json }: Body, settings: Layout | null): Report[] {
  const { fields, statuses, units, currency: fixedCurrency } = settings ?? DEFAULT_LAYOUT;
  const loose = (path: string | undefined): string | null => (path ? at(json, path, looseText) : null);

  const status = at(json, fields.status, text).toLowerCase();
  const reference = at(json, fields.reference, (parent, name) => parent.optionalText(name));
  const isRefund = statuses.refund.includes(status);
  if (!isRefund && !statuses.success.includes(status)) {
    const kind = statuses.failure.includes(status) ? "failed" : "pending";
    return [{ kind, transactionId: at(json, fields.transactionId, optionalId), reference, reason: status }];
  }

  const id = at(json, fields.transactionId, requiredId);
  const currency = loose(fields.currency) ?? fixedCurrency;
  if (currency === undefined) throw unreadable(`${fields.currency} is missing.`);
  const scale = units === "minor" ? decimalsOf(currency.toUpperCase()) : 0;
  const money = movedMoney(at(json, fields.amount, text), currency, { scale });
  const time = loose(fields.paidAt);
  const occurredAt = parseTime(time) ?? parseUnixTime(time);

  if (isRefund) {
    // A body with one id is the payment's own record, changed. It cannot tell one part refund from the next.
    const originalTransactionId = at(json, fields.originalTransactionId, optionalId) ?? id;
    const transactionId = originalTransactionId === id ? null : id;
    return [{ kind: "refunded", transactionId, originalTransactionId, reference, money, occurredAt }];
  }
  const fee = looseFee(loose(fields.fee), currency, scale);
  const [phone, name] = [payerPhone(loose(fields.payerPhone)), loose(fields.payerName)];
  const payer = phone === null && name === null ? null : { phone, name };
  return [{ kind: "received", transactionId: id, reference, money, fee, payer, occurredAt }];
}

/** Reads the field at a dotted path. A number in the path indexes a list. */
function at<Value>(parent: Fields, path: string, read: (parent: Fields, name: string) => Value): Value {
  const dot = path.indexOf(".");
  return dot < 0 ? read(parent, path) : at(parent.child(path.slice(0, dot)), path.slice(dot + 1), read);
}

function text(parent: Fields, name: string): string {
  return parent.text(name);
}

function looseText(parent: Fields, name: string): string | null {
  return parent.looseText(name);
}
