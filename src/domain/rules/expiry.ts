import type { Draft } from "../draft.ts";
import { EXPIRY_TASK, UPKEEP_QUEUE } from "../queues.ts";
import type { Order } from "../records.ts";
import { MINUTE } from "../time.ts";
import { changeOrder, requireOrder } from "./order-money.ts";

/** The expiry task looks ahead at least this often, so only an order due sooner has to call it forward. */
export const EXPIRY_LOOKAHEAD_MS = MINUTE;

export function expireOrder(draft: Draft, reference: string): Order {
  const order = requireOrder(draft, reference);
  return order.dueAt !== null && order.dueAt <= draft.now ? changeOrder(draft, order, { expiredAt: draft.now }) : order;
}

export function watchExpiry(draft: Draft, { dueAt }: Order): void {
  if (dueAt === null || dueAt > draft.now + 2 * EXPIRY_LOOKAHEAD_MS) return;
  draft.schedule({ queue: UPKEEP_QUEUE, key: EXPIRY_TASK, payload: null, runAt: dueAt });
}
