import { ensure } from "../domain/working-set.ts";
import { formatAmount, type Money } from "../domain/money.ts";
import type { Sums } from "../domain/reconciliations.ts";

type Column = "payments" | "fees" | "refunds";
const zero = (): Record<Column, bigint> & { count: number } => ({ count: 0, payments: 0n, fees: 0n, refunds: 0n });

export class CurrencySums {
  readonly counts: Record<Column, number> = { payments: 0, fees: 0, refunds: 0 };
  private readonly sums = new Map<string, ReturnType<typeof zero>>();

  add(column: Column, money: Money | null | undefined): void {
    if (!money) return;
    const sums = ensure(this.sums, money.currency, zero);
    sums[column] += money.minor;
    if (column === "payments") sums.count++;
    this.counts[column]++;
  }

  get currencies(): string[] {
    return [...this.sums.keys()].sort();
  }

  format(currency: string): Sums {
    const { count, payments, fees, refunds } = this.sums.get(currency) ?? zero();
    const text = (minor: bigint): string => formatAmount(minor, currency);
    return { count, payments: text(payments), fees: text(fees), refunds: text(refunds) };
  }
}
