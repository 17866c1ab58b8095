// A lookup can prove a payment with no receipt, while a confirmation gives a receipt with no request. The two share
// no key, yet are one payment. Missing the link would count it twice, and a wrong link only leaves the books briefly
// short, so every doubt here falls on the side of linking or holding.
import { hash } from "node:crypto";
import type { Draft } from "../draft.ts";
import { sameMoney, type Money } from "../money.ts";
import { need } from "../needs.ts";
import type { Attempt, Order, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { DAY, HOUR, MINUTE } from "../time.ts";
import { orderNamed, requireOrder } from "./order-money.ts";
import { moneyOf } from "./placing.ts";
import { gapUnderRepair } from "./restores.ts";

const CLOCK_SKEW_MS = 5 * MINUTE;
const PROMPT_LIFE_MS = 15 * MINUTE;
/** A shop may tell us of its own push some time after making it. */
const FOLLOW_DELAY_MS = HOUR;
const LONGEST_FOLLOW_DELAY_MS = 7 * DAY;

/** The half with a receipt, be it booked already or being reported. */
export type Receipt = Pick<
  Payment,
  "reference" | "payerPhone" | "paidAt" | "timeAssumed" | "seenAt" | "orderId" | "pinned" | "source"
>;

/** The attempt's own payment, if the report is its other half. */
export function otherHalfByAttempt(draft: Draft, attempt: Attempt, report: Report): Payment | undefined {
  const payment = firstPaymentOf(draft, attempt);
  if (!payment) return undefined;
  return (report.transactionId ? payment.transactionId : payment.providerRef) === null ? payment : undefined;
}

/** The booked receipts that could be the payment which a lookup of this attempt has proven. */
export function receiptsFor(draft: Draft, attempt: Attempt, money: Money): Payment[] {
  return nearestFirst((start) => {
    const from = start(draft, attempt);
    const candidates = draft
      .all(need.paymentsWithoutRequest(attempt.account, money.minor, from - CLOCK_SKEW_MS))
      .filter(
        (payment) =>
          payment.attemptId === null && sameMoney(moneyOf(payment), money) && couldPay(payment, attempt, from),
      );
    return preferOrder(candidates, attempt.orderId);
  });
}

/** Whether a guess may have given this attempt's receipt to another request. Its money would then be booked already. */
export function mayBeMislinked(draft: Draft, attempt: Attempt, money: Money): boolean {
  const from = Math.min(earliest(draft, attempt), earliestOfAll(draft, attempt));
  // Such a payment was first seen as early as the other request's prompt.
  const since = from - CLOCK_SKEW_MS - PROMPT_LIFE_MS;
  return draft.all(need.paymentsWithoutRequest(attempt.account, money.minor, since)).some((payment) => {
    // Only a person gives a receipt without its time.
    const source = payment.timeAssumed ? "operator" : payment.source;
    if (!payment.guessed || !couldPay({ ...payment, source, orderId: null }, attempt, from)) return false;
    const named = orderNamed(draft, payment.reference, payment.typed);
    return typeof named === "string" || named.id === attempt.orderId || payment.pinned;
  });
}

/** Whether a guess has given this attempt a receipt. One that bears its code may be the true receipt of that money. */
export function hasGuessedReceipt(draft: Draft, attempt: Attempt, money: Money): boolean {
  const payment = firstPaymentOf(draft, attempt);
  return payment !== undefined && payment.guessed && sameMoney(moneyOf(payment), money);
}

/** Whether a receipt that names this order could be its push's own, where a guess has given that push another. */
export function rivalsGuess(draft: Draft, receipt: Payment, order: Order): boolean {
  if (order.paidMinor === 0n || receipt.providerRef !== null || receipt.attemptId !== null) return false;
  const since = receipt.paidAt - FOLLOW_DELAY_MS - PROMPT_LIFE_MS;
  return draft.all(need.paymentsWithoutRequest(receipt.account, receipt.amountMinor, since)).some((payment) => {
    if (!payment.guessed || payment.orderId !== order.id || payment.attemptId === null) return false;
    const attempt = draft.one(need.attemptById(payment.attemptId));
    const named = orderNamed(draft, payment.reference, payment.typed);
    if (typeof named !== "string" && named.id === order.id) return false;
    return attempt && couldPay(receipt, attempt, earliestOfAll(draft, attempt));
  });
}

/** The payments still without a receipt that this one could belong to. */
export function paymentsLacking(draft: Draft, account: string, receipt: Receipt, money: Money): Payment[] {
  return nearestFirst((start) => {
    const candidates = draft.all(need.paymentsWithoutReceipt(account, money.minor)).filter((payment) => {
      const attempt = payment.attemptId === null ? undefined : draft.one(need.attemptById(payment.attemptId));
      if (!attempt || !sameMoney(moneyOf(payment), money)) return false;
      return couldPay(receipt, attempt, start(draft, attempt));
    });
    return preferOrder(candidates, receipt.orderId);
  });
}

function firstPaymentOf(draft: Draft, { paymentId }: Attempt): Payment | undefined {
  return paymentId === null ? undefined : draft.one(need.paymentById(paymentId));
}

function nearestFirst(find: (start: typeof earliest) => Payment[]): Payment[] {
  const near = find(earliest);
  return near.length > 0 ? near : find(earliestOfAll);
}

function preferOrder(candidates: Payment[], orderId: string | null): Payment[] {
  const onOrder = candidates.filter((payment) => orderId !== null && payment.orderId === orderId);
  return onOrder.length > 0 ? onOrder : candidates;
}

function couldPay(receipt: Receipt, attempt: Attempt, from: number): boolean {
  // A person books a receipt whenever they come across it, so its time says nothing.
  if (receipt.source === "operator" && receipt.orderId === attempt.orderId) return true;
  if (attempt.codeTravels && receipt.reference !== null) return false;
  if (receipt.orderId !== null && receipt.orderId !== attempt.orderId && !receipt.pinned) return false;
  const until = receipt.source === "operator" && receipt.timeAssumed ? Infinity : attempt.createdAt + PROMPT_LIFE_MS;
  const inTime = (time: number): boolean => time >= from && time <= until;
  return (inTime(receipt.paidAt) || inTime(receipt.seenAt)) && couldBePayer(receipt.payerPhone, attempt.phone);
}

function earliest(draft: Draft, attempt: Attempt): number {
  const { followed, createdAt } = attempt;
  if (!followed) return createdAt - CLOCK_SKEW_MS;
  // After a restore, the shop follows the pushes that were forgotten, however old, so no receipt is the nearer.
  const gap = gapUnderRepair(draft, createdAt);
  return gap ? Math.min(gap.from, earliestOfAll(draft, attempt)) : createdAt - FOLLOW_DELAY_MS;
}

/** A push that the shop tells us of late can be as old as its order. */
function earliestOfAll(draft: Draft, attempt: Attempt): number {
  if (!attempt.followed) return earliest(draft, attempt);
  const { createdAt } = requireOrder(draft, attempt.orderReference);
  return Math.max(createdAt - FOLLOW_DELAY_MS, attempt.createdAt - LONGEST_FOLLOW_DELAY_MS);
}

/** False only if `shown`, which may be masked or hashed, cannot be this number in international digits. */
export function couldBePayer(shown: string | null, phone: string | null): boolean {
  if (shown === null || phone === null) return true;
  if (/^[0-9a-f]{64}$/i.test(shown)) return shown.toLowerCase() === hash("sha256", phone, "hex");
  const [, head, mask, tail = ""] = /^(\d*)(\**)(\d*)$/.exec(shown.replace(/[\s+]/g, "")) ?? [];
  if (head === undefined) return true;
  if (!mask) return head.length < 9 || phone.endsWith(head.slice(-9));
  const national = phone.slice(-9);
  return phone.endsWith(tail) && (phone.startsWith(head) || national.startsWith(head.replace(/^0/, "")));
}
