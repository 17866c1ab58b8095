// If a statement spells ids differently from the callbacks, each payment is missing on both sides, and a repair would
// book it again. So a row that resembles a booked payment which the statement lacks is left to a person.
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { ensure } from "../domain/working-set.ts";
import type { Payment } from "../domain/records.ts";
import { couldBePayer } from "../domain/payer.ts";
import { normalise } from "../domain/text.ts";
import { DAY, HOUR } from "../domain/time.ts";
import type { Stored } from "../store/tables.ts";
import { ShardedMap } from "./sharded-map.ts";
import type { PaymentItem } from "./provider-statement.ts";

/** Allows for a portal in another time zone than the configured one. */
export const POSSIBLE_DUPLICATE_MS = 4 * HOUR;
/** How many payments of one amount are looked at, on each side of the row's time. */
const NEAREST = 100;

type Unseen = Pick<Stored<Payment>, "id" | "transactionId" | "reference" | "payerPhone" | "paidAt">;

export class PossibleDuplicates {
  private readonly byReference = new ShardedMap<Unseen>();
  private readonly byMoney = new Map<string, Unseen[]>();

  /** Call it oldest first: `find` searches by time. */
  add(payment: Stored<Payment>): void {
    const { id, transactionId, reference, orderReference, payerPhone, paidAt, amountMinor, currency } = payment;
    const money = `${amountMinor} ${currency}`;
    const unseen = { id, transactionId, reference, payerPhone, paidAt };
    ensure(this.byMoney, money, () => []).push(unseen);
    for (const name of [reference, orderReference])
      if (name) this.byReference.set(`${money} ${normalise(name)}`, unseen);
  }

  find(item: PaymentItem): Unseen | undefined {
    const { reference, occurredAt, precision } = item;
    const money = `${item.money.minor} ${item.money.currency}`;
    const sameMoney = this.byMoney.get(money);
    if (!sameMoney) return undefined;
    const sameReference = reference ? this.byReference.get(`${money} ${normalise(reference)}`) : undefined;
    if (sameReference) return sameReference;

    const from = occurredAt ? occurredAt - POSSIBLE_DUPLICATE_MS : -Infinity;
    const to = occurredAt ? occurredAt + POSSIBLE_DUPLICATE_MS + (precision === "day" ? DAY : 0) : Infinity;
    const middle = firstIndexFrom(sameMoney, occurredAt ?? 0);
    return sameMoney
      .slice(Math.max(0, middle - NEAREST), middle + NEAREST)
      .find((payment) => payment.paidAt >= from && payment.paidAt <= to && !isRuledOut(item, payment));
  }
}

function firstIndexFrom(payments: Unseen[], time: number): number {
  let [low, high] = [0, payments.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((payments[middle] as Unseen).paidAt < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Whether the reference or the payer shows that these are two payments. Their references are known not to match. */
function isRuledOut({ reference, typed, payer }: PaymentItem, payment: Unseen): boolean {
  // Where we sent an attempt's code, a portal may show a reference of its own instead.
  const comparable = typed === true || !attemptCodeIn(payment.reference) || attemptCodeIn(reference) !== null;
  if (reference && payment.reference && comparable) return true;
  return (
    phonesDiffer(payer?.phone ?? null, payment.payerPhone) || phonesDiffer(payment.payerPhone, payer?.phone ?? null)
  );
}

function phonesDiffer(shown: string | null, phone: string | null): boolean {
  const international = /^\+?([1-9]\d{10,14})$/.exec(phone ?? "")?.[1];
  return international !== undefined && !couldBePayer(shown, international);
}
