import type { ExpectedReceipt, Key, Payment, Refund } from "./records.ts";
import type { Report } from "./report.ts";
import { normalise } from "./text.ts";

/** The keys of the payment that a report is about: for a refund, of the payment that it undoes. */
export function paymentKeysIn(report: Report): Key[] {
  return keysFor(paymentIdIn(report), report.providerRef);
}

/** The keys that this payment would have, had a person booked it under any of its ids. */
export function entryKeysIn(report: Report): Key[] {
  return [paymentIdIn(report), report.providerRef].flatMap((id) => (id ? entryKey(id) : []));
}

export function entryKey(typedId: string): Key {
  return `entry:${normalise(typedId)}`;
}

export function refundEntryKey(typedId: string): Key {
  return `entry:refund/${normalise(typedId)}`;
}

export function keysOf(payment: Payment): Key[] {
  if (payment.state === "merged") return [];
  const keys = payment.provisional ? [] : keysFor(payment.transactionId, payment.providerRef);
  if (payment.moreKeys) keys.push(...payment.moreKeys);
  if (payment.expected) keys.push(...keysOfExpected(payment.expected));
  return keys;
}

export function keysOfExpected({ providerRef, typedId }: ExpectedReceipt): Key[] {
  const keys = keysFor(null, providerRef);
  return typedId === null ? keys : [...keys, entryKey(typedId)];
}

export function keysOfRefund({ key, entryKey }: Refund): Key[] {
  return [key, entryKey].filter((each) => each !== null);
}

export function splitKey(key: Key): [kind: string, value: string] {
  const colon = key.indexOf(":");
  return [key.slice(0, colon), key.slice(colon + 1)];
}

function paymentIdIn(report: Report): string | null | undefined {
  return report.kind === "refunded" ? report.originalTransactionId : report.transactionId;
}

function keysFor(transactionId: string | null | undefined, providerRef: string | null | undefined): Key[] {
  const keys: Key[] = [];
  if (transactionId) keys.push(`transaction:${transactionId}`);
  if (providerRef) keys.push(`request:${providerRef}`);
  return keys;
}
