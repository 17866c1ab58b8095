import { EXPIRY_LOOKAHEAD_MS } from "../domain/rules/expiry.ts";
import type { Engine } from "../booking/engine.ts";
import { ordersDue } from "../store/records/orders.ts";
import { expiryWaits, reviewRestores } from "./restores.ts";

const SLICE = 500;

/** Expires the orders whose time has come. Gives when to look again. */
export async function expireOrders(engine: Engine): Promise<number> {
  const { store, booker, clock } = engine;
  const now = clock.now();
  await reviewRestores(engine);
  if (expiryWaits(engine)) return now + EXPIRY_LOOKAHEAD_MS;
  const soonest = await ordersDue(store, SLICE);
  const due = soonest.filter(({ dueAt }) => dueAt <= now);
  await booker.bookAll(due.map(({ reference }) => ({ type: "expireOrder", reference }) as const));
  return due.length === SLICE ? now : Math.min(soonest[due.length]?.dueAt ?? Infinity, now + EXPIRY_LOOKAHEAD_MS);
}
