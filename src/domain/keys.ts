import type { Key, Payment } from "./records.ts";
import type { Report } from "./report.ts";

/** The keys of the payment that a report is about: for a refund, of the payment that it undoes. */
export function paymentKeysIn(report: Report): Key[] {
  return keysFor(report.kind === "refunded" ? report.originalTransactionId : report.transactionId, report.providerRef);
}

export function keysOf(payment: Payment): Key[] {
  const keys = keysFor(payment.transactionId, payment.providerRef);
  return payment.moreKeys ? [...keys, ...payment.moreKeys] : keys;
}

export function splitKey(key: Key): [kind: string, value: string] {
  const colon = key.indexOf(":");
  return [key.slice(0, colon), key.slice(colon + 1)];
}

function keysFor(transactionId: string | null | undefined, providerRef: string | null | undefined): Key[] {
  const keys: Key[] = [];
  if (transactionId) keys.push(`transaction:${transactionId}`);
  if (providerRef) keys.push(`request:${providerRef}`);
  return keys;
}
