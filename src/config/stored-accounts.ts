// Payments are deduplicated within an account, so one merchant under two names would be counted twice.
import { digest } from "../domain/digest.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Actor } from "../domain/records.ts";
import type { AccountSettings } from "../providers/account.ts";
import {
  ACCOUNTS_LOCK,
  hasPayments,
  insertAccount,
  moveAccount,
  storedAccounts,
  updateAccount,
  type StoredAccount,
} from "../store/records/accounts.ts";
import { insertAct } from "../store/records/acts.ts";
import type { Queries, Store } from "../store/store.ts";
import { invalidConfiguration } from "./faults.ts";

/** Stores the configured accounts, or refuses the start. Returns every stored account. */
export function registerAccounts(store: Store, accounts: AccountSettings[], now: number): Promise<StoredAccount[]> {
  refuseSameMerchant(accounts);
  return store.write(async (transaction) => {
    const stored = await storedAccounts(transaction);
    for (const other of stored) if (await hasPayments(transaction, other.name)) refuseRecount(other, accounts);

    for (const account of accounts) {
      const { name, provider } = account;
      const before = stored.find((other) => other.name === name);
      // Old identities stay, since a rotated secret still names the same merchant.
      const identities = JSON.stringify([
        ...new Set([...(before ? identitiesIn(before) : []), ...identitiesOf(account)]),
      ]);
      if (!before) {
        const origin = stored.some((other) => other.origin === name) ? `${name}~${now}` : name;
        await insertAccount(transaction, { name, origin, provider: provider.id, identities, createdAt: now });
      } else if (before.identities !== identities || before.provider !== provider.id || before.retiredAt !== null) {
        await updateAccount(transaction, name, { provider: provider.id, identities, retiredAt: null });
      }
    }
    return storedAccounts(transaction);
  }, ACCOUNTS_LOCK);
}

function refuseSameMerchant(accounts: AccountSettings[]): void {
  const owners = new Map<string, string>();
  for (const account of accounts) {
    for (const identity of identitiesOf(account)) {
      const owner = owners.get(identity) ?? account.name;
      if (owner !== account.name) throw sameMerchant(account.name, owner, "Keep only one of the two.");
      owners.set(identity, owner);
    }
  }
}

function refuseRecount(stored: StoredAccount, accounts: AccountSettings[]): void {
  const { name } = stored;
  const renamed = accounts.find(
    (account) =>
      account.name !== name && identitiesOf(account).some((identity) => identitiesIn(stored).includes(identity)),
  );
  if (renamed)
    throw sameMerchant(
      renamed.name,
      name,
      `Run \`paidonce accounts rename ${name} ${renamed.name}\`, or use the old name.`,
    );

  const configured = accounts.find((account) => account.name === name);
  if (!configured && stored.retiredAt === null) {
    const remedy = `Put it back, or run \`paidonce accounts rename ${name} NEW\` or \`paidonce accounts retire ${name}\`.`;
    throw invalidConfiguration(`accounts.${name}`, "has payments, but has left the configuration", remedy);
  }
  if (configured && configured.provider.id !== stored.provider) {
    throw invalidConfiguration(
      `accounts.${name}.provider`,
      `this account has payments from ${stored.provider}`,
      "Give the new provider a new name.",
    );
  }
}

function sameMerchant(name: string, other: string, remedy: string): PaidOnceError {
  return invalidConfiguration(
    `accounts.${name}`,
    `is the same merchant as "${other}", so its money would be counted twice`,
    remedy,
  );
}

function identitiesOf({ provider, settings }: AccountSettings): string[] {
  return provider.identities(settings).map((identity) => digest(provider.id, identity));
}

function identitiesIn({ identities }: StoredAccount): string[] {
  return JSON.parse(identities) as string[];
}

export function renameAccount(store: Store, from: string, to: string, actor: Actor, now: number): Promise<void> {
  return store.write(async (transaction) => {
    await requireStored(transaction, from);
    if (from === to || (await hasPayments(transaction, to))) {
      throw new PaidOnceError("invalid_request", { detail: `The name "${to}" is taken.` });
    }
    await moveAccount(transaction, from, to);
    await insertAct(transaction, actor, "account.rename", `${from} to ${to}`, now);
  }, ACCOUNTS_LOCK);
}

/** Lets the account leave the configuration. Its books stay. */
export function retireAccount(store: Store, name: string, actor: Actor, now: number): Promise<void> {
  return store.write(async (transaction) => {
    await requireStored(transaction, name);
    await updateAccount(transaction, name, { retiredAt: now });
    await insertAct(transaction, actor, "account.retire", name, now);
  }, ACCOUNTS_LOCK);
}

async function requireStored(transaction: Queries, name: string): Promise<void> {
  if ((await storedAccounts(transaction)).some((account) => account.name === name)) return;
  throw new PaidOnceError("account_not_found", { detail: `No stored account is named "${name}".` });
}
