import { attemptCodeIn } from "../domain/attempt-code.ts";
import { ensure } from "../domain/books.ts";
import { HOUR } from "../domain/time.ts";
import { paymentsLackingReceipts } from "../store/compared-payments.ts";
import type { Store } from "../store/store.ts";
import type { PaymentEntry } from "./source.ts";

/** Well beyond the time within which two halves are linked. */
const NEAR_HOURS = 3;

/**
 * Gives a quick test of whether a row could be the other half of a payment that has no receipt yet. It only spares the
 * rules of counting the rows that cannot be; they decide about the rest.
 */
export async function receiptlessTest(store: Store, account: string): Promise<(entry: PaymentEntry) => boolean> {
  const names = new Set<string | null | undefined>();
  const hoursByAmount = new Map<bigint, Set<number>>();
  for (const { amountMinor, paidAt, attemptId, providerRef } of await paymentsLackingReceipts(store, account)) {
    for (const name of [attemptId, providerRef]) if (name) names.add(name);
    const hours = ensure(hoursByAmount, BigInt(amountMinor), () => new Set<number>());
    for (let step = -NEAR_HOURS; step <= NEAR_HOURS; step++) hours.add(Math.floor(paidAt / HOUR) + step);
  }
  if (hoursByAmount.size === 0) return () => false;
  return ({ reference, money, occurredAt }) =>
    names.has(reference) ||
    names.has(attemptCodeIn(reference)) ||
    (hoursByAmount.get(money.minor)?.has(Math.floor((occurredAt ?? 0) / HOUR)) ?? false);
}
