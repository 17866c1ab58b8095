// A push that has no receipt, paired with a loose receipt that fits it. A pair touches no order and both sides have
// one amount, so a wrong pair changes no total, and it is undone whenever anything speaks against it.
import type { UnitOfWork } from "../unit-of-work.ts";
import { fits, isLoose } from "../expected.ts";
import { query } from "../row-queries.ts";
import type { Payment, Suspense } from "../records.ts";
import { closeCase } from "./cases.ts";
import { closeCasesAwaitingReceipt } from "./holds.ts";
import { clearingAccount, postWithoutOrder, suspenseAccount, unmatchedSubject } from "./allocation.ts";
import { markForReview } from "./review-task.ts";

/** Only a push that a lookup proved. Were a person's entry paired, a forged SMS would reconcile clean. */
export function isUnconfirmedPush({ provisional, expected, state }: Payment): boolean {
  return provisional && Boolean(expected?.providerRef) && state !== "voided" && state !== "merged";
}

export function canPair(push: Payment, receipt: Payment): boolean {
  const sameMoney = push.amountMinor === receipt.amountMinor && push.currency === receipt.currency;
  if (!sameMoney || !push.expected || !isUnconfirmedPush(push)) return false;
  return isLoose(receipt) && receipt.refundedMinor === 0n && fits(push.expected, receipt);
}

/** The job chose the two without locks, so this does nothing if they no longer fit. */
export function pair(work: UnitOfWork, pushId: string, receiptId: string): void {
  const [given, loose] = [pushId, receiptId].map((id) => work.one(query.paymentById(id)));
  if (!given || !loose || given.pairedWith === receiptId || !canPair(given, loose)) return;
  const [push, receipt] = [unpair(work, given), unpair(work, loose)];

  const pairedFrom = receipt.state as Suspense;
  const clearing = clearingAccount(work, receipt.account);
  postWithoutOrder(work, receipt, "pairing", suspenseAccount(pairedFrom), clearing, receipt.amountMinor);
  work.put("payments", { ...receipt, state: "paired", pairedFrom, pairedWith: push.id });
  const { transactionId, payerPhone, payerName } = receipt;
  work.put("payments", { ...push, pairedWith: receipt.id, transactionId, payerPhone, payerName });
  closeCase(work, unmatchedSubject(work, receipt), "It is taken to be the receipt of a push that was paid.");
  closeCasesAwaitingReceipt(work, push.id);
}

/** Takes either side of a pair, and gives that side as it then is. */
export function unpair(work: UnitOfWork, given: Payment): Payment {
  const payment = work.latest(given);
  const other = payment.pairedWith === null ? undefined : work.one(query.paymentById(payment.pairedWith));
  if (!other) return payment;
  const [push, receipt] = payment.provisional ? [payment, other] : [other, payment];

  const state = receipt.pairedFrom ?? "unmatched";
  const clearing = clearingAccount(work, receipt.account);
  postWithoutOrder(work, receipt, "pairing", clearing, suspenseAccount(state), receipt.amountMinor);
  work.put("payments", markForReview(work, { ...receipt, state, pairedFrom: null, pairedWith: null }));
  const copied = { transactionId: push.expected?.typedId ?? null, payerPhone: null, payerName: null };
  work.put("payments", markForReview(work, { ...push, ...copied, pairedWith: null }));
  return work.latest(payment);
}
