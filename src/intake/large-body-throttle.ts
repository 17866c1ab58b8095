import { setTimeout as sleep } from "node:timers/promises";
import { PaidOnceError } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";

/** Real callbacks are nearly all smaller than this, and never wait for larger ones. */
export const LARGE_BODY_BYTES = 16 * 1024;
const BYTES_A_SECOND = 2 * 1024 * 1024;
const LONGEST_WAIT_MS = 5 * SECOND;

/**
 * Some providers sign inside the body, so anyone can make us parse one, which blocks the event loop. Large bodies are
 * therefore limited to a byte rate, in real time.
 */
export class LargeBodyThrottle {
  private freeAt = 0;

  async wait(bytes: number): Promise<void> {
    const now = performance.now();
    const waitMs = Math.max(this.freeAt - now, 0);
    if (waitMs > LONGEST_WAIT_MS)
      throw new PaidOnceError("overloaded", { detail: "Too many large callbacks are waiting.", remedy: "Try again." });
    this.freeAt = now + waitMs + (bytes / BYTES_A_SECOND) * SECOND;
    if (waitMs > 0) await sleep(waitMs);
  }
}
