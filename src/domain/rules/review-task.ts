import type { Draft } from "../draft.ts";
import { isLoose } from "../expected.ts";
import { PAIRING_QUEUE, PAIRING_TASK } from "../queues.ts";
import type { Payment } from "../records.ts";

/** Marks a push or a loose receipt for the pairing job, and calls the job forward. Other payments are left as they are. */
export function forReview(draft: Draft, payment: Payment): Payment {
  if (!draft.account(payment.account).provesWithoutReceipt) return payment;
  if (!isLoose(payment) && !payment.expected?.providerRef) return payment;
  draft.schedule({ queue: PAIRING_QUEUE, key: PAIRING_TASK, payload: null, runAt: draft.now });
  // Always a new value, by which a job that has read the payment already can tell that it has changed.
  return { ...payment, reviewAt: Math.min(draft.now, (payment.reviewAt ?? Infinity) - 1) };
}
