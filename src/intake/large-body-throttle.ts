import { setTimeout as sleep } from "node:timers/promises";
import { PaidOnceError } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";

/** Real callbacks are nearly all smaller than this, and never wait for larger ones. */
export const SMALL_BYTES = 16 * 1024;
const BYTES_A_SECOND = 2 * 1024 * 1024;
const LONGEST_WAIT_MS = 5 * SECOND;

/**
 * Some providers put their proof inside the body, so anyone can have a body parsed, and nothing else runs meanwhile.
 * Large ones take turns, at a pace that leaves most of the time to the rest. It shares out real time, not the clock's.
 */
export class LargeBodyThrottle {
  private freeAt = 0;

  async turnFor(bytes: number): Promise<void> {
    const now = performance.now();
    const waitMs = Math.max(this.freeAt - now, 0);
    if (waitMs > LONGEST_WAIT_MS)
      throw new PaidOnceError("overloaded", { detail: "Too many large callbacks are waiting.", remedy: "Try again." });
    this.freeAt = now + waitMs + (bytes / BYTES_A_SECOND) * SECOND;
    if (waitMs > 0) await sleep(waitMs);
  }
}
