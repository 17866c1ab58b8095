import { setImmediate } from "node:timers/promises";
import { resolvesWithin } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";

/** Caps the wait, so that long work still finishes under a constant stream of callbacks. */
const LONGEST_WAIT_MS = 10;

/** Passes the slices through, and lets waiting callbacks run before and after each one. */
export async function* yieldingToCallbacks<Slice>(
  engine: Engine,
  slices: AsyncIterable<Slice> | Iterable<Slice>,
): AsyncIterable<Slice> {
  for await (const slice of slices) {
    await yieldToCallbacks(engine);
    yield slice;
    await yieldToCallbacks(engine);
  }
}

/**
 * Yields twice, to accept and read a callback. On SQLite also waits for its commit: the batcher waits for an idle event
 * loop, which a run seldom leaves.
 */
async function yieldToCallbacks({ store, booker }: Engine): Promise<void> {
  await setImmediate();
  await setImmediate();
  const busy = store.concurrent ? null : booker.busy;
  if (busy) await resolvesWithin(LONGEST_WAIT_MS, busy);
}
