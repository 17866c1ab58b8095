// A subscriber's queue is its name, which holds no colon. Ours all do.
export const UPKEEP_QUEUE = "paidonce:upkeep";
export const EXPIRY_TASK = "expiry";
export const PAIRING_QUEUE = "paidonce:pairing";
export const PAIRING_TASK = "pairing";

export function lookupQueue(account: string): string {
  return `lookup:${account}`;
}

export function sweepQueue(account: string): string {
  return `sweep:${account}`;
}

export function reconciliationQueue(account: string): string {
  return `reconcile:${account}`;
}

export function pollTask(attemptId: string): string {
  return `poll/${attemptId}`;
}
