import { EXPIRY_LOOKAHEAD_MS } from "../domain/rules/expiry.ts";
import type { Engine } from "../booking/engine.ts";
import { ordersDue } from "../store/records/orders.ts";
import { isExpiryPaused, reviewRestores } from "./restores.ts";

const SLICE = 500;

/** Returns when to run next. */
export async function expireOrders(engine: Engine): Promise<number> {
  const { store, booker, clock } = engine;
  const now = clock.now();
  await reviewRestores(engine);
  if (isExpiryPaused(engine)) return now + EXPIRY_LOOKAHEAD_MS;
  const soonest = await ordersDue(store, SLICE);
  const due = soonest.filter(({ dueAt }) => dueAt <= now);
  await booker.bookAll(due.map(({ reference }) => ({ type: "expireOrder", reference }) as const));
  return due.length === SLICE ? now : Math.min(soonest[due.length]?.dueAt ?? Infinity, now + EXPIRY_LOOKAHEAD_MS);
}
