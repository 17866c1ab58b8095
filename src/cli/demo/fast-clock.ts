import { MINUTE, SECOND } from "../../domain/time.ts";
import { VirtualClock } from "../../testing/index.ts";

const LONG_WAIT_MS = 30 * SECOND;
const STEP_MS = 30 * MINUTE;

/**
 * In the simulated past, a long wait is rounded up to the half hour. Otherwise the recurring jobs would run
 * in each of a month's 43,000 minutes. Nothing is skipped: lookups and retries only run later.
 */
export class FastClock extends VirtualClock {
  private readonly present: number;

  constructor(start: number, present: number) {
    super(start);
    this.present = present;
  }

  override after(delayMs: number, callback: () => void): () => void {
    const due = this.now() + delayMs;
    if (delayMs < LONG_WAIT_MS || due >= this.present) return super.after(delayMs, callback);
    return super.after(Math.min(Math.ceil(due / STEP_MS) * STEP_MS, this.present) - this.now(), callback);
  }
}
