import type { SimulatedRequest } from "../requests.ts";
import { spanMs } from "../virtual-clock.ts";
import type { CallKind } from "./rail.ts";

/**
 * `reset` drops the connection and `error` answers 503. `html`, `empty` and `cut` answer 200 with a page, nothing, or
 * the start of some JSON. `unknown-status` spoils only lookups, with a status word that no document lists.
 */
export const OUTAGES = ["reset", "error", "html", "empty", "cut", "unknown-status"] as const;
export type Outage = (typeof OUTAGES)[number];

export interface FaultScope {
  /** The kinds of call that suffer. Default: all. */
  calls?: readonly CallKind[];
  /** How many calls suffer. Default: all, until `clear`. */
  times?: number;
  /** How many of those calls pass first. Default 0. */
  after?: number;
}

/** What a test can do to a provider. */
export interface Faults {
  /** Calls fail, and have no effect. */
  down(how?: Outage, scope?: FaultScope): void;
  /** Calls get 429, with `Retry-After`. */
  throttle(retryAfter: number | string, scope?: FaultScope): void;
  /** The account's API credentials and tokens are refused. */
  revokeCredentials(): void;
  /** Lookups and listings show the provider as it was this long ago. */
  lag(by: number | string, calls?: readonly ("lookup" | "listing")[]): void;
  /** The next start takes effect, and then its connection drops. */
  loseStartAnswer(): void;
  /** Runs once, when the next start has been accepted and is not yet answered. */
  duringStart(hook: (request: SimulatedRequest) => unknown): void;
  /** Ends every fault. */
  clear(): void;
}

interface Trouble {
  how: Outage | { retryAfterMs: number };
  calls: readonly CallKind[] | undefined;
  times: number;
  after: number;
}

export class FaultBoard implements Faults {
  revoked = false;
  lagsMs: Partial<Record<CallKind, number>> = {};
  startAnswersToLose = 0;
  startHooks: ((request: SimulatedRequest) => unknown)[] = [];
  /** Newest first. */
  #troubles: Trouble[] = [];

  down(how: Outage = "error", { calls, times = Infinity, after = 0 }: FaultScope = {}): void {
    if (!OUTAGES.includes(how)) throw new RangeError(`"${how}" is not an outage. Use ${OUTAGES.join(", ")}.`);
    this.#troubles.unshift({ how, calls: how === "unknown-status" ? ["lookup"] : calls, times, after });
  }

  throttle(retryAfter: number | string, { calls, times = Infinity, after = 0 }: FaultScope = {}): void {
    this.#troubles.unshift({ how: { retryAfterMs: spanMs(retryAfter) }, calls, times, after });
  }

  revokeCredentials(): void {
    this.revoked = true;
  }

  lag(by: number | string, calls: readonly CallKind[] = ["lookup", "listing"]): void {
    for (const kind of calls) this.lagsMs[kind] = spanMs(by);
  }

  loseStartAnswer(): void {
    this.startAnswersToLose++;
  }

  duringStart(hook: (request: SimulatedRequest) => unknown): void {
    this.startHooks.push(hook);
  }

  clear(): void {
    this.revoked = false;
    this.lagsMs = {};
    this.startAnswersToLose = 0;
    this.startHooks = [];
    this.#troubles = [];
  }

  /** Uses up one turn of the newest trouble that applies to this kind of call. */
  strike(kind: CallKind): Trouble["how"] | undefined {
    this.#troubles = this.#troubles.filter(({ times }) => times > 0);
    const trouble = this.#troubles.find(({ calls }) => calls?.includes(kind) ?? true);
    if (!trouble || trouble.after-- > 0) return undefined;
    trouble.times--;
    return trouble.how;
  }
}
