import { formatAmount } from "../domain/money.ts";
import type { GapKind, GapSide, GapView } from "../domain/reconciliations.ts";
import type { Key } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import { storedAccount } from "../store/records/accounts.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { casesWithSubjects } from "../store/reconciliation/gap-cases.ts";
import { gapPageAfter } from "../store/reconciliation/runs.ts";
import type { Store } from "../store/store.ts";
import type { Item } from "./provider-statement.ts";

interface Side {
  amount?: string | undefined;
  currency?: string | undefined;
  reference?: string | undefined;
  at?: number | undefined;
}

export interface Gap {
  kind: GapKind;
  transactionId: string | null;
  /** The last part of its case's subject. Default: the transaction id. */
  about?: string;
  detail?: string | undefined;
  statement?: Side & { line: number | null };
  ledger?: (Side & { payment: string }) | undefined;
  /** Its case closes when anything is booked under one of these keys. */
  until?: Key[] | undefined;
  /** Its case closes when this provisional payment gets a receipt, or is voided. */
  untilReceipt?: string;
  order?: string | null;
  /** For a row with no time: that of the row above it. */
  near?: number | undefined;
}

export function statementSide({ line, money, reference, occurredAt }: Item): NonNullable<Gap["statement"]> {
  const amount = money ? formatAmount(money.minor, money.currency) : undefined;
  return { line, amount, currency: money?.currency, reference: reference ?? undefined, at: occurredAt ?? undefined };
}

type LedgerPayment = Pick<ComparedPayment, "id" | "currency" | "reference" | "paidAt" | "amountMinor">;

export function ledgerSide(payment: LedgerPayment | undefined): Gap["ledger"] {
  if (!payment) return undefined;
  const { id, amountMinor, currency, reference, paidAt } = payment;
  const amount = formatAmount(BigInt(amountMinor), currency);
  return { payment: id, amount, currency, reference: reference ?? undefined, at: paidAt };
}

export function timeOf({ statement, ledger, near }: Gap): number | undefined {
  return statement?.at ?? near ?? ledger?.at;
}

/**
 * The start of the subject of each of an account's gap cases. It uses the account's original name, to survive a rename.
 */
export async function gapPrefix(store: Store, account: string): Promise<string> {
  return `gap/${(await storedAccount(store, account))?.origin ?? account}`;
}

export function gapSubject(prefix: string, { kind, about, transactionId }: Gap): string {
  return `${prefix}/${kind}/${about ?? transactionId}`;
}

export function missingInLedgerSubject(prefix: string, { transactionId }: Pick<Gap, "transactionId">): string {
  return gapSubject(prefix, { kind: "missing_in_ledger", transactionId });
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

export async function gapViews(store: Store, prefix: string, gaps: Gap[]): Promise<GapView[]> {
  const subjects = gaps.map((gap) => gapSubject(prefix, gap));
  const cases = await casesWithSubjects(store, subjects);
  const caseOf = (gap: Gap): GapView["case"] => {
    const found = cases.get(gapSubject(prefix, gap));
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
