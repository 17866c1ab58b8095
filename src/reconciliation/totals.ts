import { ensure } from "../domain/working-set.ts";
import { formatAmount, type Money } from "../domain/money.ts";
import type { Sums } from "../domain/reconciliations.ts";

type Column = "payments" | "fees" | "refunds";
const nothing = (): Record<Column, bigint> & { count: number } => ({ count: 0, payments: 0n, fees: 0n, refunds: 0n });

/** One side's sums, in each currency. */
export class Totals {
  readonly counts: Record<Column, number> = { payments: 0, fees: 0, refunds: 0 };
  private readonly sums = new Map<string, ReturnType<typeof nothing>>();

  add(column: Column, money: Money | null | undefined): void {
    if (!money) return;
    const sums = ensure(this.sums, money.currency, nothing);
    sums[column] += money.minor;
    if (column === "payments") sums.count++;
    this.counts[column]++;
  }

  get currencies(): string[] {
    return [...this.sums.keys()].sort();
  }

  in(currency: string): Sums {
    const { count, payments, fees, refunds } = this.sums.get(currency) ?? nothing();
    const format = (minor: bigint): string => formatAmount(minor, currency);
    return { count, payments: format(payments), fees: format(fees), refunds: format(refunds) };
  }
}
