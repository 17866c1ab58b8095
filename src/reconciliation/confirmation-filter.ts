import { attemptCodeIn } from "../domain/attempt-code.ts";
import { ensure } from "../domain/working-set.ts";
import { DAY } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { provisionalPayments } from "../store/reconciliation/compared-payments.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import type { PaymentEntry } from "./source.ts";

/**
 * Quick tests of whether a row could be the receipt of a provisional payment. They only spare the booking rules the rows
 * that cannot be, which in a first statement may be a million. The rules decide about the rest.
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

  hasAttemptCode({ reference }: PaymentEntry): boolean {
    return this.attemptCodes.size > 0 && this.attemptCodes.has(attemptCodeIn(reference));
  }

  /** Only a row with a reference can reach an order, and so stand for a provisional payment there. */
  fitsAmountAndTime({ reference, money, occurredAt }: PaymentEntry): boolean {
    const days = reference ? this.daysByAmount.get(Number(money.minor)) : undefined;
    return days !== undefined && (!occurredAt || days.has(dayNumber(occurredAt)));
  }
}

function dayNumber(time: number): number {
  return Math.floor(time / DAY);
}
