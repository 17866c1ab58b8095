// Books what the statement has and the ledger lacks, through the one door. The only amount that it changes is
// a provisional payment's.
import { sameMoney, type Money } from "../domain/money.ts";
import type { ReconciliationSummary } from "../domain/reconciliations.ts";
import type { Actor } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { sinceOf } from "./days.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { findPayments, grossOf } from "./ledger-side.ts";
import type { RepairPlan } from "./plan.ts";
import { rowOf, type Entry, type FeeEntry, type PaymentEntry, type RefundEntry, type Source } from "./source.ts";
import { Totals } from "./totals.ts";

const REFUNDS_AT_ONCE = 500;

interface Booking {
  entry: PaymentEntry | RefundEntry;
  fee?: Money | null;
  /** The payment is booked, and only gains from this. */
  known?: boolean;
  /** The row gives a provisional payment another amount. */
  corrects?: boolean;
}

export type Repaired = Pick<ReconciliationSummary, "booked" | "warnings">;

export class Repair {
  private readonly engine: Engine;
  private readonly account: Account;
  private readonly source: Source;
  private readonly plan: RepairPlan;
  /** Null in a preview, which only counts. */
  private readonly actor: Actor | null;
  private readonly totals = new Totals();
  private readonly repeatsMet = new Set<string>();
  /** The payments that refunds name, each with its money once this repair has taken it up. */
  private readonly refunded: Map<string | null | undefined, Money | null>;
  private heldBack = 0;
  private historical = 0;
  private recorded = false;

  constructor(engine: Engine, account: Account, source: Source, plan: RepairPlan, actor: Actor | null) {
    this.engine = engine;
    this.account = account;
    this.source = source;
    this.plan = plan;
    this.actor = actor;
    this.refunded = new Map(plan.refunds.map(({ originalTransactionId }) => [originalTransactionId, null]));
  }

  async run(): Promise<Repaired> {
    for await (const entries of yieldingToCallbacks(this.engine, this.source.entries()))
      await this.book(await this.paymentsAmong(entries));
    // Last, since a file that is newest first has each refund above its payment.
    const { refunds } = this.plan;
    for (let start = 0; start < refunds.length; start += REFUNDS_AT_ONCE) {
      await this.book(await this.refundsAmong(refunds.slice(start, start + REFUNDS_AT_ONCE)));
    }
    const totals = this.totals.currencies.map((currency) => ({ currency, ...this.totals.in(currency) }));
    return { booked: { ...this.totals.counts, heldBack: this.heldBack, totals }, warnings: this.warnings() };
  }

  private warnings(): string[] {
    if (this.historical === 0) return [];
    const { account, historical } = this;
    const since = isoTime(sinceOf(account));
    return [
      account.since === null
        ? `Payments from before the account's first start, ${since}: ${historical}. Each that fits no order opens a case. If the shop has dealt with them, set the account's since before you repair.`
        : `Payments from before the account's since, ${since}, count as dealt with: ${historical}. They are posted to "other", with no case or event. Assign any that the shop has missed.`,
    ];
  }

  private isHistorical({ kind, occurredAt }: Booking["entry"]): boolean {
    return kind === "payment" && (occurredAt ?? Infinity) < sinceOf(this.account);
  }

  private async paymentsAmong(entries: Entry[]): Promise<Booking[]> {
    const { plan } = this;
    const find = await findPayments(this.engine.store, this.account, entries);
    return entries.flatMap((entry): Booking[] => {
      if (entry.kind !== "payment" && entry.kind !== "fee") return [];
      const { transactionId, providerRef } = entry;
      const provisional = plan.provisionalFor(transactionId);
      const corrects = provisional && entry.kind === "payment" && !sameMoney(entry.money, grossOf(provisional));
      // The comparison before a repair has confirmed the provisional payments that agree. A preview has not.
      const payment = find(entry).payment ?? (corrects || entry.kind === "fee" ? undefined : provisional);
      if (payment) {
        // The ids alone: the row's amount may differ, and a fee's row says nothing else of its payment.
        const known = { kind: "payment", line: null, transactionId, providerRef, money: grossOf(payment) } as const;
        const fee = payment.feeMinor === null ? plan.takeFee(transactionId) : null;
        const naming = namingFor(payment, entry);
        const gains = fee ?? naming ?? payment.transactionId !== transactionId;
        return gains ? [{ entry: { ...known, ...naming }, fee, known: true }] : [];
      }
      if (entry.kind === "fee" || this.repeatsMet.has(transactionId)) return [];
      if (plan.isRepeated(transactionId)) this.repeatsMet.add(transactionId);
      if (plan.whyHeldBack(entry, find(entry))) {
        this.heldBack++;
        return [];
      }
      if (this.refunded.has(transactionId)) this.refunded.set(transactionId, entry.money);
      return [{ entry, fee: plan.takeFee(transactionId), corrects }];
    });
  }

  /** One whose payment is not booked stays a gap. */
  private async refundsAmong(entries: RefundEntry[]): Promise<Booking[]> {
    const find = await findPayments(this.engine.store, this.account, entries);
    return entries.flatMap((entry) => {
      const { payment, provisional = this.plan.provisionalFor(entry.originalTransactionId ?? "") } = find(entry);
      const booked = payment ?? provisional;
      const paid = this.refunded.get(entry.originalTransactionId) ?? (booked && grossOf(booked));
      return paid ? [{ entry: { ...entry, money: entry.money ?? paid } }] : [];
    });
  }

  private async book(bookings: Booking[]): Promise<void> {
    const taken = this.actor && bookings.length > 0 ? await this.settle(bookings, this.actor) : null;
    for (const [index, { entry, fee, known, corrects }] of bookings.entries()) {
      if (taken && !taken[index]) continue;
      const isNew = !known && !corrects;
      if (isNew) this.totals.add(entry.kind === "payment" ? "payments" : "refunds", entry.money);
      if (isNew && this.isHistorical(entry)) this.historical++;
      this.totals.add("fees", fee);
    }
    await new Promise(setImmediate);
  }

  /** Gives whether each did what was meant. */
  private async settle(bookings: Booking[], actor: Actor): Promise<boolean[]> {
    const { booker } = this.engine;
    const { name } = this.account;
    if (!this.recorded && bookings.some(({ entry, known, fee }) => !known || fee || entry.reference)) {
      await booker.book({
        type: "recordAct",
        id: this.engine.random.uuid(),
        actor,
        action: "statement.repair",
        target: name,
      });
      this.recorded = true;
    }
    const results = await booker.bookAll<"row" | "knownRow">(
      bookings.map(({ entry, fee, known }) => ({
        type: known ? "knownRow" : "row",
        ...rowOf(name, this.source, entry, fee),
        history: this.account.since !== null && this.isHistorical(entry),
      })),
    );
    return results.map(
      (result, index) =>
        result === true || result === "booked" || (result === "duplicate" && bookings[index]?.corrects === true),
    );
  }
}

/** The row's reference, if the payment is on no order for want of one. A person may have booked it by its id alone. */
function namingFor(
  payment: ComparedPayment,
  entry: PaymentEntry | FeeEntry,
): Pick<PaymentEntry, "reference" | "typed"> | null {
  const { kind, money, reference, typed } = entry;
  const wanted = payment.reference === null && payment.state !== "applied";
  return wanted && kind === "payment" && reference && sameMoney(money, grossOf(payment)) ? { reference, typed } : null;
}
