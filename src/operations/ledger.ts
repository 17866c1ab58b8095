import { z } from "zod";
import type { App } from "../app.ts";
import { formatAmount } from "../domain/money.ts";
import type { Posting } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import { storedAccounts } from "../store/records/accounts.ts";
import { balances, listPostings, type NumberedPosting } from "../store/reports/ledger.ts";
import { partsOf, paymentsById } from "../store/records/payments.ts";
import { verifyBooks, type Violation } from "../store/reports/verify.ts";
import { identifier, numberedPaging, onePage, pageOf, parse, type Caller, type Page } from "./input.ts";

export const postingsInput = z.strictObject({ ...numberedPaging, payment: identifier.optional() });

export interface BalanceView {
  ledgerAccount: string;
  currency: string;
  /** Debit positive. */
  balance: string;
}

export interface PostingView {
  id: string;
  kind: Posting["kind"];
  debit: string;
  credit: string;
  amount: string;
  currency: string;
  payment: string | null;
  order: string | null;
  postedAt: string;
}

export interface Ledger {
  balances(): Promise<Page<BalanceView>>;
  /** Oldest first. */
  postings(filter?: z.input<typeof postingsInput>): Promise<Page<PostingView>>;
  /** Recomputes every promise from the stored rows, and gives what is broken. It reads all of the books. */
  verify(): Promise<Violation[]>;
}

export function ledger({ app }: Caller): Ledger {
  const { store } = app.engine;
  return {
    async balances() {
      const nameOf = await ledgerNames(app);
      const data = (await balances(store)).map(({ ledgerAccount, currency, minor }) => ({
        ledgerAccount: nameOf(ledgerAccount),
        currency,
        balance: formatAmount(minor, currency),
      }));
      return onePage(data);
    },
    async postings(given = {}) {
      const { payment, ...slice } = parse(postingsInput, given);
      const nameOf = await ledgerNames(app);
      const named = payment === undefined ? undefined : await paymentsById(store, [payment]);
      const paymentIds = named && [...named, ...(await partsOf(store, named))].map(({ id }) => id);
      return pageOf(
        slice,
        (rows) => listPostings(store, paymentIds, rows),
        ({ sequence }) => sequence,
        (posting) => postingView(posting, nameOf),
      );
    },
    verify: () => verifyBooks(store),
  };
}

/** Postings never change, so a renamed account's are shown under its new name only here. */
export async function ledgerNames({ engine }: App): Promise<(stored: string) => string> {
  const names = new Map<string, string>(
    (await storedAccounts(engine.store.read)).flatMap(({ origin, name }) =>
      ["provider", "clearing"].map((kind) => [`${kind}:${origin}`, `${kind}:${name}`] as const),
    ),
  );
  return (stored) => names.get(stored) ?? stored;
}

export function postingView(posting: NumberedPosting, nameOf: (stored: string) => string): PostingView {
  return {
    id: String(posting.sequence),
    kind: posting.kind,
    debit: nameOf(posting.debit),
    credit: nameOf(posting.credit),
    amount: formatAmount(posting.amountMinor, posting.currency),
    currency: posting.currency,
    payment: posting.paymentId,
    order: posting.orderReference,
    postedAt: isoTime(posting.postedAt),
  };
}
