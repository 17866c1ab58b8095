import type { UnitOfWork } from "../unit-of-work.ts";
import { isLoose } from "../expected.ts";
import { PAIRING_QUEUE, PAIRING_TASK } from "../queues.ts";
import type { Payment } from "../records.ts";

/** Marks a push or a loose receipt for the pairing job. Other payments are left as they are. */
export function markIfPairable(work: UnitOfWork, payment: Payment): Payment {
  const canPair = isLoose(payment) || Boolean(payment.expected?.providerRef);
  return canPair && work.account(payment.account).provesWithoutReceipt ? markForReview(work, payment) : payment;
}

export function markForReview(work: UnitOfWork, payment: Payment): Payment {
  work.schedule({ queue: PAIRING_QUEUE, key: PAIRING_TASK, payload: null, runAt: work.now });
  // The value always changes, so a job that has already read the payment can tell that its copy is stale.
  return { ...payment, reviewAt: Math.min(work.now, (payment.reviewAt ?? Infinity) - 1) };
}
