// One pass over a statement. It changes nothing in the books.
import { digest } from "../domain/digest.ts";
import { entryKey, refundEntryKey } from "../domain/keys.ts";
import { sameMoney, type Money } from "../domain/money.ts";
import type { GapKind } from "../domain/reconciliations.ts";
import type { Key } from "../domain/records.ts";
import type { DryRun, Row } from "../domain/rules/rows.ts";
import { DAY } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { paymentsWithIds, type ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { ConfirmationFilter } from "./confirmation-filter.ts";
import { EDGE_MS } from "./days.ts";
import { NAMELESS, type GapCases } from "./gap-cases.ts";
import type { GapLog } from "./gap-log.ts";
import { ledgerSide, statementSide, type Gap } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { feeOf, grossOf, withPayments, type Found } from "./ledger-side.ts";
import { SeenFlags } from "./seen-flags.ts";
import type { RepairPlan } from "./plan.ts";
import {
  rowOf,
  type Entry,
  type FeeEntry,
  type PaymentEntry,
  type RefundEntry,
  type Source,
  type UnreadableEntry,
} from "./source.ts";
import type { RefundMention } from "../statements/types.ts";
import { OutOfPeriodPayments } from "./out-of-period-payments.ts";
import { Totals } from "./totals.ts";

// What has been met of one payment or refund, as bits. Those above the last stand for the labels of its fees.
const OWN_ROW = 1;
const SHOWN = 2;
const FEE_COUNTED = 4;
const FIRST_LABEL_BIT = 3;
const LAST_LABEL_BIT = 29;

const SAMPLE = 200;
const CORRECTABLE = "The payment is provisional, so a repair gives it the statement's amount.";

export interface Terms {
  engine: Engine;
  account: Account;
  source: Source;
  log: GapLog;
  cases: GapCases;
  /** Set in the pass before a repair, which fills it in. */
  planning?: RepairPlan | undefined;
  /** Set in the pass after one. */
  planned?: RepairPlan | undefined;
}

interface DryRunResult extends DryRun {
  row: Row;
  /** The provisional payment that the row would be the receipt of. */
  provisional: ComparedPayment | undefined;
}

export class Comparison {
  readonly terms: Terms;
  readonly stated = new Totals();
  readonly booked = new Totals();
  /** Rows that give a provisional payment or refund its receipt. */
  readonly links: Row[] = [];
  /** The ids of the provisional payments that the statement has, whether or not it confirms them. */
  readonly provisionalShown: string[] = [];
  readonly outOfPeriod = new OutOfPeriodPayments();
  /** The first few ids that the ledger lacks. */
  readonly unknownIds: string[] = [];
  matched = 0;
  private readonly marks = new SeenFlags();
  private readonly labels = new Map<string, number>();
  private lastTime: number | undefined;

  constructor(terms: Terms) {
    this.terms = terms;
  }

  async read(): Promise<void> {
    const { engine, account, source, log } = this.terms;
    const filter = await ConfirmationFilter.load(engine, account.name);
    // Rows that would only stand for a provisional payment wait, since a later row may have its exact id.
    const inferred: [PaymentEntry, Found, DryRunResult][] = [];
    for await (const { entries, find } of withPayments(
      engine.store,
      account,
      yieldingToCallbacks(engine, source.entries()),
    )) {
      const isExact = (entry: PaymentEntry): boolean =>
        Boolean(find(entry).provisional) || filter.hasAttemptCode(entry);
      const doubtful = entries.filter(
        (entry): entry is PaymentEntry | RefundEntry =>
          entry.kind === "refund" ||
          (entry.kind === "payment" && !find(entry).payment && (isExact(entry) || filter.fitsAmountAndTime(entry))),
      );
      const rehearsals = await this.dryRunRows(doubtful);
      for (const entry of entries) {
        const dryRun = rehearsals.get(entry);
        if (entry.kind === "payment" && dryRun?.provisional && !isExact(entry))
          inferred.push([entry, find(entry), dryRun]);
        else this.take(entry, find(entry), dryRun);
      }
      await log.write();
    }
    for (const waiting of inferred) this.takePayment(...waiting);
  }

  /** Whether the statement has the payment. The id is for one that was booked while the statement was being read. */
  shows(paymentId: string, transactionId: string | null = null): boolean {
    const marks = this.marks.add(paymentId) | (transactionId === null ? 0 : this.marks.add(rowKey(transactionId)));
    return (marks & SHOWN) !== 0;
  }

  report(gap: Gap): void {
    this.terms.cases.noteGap(gap);
    this.terms.log.add(gap);
  }

  /** Adds the payment to the ledger's totals. */
  count(payment: ComparedPayment): void {
    this.booked.add("payments", grossOf(payment));
    this.countFee(payment);
  }

  /** Asks the rules of counting what they would make of these rows. */
  private async dryRunRows(entries: (PaymentEntry | RefundEntry)[]): Promise<Map<Entry, DryRunResult>> {
    const { engine, account, source } = this.terms;
    const rows = entries.map((entry) => rowOf(account.name, source, entry));
    const findings = await engine.booker.bookAll(rows.map((row) => ({ type: "dryRunRow", ...row }) as const));
    // A finding's payment is as the row would leave it, or one that the row would make.
    const ids = findings.flatMap(({ payment }) => payment?.id ?? []);
    const stored = ids.length > 0 ? await paymentsWithIds(engine.store, ids) : [];
    const provisional = new Map(stored.filter((each) => each.provisional).map((each) => [each.id, each]));
    return new Map(
      findings.map((finding, index) => [
        entries[index] as Entry,
        { ...finding, row: rows[index] as Row, provisional: provisional.get(finding.payment?.id ?? "") },
      ]),
    );
  }

  private take(entry: Entry, found: Found, dryRun: DryRunResult | undefined): void {
    this.lastTime = entry.occurredAt ?? this.lastTime;
    const payment = found.payment ?? found.provisional;
    if (entry.kind === "payment") this.takePayment(entry, found, dryRun);
    else if (entry.kind === "fee") this.takeFee(entry, found.payment);
    else if (entry.kind === "refund") this.takeRefund(entry, payment, dryRun as DryRunResult);
    else if (entry.kind === "refund_mention") this.takeMention(entry, payment);
    else if (entry.kind === "neighbour") this.see(entry, payment);
    else this.takeUnreadable(entry, payment);
  }

  private takePayment(entry: PaymentEntry, found: Found, dryRun: DryRunResult | undefined): void {
    const { cases, planning, planned, account, source } = this.terms;
    const { transactionId, money } = entry;
    const key = found.payment?.id ?? rowKey(transactionId);
    if (this.mark(key, OWN_ROW)) {
      planning?.noteRepeat(entry);
      return this.gap("repeated_on_statement", entry, found.payment);
    }
    this.stated.add("payments", money);
    cases.noteRow(transactionId);

    // The rules void an entry in another currency and book the row anew, so the rehearsal does not name that entry.
    const otherCurrency = found.provisional?.currency === money.currency ? undefined : found.provisional;
    const provisional = dryRun?.provisional ?? otherCurrency;
    // Only one row can be a provisional payment's receipt.
    const payment = found.payment ?? (provisional && !this.mark(provisional.id, OWN_ROW) ? provisional : undefined);
    if (!payment) {
      this.mark(key, SHOWN);
      if (this.unknownIds.length < SAMPLE) this.unknownIds.push(transactionId);
      const more = { until: this.keysThatBook(entry, found), detail: planned?.whyHeldBack(entry, found) };
      return this.gap("missing_in_ledger", entry, found.rival, more);
    }

    this.see(entry, payment);
    this.count(payment);
    if (payment.provisional) planning?.noteReceipt(entry, payment);
    if (!sameMoney(money, grossOf(payment)))
      return this.gap("amount_differs", entry, payment, { detail: payment.provisional ? CORRECTABLE : undefined });
    this.matched++;
    if (!payment.provisional && payment.transactionId !== null) return;
    // A reference would put the payment on an order, which only a repair may do.
    const wouldAssign = payment.id === found.provisional?.id && payment.state !== "applied";
    this.links.push(rowOf(account.name, source, wouldAssign ? { ...entry, reference: null } : entry));
  }

  /** The keys under which a provider's report, or a person, would book this missing payment. */
  private keysThatBook({ transactionId, providerRef }: PaymentEntry, found: Found): Key[] {
    const keys: Key[] = [`transaction:${transactionId}`];
    if (providerRef && this.terms.account.provider.traits?.spellsIdsDifferently) keys.push(`request:${providerRef}`);
    // A key that is taken already would keep the case from opening.
    if (found.typed) return keys;
    return [...keys, entryKey(transactionId), ...(providerRef ? [entryKey(providerRef)] : [])];
  }

  private takeFee(entry: FeeEntry, payment: ComparedPayment | undefined): void {
    const { label, transactionId, money } = entry;
    const bit = this.labels.get(label) ?? Math.min(FIRST_LABEL_BIT + this.labels.size, LAST_LABEL_BIT);
    if (bit < LAST_LABEL_BIT) this.labels.set(label, bit);
    if (this.mark(payment?.id ?? rowKey(transactionId), 1 << bit)) return;
    this.stated.add("fees", money);
    if (payment) this.countFee(payment);
    if ((payment?.feeMinor ?? null) === null) this.terms.planning?.noteFee(entry);
  }

  private takeRefund(entry: RefundEntry, payment: ComparedPayment | undefined, dryRun: DryRunResult): void {
    const { transactionId, originalTransactionId, providerRef, inFull } = entry;
    const id = transactionId ?? originalTransactionId ?? providerRef ?? null;
    const about = `refund:${id}`;
    if (this.mark(about, OWN_ROW))
      return this.gap("repeated_on_statement", entry, payment, { transactionId: id, about });
    const money: Money | null | undefined = entry.money ?? (payment && grossOf(payment));
    this.stated.add("refunds", money);
    this.terms.cases.noteRow(about);

    const { outcome, changes, row, detail } = dryRun;
    if (outcome === "duplicate" || outcome === "confirmed") {
      if (changes && outcome === "duplicate") this.links.push(row);
      return this.booked.add("refunds", money);
    }
    if (outcome === "booked" || outcome === "held") this.terms.planning?.noteRefund(entry);
    const until: Key[] = inFull
      ? [
          `refund:transaction:${originalTransactionId}`,
          ...(providerRef ? [`refund:request:${providerRef}` as const] : []),
        ]
      : [`refund:${id}`, refundEntryKey(id ?? "")];
    // A refund that is booked with other money has its key already, and is a gap all the same.
    const more = { transactionId: id, about, detail, until: outcome === "conflict" ? undefined : until };
    this.gap("refund_not_booked", entry, payment, more);
  }

  private takeMention(entry: Entry & RefundMention, payment: ComparedPayment | undefined): void {
    const { transactionId, money, moneyIs } = entry;
    if (moneyIs === "payment") this.see(entry, payment);
    const about = `refunds:${money.minor}:${transactionId}`;
    if (this.mark(about, OWN_ROW)) return;
    this.terms.cases.noteRow(about);
    // Where the amount is the payment's, a part of it may have been refunded.
    if (BigInt(payment?.refundedMinor ?? 0) >= (moneyIs === "payment" ? 1n : money.minor)) return;
    const detail = `The file gives the refund no id, so it cannot be booked from here.${payment ? "" : " Nor is its payment booked."}`;
    const until: Key[] | undefined = payment?.refundedMinor
      ? undefined
      : [`refund:${payment?.identity ?? `transaction:${transactionId}`}`];
    this.gap("refund_not_booked", entry, payment, { about, detail, until });
  }

  private takeUnreadable(entry: UnreadableEntry, payment: ComparedPayment | undefined): void {
    const { transactionId, cause: detail, unlessBooked } = entry;
    this.see(entry, payment);
    if (payment && unlessBooked) return;
    const near = this.lastTime;
    if (transactionId !== null) {
      return this.gap("unreadable_row", entry, payment, {
        detail,
        near,
        until: payment ? undefined : [`transaction:${transactionId}`, entryKey(transactionId)],
      });
    }
    // Not by its line, which differs in an overlapping file.
    const about = NAMELESS + digest(detail, Math.floor((near ?? 0) / DAY));
    this.gap("unreadable_row", entry, undefined, { detail, near, about });
  }

  private see({ occurredAt }: Entry, payment: ComparedPayment | undefined): void {
    if (!payment || this.mark(payment.id, SHOWN)) return;
    const { id, identity, paidAt } = payment;
    this.terms.cases.noteRow(identity);
    if (payment.provisional) this.provisionalShown.push(id);
    if (Math.abs((occurredAt ?? 0) - paidAt) > EDGE_MS) this.outOfPeriod.add(id, paidAt);
  }

  private countFee(payment: ComparedPayment): void {
    if (payment.feeMinor !== null && !this.mark(payment.id, FEE_COUNTED)) this.booked.add("fees", feeOf(payment));
  }

  private gap(kind: GapKind, entry: Entry, payment: ComparedPayment | undefined, more: Partial<Gap> = {}): void {
    const transactionId = entry.transactionId ?? null;
    this.report({ kind, transactionId, statement: statementSide(entry), ledger: ledgerSide(payment), ...more });
  }

  /** Gives whether it was marked so already. */
  private mark(key: string, bit: number): boolean {
    return (this.marks.add(key, bit) & bit) !== 0;
  }
}

/** What a row is marked under while it has no payment. */
function rowKey(transactionId: string): string {
  return `row:${transactionId}`;
}
