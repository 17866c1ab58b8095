// Finds the payments that a batch of entries names, by their keys.
import type { Money } from "../domain/money.ts";
import { normalise } from "../domain/text.ts";
import type { Account } from "../providers/account.ts";
import { paymentsWithKeys, type ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import type { Store } from "../store/store.ts";
import type { Entry } from "./source.ts";

export interface Found {
  /** The receipt that is booked under one of the entry's ids. It is never provisional. */
  payment?: ComparedPayment | undefined;
  /** Failing that, the provisional payment that has one of them: as a person typed it, or as its request's. */
  provisional?: ComparedPayment | undefined;
  /** A person has typed one of its ids. That entry may be voided by now, or have another receipt. */
  typed?: boolean;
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
    kind: "transaction" | "request" | "entry",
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
  const typedIdsOf = (entry: Entry): string[] => [idOf(entry), entry.providerRef ?? ""].map(normalise);
  const byTypedId = await probe("entry", entries.filter((entry) => !byId.has(idOf(entry))).flatMap(typedIdsOf));
  return (entry) => {
    const requested = entry.providerRef ? byRequest.get(entry.providerRef) : undefined;
    const receipt = requested?.provisional ? undefined : requested;
    const payment =
      (respelt ? receipt : undefined) ??
      byId.get(idOf(entry)) ??
      (receipt?.transactionId === null || !idOf(entry) ? receipt : undefined);
    if (payment) return { payment };
    const typed = byTypedId.size > 0 ? typedIdsOf(entry).flatMap((id) => byTypedId.get(id) ?? []) : [];
    const provisional = [requested, ...typed].find((each) => each?.provisional && each.state !== "voided");
    return { provisional, rival: receipt, typed: typed.length > 0 };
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
