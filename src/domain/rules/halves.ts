// A lookup can prove a payment with no receipt, while a confirmation gives a receipt with no request. The two share
// no key, yet are one payment. Missing the link would count it twice, and a wrong link only leaves the books briefly
// short, so every doubt here falls on the side of linking or holding.
import { hash } from "node:crypto";
import { attemptCodeIn } from "../attempt-code.ts";
import type { Draft } from "../draft.ts";
import { sameMoney, type Money } from "../money.ts";
import { need, OLDEST_LOADED, token } from "../needs.ts";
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

/** The payments that could be a report's other half. If there is one and no `doubt`, it is. */
export interface Halves {
  candidates: Payment[];
  doubt: boolean;
}

/** The booked receipts that could be the payment which a lookup of this attempt has proven. */
export function receiptsFor(draft: Draft, attempt: Attempt, money: Money): Halves {
  const { candidates, doubt } = receiptsThatFit(draft, attempt, money);
  // Were a reversed receipt a stranger's, it would swallow this payment and leave nothing for a person to see.
  const reversed = candidates.some(({ refundedMinor, orderId }) => refundedMinor > 0n && orderId !== attempt.orderId);
  return { candidates, doubt: doubt || reversed };
}

function receiptsThatFit(draft: Draft, attempt: Attempt, money: Money): Halves {
  const fitting = (payments: readonly Payment[], from: number): Payment[] =>
    payments.filter(
      (payment) =>
        payment.account === attempt.account &&
        payment.attemptId === null &&
        sameMoney(moneyOf(payment), money) &&
        couldPay(payment, attempt, from),
    );
  const since = (from: number): Payment[] =>
    fitting(draft.all(need.paymentsWithoutRequest(attempt.account, money.minor, from - CLOCK_SKEW_MS)), from);
  // Nearness to the day of following says nothing of a push whose id shows it to be older.
  const isOlder = (statedStart(draft, attempt) ?? Infinity) < earliest(draft, attempt);
  const near = isOlder ? [] : since(earliest(draft, attempt));
  const recent = near.length > 0 ? near : since(earliestOfAll(draft, attempt));
  const candidates = preferOrder(recent, attempt.orderId);
  if (candidates[0]?.orderId === attempt.orderId || !mayBeOlder(draft, attempt, earliest(draft, attempt)))
    return { candidates, doubt: false };

  const order = requireOrder(draft, attempt.orderReference);
  const own = fitting(draft.all(need.paymentsOfOrder(order.id, money.minor)), 0);
  // An old receipt on a wallet, or on an order that wants more, may as well be an earlier payment.
  if (own.length > 0) return { candidates: own, doubt: !own[0]?.pinned || order.status !== "paid" };
  if (candidates.length > 0 || earliestPossible(draft, attempt) > 0) return { candidates, doubt: false };
  const oldest = draft.all(need.oldestWithoutRequest(attempt.account, money.minor));
  const older = fitting(oldest, 0);
  const hidden = oldest.length >= OLDEST_LOADED || oldest.some((payment) => mayHide(draft, payment, attempt, 0));
  return { candidates: older, doubt: older.length > 0 || hidden };
}

/** Whether a guess may have given this attempt's receipt to another request. Its money would then be booked already. */
export function mayBeMislinked(draft: Draft, attempt: Attempt, money: Money): boolean {
  const from = earliestOfAll(draft, attempt);
  // Such a payment was first seen as early as the other request's prompt.
  const since = from - CLOCK_SKEW_MS - PROMPT_LIFE_MS;
  const like = draft.all(need.paymentsWithoutRequest(attempt.account, money.minor, since));
  return like.some((payment) => mayHide(draft, payment, attempt, from));
}

/** Whether the receipt that a guess gave this payment could be the attempt's. */
function mayHide(draft: Draft, payment: Payment, attempt: Attempt, from: number): boolean {
  if (!payment.guessed) return false;
  // A person booked it with no reference, and a source has since given it this attempt's code.
  if (attemptCodeIn(payment.reference) === attempt.id) return true;
  // Only a person gives a receipt without its time.
  const source = payment.timeAssumed ? "operator" : payment.source;
  if (!couldPay({ ...payment, source, orderId: null }, attempt, from)) return false;
  const named = orderNamed(draft, payment.reference, payment.typed);
  return typeof named === "string" || named.id === attempt.orderId || payment.pinned;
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
    if (!payment.guessed || payment.orderId !== order.id || namesItsOrder(draft, payment)) return false;
    const attempt = attemptOf(draft, payment);
    return attempt && couldPay(receipt, attempt, earliestPossible(draft, attempt));
  });
}

