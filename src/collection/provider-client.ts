import { messageOf } from "../domain/errors.ts";
import { clip } from "../domain/text.ts";
import { HOUR, MINUTE } from "../domain/time.ts";
import { backoffMs } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Connection } from "../providers/provider.ts";
import type { Api } from "../providers/shared/client.ts";
import { NoAnswer, Refusal } from "../providers/shared/failures.ts";
import type { Engine } from "../booking/engine.ts";
import { advanceTime, takeRateLimitSlot } from "../store/records/accounts.ts";
import { addFailure, clearFailures } from "../store/records/failures.ts";
import { updateProblemCases } from "./health/cases.ts";

// One failure may concern one payment. Several in a row mean that the provider is down.
const FAILURES_BEFORE_PAUSE = 3;
const LONGEST_PAUSE_MS = 2 * MINUTE;
const MAX_REASON_LENGTH = 400;

/** Rights are often granted one by one: a key that may start payments may still be refused the listing. */
export type Purpose = "start payments" | "look payments up" | "list payments";

interface TrackedConnection {
  connection: Connection;
  /** Runs `work`, and updates the pause and the stored failures from its result. */
  run<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
}

/** Calls one account's provider. It keeps the rate limit, pauses in outages, and records calls that fail. */
export class ProviderClient {
  readonly account: Account;
  /** The name that the account was first stored under. */
  readonly origin: string;
  /** This node's copy of the account's `nextCallAt`. */
  pausedUntil = 0;
  private readonly engine: Engine;
  private failures = 0;

  constructor(engine: Engine, account: Account, origin: string) {
    this.engine = engine;
    this.account = account;
    this.origin = origin;
  }

  /** Takes one lookup or listing call from the rate limit. If it cannot, `pausedUntil` says when to retry. */
  async tryAcquireCall(): Promise<boolean> {
    const now = this.engine.clock.now();
    if (this.pausedUntil > now) return false;
    // The burst counts against `callsPerMinute`, so that no sixty seconds exceed the limit.
    const { name, callsPerMinute } = this.account;
    const burst = Math.ceil(callsPerMinute / 3);
    const intervalMs = Math.ceil(MINUTE / (callsPerMinute - burst + 1));
    const retryAt = await takeRateLimitSlot(this.engine.store, name, now, { burst, intervalMs });
    this.pausedUntil = Math.max(this.pausedUntil, retryAt ?? 0);
    return retryAt === null;
  }

  /** A connection for the provider's code, which may make any number of calls. */
  use(purpose: Purpose, beforeCall?: () => Promise<void>): TrackedConnection {
    let called = false;
    const call: Api["call"] = async (request) => {
      // An interrupted wait for the rate limit is no failure of the provider's.
      called = false;
      await beforeCall?.();
      called = true;
      return this.account.api.call(request);
    };
    const connection = { ...this.account, api: { call } };
    return {
      connection,
      run: async (work) => {
        called = false;
        try {
          const result = await work(connection);
          // Work that made no call does not show that the provider is up, or accepts our credentials.
          if (called) {
            this.failures = 0;
            await this.recordSuccess(purpose).catch(this.logStoreError);
          }
          return result;
        } catch (error) {
          if (error instanceof NoAnswer) await this.pauseAfter(error).catch(this.logStoreError);
          if (called) await this.recordError(purpose, error).catch(this.logStoreError);
          throw error;
        }
      },
    };
  }

  private async pauseAfter({ trouble, retryAfterMs }: NoAnswer): Promise<void> {
    if (trouble === "unauthorized" || trouble === "unclear") return;
    const pauses = ++this.failures - (trouble === "down" ? FAILURES_BEFORE_PAUSE - 1 : 0);
    const pauseMs = retryAfterMs ?? (pauses > 0 ? backoffMs(pauses, LONGEST_PAUSE_MS) : 0);
    if (pauseMs === 0) return;
    this.pausedUntil = Math.max(this.pausedUntil, this.engine.clock.now() + Math.min(pauseMs, HOUR));
    await advanceTime(this.engine.store, this.account.name, "nextCallAt", this.pausedUntil);
  }

  private async recordSuccess(activity: Purpose): Promise<void> {
    const { engine, origin } = this;
    if (await clearFailures(engine.store, { origin, activity }, ["calls_failing", "credentials_refused"]))
      await updateProblemCases(engine, [this]);
  }

  private async recordError(activity: Purpose, error: unknown): Promise<void> {
    const { engine, origin, account } = this;
    // To refuse one payment, the provider must be up.
    if (error instanceof Refusal)
      return void (await clearFailures(engine.store, { origin, activity }, ["calls_failing"]));
    const refused = error instanceof NoAnswer && error.trouble === "unauthorized";
    const kind = refused ? "credentials_refused" : "calls_failing";
    const reason = clip(account.redact(messageOf(error)), MAX_REASON_LENGTH);
    const now = engine.clock.now();
    await addFailure(engine.store, { origin, kind, activity, count: 1, firstAt: now, lastAt: now, reason });
    // Waiting does not mend refused credentials, so their case opens at once.
    if (refused) await updateProblemCases(engine, [this]);
  }

  // Failing to store the provider's state must not fail the call.
  private readonly logStoreError = (error: unknown): void => {
    this.engine.logger.error(
      { account: this.account.name, error: messageOf(error) },
      "the provider's state could not be stored",
    );
  };
}
