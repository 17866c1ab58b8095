import { attemptCodeIn } from "../domain/attempt-code.ts";
import { ensure } from "../domain/working-set.ts";
import { DAY } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { provisionalPayments } from "../store/reconciliation/compared-payments.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import type { PaymentItem } from "./provider-statement.ts";

/**
 * Rules out rows that cannot be the receipt of any provisional payment, so that they need no dry run. A first statement
 * may have a million of them. The booking rules decide about the rest.
 */
export class ConfirmationFilter {
  private readonly attemptCodes = new Set<string | null>();
  private readonly daysByAmount = new Map<number, Set<number>>();

  static async load(engine: Engine, account: string): Promise<ConfirmationFilter> {
    const filter = new ConfirmationFilter();
    for await (const slice of yieldingToCallbacks(engine, provisionalPayments(engine.store, account))) {
      for (const { expected } of slice) {
        if (expected.attemptId !== null) filter.attemptCodes.add(expected.attemptId);
        for (const amount of expected.amounts) {
          const days = ensure(filter.daysByAmount, amount, () => new Set<number>());
          // From a day early, since a row with only a date has the time of that day's start.
          for (let day = dayNumber(expected.from) - 1; day <= dayNumber(expected.to); day++) days.add(day);
        }
      }
    }
    return filter;
  }

  hasAttemptCode({ reference }: PaymentItem): boolean {
    return this.attemptCodes.size > 0 && this.attemptCodes.has(attemptCodeIn(reference));
  }

  /** A row with no reference names no order, so it cannot confirm a payment by amount and time. */
  fitsAmountAndTime({ reference, money, occurredAt }: PaymentItem): boolean {
    const days = reference ? this.daysByAmount.get(Number(money.minor)) : undefined;
    return days !== undefined && (!occurredAt || days.has(dayNumber(occurredAt)));
  }
}

function dayNumber(time: number): number {
  return Math.floor(time / DAY);
}
