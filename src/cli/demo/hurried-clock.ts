import { MINUTE, SECOND } from "../../domain/time.ts";
import { VirtualClock } from "../../testing/index.ts";

const LONG_WAIT_MS = 30 * SECOND;
const STRIDE_MS = 30 * MINUTE;

/**
 * Until the present, a long wait lasts to the next half hour. The server's upkeep would otherwise wake in each of a
 * month's 43,000 minutes to find nothing to do. Nothing is skipped: lookups and retries only run later.
 */
export class HurriedClock extends VirtualClock {
  private readonly present: number;

  constructor(start: number, present: number) {
    super(start);
    this.present = present;
  }

  override after(delayMs: number, callback: () => void): () => void {
    const due = this.now() + delayMs;
    if (delayMs < LONG_WAIT_MS || due >= this.present) return super.after(delayMs, callback);
    return super.after(Math.min(Math.ceil(due / STRIDE_MS) * STRIDE_MS, this.present) - this.now(), callback);
  }
}
