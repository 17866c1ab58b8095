import { setTimeout as sleep } from "node:timers/promises";

// Far beyond every time limit of ours, so that only what never happens fails.
const PATIENCE_MS = 90_000;

/** Real processes keep real time, so this polls. A check that throws has not been met yet. */
export async function until(what: string, met: () => unknown) {
  let cause: unknown;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    try {
      if (await met()) return;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`It never happened that ${what}.`, { cause });
}

/** Gives up on a promise as `until` would. */
export async function whenever<Value>(what: string, promise: Promise<Value>) {
  let settled = false;
  void promise.then(() => (settled = true));
  await until(what, () => settled);
  return promise;
}
