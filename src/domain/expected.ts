// What a provisional payment's receipt will look like, and whether a given receipt could be it.
import { decimalsOf } from "./money.ts";
import { couldBePayer } from "./payer.ts";
import type { Attempt, ExpectedReceipt, Payment } from "./records.ts";
import type { Traits } from "./report.ts";
import { DAY, HOUR, MINUTE } from "./time.ts";

export const CLOCK_SKEW_MS = 5 * MINUTE;
export const PROMPT_LIFE_MS = 15 * MINUTE;
/** How old a payment is taken to be, at most, when nothing gives its time. */
export const UNTIMED_AGE_MS = 7 * DAY;
/** No document gives the time zone of the time in a push's id. If it is UTC, we read it this much too early. */
const ZONE_DOUBT_MS = 3 * HOUR;

/** The amounts that the attempt can have collected, the likelier first. A shop that pushes 1,450.50 has to round it. */
export function amountsOf({ amountMinor, currency }: Attempt, { wholeUnits }: Traits): number[] {
  const unit = wholeUnits ? 10 ** decimalsOf(currency) : 1;
  const units = Number(amountMinor) / unit;
  return [...new Set([Math.ceil(units), Math.floor(units)])].map((whole) => whole * unit);
}

export function expectedOfPush(attempt: Attempt, providerRef: string | null, traits: Traits): ExpectedReceipt {
  const { id: attemptId, createdAt, phone, codeTravels } = attempt;
  const [earliest, latest] = attempt.followed ? startOfFollowed(attempt, traits) : [createdAt, createdAt];
  const [from, to] = [earliest - CLOCK_SKEW_MS, latest + PROMPT_LIFE_MS];
  const ids = { attemptId, providerRef, typedId: null, ...(attempt.followed && { followedAt: createdAt }) };
  return { ...ids, amounts: amountsOf(attempt, traits), from, to, phone, codeTravels };
}

/** A shop can tell us of its own push long after making it. */
function startOfFollowed({ providerRef, createdAt }: Attempt, traits: Traits): [earliest: number, latest: number] {
  const stated = providerRef === null ? null : (traits.timeOfRequest?.(providerRef) ?? null);
  if (stated === null || stated > createdAt + CLOCK_SKEW_MS) return [createdAt - UNTIMED_AGE_MS, createdAt];
  return [stated, Math.min(createdAt, stated + ZONE_DOUBT_MS)];
}

/** A person may give only the day, or the time in another zone. */
export function expectedOfEntry(typedId: string, minor: bigint, paidAt: number | null, now: number): ExpectedReceipt {
  const [from, to] = paidAt === null ? [now - UNTIMED_AGE_MS, now] : [paidAt - DAY, Math.min(paidAt + DAY, now)];
  const amounts = [Number(minor)];
  return { attemptId: null, providerRef: null, typedId, amounts, from, to, phone: null, codeTravels: false };
}

export function fits(expected: ExpectedReceipt, receipt: Payment): boolean {
  if (!expected.amounts.includes(Number(receipt.amountMinor)) || wasToldApart(receipt, expected)) return false;
  if (receipt.paidAt < expected.from || earliestTimeOf(receipt) > expected.to + CLOCK_SKEW_MS) return false;
  if (expected.providerRef !== null) {
    // The margin for clocks is not needed if a person had booked this money before the push was made.
    const cameFirst =
      confirmsEntry(receipt) && Math.max(receipt.paidAt, receipt.createdAt) < expected.from + CLOCK_SKEW_MS;
    return !cameFirst && couldAnswer(receipt, expected) && couldBePayer(receipt.payerPhone, expected.phone);
  }
  const isOtherAttempts = receipt.attemptId !== null && (expected.attemptId ?? receipt.attemptId) !== receipt.attemptId;
  return !isOtherAttempts && !confirmsEntry(receipt);
}

/** A person who said "another" cannot have meant a push that the shop followed only afterwards. */
export function wasToldApart({ another, createdAt }: Payment, { followedAt = 0 }: ExpectedReceipt): boolean {
  return another && followedAt <= createdAt;
}

/** A person booked this receipt by hand before it came. */
export function confirmsEntry({ moreKeys }: Pick<Payment, "moreKeys">): boolean {
  return moreKeys?.some((key) => key.startsWith("entry:")) ?? false;
}

/** False if the receipt is known to answer another request, or lacks the code that this attempt's receipt would bear. */
function couldAnswer(receipt: Payment, { attemptId, providerRef, codeTravels }: ExpectedReceipt): boolean {
  if (receipt.attemptId !== null) return receipt.attemptId === attemptId;
  if (receipt.providerRef !== null) return receipt.providerRef === providerRef;
  return !codeTravels || receipt.reference === null;
}

/** A callback that gives no time can come days after its money. */
export function earliestTimeOf({ paidAt, timeAssumed, attemptId }: Payment): number {
  return timeAssumed && attemptId === null ? paidAt - UNTIMED_AGE_MS : paidAt;
}

/** A provisional payment has no ids of its own, so it shows those of its expected receipt. */
export function withExpected(payment: Payment, expected: ExpectedReceipt | null): Payment {
  const changed = { ...payment, expected, expectedFrom: expected?.from ?? null, expectedTo: expected?.to ?? null };
  if (!payment.provisional || !expected) return changed;
  const { typedId, providerRef, attemptId } = expected;
  return { ...changed, providerRef, attemptId, transactionId: payment.pairedWith ? payment.transactionId : typedId };
}

/** A receipt that is on no order and answers no known request, so that it could be any push's. */
export function isLoose({ provisional, orderId, providerRef, attemptId, state }: Payment): boolean {
  return !provisional && orderId === null && providerRef === null && attemptId === null && state !== "merged";
}
