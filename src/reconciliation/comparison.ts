// One pass over a statement: finds each item's payment in the ledger and records the gaps. It books nothing.
import { digest } from "../domain/digest.ts";
import { entryKey, refundEntryKey } from "../domain/keys.ts";
import { sameMoney, type Money } from "../domain/money.ts";
import type { GapKind } from "../domain/reconciliations.ts";
import type { Key } from "../domain/records.ts";
import type { DryRun, Row } from "../domain/rules/rows.ts";
import { DAY } from "../domain/time.ts";
import { paymentsWithIds, type ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { ConfirmationFilter } from "./confirmation-filter.ts";
import { TIME_SKEW_MS } from "./days.ts";
import { NO_ID, type GapCases } from "./gap-cases.ts";
import type { GapLog } from "./gap-log.ts";
import { ledgerSide, statementSide, type Gap } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { feeOf, grossOf, withPayments, type LedgerMatch } from "./ledger-matches.ts";
import { SeenFlags } from "./seen-flags.ts";
import type { RepairPlan } from "./repair-plan.ts";
import {
  bookingRow,
  type Item,
  type FeeItem,
  type PaymentItem,
  type RefundItem,
  type RunContext,
  type UnreadableItem,
} from "./provider-statement.ts";
import type { RefundMention } from "../statements/types.ts";
import { OutOfPeriodPayments } from "./out-of-period-payments.ts";
import { CurrencySums } from "./currency-sums.ts";

// Flags kept for each payment or refund. COMPARED: its own row has been read, so another is a repeat. SEEN: some row
// names it, so it is not missing. Each higher bit stands for one fee label, so that a repeated fee counts once.
const COMPARED = 1;
const SEEN = 2;
const FEE_COUNTED = 4;
const FIRST_LABEL_BIT = 3;
const LAST_LABEL_BIT = 29;

const MAX_UNKNOWN_IDS = 200;
const CORRECTABLE = "The payment is provisional, so a repair gives it the statement's amount.";

export interface Context extends RunContext {
  log: GapLog;
  cases: GapCases;
  planToFill?: RepairPlan | undefined;
  /** Set in the pass after a repair, so that a gap can say why its row was held back. */
  appliedPlan?: RepairPlan | undefined;
}

interface DryRunResult extends DryRun {
  row: Row;
  /** The provisional payment that the row would be the receipt of. */
  provisional: ComparedPayment | undefined;
}

export class Comparison {
  readonly context: Context;
  readonly stated = new CurrencySums();
  readonly booked = new CurrencySums();
  /** Rows that are the receipt of a provisional payment or refund. The run books them after the pass. */
  readonly links: Row[] = [];
  readonly provisionalSeen: string[] = [];
  readonly outOfPeriod = new OutOfPeriodPayments();
  /** A sample of the ids that the ledger lacks, to tell whether the file is another account's. */
  readonly unknownIds: string[] = [];
  matched = 0;
  private readonly flags = new SeenFlags();
  private readonly feeLabelBits = new Map<string, number>();
  private lastTime: number | undefined;

  constructor(context: Context) {
    this.context = context;
  }

  async run(): Promise<void> {
    const { engine, account, statement, log } = this.context;
    const filter = await ConfirmationFilter.load(engine, account.name);
    // A row that fits a provisional payment only by order, amount and time is compared last: a later row may have that
    // payment's exact id, and must win.
    const inferred: [PaymentItem, LedgerMatch, DryRunResult][] = [];
    const batches = yieldingToCallbacks(engine, statement.items());
    for await (const { items, find } of withPayments(this.context, batches)) {
      const isExact = (item: PaymentItem): boolean => Boolean(find(item).provisional) || filter.hasAttemptCode(item);
      const needDryRun = items.filter(
        (item): item is PaymentItem | RefundItem =>
          item.kind === "refund" ||
          (item.kind === "payment" && !find(item).payment && (isExact(item) || filter.fitsAmountAndTime(item))),
      );
      const dryRuns = await this.dryRunRows(needDryRun);
      for (const item of items) {
        const dryRun = dryRuns.get(item);
        if (item.kind === "payment" && dryRun?.provisional && !isExact(item)) inferred.push([item, find(item), dryRun]);
        else this.compareItem(item, find(item), dryRun);
      }
      await log.flush();
    }
    for (const waiting of inferred) this.comparePayment(...waiting);
  }

  /** `transactionId` finds a payment that was booked after its row had been read. */
  hasSeen(paymentId: string, transactionId: string | null = null): boolean {
    const flags = this.flags.add(paymentId) | (transactionId === null ? 0 : this.flags.add(rowKey(transactionId)));
    return (flags & SEEN) !== 0;
  }

  report(gap: Gap): void {
    this.context.cases.noteGap(gap);
    this.context.log.add(gap);
  }

  addToLedgerSums(payment: ComparedPayment): void {
    this.booked.add("payments", grossOf(payment));
    this.countFee(payment);
  }

  private async dryRunRows(items: (PaymentItem | RefundItem)[]): Promise<Map<Item, DryRunResult>> {
    const { engine } = this.context;
    const rows = items.map((item) => bookingRow(this.context, item));
    const results = await engine.booker.bookAll(rows.map((row) => ({ type: "dryRunRow", ...row }) as const));
    // A dry run gives the payment as the row would leave it, so read the stored one to learn if it is provisional.
    const ids = results.flatMap(({ payment }) => payment?.id ?? []);
    const stored = ids.length > 0 ? await paymentsWithIds(engine.store, ids) : [];
    const provisional = new Map(stored.filter((each) => each.provisional).map((each) => [each.id, each]));
    return new Map(
      results.map((result, index) => [
        items[index] as Item,
        { ...result, row: rows[index] as Row, provisional: provisional.get(result.payment?.id ?? "") },
      ]),
    );
  }

  private compareItem(item: Item, match: LedgerMatch, dryRun: DryRunResult | undefined): void {
    this.lastTime = item.occurredAt ?? this.lastTime;
    const payment = match.payment ?? match.provisional;
    if (item.kind === "payment") this.comparePayment(item, match, dryRun);
    else if (item.kind === "fee") this.compareFee(item, match.payment);
    else if (item.kind === "refund") this.compareRefund(item, payment, dryRun as DryRunResult);
    else if (item.kind === "refund_mention") this.compareMention(item, payment);
    else if (item.kind === "outside_period") this.markSeen(item, payment);
    else this.reportUnreadable(item, payment);
  }

  private comparePayment(item: PaymentItem, match: LedgerMatch, dryRun: DryRunResult | undefined): void {
    const { cases, planToFill, appliedPlan } = this.context;
    const { transactionId, money } = item;
    const key = match.payment?.id ?? rowKey(transactionId);
    if (this.testAndSet(key, COMPARED)) {
      planToFill?.noteRepeat(item);
      return this.addGap("repeated_on_statement", item, match.payment);
    }
    this.stated.add("payments", money);
    cases.noteCompared(transactionId);

    // Booking would void a payment typed in another currency and book the row anew, so the dry run omits it.
    const otherCurrency = match.provisional?.currency === money.currency ? undefined : match.provisional;
    const provisional = dryRun?.provisional ?? otherCurrency;
    // Only one row can be a provisional payment's receipt.
    const payment =
      match.payment ?? (provisional && !this.testAndSet(provisional.id, COMPARED) ? provisional : undefined);
    if (!payment) {
      this.testAndSet(key, SEEN);
      if (this.unknownIds.length < MAX_UNKNOWN_IDS) this.unknownIds.push(transactionId);
      const extra = { until: this.closingKeys(item, match), detail: appliedPlan?.whyHeldBack(item, match) };
      return this.addGap("missing_in_ledger", item, match.sameRequest, extra);
    }

    this.markSeen(item, payment);
    this.addToLedgerSums(payment);
    if (payment.provisional) planToFill?.noteReceipt(item, payment);
    if (!sameMoney(money, grossOf(payment)))
      return this.addGap("amount_differs", item, payment, { detail: payment.provisional ? CORRECTABLE : undefined });
    this.matched++;
    if (!payment.provisional && payment.transactionId !== null) return;
    // Drop the reference if it would put the payment on an order: only a repair may do that.
    const wouldAssign = payment.id === match.provisional?.id && payment.state !== "applied";
    this.links.push(bookingRow(this.context, wouldAssign ? { ...item, reference: null } : item));
  }

  /** The gap's case closes when a provider's report, or a person, books a payment under one of these keys. */
  private closingKeys({ transactionId, providerRef }: PaymentItem, match: LedgerMatch): Key[] {
    const keys: Key[] = [`transaction:${transactionId}`];
    if (providerRef && this.context.account.provider.traits?.spellsIdsDifferently) keys.push(`request:${providerRef}`);
    // A hand entry has its key already, even if voided, and would keep the case from opening.
    if (match.typedByHand) return keys;
    return [...keys, entryKey(transactionId), ...(providerRef ? [entryKey(providerRef)] : [])];
  }

  private compareFee(item: FeeItem, payment: ComparedPayment | undefined): void {
    const { label, transactionId, money } = item;
    const bit = this.feeLabelBits.get(label) ?? Math.min(FIRST_LABEL_BIT + this.feeLabelBits.size, LAST_LABEL_BIT);
    if (bit < LAST_LABEL_BIT) this.feeLabelBits.set(label, bit);
    if (this.testAndSet(payment?.id ?? rowKey(transactionId), 1 << bit)) return;
    this.stated.add("fees", money);
    if (payment) this.countFee(payment);
    if ((payment?.feeMinor ?? null) === null) this.context.planToFill?.noteFee(item);
  }

  private compareRefund(item: RefundItem, payment: ComparedPayment | undefined, dryRun: DryRunResult): void {
    const { transactionId, originalTransactionId, providerRef, inFull } = item;
    const id = transactionId ?? originalTransactionId ?? providerRef ?? null;
    const about = `refund:${id}`;
    if (this.testAndSet(about, COMPARED))
      return this.addGap("repeated_on_statement", item, payment, { transactionId: id, about });
    const money: Money | null | undefined = item.money ?? (payment && grossOf(payment));
    this.stated.add("refunds", money);
    this.context.cases.noteCompared(about);

    const { outcome, changes, row, detail } = dryRun;
    if (outcome === "duplicate" || outcome === "confirmed") {
      if (changes && outcome === "duplicate") this.links.push(row);
      return this.booked.add("refunds", money);
    }
    if (outcome === "booked" || outcome === "held") this.context.planToFill?.noteRefund(item);
    const until: Key[] = inFull
      ? [
          `refund:transaction:${originalTransactionId}`,
          ...(providerRef ? [`refund:request:${providerRef}` as const] : []),
        ]
      : [`refund:${id}`, refundEntryKey(id ?? "")];
    // A refund booked with another amount has its key already, which would keep the case from opening.
    const extra = { transactionId: id, about, detail, until: outcome === "conflict" ? undefined : until };
    this.addGap("refund_not_booked", item, payment, extra);
  }

  private compareMention(item: Item & RefundMention, payment: ComparedPayment | undefined): void {
    const { transactionId, money, moneyIs } = item;
    if (moneyIs === "payment") this.markSeen(item, payment);
    const about = `refunds:${money.minor}:${transactionId}`;
    if (this.testAndSet(about, COMPARED)) return;
    this.context.cases.noteCompared(about);
    // If the file gives only the payment's amount, the refund may be partial, so any booked refund will do.
    if (BigInt(payment?.refundedMinor ?? 0) >= (moneyIs === "payment" ? 1n : money.minor)) return;
    const detail = `The file gives the refund no id, so it cannot be booked from here.${payment ? "" : " Nor is its payment booked."}`;
    const until: Key[] | undefined = payment?.refundedMinor
      ? undefined
      : [`refund:${payment?.identity ?? `transaction:${transactionId}`}`];
    this.addGap("refund_not_booked", item, payment, { about, detail, until });
  }

  private reportUnreadable(item: UnreadableItem, payment: ComparedPayment | undefined): void {
    const { transactionId, cause: detail, unlessBooked } = item;
    this.markSeen(item, payment);
    if (payment && unlessBooked) return;
    const near = this.lastTime;
    if (transactionId !== null) {
      return this.addGap("unreadable_row", item, payment, {
        detail,
        near,
        until: payment ? undefined : [`transaction:${transactionId}`, entryKey(transactionId)],
      });
    }
    // Name the case by cause and day: the row's line number would differ in an overlapping file.
    const about = NO_ID + digest(detail, Math.floor((near ?? 0) / DAY));
    this.addGap("unreadable_row", item, undefined, { detail, near, about });
  }

  private markSeen({ occurredAt }: Item, payment: ComparedPayment | undefined): void {
    if (!payment || this.testAndSet(payment.id, SEEN)) return;
    const { id, identity, paidAt } = payment;
    this.context.cases.noteCompared(identity);
    if (payment.provisional) this.provisionalSeen.push(id);
    if (Math.abs((occurredAt ?? 0) - paidAt) > TIME_SKEW_MS) this.outOfPeriod.add(id, paidAt);
  }

  private countFee(payment: ComparedPayment): void {
    if (payment.feeMinor !== null && !this.testAndSet(payment.id, FEE_COUNTED)) this.booked.add("fees", feeOf(payment));
  }

  private addGap(kind: GapKind, item: Item, payment: ComparedPayment | undefined, extra: Partial<Gap> = {}): void {
    const transactionId = item.transactionId ?? null;
    this.report({ kind, transactionId, statement: statementSide(item), ledger: ledgerSide(payment), ...extra });
  }

  /** Returns whether the flag was already set. */
  private testAndSet(key: string, bit: number): boolean {
    return (this.flags.add(key, bit) & bit) !== 0;
  }
}

/** The flags' key for a row that has no payment in the ledger. */
function rowKey(transactionId: string): string {
  return `row:${transactionId}`;
}
