import type { Money } from "../domain/money.ts";
import { normalise } from "../domain/text.ts";
import { paymentsWithKeys, type ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import type { Item, RunContext } from "./provider-statement.ts";

export interface LedgerMatch {
  /** The confirmed payment that has one of the item's ids. */
  payment?: ComparedPayment | undefined;
  /** Otherwise, the provisional payment that has one, as an id typed by hand or as its request's id. */
  provisional?: ComparedPayment | undefined;
  /** A person has booked one of these ids, though that payment may since be voided or have another receipt. */
  typedByHand?: boolean;
  /** A confirmed payment with the item's `providerRef` but another transaction id. */
  sameRequest?: ComparedPayment | undefined;
}

export function grossOf({ amountMinor, currency }: { amountMinor: number | bigint; currency: string }): Money {
  return { minor: BigInt(amountMinor), currency };
}

export function feeOf({ feeMinor, feeCurrency }: ComparedPayment): Money | null {
  return feeMinor === null || feeCurrency === null ? null : { minor: BigInt(feeMinor), currency: feeCurrency };
}

export async function findPayments(
  { engine, account }: RunContext,
  items: Item[],
): Promise<(item: Item) => LedgerMatch> {
  const idsDiffer = account.provider.traits?.spellsIdsDifferently ?? false;
  const idOf = (item: Item): string => (item.kind === "refund" ? item.originalTransactionId : item.transactionId) ?? "";
  const byKey = (kind: "transaction" | "request" | "entry", ids: string[]): Promise<Map<string, ComparedPayment>> =>
    paymentsWithKeys(engine.store, account.name, kind, [...new Set(ids)].filter(Boolean));

  const byId = await byKey("transaction", items.map(idOf));
  const unmatched = items.filter((item) => !byId.has(idOf(item)));
  const requests = (idsDiffer ? items : unmatched).map(({ providerRef }) => providerRef ?? "");
  const byRequest = await byKey("request", requests);
  const typedIdsOf = (item: Item): string[] => [idOf(item), item.providerRef ?? ""].map(normalise);
  const byTypedId = await byKey("entry", unmatched.flatMap(typedIdsOf));
  return (item) => {
    const requested = item.providerRef ? byRequest.get(item.providerRef) : undefined;
    const receipt = requested?.provisional ? undefined : requested;
    const payment =
      (idsDiffer ? receipt : undefined) ??
      byId.get(idOf(item)) ??
      (receipt?.transactionId === null || !idOf(item) ? receipt : undefined);
    if (payment) return { payment };
    const typed = byTypedId.size > 0 ? typedIdsOf(item).flatMap((id) => byTypedId.get(id) ?? []) : [];
    const provisional = [requested, ...typed].find((each) => each?.provisional && each.state !== "voided");
    return { provisional, sameRequest: receipt, typedByHand: typed.length > 0 };
  };
}

/** Looks up each batch's payments while the next batch is being read. */
export async function* withPayments(
  context: RunContext,
  slices: AsyncIterable<Item[]>,
): AsyncIterable<{ items: Item[]; find: (item: Item) => LedgerMatch }> {
  let previous;
  for await (const items of slices) {
    const current = findPayments(context, items).then((find) => ({ items, find }));
    // Avoids an unhandled rejection. The error is still thrown when this batch is yielded.
    current.catch(() => undefined);
    if (previous) yield previous;
    previous = current;
  }
  if (previous) yield previous;
}
