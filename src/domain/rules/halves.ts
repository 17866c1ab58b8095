// A lookup can prove a payment with no receipt, while a confirmation gives a receipt with no request. The two share
// no key, yet are one payment. Missing the link would count it twice, and a wrong link only leaves the books briefly
// short, so every doubt here falls on the side of linking or holding.
import { hash } from "node:crypto";
import type { Draft } from "../draft.ts";
import { sameMoney, type Money } from "../money.ts";
import { need } from "../needs.ts";
import type { Attempt, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { HOUR, MINUTE } from "../time.ts";
import { moneyOf } from "./placing.ts";
import { gapUnderRepair } from "./restores.ts";

const CLOCK_SKEW_MS = 5 * MINUTE;
const PROMPT_LIFE_MS = 15 * MINUTE;
/** A shop may tell us of its own push some time after making it. */
const FOLLOW_DELAY_MS = HOUR;

/** The half with a receipt, be it booked already or being reported. */
export type Receipt = Pick<Payment, "reference" | "payerPhone" | "paidAt" | "seenAt" | "orderId" | "pinned" | "source">;

/** The attempt's own payment, if the report is its other half. */
export function otherHalfByAttempt(draft: Draft, attempt: Attempt, report: Report): Payment | undefined {
  const payment = attempt.paymentId === null ? undefined : draft.one(need.paymentById(attempt.paymentId));
  if (!payment) return undefined;
  return (report.transactionId ? payment.transactionId : payment.providerRef) === null ? payment : undefined;
}

/** The booked receipts that could be the payment which a lookup of this attempt has proven. */
export function receiptsFor(draft: Draft, attempt: Attempt, money: Money): Payment[] {
  const since = earliest(draft, attempt) - CLOCK_SKEW_MS;
  const candidates = draft
    .all(need.paymentsWithoutRequest(attempt.account, money.minor, since))
    .filter(
      (payment) =>
        payment.attemptId === null && sameMoney(moneyOf(payment), money) && couldPay(draft, payment, attempt),
    );
  return preferOrder(candidates, attempt.orderId);
}

/** The payments still without a receipt that this one could belong to. */
export function paymentsLacking(draft: Draft, account: string, receipt: Receipt, money: Money): Payment[] {
  const candidates = draft.all(need.paymentsWithoutReceipt(account, money.minor)).filter((payment) => {
    const attempt = payment.attemptId === null ? undefined : draft.one(need.attemptById(payment.attemptId));
    return attempt !== undefined && sameMoney(moneyOf(payment), money) && couldPay(draft, receipt, attempt);
  });
  return preferOrder(candidates, receipt.orderId);
}

function preferOrder(candidates: Payment[], orderId: string | null): Payment[] {
  const onOrder = candidates.filter((payment) => orderId !== null && payment.orderId === orderId);
  return onOrder.length > 0 ? onOrder : candidates;
}

function couldPay(draft: Draft, receipt: Receipt, attempt: Attempt): boolean {
  // A person books a receipt whenever they come across it, so its time says nothing.
  if (receipt.source === "operator" && receipt.orderId === attempt.orderId) return true;
  if (attempt.codeTravels && receipt.reference !== null) return false;
  if (receipt.orderId !== null && receipt.orderId !== attempt.orderId && !receipt.pinned) return false;
  const inTime = (time: number): boolean =>
    time >= earliest(draft, attempt) && time <= attempt.createdAt + PROMPT_LIFE_MS;
  return (inTime(receipt.paidAt) || inTime(receipt.seenAt)) && couldBePayer(receipt.payerPhone, attempt.phone);
}

function earliest(draft: Draft, { followed, createdAt }: Attempt): number {
  if (!followed) return createdAt - CLOCK_SKEW_MS;
  // After a restore, the shop follows the pushes that were forgotten, however old they are by then.
  return Math.min(createdAt - FOLLOW_DELAY_MS, gapUnderRepair(draft, createdAt)?.from ?? Infinity);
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
