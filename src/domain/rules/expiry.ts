import type { UnitOfWork } from "../unit-of-work.ts";
import { EXPIRY_TASK, UPKEEP_QUEUE } from "../queues.ts";
import type { Order } from "../records.ts";
import { MINUTE } from "../time.ts";
import { changeOrder, requireOrder } from "./order-money.ts";

/** The expiry task looks ahead at least this often, so only an order due sooner has to call it forward. */
export const EXPIRY_LOOKAHEAD_MS = MINUTE;

export function expireOrder(work: UnitOfWork, reference: string): Order {
  const order = requireOrder(work, reference);
  return order.dueAt !== null && order.dueAt <= work.now ? changeOrder(work, order, { expiredAt: work.now }) : order;
}

export function scheduleExpiry(work: UnitOfWork, { dueAt }: Order): void {
  if (dueAt === null || dueAt > work.now + 2 * EXPIRY_LOOKAHEAD_MS) return;
  work.schedule({ queue: UPKEEP_QUEUE, key: EXPIRY_TASK, payload: null, runAt: dueAt });
}
