import { isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";

const ALLOWED = 10;
const WINDOW_MS = 5 * MINUTE;
const MAX_SENDERS = 10_000;
const TURN_MS = 50;
const LONGEST_WAIT_MS = SECOND;

interface Failures {
  count: number;
  since: number;
  /** In real time, as the wait is. */
  nextTurnAt: number;
}

/** This node's count of the wrong keys that each sender has tried. */
export class FailedAuthLimiter {
  private readonly engine: Engine;
  private readonly senders = new Map<string, Failures>();

  constructor(engine: Engine) {
    this.engine = engine;
  }

  /** Counts a wrong key, and gives whether the sender is now past its allowance. */
  add(sender: string): boolean {
    const failures = this.of(sender) ?? { count: 0, since: this.engine.clock.now(), nextTurnAt: 0 };
    const network = networkOf(sender);
    // A map keeps its order, so the sender that is forgotten is the one that has been quiet for longest.
    this.senders.delete(network);
    this.senders.set(network, failures);
    if (this.senders.size > MAX_SENDERS) this.senders.delete(this.senders.keys().next().value as string);
    if (++failures.count === ALLOWED + 1) this.engine.logger.warn({ address: sender }, "too many wrong keys");
    return failures.count > ALLOWED;
  }

  /** Null for a sender within its allowance. The others take turns, and get false if too many are waiting. */
  turnOf(sender: string): Promise<boolean> | null {
    const failures = this.of(sender);
    if (!failures || failures.count < ALLOWED) return null;
    const now = performance.now();
    const waitMs = Math.max(failures.nextTurnAt - now, 0);
    if (waitMs > LONGEST_WAIT_MS) return Promise.resolve(false);
    failures.nextTurnAt = now + waitMs + TURN_MS;
    return sleep(waitMs, true);
  }

  private of(sender: string): Failures | undefined {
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
