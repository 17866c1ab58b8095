// A gap as it is stored, and as users see it.
import { formatAmount } from "../domain/money.ts";
import type { GapKind, GapSide, GapView } from "../domain/reconciliations.ts";
import type { Key } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import { storedAccount } from "../store/records/accounts.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { casesWithSubjects } from "../store/reconciliation/gap-cases.ts";
import { gapPageAfter } from "../store/reconciliation/runs.ts";
import type { Store } from "../store/store.ts";
import type { Entry } from "./source.ts";

interface Side {
  amount?: string | undefined;
  currency?: string | undefined;
  reference?: string | undefined;
  at?: number | undefined;
}

export interface Gap {
  kind: GapKind;
  transactionId: string | null;
  /** What its case is about, if that is not just the transaction id. */
  about?: string;
  /** What there is to say beyond its kind. */
  detail?: string | undefined;
  statement?: Side & { line: number | null };
  ledger?: (Side & { payment: string }) | undefined;
  /** Its case closes when one of these is booked. */
  until?: Key[] | undefined;
  /** Its case closes when this provisional payment gets a receipt, or is voided. */
  untilReceipt?: string;
  /** The order that its case names. */
  order?: string | null;
  /** For a row with no time: that of the row above it. */
  near?: number | undefined;
}

export function statementSide({ line, money, reference, occurredAt }: Entry): NonNullable<Gap["statement"]> {
  const amount = money ? formatAmount(money.minor, money.currency) : undefined;
  return { line, amount, currency: money?.currency, reference: reference ?? undefined, at: occurredAt ?? undefined };
}

export function ledgerSide(
  payment:
    (Pick<ComparedPayment, "id" | "currency" | "reference" | "paidAt"> & { amountMinor: number | bigint }) | undefined,
): Gap["ledger"] {
  if (!payment) return undefined;
  const { id, amountMinor, currency, reference, paidAt } = payment;
  return {
    payment: id,
    amount: formatAmount(BigInt(amountMinor), currency),
    currency,
    reference: reference ?? undefined,
    at: paidAt,
  };
}

export function timeOf({ statement, ledger, near }: Gap): number | undefined {
  return statement?.at ?? near ?? ledger?.at;
}

/** All of an account's gap cases have subjects under this. It holds the account's first name, so a rename changes none. */
export async function gapFolder(store: Store, account: string): Promise<string> {
  return `gap/${(await storedAccount(store, account))?.origin ?? account}`;
}

export function gapSubject(folder: string, { kind, about, transactionId }: Gap): string {
  return `${folder}/${kind}/${about ?? transactionId}`;
}

const WORDING: Record<GapKind, (stated: string, booked: string) => string> = {
  missing_in_ledger: (stated) => `The statement has a payment of ${stated} that is not booked.`,
  missing_on_statement: (_stated, booked) => `A payment of ${booked} is booked, but the statement lacks it.`,
  amount_differs: (stated, booked) => `The statement says ${stated}, but ${booked} is booked.`,
  repeated_on_statement: (stated) => `The statement has this id again, with ${stated}.`,
  unreadable_row: () => "A row cannot be read.",
  refund_not_booked: (stated) => `The statement tells of a refund (${stated}) that is not booked.`,
};

export function describeGap({ kind, statement, ledger, detail }: Gap): string {
  const money = (side: Side | undefined): string =>
    side?.amount ? `${side.amount} ${side.currency}` : "the whole payment";
  const line = statement?.line && `Line ${statement.line}:`;
  return [line, WORDING[kind](money(statement), money(ledger)), detail].filter(Boolean).join(" ");
}

function sideView({ amount, currency, reference, at }: Side): GapSide {
  return {
    amount: amount ?? null,
    currency: currency ?? null,
    reference: reference ?? null,
    time: at === undefined ? null : isoTime(at),
  };
}

export async function gapViews(store: Store, folder: string, gaps: Gap[]): Promise<GapView[]> {
  const cases = await casesWithSubjects(
    store,
    gaps.map((gap) => gapSubject(folder, gap)),
  );
  const caseOf = (gap: Gap): GapView["case"] => {
    const found = cases.get(gapSubject(folder, gap));
    return found ? { id: found.id, state: found.state } : null;
  };
  return gaps.map((gap) => ({
    kind: gap.kind,
    transactionId: gap.transactionId,
    detail: describeGap(gap),
    statement: gap.statement ? { line: gap.statement.line, ...sideView(gap.statement) } : null,
    ledger: gap.ledger ? { payment: gap.ledger.payment, ...sideView(gap.ledger) } : null,
    case: caseOf(gap),
  }));
}

/** A run's gaps numbered above `after`, a page at a time. */
export async function* storedGaps(
  store: Store,
  runId: number,
  after = 0,
  kind?: GapKind,
): AsyncIterable<(Gap & { number: number })[]> {
  for (let stored; (stored = await gapPageAfter(store, runId, after, kind)); after = stored.lastNumber) {
    const gaps = JSON.parse(stored.page) as Gap[];
    const first = stored.lastNumber - gaps.length + 1;
    yield gaps.map((gap, index) => ({ ...gap, number: first + index })).slice(Math.max(0, after + 1 - first));
    await new Promise(setImmediate);
  }
}
