import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../domain/time.ts";
import type { AccountSettings } from "../providers/account.ts";
import type { Token, TokenCache } from "../providers/shared/client.ts";
import { repeat } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";
import { claimToken, storedAccount, updateAccount, type StoredAccount } from "../store/records/accounts.ts";

/** Short, and renewed while the provider is being asked, so that a node that dies holds the others up little. */
const CLAIM_MS = 5 * SECOND;
const RENEW_EVERY_MS = SECOND;
/** Longer than a fetch can take. */
const LONGEST_WAIT_MS = 25 * SECOND;
const LOOK_EVERY_MS = 50;
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** One token for all nodes, fetched by one of them: at some providers a new token cancels the last. */
export function sharedTokens({ store, clock }: Engine, { name, secrets, baseUrl }: AccountSettings): TokenCache {
  // A copy of the database must not be enough to call the provider. Changed credentials also void the token this way.
  const key = hash("sha256", JSON.stringify([baseUrl, secrets]), "buffer");
  let token: Token | null = null;
  let loading: Promise<Token> | undefined;
  const usable = (found: Token | null, refused?: string): found is Token =>
    found !== null && found.value !== refused && found.expiresAt > clock.now();
  const update = (changes: Partial<StoredAccount>): Promise<void> =>
    store.write((transaction) => updateAccount(transaction, name, changes));

  async function load(fetch: () => Promise<Token>, refused?: string): Promise<Token> {
    for (let waitedMs = 0; ; waitedMs += LOOK_EVERY_MS) {
      const stored = await storedAccount(store, name);
      const sealed = stored?.token ?? null;
      const value = sealed && unseal(key, sealed);
      const shared = value ? { value, expiresAt: stored?.tokenExpiresAt ?? 0 } : null;
      if (usable(shared, refused)) return shared;
      const now = clock.now();
      if (waitedMs >= LONGEST_WAIT_MS || (await claimToken(store, name, sealed, now, now + CLAIM_MS))) break;
      await sleep(LOOK_EVERY_MS);
    }
    let renewal = Promise.resolve();
    const stopRenewing = repeat(
      RENEW_EVERY_MS,
      () => (renewal = update({ tokenClaimedUntil: clock.now() + CLAIM_MS })),
    );
    let changes = {};
    try {
      const fresh = await fetch();
      changes = { token: seal(key, fresh.value), tokenExpiresAt: Math.floor(fresh.expiresAt) };
      return fresh;
    } finally {
      stopRenewing();
      await Promise.allSettled([renewal]);
      await update({ ...changes, tokenClaimedUntil: null });
    }
  }

  return {
    async get(fetch, refused) {
      if (usable(token, refused)) return token.value;
      loading ??= load(fetch, refused).finally(() => (loading = undefined));
      return (token = await loading).value;
    },
  };
}

function seal(key: Buffer, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

function unseal(key: Buffer, sealed: string): string | null {
  try {
    const bytes = Buffer.from(sealed, "base64");
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES)).setAuthTag(
      bytes.subarray(-TAG_BYTES),
    );
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return null;
  }
}
