import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { isOneOf } from "../providers/shared/secrets.ts";
import { validKeys } from "../store/records/access.ts";
import { ADMIN, digestOf, isNamedKey, type Principal } from "./credentials.ts";
import { FailedAuthLimiter } from "./failed-auth-limiter.ts";

const UNGUESSABLE_LENGTH = 32;
const MAX_ADMIN_SENDERS = 1000;

/** Finds who a key belongs to, for both bearer requests and sign-ins. */
export class Keyring {
  private readonly app: App;
  private readonly limiter: FailedAuthLimiter;
  /** The senders that have shown `adminKey`. */
  private readonly adminSenders = new Set<string>();
  private batch: { digests: Set<string>; found: Promise<Map<string, Principal>> } | undefined;

  constructor(app: App) {
    this.app = app;
    this.limiter = new FailedAuthLimiter(app.engine);
  }

  /**
   * Someone guessing keys can share an address with real callers, for example behind an untrusted proxy. So a right key
   * that is too long to guess, or that this sender has used before, is never throttled. Every other key is.
   */
  async authenticate(key: string, sender: string): Promise<Principal> {
    const isAdmin = isOneOf(key, this.app.config.adminKeys);
    if (isAdmin && (key.length >= UNGUESSABLE_LENGTH || this.adminSenders.has(sender))) return ADMIN;
    const named = isNamedKey(key) ? await this.findNamedKey(digestOf(key)) : undefined;
    if (named) return named;

    const mayTry = this.limiter.throttle(sender);
    if ((mayTry === null || (await mayTry)) && isAdmin) {
      if (this.adminSenders.size >= MAX_ADMIN_SENDERS) this.adminSenders.clear();
      this.adminSenders.add(sender);
      return ADMIN;
    }
    if (!this.limiter.recordFailure(sender)) throw unauthorized();
    throw new PaidOnceError("too_many_requests", {
      detail: "Too many wrong keys have come from this address.",
      remedy: "Check the key, then try again.",
    });
  }

  /** Nothing is cached, or a revoked key would outlive its revocation. Requests that arrive together share one query. */
  private async findNamedKey(digest: string): Promise<Principal | undefined> {
    if (!this.batch) {
      const digests = new Set<string>();
      this.batch = { digests, found: this.readBatch(digests) };
    }
    this.batch.digests.add(digest);
    return (await this.batch.found).get(digest);
  }

  private async readBatch(digests: Set<string>): Promise<Map<string, Principal>> {
    await new Promise(setImmediate);
    this.batch = undefined;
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
