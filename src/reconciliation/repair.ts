// Books what the statement has and the ledger lacks. The only amount that it changes is a provisional payment's.
import { sameMoney, type Money } from "../domain/money.ts";
import type { ReconciliationSummary } from "../domain/reconciliations.ts";
import type { Actor } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import { sinceOf } from "./days.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { findPayments, grossOf } from "./ledger-matches.ts";
import type { RepairPlan } from "./repair-plan.ts";
import {
  bookingRow,
  type Item,
  type FeeItem,
  type PaymentItem,
  type RefundItem,
  type RunContext,
} from "./provider-statement.ts";
import { CurrencySums } from "./currency-sums.ts";

const REFUNDS_AT_ONCE = 500;

interface Booking {
  item: PaymentItem | RefundItem;
  fee?: Money | null;
  /** The payment is already booked. The row only adds its fee, reference or transaction id. */
  known?: boolean;
  /** The row gives a provisional payment another amount. */
  corrects?: boolean;
}

export type RepairResult = Pick<ReconciliationSummary, "booked" | "warnings">;

export class Repair {
  private readonly context: RunContext;
  private readonly plan: RepairPlan;
  /** Null in a preview, which only counts. */
  private readonly actor: Actor | null;
  private readonly totals = new CurrencySums();
  private readonly repeatsSeen = new Set<string>();
  /** The payments that the plan's refunds name, each with its amount once this repair has booked it. */
  private readonly refunded: Map<string | null | undefined, Money | null>;
  private heldBack = 0;
  private historical = 0;
  private audited = false;

  constructor(context: RunContext, plan: RepairPlan, actor: Actor | null) {
    this.context = context;
    this.plan = plan;
    this.actor = actor;
    this.refunded = new Map(plan.refunds.map(({ originalTransactionId }) => [originalTransactionId, null]));
  }

  async run(): Promise<RepairResult> {
    const { engine, statement } = this.context;
    for await (const items of yieldingToCallbacks(engine, statement.items()))
      await this.bookAndCount(await this.paymentBookings(items));
    // Last, since a file that is newest first has each refund above its payment.
    const { refunds } = this.plan;
    for (let start = 0; start < refunds.length; start += REFUNDS_AT_ONCE) {
      await this.bookAndCount(await this.refundBookings(refunds.slice(start, start + REFUNDS_AT_ONCE)));
    }
    const totals = this.totals.currencies.map((currency) => ({ currency, ...this.totals.format(currency) }));
    return { booked: { ...this.totals.counts, heldBack: this.heldBack, totals }, warnings: this.warnings() };
  }

  private warnings(): string[] {
    if (this.historical === 0) return [];
    const { account } = this.context;
    const since = isoTime(sinceOf(account));
    return [
      account.since === null
        ? `Payments from before the account's first start, ${since}: ${this.historical}. Each that fits no order opens a case. If the shop has dealt with them, set the account's since before you repair.`
        : `Payments from before the account's since, ${since}, count as dealt with: ${this.historical}. They are posted to "other", with no case or event. Assign any that the shop has missed.`,
    ];
  }

  private isHistorical({ kind, occurredAt }: Booking["item"]): boolean {
    const { account, statement } = this.context;
    if (kind !== "payment") return false;
    if (typeof occurredAt === "number") return occurredAt < sinceOf(account);
    // A listed payment with no time was made within the period that the provider was asked for.
    return statement.kind === "listing" && (statement.check().coverage?.window.to ?? Infinity) <= sinceOf(account);
  }

  private async paymentBookings(items: Item[]): Promise<Booking[]> {
    const { plan } = this;
    const find = await findPayments(this.context, items);
    return items.flatMap((item): Booking[] => {
      if (item.kind !== "payment" && item.kind !== "fee") return [];
      const { transactionId, providerRef } = item;
      const provisional = plan.provisionalFor(transactionId);
      const corrects = provisional && item.kind === "payment" && !sameMoney(item.money, grossOf(provisional));
      // A real run has already linked the provisional payments that agree. A preview has not, so treat them as booked.
      const payment = find(item).payment ?? (corrects || item.kind === "fee" ? undefined : provisional);
      if (payment) {
        // Take only the ids: the row's amount may differ from the ledger's, and a fee row's amount is the fee.
        const known = { kind: "payment", line: null, transactionId, providerRef, money: grossOf(payment) } as const;
        const fee = payment.feeMinor === null ? plan.takeFee(transactionId) : null;
        const reference = missingReference(payment, item);
        const addsSomething = fee ?? reference ?? payment.transactionId !== transactionId;
        return addsSomething ? [{ item: { ...known, ...reference }, fee, known: true }] : [];
      }
      if (item.kind === "fee" || this.repeatsSeen.has(transactionId)) return [];
      if (plan.isRepeated(transactionId)) this.repeatsSeen.add(transactionId);
      if (plan.whyHeldBack(item, find(item))) {
        this.heldBack++;
        return [];
      }
      if (this.refunded.has(transactionId)) this.refunded.set(transactionId, item.money);
      return [{ item, fee: plan.takeFee(transactionId), corrects }];
    });
  }

  /** A refund whose payment is not booked stays a gap. */
  private async refundBookings(items: RefundItem[]): Promise<Booking[]> {
    const find = await findPayments(this.context, items);
    return items.flatMap((item) => {
      const { payment, provisional = this.plan.provisionalFor(item.originalTransactionId ?? "") } = find(item);
      const booked = payment ?? provisional;
      const paid = this.refunded.get(item.originalTransactionId) ?? (booked && grossOf(booked));
      return paid ? [{ item: { ...item, money: item.money ?? paid } }] : [];
    });
  }

  private async bookAndCount(bookings: Booking[]): Promise<void> {
    const succeeded = this.actor && bookings.length > 0 ? await this.book(bookings, this.actor) : null;
    for (const [index, { item, fee, known, corrects }] of bookings.entries()) {
      if (succeeded && !succeeded[index]) continue;
      const isNew = !known && !corrects;
      if (isNew) this.totals.add(item.kind === "payment" ? "payments" : "refunds", item.money);
      if (isNew && this.isHistorical(item)) this.historical++;
      this.totals.add("fees", fee);
    }
    await new Promise(setImmediate);
  }

  /** Returns whether each booking took effect. */
  private async book(bookings: Booking[], actor: Actor): Promise<boolean[]> {
    const { engine, account } = this.context;
    const { booker, random } = engine;
    if (!this.audited && bookings.some(({ item, known, fee }) => !known || fee || item.reference)) {
      await booker.book({
        type: "recordAct",
        id: random.uuid(),
        actor,
        action: "statement.repair",
        target: account.name,
      });
      this.audited = true;
    }
    const results = await booker.bookAll<"row" | "knownRow">(
      bookings.map(({ item, fee, known }) => ({
        type: known ? "knownRow" : "row",
        ...bookingRow(this.context, item, fee),
        history: account.since !== null && this.isHistorical(item),
      })),
    );
    return results.map(
      (result, index) =>
        result === true || result === "booked" || (result === "duplicate" && bookings[index]?.corrects === true),
    );
  }
}

/** The row's reference, if the payment has none and is on no order, as when a person booked it by its id alone. */
function missingReference(
  payment: ComparedPayment,
  item: PaymentItem | FeeItem,
): Pick<PaymentItem, "reference" | "typed"> | null {
  const { kind, money, reference, typed } = item;
  const wanted = payment.reference === null && payment.state !== "applied";
  return wanted && kind === "payment" && reference && sameMoney(money, grossOf(payment)) ? { reference, typed } : null;
}
