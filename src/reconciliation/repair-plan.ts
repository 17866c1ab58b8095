// What a repair must know of the whole statement before it books the first row.
import { sameMoney, type Money } from "../domain/money.ts";
import type { ComparedPayment } from "../store/reconciliation/compared-payments.ts";
import type { LedgerMatch } from "./ledger-matches.ts";
import { PossibleDuplicates } from "./possible-duplicates.ts";
import { ShardedMap } from "./sharded-map.ts";
import type { FeeItem, PaymentItem, RefundItem } from "./provider-statement.ts";

const BY_HAND = "If it is a payment of its own, book it by hand.";

export class RepairPlan {
  readonly possibleDuplicates = new PossibleDuplicates();
  readonly refunds: RefundItem[] = [];
  private readonly fees = new ShardedMap<Money>();
  private readonly repeats = new ShardedMap<Money | "differing">();
  private readonly receipts = new Map<string, ComparedPayment>();

  /** A payment's fees are posted once, as their sum. */
  noteFee({ transactionId, money }: FeeItem): void {
    const { minor, currency } = this.fees.get(transactionId) ?? { minor: 0n, currency: money.currency };
    if (currency === money.currency) this.fees.set(transactionId, { minor: minor + money.minor, currency });
  }

  takeFee(transactionId: string): Money | null {
    return this.fees.remove(transactionId) ?? null;
  }

  noteRepeat({ transactionId, money }: PaymentItem): void {
    const before = this.repeats.get(transactionId) ?? money;
    this.repeats.set(transactionId, before !== "differing" && sameMoney(before, money) ? money : "differing");
  }

  isRepeated(transactionId: string): boolean {
    return this.repeats.get(transactionId) !== undefined;
  }

  noteRefund(item: RefundItem): void {
    this.refunds.push(item);
  }

  noteReceipt({ transactionId }: PaymentItem, provisional: ComparedPayment): void {
    this.receipts.set(transactionId, provisional);
  }

  /** As it was before the repair. */
  provisionalFor(transactionId: string): ComparedPayment | undefined {
    return this.receipts.get(transactionId);
  }

  /** Why a repair must not book this missing payment, or undefined if it may. */
  whyHeldBack(item: PaymentItem, { sameRequest }: LedgerMatch): string | undefined {
    const { transactionId, money } = item;
    const repeat = this.repeats.get(transactionId) ?? money;
    if (repeat === "differing" || !sameMoney(repeat, money))
      return "It is held back, since its rows give different amounts.";
    if (this.receipts.has(transactionId)) return undefined;
    const duplicate = sameRequest ?? this.possibleDuplicates.find(item);
    return (
      duplicate &&
      `It is held back, since it looks like ${duplicate.transactionId ?? duplicate.id}, which the statement lacks. ${BY_HAND}`
    );
  }
}
