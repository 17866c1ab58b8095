// What a repair must know of the whole statement before it books the first row.
import { sameMoney, type Money } from "../domain/money.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import type { Found } from "./ledger-side.ts";
import { PossibleDuplicates } from "./possible-duplicates.ts";
import { ShardedMap } from "./sharded-map.ts";
import type { FeeEntry, PaymentEntry, RefundEntry } from "./source.ts";

const BY_HAND = "If it is a payment of its own, book it by hand.";

export class RepairPlan {
  readonly possibleDuplicates = new PossibleDuplicates();
  /** The refunds that are not booked. */
  readonly refunds: RefundEntry[] = [];
  private readonly fees = new ShardedMap<Money>();
  private readonly repeats = new ShardedMap<Money | "differing">();
  private readonly receipts = new Map<string, ComparedPayment>();

  /** A payment's fees are posted once, as their sum. */
  noteFee({ transactionId, money }: FeeEntry): void {
    const { minor, currency } = this.fees.get(transactionId) ?? { minor: 0n, currency: money.currency };
    if (currency === money.currency) this.fees.set(transactionId, { minor: minor + money.minor, currency });
  }

  takeFee(transactionId: string): Money | null {
    return this.fees.take(transactionId) ?? null;
  }

  noteRepeat({ transactionId, money }: PaymentEntry): void {
    const before = this.repeats.get(transactionId) ?? money;
    this.repeats.set(transactionId, before !== "differing" && sameMoney(before, money) ? money : "differing");
  }

  isRepeated(transactionId: string): boolean {
    return this.repeats.get(transactionId) !== undefined;
  }

  noteRefund(entry: RefundEntry): void {
    this.refunds.push(entry);
  }

  /** The row is the receipt of this provisional payment, perhaps with another amount. */
  noteReceipt({ transactionId }: PaymentEntry, provisional: ComparedPayment): void {
    this.receipts.set(transactionId, provisional);
  }

  /** The provisional payment that this row is the receipt of, as it was before the repair. */
  provisionalFor(transactionId: string): ComparedPayment | undefined {
    return this.receipts.get(transactionId);
  }

  /** For the first row of a receipt that the ledger lacks. */
  whyHeldBack(entry: PaymentEntry, { rival }: Found): string | undefined {
    const { transactionId, money } = entry;
    const repeat = this.repeats.get(transactionId) ?? money;
    if (repeat === "differing" || !sameMoney(repeat, money))
      return "It is held back, since its rows give different amounts.";
    if (this.receipts.has(transactionId)) return undefined;
    const twin = rival ?? this.possibleDuplicates.of(entry);
    return (
      twin &&
      `It is held back, since it looks like ${twin.transactionId ?? twin.id}, which the statement lacks. ${BY_HAND}`
    );
  }
}
