// Finds the payments that a batch of entries names, by their keys.
import type { Money } from "../domain/money.ts";
import type { Account } from "../providers/account.ts";
import { paymentsWithKeys, type ComparedPayment } from "../store/compared-payments.ts";
import type { Store } from "../store/store.ts";
import type { Entry } from "./source.ts";

export interface Found {
  payment?: ComparedPayment | undefined;
  /** The payment that has the entry's request, under another transaction id. */
  rival?: ComparedPayment | undefined;
}

export function grossOf({ amountMinor, currency }: { amountMinor: number | bigint; currency: string }): Money {
  return { minor: BigInt(amountMinor), currency };
}

export function feeOf({ feeMinor, feeCurrency }: ComparedPayment): Money | null {
  return feeMinor === null || feeCurrency === null ? null : { minor: BigInt(feeMinor), currency: feeCurrency };
}

export async function findPayments(store: Store, account: Account, entries: Entry[]): Promise<(entry: Entry) => Found> {
  const respelt = account.provider.traits?.spellsIdsDifferently ?? false;
  const idOf = (entry: Entry): string =>
    (entry.kind === "refund" ? entry.originalTransactionId : entry.transactionId) ?? "";
  const probe = (
    kind: "transaction" | "request",
    values: (string | null | undefined)[],
  ): Promise<Map<string, ComparedPayment>> =>
    paymentsWithKeys(
      store,
      account.name,
      kind,
      [...new Set(values)].filter((value): value is string => Boolean(value)),
    );

  const byId = await probe("transaction", entries.map(idOf));
  const unsure = respelt ? entries : entries.filter((entry) => !byId.has(idOf(entry)));
  const byRequest = await probe(
    "request",
    unsure.map(({ providerRef }) => providerRef),
  );
  return (entry) => {
    const requested = entry.providerRef ? byRequest.get(entry.providerRef) : undefined;
    if (!requested) return { payment: byId.get(idOf(entry)) };
    if (respelt) return { payment: requested };
    const payment = byId.get(idOf(entry)) ?? (requested.transactionId === null || !idOf(entry) ? requested : undefined);
    return payment ? { payment } : { rival: requested };
  };
}

/** Each slice with its payments. The database looks for them while the next slice is being read. */
export async function* withPayments(
  store: Store,
  account: Account,
  slices: AsyncIterable<Entry[]>,
): AsyncIterable<{ entries: Entry[]; find: (entry: Entry) => Found }> {
  let previous;
  for await (const entries of slices) {
    const current = findPayments(store, account, entries).then((find) => ({ entries, find }));
    // Its failure is met in its turn, unless an earlier one ends the pass.
    current.catch(() => undefined);
    if (previous) yield previous;
    previous = current;
  }
  if (previous) yield previous;
}