/** The payments still without a receipt that this one could belong to. */
export function paymentsLacking(draft: Draft, account: string, receipt: Receipt, money: Money): Halves {
  const fits = (payment: Payment, start: typeof earliest): boolean => {
    const attempt = attemptOf(draft, payment);
    return attempt !== undefined && couldPay(receipt, attempt, start(draft, attempt));
  };
  // No push is preferred for being nearer: its own receipt might then fit no other, and be counted again.
  const lacking = draft
    .all(need.paymentsWithoutReceipt(account, money.minor))
    .filter((payment) => sameMoney(moneyOf(payment), money))
    // A person who names an order has said that the receipt is not some other order's long ago.
    .filter((payment) => fits(payment, receipt.pinned ? earliestOfAll : earliestPossible));
  const candidates = preferOrder(lacking, receipt.orderId);
  return { candidates, doubt: candidates.some((payment) => !fits(payment, earliestOfAll)) };
}

/** The payments on orders whose guessed receipts may be wrong, and this one right. */
export function guessesRivalledBy(draft: Draft, receipt: Payment): Payment[] {
  const { account, amountMinor, paidAt } = receipt;
  const couldBeOwn = (payment: Payment, other: Payment): boolean => {
    const attempt = attemptOf(draft, other);
    if (!attempt || !couldPay({ ...payment, orderId: null }, attempt, earliestPossible(draft, attempt))) return false;
    return payment.timeAssumed || payment.paidAt >= (statedStart(draft, attempt) ?? 0);
  };
  // Every new guess is made under this lock.
  draft.all(need.holdsByToken(token.amount(account, amountMinor)));
  return [paidAt - HOUR, paidAt, paidAt + HOUR]
    .flatMap((time) => draft.all(need.paymentsGuessed(account, amountMinor, time)))
    .filter((other) => other.orderId !== null && other.orderId !== receipt.orderId && !namesItsOrder(draft, other))
    .filter((other) => couldBeOwn(receipt, other) && (!receipt.guessed || couldBeOwn(other, receipt)));
}

/** Whichever push its receipt belongs to, the money is on the right order. */
export function namesItsOrder(draft: Draft, payment: Payment): boolean {
  const named = orderNamed(draft, payment.reference, payment.typed);
  return typeof named !== "string" && named.id === payment.orderId;
}

export function attemptOf(draft: Draft, { attemptId }: Payment): Attempt | undefined {
  return attemptId === null ? undefined : draft.one(need.attemptById(attemptId));
}

function firstPaymentOf(draft: Draft, { paymentId }: Attempt): Payment | undefined {
  return paymentId === null ? undefined : draft.one(need.paymentById(paymentId));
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
  return gapUnderRepair(draft, createdAt) ? earliestOfAll(draft, attempt) : createdAt - FOLLOW_DELAY_MS;
}

/** A push that the shop tells us of late is often as old as its order. No guess reaches back further than this. */
function earliestOfAll(draft: Draft, attempt: Attempt): number {
  if (!attempt.followed) return earliest(draft, attempt);
  const { createdAt } = requireOrder(draft, attempt.orderReference);
  const usual = Math.max(createdAt - FOLLOW_DELAY_MS, attempt.createdAt - LONGEST_FOLLOW_DELAY_MS);
  return Math.min(usual, gapUnderRepair(draft, attempt.createdAt)?.from ?? usual);
}

/** A receipt from before `earliestOfAll` is not linked, but it is a reason to wait. */
function earliestPossible(draft: Draft, attempt: Attempt): number {
  const from = earliestOfAll(draft, attempt);
  return mayBeOlder(draft, attempt, from) ? 0 : from;
}

/** A push that the shop follows can be of any age, even older than its order, unless its id shows otherwise. */
function mayBeOlder(draft: Draft, attempt: Attempt, than: number): boolean {
  return attempt.followed && (statedStart(draft, attempt) ?? 0) < than;
}

function statedStart(draft: Draft, { account, providerRef, createdAt }: Attempt): number | null {
  const stated = providerRef === null ? null : (draft.account(account).timeOfRequest?.(providerRef) ?? null);
  return stated !== null && stated <= createdAt + CLOCK_SKEW_MS ? stated : null;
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
