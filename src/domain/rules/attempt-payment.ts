// The link between an attempt and its payment.
import type { Draft } from "../draft.ts";
import { need } from "../needs.ts";
import type { Attempt, Payment } from "../records.ts";

export function attemptOf(draft: Draft, { attemptId }: { attemptId: string | null }): Attempt | undefined {
  return attemptId === null ? undefined : draft.one(need.attemptById(attemptId));
}

export function paymentOf(draft: Draft, attempt: Attempt | undefined): Payment | undefined {
  const paymentId = attempt && draft.latest(attempt).paymentId;
  return paymentId ? (draft.loaded<Payment>(paymentId) ?? draft.one(need.paymentById(paymentId))) : undefined;
}

export function setPaymentOf(draft: Draft, attempt: Attempt | undefined, paymentId: string | null): void {
  if (attempt && attempt.paymentId !== paymentId) draft.put("attempts", { ...attempt, paymentId });
}

/** Call this whenever an expected receipt is given to a row, since a later report finds that row through its attempt. */
export function linkExpected(draft: Draft, payment: Payment): Payment {
  if (payment.expected) setPaymentOf(draft, attemptOf(draft, payment.expected), payment.id);
  return payment;
}

export function succeed(draft: Draft, given: Attempt, payment: Payment): void {
  const attempt = draft.latest(given);
  if (attempt.status === "succeeded" && attempt.paymentId !== null) return;
  const paymentId = attempt.paymentId ?? payment.id;
  draft.put("attempts", { ...attempt, status: "succeeded", asking: false, failure: null, paymentId });
}
