// Which order a payment is for: by its attempt first, then by its reference.
import { attemptCodeIn } from "../attempt-code.ts";
import type { Claims, UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { entryKeysIn, paymentKeysIn } from "../keys.ts";
import { query } from "../row-queries.ts";
import type { Attempt, Key, Order, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { normalise } from "../text.ts";
import { DAY, MINUTE } from "../time.ts";
import { attemptOf, markSucceeded } from "./attempt-payment.ts";
import { otherOrderConflict } from "./finding.ts";
import { countOnOrder } from "./order-count.ts";
import { orderNamed, requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { netAmount, moneyOf, postToSuspense } from "./allocation.ts";
import { mayBeRecreated } from "./restores.ts";

const EARLY_WINDOW_MS = DAY;
const EARLY_TYPED_WINDOW_MS = 10 * MINUTE;

export function paymentsByKeys(work: UnitOfWork, account: string, keys: Key[]): Payment[] {
  const found: Payment[] = [];
  for (const key of keys) {
    const payment = work.one(query.paymentByKey(account, key));
    if (payment && !found.some(({ id }) => id === payment.id)) found.push(payment);
  }
  return found;
}

/** The payments that have the report's ids or, if none has, a person's entry under one of them. */
export function paymentNamed(work: UnitOfWork, account: string, report: Report): Payment[] {
  const booked = paymentsByKeys(work, account, paymentKeysIn(report));
  if (booked.length > 0) return booked;
  const entered = paymentsByKeys(work, account, entryKeysIn(report));
  return entered.filter(({ provisional, state }) => provisional && state !== "voided");
}

export function findAttempt(work: UnitOfWork, account: string, report: Report): Attempt | undefined {
  for (const code of [report.attemptId, attemptCodeIn(report.reference)]) {
    const attempt = code ? work.one(query.attemptById(code)) : undefined;
    if (attempt?.account === account) return attempt;
  }
  // Some providers know a request only by the reference that it was started with.
  const providerRef = report.providerRef ?? (report.typed ? null : report.reference);
  return providerRef ? work.one(query.attemptByProviderRef(account, providerRef)) : undefined;
}

/**
 * Puts a payment on its order, or in suspense if it has none. `timing` says whether the money came before or after the
 * order was created, or that their two times must tell.
 */
export function match(
  work: UnitOfWork,
  payment: Payment,
  timing: "after" | "before" | "by_time",
  history?: boolean,
): Payment {
  const attempt = attemptOf(work, payment);
  if (!attempt && (history || !isClaimed(work.account(payment.account).claims, payment))) {
    return payment.state === "unmatched" && !work.isUnsaved(payment) ? payment : postToSuspense(work, payment, "other");
  }
  const order = attempt
    ? requireOrder(work, attempt.orderReference)
    : orderNamed(work, payment.reference, payment.typed);
  if (typeof order === "string") {
    const waitingFor = order === "unknown_order" && payment.reference ? normalise(payment.reference) : null;
    return postToSuspense(work, { ...payment, waitingFor }, order);
  }
  const early = timing === "before" || (timing === "by_time" && payment.seenAt < order.createdAt);
  const why =
    whyOrderRefuses(order, payment) ??
    (early && !attempt && !couldPrecedeOrder(work, payment, order) ? "too_early" : null);
  return why ? postToSuspense(work, { ...payment, waitingFor: null }, why) : countOnOrder(work, payment, order);
}

/** Matches again a payment that is already booked, now that more is known. */
export function matchAgain(work: UnitOfWork, given: Payment, timing: "before" | "by_time"): Payment {
  const payment = unpair(work, given);
  if (payment.orderReference !== null)
    return payment.expected ? countOnOrder(work, payment, requireOrder(work, payment.orderReference)) : payment;
  return payment.pinned || netAmount(payment) === 0n ? payment : match(work, payment, timing);
}

/** Ties a booked payment to the attempt that turns out to have asked for it. */
export function attach(work: UnitOfWork, known: Payment, attempt: Attempt): Payment {
  if (known.attemptId !== null) return known;
  markSucceeded(work, attempt, known);
  const payment = matchAgain(work, work.put("payments", { ...known, attemptId: attempt.id }), "by_time");
  if (payment.orderId !== null && payment.orderId !== attempt.orderId) {
    const { account, transactionId, source } = payment;
    const report = { kind: "received", transactionId, attemptId: attempt.id, money: moneyOf(payment) } as const;
    otherOrderConflict(work, { account, report, source }, payment, attempt.orderReference);
  }
  return payment;
}

export function whyOrderRefuses(order: Order, payment: Payment): "cancelled_order" | "other_currency" | null {
  if (order.status === "cancelled") return "cancelled_order";
  return order.currency === payment.currency ? null : "other_currency";
}

/** Whether money that came before the order may pay it. Last month's typo must not pay tomorrow's order. */
function couldPrecedeOrder(work: UnitOfWork, payment: Payment, order: Order): boolean {
  if (mayBeRecreated(work, order, payment.paidAt))
    return !payment.typed || (order.amountMinor ?? payment.amountMinor) === payment.amountMinor;
  const lead = order.createdAt - payment.seenAt;
  if (!payment.typed) return lead <= EARLY_WINDOW_MS;
  return lead <= EARLY_TYPED_WINDOW_MS && payment.amountMinor === order.amountMinor;
}

function isClaimed(claims: Claims, { reference, typed }: Pick<Report, "reference" | "typed">): boolean {
  if (typeof claims === "string") return claims === "all";
  if (!reference) return false;
  return typed ? normalise(reference).startsWith(normalise(claims.prefix)) : reference.startsWith(claims.prefix);
}

export function paymentNotFound(): PaidOnceError {
  return new PaidOnceError("payment_not_found", { detail: "No payment has this id." });
}

/** A merged row's id names the payment that it was merged into. */
export function requirePayment(work: UnitOfWork, id: string): Payment {
  const payment = work.one(query.paymentById(id));
  if (!payment) throw paymentNotFound();
  return payment.mergedInto === null ? payment : requirePayment(work, payment.mergedInto);
}
