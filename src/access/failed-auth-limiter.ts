import { isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";

const MAX_FAILURES = 10;
const WINDOW_MS = 5 * MINUTE;
const MAX_SENDERS = 10_000;
const TRY_INTERVAL_MS = 50;
const MAX_WAIT_MS = SECOND;

interface Failures {
  count: number;
  since: number;
  /** From `performance.now()`, not the engine's clock, because the wait is in real time. */
  nextTryAt: number;
}

/** This node's count of the wrong keys that each sender has tried. */
export class FailedAuthLimiter {
  private readonly engine: Engine;
  private readonly senders = new Map<string, Failures>();

  constructor(engine: Engine) {
    this.engine = engine;
  }

  /** Counts a wrong key, and returns whether the sender is now over the limit. */
  recordFailure(sender: string): boolean {
    const failures = this.failuresOf(sender) ?? { count: 0, since: this.engine.clock.now(), nextTryAt: 0 };
    const network = networkOf(sender);
    // Inserting again moves the sender to the end of the map, so the least recently seen one is evicted.
    this.senders.delete(network);
    this.senders.set(network, failures);
    if (this.senders.size > MAX_SENDERS) this.senders.delete(this.senders.keys().next().value as string);
    if (++failures.count === MAX_FAILURES + 1) this.engine.logger.warn({ address: sender }, "too many wrong keys");
    return failures.count > MAX_FAILURES;
  }

  /** Null for a sender under the limit. Otherwise true once its next key may be tried, or false if the wait is too long. */
  throttle(sender: string): Promise<boolean> | null {
    const failures = this.failuresOf(sender);
    if (!failures || failures.count < MAX_FAILURES) return null;
    const now = performance.now();
    const waitMs = Math.max(failures.nextTryAt - now, 0);
    if (waitMs > MAX_WAIT_MS) return Promise.resolve(false);
    failures.nextTryAt = now + waitMs + TRY_INTERVAL_MS;
    return sleep(waitMs, true);
  }

  private failuresOf(sender: string): Failures | undefined {
    if (this.senders.size === 0) return undefined;
    const failures = this.senders.get(networkOf(sender));
    return failures && this.engine.clock.now() - failures.since < WINDOW_MS ? failures : undefined;
  }
}

/** One IPv6 customer has a whole /64. */
function networkOf(address: string): string {
  if (!isIPv6(address) || address.includes(".")) return address;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(":");
}
