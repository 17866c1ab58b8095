import { EXPIRY_LOOKAHEAD_MS } from "../domain/rules/orders.ts";
import type { Engine } from "../settlement/engine.ts";
import { ordersDue } from "../store/orders.ts";

const SLICE = 500;

/** Expires the orders whose time has come. Gives when to look again. */
export async function expireOrders({ store, settler, clock }: Engine): Promise<number> {
  const now = clock.now();
  const soonest = await ordersDue(store, SLICE);
  const due = soonest.filter(({ dueAt }) => dueAt <= now);
  await settler.settleAll(due.map(({ reference }) => ({ type: "expireOrder", reference }) as const));
  return due.length === SLICE ? now : Math.min(soonest[due.length]?.dueAt ?? Infinity, now + EXPIRY_LOOKAHEAD_MS);
}
