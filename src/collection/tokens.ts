import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../domain/time.ts";
import type { AccountSettings } from "../providers/account.ts";
import type { Token, TokenCache } from "../providers/shared/client.ts";
import { repeat } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";
import { claimToken, storedAccount, updateAccount, type StoredAccount } from "../store/records/accounts.ts";

/** Short, and renewed during the fetch, so that a node that dies does not block the others for long. */
const CLAIM_MS = 5 * SECOND;
const RENEW_EVERY_MS = SECOND;
/** Longer than a fetch can take. */
const LONGEST_WAIT_MS = 25 * SECOND;
const POLL_MS = 50;
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** Each engine's caches, by the request that fetches their token. */
const cachesOf = new WeakMap<Engine, Map<string, TokenCache>>();

/**
 * One token for all nodes, and for all accounts that ask for it with the same credentials: at some providers a new
 * token cancels the last. It is stored with the first of those accounts in the configuration.
 */
export function sharedTokens(engine: Engine, account: AccountSettings): TokenCache {
  const { provider, settings, baseUrl } = account;
  // With its own `accessToken` function, an account may lack the credentials that the request is made from.
  const request = (settings as { accessToken?: unknown }).accessToken ? null : provider.api?.token?.request(settings);
  if (!request) return storedToken(engine, account);
  const caches = cachesOf.get(engine) ?? new Map<string, TokenCache>();
  const key = JSON.stringify([baseUrl, request]);
  const cache = caches.get(key) ?? storedToken(engine, account);
  cachesOf.set(engine, caches.set(key, cache));
  return cache;
}

/** The token in the account's row. One node at a time fetches it. */
function storedToken({ store, clock }: Engine, { name, secrets, baseUrl }: AccountSettings): TokenCache {
  // Encrypted, so that a copy of the database cannot call the provider. New credentials also void the stored token.
  const key = hash("sha256", JSON.stringify([baseUrl, secrets]), "buffer");
  let token: Token | null = null;
  let loading: Promise<Token> | undefined;
  const usable = (found: Token | null, refused?: string): found is Token =>
    found !== null && found.value !== refused && found.expiresAt > clock.now();
  const update = (changes: Partial<StoredAccount>): Promise<void> =>
    store.write((transaction) => updateAccount(transaction, name, changes));

  async function load(fetch: () => Promise<Token>, refused?: string): Promise<Token> {
    for (let waitedMs = 0; ; waitedMs += POLL_MS) {
      const stored = await storedAccount(store, name);
      const encrypted = stored?.token ?? null;
      const value = encrypted && decrypt(key, encrypted);
      const shared = value ? { value, expiresAt: stored?.tokenExpiresAt ?? 0 } : null;
      if (usable(shared, refused)) return shared;
      const now = clock.now();
      if (waitedMs >= LONGEST_WAIT_MS || (await claimToken(store, name, encrypted, now, now + CLAIM_MS))) break;
      await sleep(POLL_MS);
    }
    let renewal = Promise.resolve();
    const stopRenewing = repeat(
      RENEW_EVERY_MS,
      () => (renewal = update({ tokenClaimedUntil: clock.now() + CLAIM_MS })),
    );
    let changes = {};
    try {
      const fresh = await fetch();
      changes = { token: encrypt(key, fresh.value), tokenExpiresAt: Math.floor(fresh.expiresAt) };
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

function encrypt(key: Buffer, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

function decrypt(key: Buffer, encrypted: string): string | null {
  try {
    const bytes = Buffer.from(encrypted, "base64");
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES)).setAuthTag(
      bytes.subarray(-TAG_BYTES),
    );
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return null;
  }
}
