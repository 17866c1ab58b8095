import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { isOneOf } from "../providers/shared/secrets.ts";
import { validKeys } from "../store/records/access.ts";
import { ADMIN, digestOf, isNamedKey, type Principal } from "./credentials.ts";
import { FailedAuthLimiter } from "./failed-auth-limiter.ts";

const UNGUESSABLE_LENGTH = 32;
const MAX_HOLDERS = 1000;

/** Tells whose a key is, for a bearer and for a sign-in alike. */
export class Keyring {
  private readonly app: App;
  private readonly guesses: FailedAuthLimiter;
  /** The senders that have shown `adminKey`. */
  private readonly holders = new Set<string>();
  private reading: { digests: Set<string>; found: Promise<Map<string, Principal>> } | undefined;

  constructor(app: App) {
    this.app = app;
    this.guesses = new FailedAuthLimiter(app.engine);
  }

  /**
   * A guesser can share its address with our callers, as all do behind an untrusted proxy. So a key that is too long to
   * guess, or that this sender has shown before, always passes. Any other waits for the sender's turn.
   */
  async holderOf(key: string, sender: string): Promise<Principal> {
    const isAdmin = isOneOf(key, this.app.config.adminKeys);
    if (isAdmin && (key.length >= UNGUESSABLE_LENGTH || this.holders.has(sender))) return ADMIN;
    const named = isNamedKey(key) ? await this.named(digestOf(key)) : undefined;
    if (named) return named;

    const turn = this.guesses.turnOf(sender);
    if ((turn === null || (await turn)) && isAdmin) {
      if (this.holders.size >= MAX_HOLDERS) this.holders.clear();
      this.holders.add(sender);
      return ADMIN;
    }
    if (!this.guesses.add(sender)) throw unauthorized();
    throw new PaidOnceError("too_many_requests", {
      detail: "Too many wrong keys have come from this address.",
      remedy: "Check the key, then try again.",
    });
  }

  /** Nothing is cached, or a revoked key would outlive its revocation. Requests that arrive together share one query. */
  private async named(digest: string): Promise<Principal | undefined> {
    if (!this.reading) {
      const digests = new Set<string>();
      this.reading = { digests, found: this.read(digests) };
    }
    this.reading.digests.add(digest);
    return (await this.reading.found).get(digest);
  }

  private async read(digests: Set<string>): Promise<Map<string, Principal>> {
    await new Promise(setImmediate);
    this.reading = undefined;
    const keys = await validKeys(this.app.engine.store, [...digests]);
    return new Map(keys.map(({ digest, name, role }) => [digest, { name, role }]));
  }
}

export function unauthorized(): PaidOnceError {
  return new PaidOnceError("unauthorized", {
    detail: "The key is missing, wrong or revoked, or the session has ended.",
    remedy: "Send `Authorization: Bearer KEY`, or sign in.",
  });
}
