// If a statement spells ids otherwise than the callbacks did, every payment is both missing in the ledger and missing
// on the statement, and a repair would book each again. So a row that resembles a receipt which the statement lacks waits for a person.
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { ensure } from "../domain/working-set.ts";
import type { Payment } from "../domain/records.ts";
import { couldBePayer } from "../domain/payer.ts";
import { normalise } from "../domain/text.ts";
import { DAY, HOUR } from "../domain/time.ts";
import type { Stored } from "../store/tables.ts";
import { ShardedMap } from "./sharded-map.ts";
import type { PaymentEntry } from "./source.ts";

/** Enough for a portal that keeps another zone than we think. */
export const POSSIBLE_DUPLICATE_MS = 4 * HOUR;
/** How many payments of one amount are looked at, on each side of the row's time. */
const NEAREST = 100;

type Unseen = Pick<Stored<Payment>, "id" | "transactionId" | "reference" | "payerPhone" | "paidAt">;

export class PossibleDuplicates {
  private readonly byReference = new ShardedMap<Unseen>();
  private readonly byMoney = new Map<string, Unseen[]>();

  /** Oldest first. */
  add({
    id,
    transactionId,
    reference,
    orderReference,
    payerPhone,
    paidAt,
    amountMinor,
    currency,
  }: Stored<Payment>): void {
    const money = `${amountMinor} ${currency}`;
    const unseen = { id, transactionId, reference, payerPhone, paidAt };
    ensure(this.byMoney, money, () => []).push(unseen);
    for (const name of [reference, orderReference])
      if (name) this.byReference.set(`${money} ${normalise(name)}`, unseen);
  }

  of(entry: PaymentEntry): Unseen | undefined {
    const { reference, occurredAt, precision } = entry;
    const money = `${entry.money.minor} ${entry.money.currency}`;
    const alike = this.byMoney.get(money);
    if (!alike) return undefined;
    const named = reference ? this.byReference.get(`${money} ${normalise(reference)}`) : undefined;
    if (named) return named;

    const from = occurredAt ? occurredAt - POSSIBLE_DUPLICATE_MS : -Infinity;
    const to = occurredAt ? occurredAt + POSSIBLE_DUPLICATE_MS + (precision === "day" ? DAY : 0) : Infinity;
    const middle = firstAfter(alike, occurredAt ?? 0);
    return alike
      .slice(Math.max(0, middle - NEAREST), middle + NEAREST)
      .find((payment) => payment.paidAt >= from && payment.paidAt <= to && !isRuledOut(entry, payment));
  }
}

function firstAfter(payments: Unseen[], time: number): number {
  let [low, high] = [0, payments.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((payments[middle] as Unseen).paidAt < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For a row whose reference is not the payment's. */
function isRuledOut({ reference, typed, payer }: PaymentEntry, payment: Unseen): boolean {
  // Where we sent an attempt's code, a portal may show a reference of its own instead.
  const comparable = typed === true || !attemptCodeIn(payment.reference) || attemptCodeIn(reference) !== null;
  if (reference && payment.reference && comparable) return true;
  return isAnother(payer?.phone ?? null, payment.payerPhone) || isAnother(payment.payerPhone, payer?.phone ?? null);
}

function isAnother(shown: string | null, phone: string | null): boolean {
  const international = /^\+?([1-9]\d{10,14})$/.exec(phone ?? "")?.[1];
  return international !== undefined && !couldBePayer(shown, international);
}
