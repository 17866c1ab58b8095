import { createPublicKey, type KeyObject } from "node:crypto";
import { DAY, MINUTE, NoAnswer, unlessUnreadable, type Connection } from "../public.ts";
import type { Settings } from "./settings.ts";

interface Keyring {
  keys: Map<string, KeyObject>;
  staleAt: number;
  /** Until then an unknown id causes no call, so that callbacks cannot make us flood pawaPay. */
  noFetchUntil: number;
  fetching?: Promise<void> | undefined;
}

const keyrings = new WeakMap<Settings, Keyring>();

/** Null if pawaPay has no such key. Throws `NoAnswer` if its keys cannot be had. */
export async function publicKey(id: string, account: Connection<Settings>): Promise<KeyObject | null> {
  const keyring = keyrings.get(account.settings) ?? { keys: new Map<string, KeyObject>(), staleAt: 0, noFetchUntil: 0 };
  keyrings.set(account.settings, keyring);
  const now = account.now();
  if (now >= keyring.staleAt || (!keyring.keys.has(id) && now >= keyring.noFetchUntil)) {
    await (keyring.fetching ??= fetchKeys(keyring, account).finally(() => (keyring.fetching = undefined)));
    if (!keyring.keys.has(id)) keyring.noFetchUntil = now + MINUTE;
  }
  return keyring.keys.get(id) ?? null;
}

async function fetchKeys(keyring: Keyring, account: Connection<Settings>): Promise<void> {
  const { success } = await account.api.call({ path: "/v2/public-key/http" });
  const keys = unlessUnreadable(() =>
    success.list().map((item) => [item.text("id"), createPublicKey(item.text("key"))] as const),
  );
  if (!keys) throw new NoAnswer("pawaPay's public keys cannot be read.");
  keyring.keys = new Map(keys);
  keyring.staleAt = account.now() + DAY;
}
