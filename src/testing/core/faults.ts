import type { SimulatedRequest } from "../requests.ts";
import { spanMs } from "../virtual-clock.ts";
import type { CallKind } from "./model.ts";

/**
 * `reset` drops the connection and `error` answers 503. `html`, `empty` and `cut` answer 200 with a page, nothing, or
 * the start of some JSON. `unknown-status` spoils only lookups, with a status word that no document lists.
 */
export const OUTAGES = ["reset", "error", "html", "empty", "cut", "unknown-status"] as const;
export type Outage = (typeof OUTAGES)[number];

export interface FaultScope {
  /** The kinds of call that fail. Default: all. */
  calls?: readonly CallKind[];
  /** How many calls fail. Default: all, until `clear`. */
  times?: number;
  /** How many of those calls pass first. Default 0. */
  after?: number;
}

/** What a test can do to a provider. */
export type Faults = Omit<FaultInjector, "revoked" | "lagsMs" | "startAnswersToLose" | "startHooks" | "takeFault">;

interface CallFault {
  how: Outage | { retryAfterMs: number };
  calls: readonly CallKind[] | undefined;
  times: number;
  after: number;
}

export class FaultInjector {
  revoked = false;
  lagsMs: Partial<Record<CallKind, number>> = {};
  startAnswersToLose = 0;
  startHooks: ((request: SimulatedRequest) => unknown)[] = [];
  /** Newest first. */
  #callFaults: CallFault[] = [];

  /** Calls fail, and have no effect. */
  down(how: Outage = "error", { calls, times = Infinity, after = 0 }: FaultScope = {}): void {
    if (!OUTAGES.includes(how)) throw new RangeError(`"${how}" is not an outage. Use ${OUTAGES.join(", ")}.`);
    this.#callFaults.unshift({ how, calls: how === "unknown-status" ? ["lookup"] : calls, times, after });
  }

  /** Calls get 429, with `Retry-After`. */
  throttle(retryAfter: number | string, { calls, times = Infinity, after = 0 }: FaultScope = {}): void {
    this.#callFaults.unshift({ how: { retryAfterMs: spanMs(retryAfter) }, calls, times, after });
  }

  /** The account's API credentials and tokens are refused. */
  revokeCredentials(): void {
    this.revoked = true;
  }

  /** Lookups and listings show the provider as it was this long ago. */
  lag(by: number | string, calls: readonly ("lookup" | "listing")[] = ["lookup", "listing"]): void {
    for (const kind of calls) this.lagsMs[kind] = spanMs(by);
  }

  /** The next start takes effect, and then its connection drops. */
  loseStartAnswer(): void {
    this.startAnswersToLose++;
  }

  /** Runs once, when the next start has been accepted and is not yet answered. */
  duringStart(hook: (request: SimulatedRequest) => unknown): void {
    this.startHooks.push(hook);
  }

  /** Ends every fault. */
  clear(): void {
    this.revoked = false;
    this.lagsMs = {};
    this.startAnswersToLose = 0;
    this.startHooks = [];
    this.#callFaults = [];
  }

  /** Counts this call against the newest fault that covers its kind, and says how it fails. */
  takeFault(kind: CallKind): CallFault["how"] | undefined {
    this.#callFaults = this.#callFaults.filter(({ times }) => times > 0);
    const fault = this.#callFaults.find(({ calls }) => calls?.includes(kind) ?? true);
    if (!fault || fault.after-- > 0) return undefined;
    fault.times--;
    return fault.how;
  }
}
