import { messageOf } from "../domain/errors.ts";
import { HOUR, MINUTE } from "../domain/time.ts";
import { backoffMs } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Connection } from "../providers/provider.ts";
import type { Api } from "../providers/shared/client.ts";
import { NoAnswer } from "../providers/shared/failures.ts";
import type { Engine } from "../booking/engine.ts";
import { setCaseOpen } from "../booking/standing-case.ts";
import { advance, takeCall } from "../store/records/accounts.ts";

// One failure may be about one payment. Several in a row are about the provider.
const FAILURES_BEFORE_PAUSE = 3;
const LONGEST_PAUSE_MS = 2 * MINUTE;
const RECHECK_CREDENTIALS_MS = 10 * MINUTE;

/** Rights are often granted one by one: a key that may start payments may still be refused the listing. */
export type Purpose = "start payments" | "look payments up" | "list payments";

interface Use {
  connection: Connection;
  /** Does the work, and learns from how it went. */
  run<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
}

/** Our line to one account's provider: how fast we may call, when to leave it alone, and whether it accepts us. */
export class ProviderClient {
  readonly account: Account;
  /** The name that the account was first stored under. */
  readonly origin: string;
  /** What this node last learnt of the account's pause. */
  pausedUntil = 0;
  private readonly engine: Engine;
  private failures = 0;
  private readonly acceptedAt = new Map<Purpose, number>();

  constructor(engine: Engine, account: Account, origin: string) {
    this.engine = engine;
    this.account = account;
    this.origin = origin;
  }

  /** Whether a lookup or a listing call may be made now. If not, `pausedUntil` says when. */
  async tryAcquireCall(): Promise<boolean> {
    const now = this.engine.clock.now();
    if (this.pausedUntil > now) return false;
    // The burst comes out of the allowance, so that no sixty seconds hold more than it.
    const { name, callsPerMinute } = this.account;
    const burst = Math.ceil(callsPerMinute / 3);
    const intervalMs = Math.ceil(MINUTE / (callsPerMinute - burst + 1));
    const retryAt = await takeCall(this.engine.store, name, now, { burst, intervalMs });
    this.pausedUntil = Math.max(this.pausedUntil, retryAt ?? 0);
    return retryAt === null;
  }

  /** The account, for a provider's function that may make any number of calls. Each first waits for `turn`. */
  use(purpose: Purpose, turn?: () => Promise<void>): Use {
    let called = false;
    const call: Api["call"] = async (request) => {
      await turn?.();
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
          // Work that called nobody does not show that the provider is up, or that it accepts us.
          if (called) await this.noteAnswer(purpose);
          return result;
        } catch (error) {
          if (error instanceof NoAnswer)
            await this.noteTrouble(purpose, error).catch((failure: unknown) => this.log(failure));
          throw error;
        }
      },
    };
  }

  private noteAnswer(purpose: Purpose): Promise<void> {
    this.failures = 0;
    return this.noteCredentials(purpose, true);
  }

  private async noteTrouble(purpose: Purpose, { trouble, retryAfterMs }: NoAnswer): Promise<void> {
    if (trouble === "unauthorized") return this.noteCredentials(purpose, false);
    if (trouble === "unclear") return;
    const beyond = ++this.failures - (trouble === "down" ? FAILURES_BEFORE_PAUSE - 1 : 0);
    const pauseMs = retryAfterMs ?? (beyond > 0 ? backoffMs(beyond, LONGEST_PAUSE_MS) : 0);
    if (pauseMs === 0) return;
    this.pausedUntil = Math.max(this.pausedUntil, this.engine.clock.now() + Math.min(pauseMs, HOUR));
    await advance(this.engine.store, this.account.name, "nextCallAt", this.pausedUntil);
  }

  private async noteCredentials(purpose: Purpose, accepted: boolean): Promise<void> {
    const { name, provider } = this.account;
    const now = this.engine.clock.now();
    if (accepted && (this.acceptedAt.get(purpose) ?? -Infinity) > now - RECHECK_CREDENTIALS_MS) return;
    this.acceptedAt.set(purpose, accepted ? now : -Infinity);
    // The call's own result matters more than this.
    await setCaseOpen(this.engine, !accepted, {
      subject: `credentials_refused/${this.origin}/${purpose}`,
      kind: "credentials_refused",
      detail: `${provider.name} refuses the credentials of "${name}" when we ${purpose}. Check the keys and their rights.`,
      account: name,
    }).catch((failure: unknown) => this.log(failure));
  }

  private log(failure: unknown): void {
    this.engine.logger.error(
      { account: this.account.name, error: messageOf(failure) },
      "the provider's state could not be stored",
    );
  }
}
