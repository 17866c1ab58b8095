import type { UnitOfWork } from "../unit-of-work.ts";
import { EXPIRY_TASK, UPKEEP_QUEUE } from "../queues.ts";
import type { Order } from "../records.ts";
import { MINUTE } from "../time.ts";
import { changeOrder } from "./order-changes.ts";
import { requireOrder } from "./order-money.ts";

/** The expiry task runs at least this often, so only an order that is due sooner has to schedule it. */
export const EXPIRY_LOOKAHEAD_MS = MINUTE;

export function expireOrder(work: UnitOfWork, reference: string): Order {
  const order = requireOrder(work, reference);
  return order.dueAt !== null && order.dueAt <= work.now ? changeOrder(work, order, { expiredAt: work.now }) : order;
}

export function scheduleExpiry(work: UnitOfWork, { dueAt }: Order): void {
  if (dueAt === null || dueAt > work.now + 2 * EXPIRY_LOOKAHEAD_MS) return;
  work.schedule({ queue: UPKEEP_QUEUE, key: EXPIRY_TASK, payload: null, runAt: dueAt });
}
