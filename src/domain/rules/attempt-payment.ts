// The link between an attempt and its payment.
import type { UnitOfWork } from "../unit-of-work.ts";
import { query } from "../row-queries.ts";
import type { Attempt, Payment } from "../records.ts";

export function attemptOf(work: UnitOfWork, { attemptId }: { attemptId: string | null }): Attempt | undefined {
  return attemptId === null ? undefined : work.one(query.attemptById(attemptId));
}

/** The attempt's first payment. It can have more, as when a customer types its code. */
export function paymentOf(work: UnitOfWork, attempt: Attempt | undefined): Payment | undefined {
  const paymentId = attempt && work.latest(attempt).paymentId;
  return paymentId ? (work.loaded<Payment>(paymentId) ?? work.one(query.paymentById(paymentId))) : undefined;
}

export function setPaymentOf(work: UnitOfWork, attempt: Attempt | undefined, paymentId: string | null): void {
  if (attempt && attempt.paymentId !== paymentId) work.put("attempts", { ...attempt, paymentId });
}

/** Call this whenever an expected receipt is given to a row, since a later report finds that row through its attempt. */
export function linkExpected(work: UnitOfWork, payment: Payment): Payment {
  if (payment.expected) setPaymentOf(work, attemptOf(work, payment.expected), payment.id);
  return payment;
}

export function markSucceeded(work: UnitOfWork, given: Attempt, payment: Payment): void {
  const attempt = work.latest(given);
  if (attempt.status === "succeeded" && attempt.paymentId !== null) return;
  const paymentId = attempt.paymentId ?? payment.id;
  work.put("attempts", { ...attempt, status: "succeeded", asking: false, failure: null, paymentId });
}
