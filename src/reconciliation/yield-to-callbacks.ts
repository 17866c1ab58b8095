import { setImmediate } from "node:timers/promises";
import { within } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";

/** So that long work still ends while callbacks never pause. */
const LONGEST_WAIT_MS = 10;

/** The same slices, with callbacks let through before each one is made and before it is used. */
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
 * A callback needs one turn of the event loop to be accepted and another to be read. On SQLite its commit then waits for
 * turns that bring no further callback, and turns with a slice in each are so long that nearly all of them bring one.
 */
async function yieldToCallbacks({ store, booker }: Engine): Promise<void> {
  await setImmediate();
  await setImmediate();
  const busy = store.concurrent ? null : booker.busy;
  if (busy) await within(LONGEST_WAIT_MS, busy);
}
