import type { Draft } from "../draft.ts";
import { isLoose } from "../expected.ts";
import { PAIRING_QUEUE, PAIRING_TASK } from "../queues.ts";
import type { Payment } from "../records.ts";

/** Marks a push or a loose receipt for the pairing job. Other payments are left as they are. */
export function forReview(draft: Draft, payment: Payment): Payment {
  const canPair = isLoose(payment) || Boolean(payment.expected?.providerRef);
  return canPair && draft.account(payment.account).provesWithoutReceipt ? markForReview(draft, payment) : payment;
}

export function markForReview(draft: Draft, payment: Payment): Payment {
  draft.schedule({ queue: PAIRING_QUEUE, key: PAIRING_TASK, payload: null, runAt: draft.now });
  // Always a new value, by which a job that has read the payment already can tell that it has changed.
  return { ...payment, reviewAt: Math.min(draft.now, (payment.reviewAt ?? Infinity) - 1) };
}
