// The pairing job's last step for a payment: the cases that had to wait until pairing was tried.
import type { UnitOfWork } from "../unit-of-work.ts";
import { isLoose, PROMPT_LIFE_MS, UNTIMED_AGE_MS } from "../expected.ts";
import { query } from "../row-queries.ts";
import type { Payment } from "../records.ts";
import { HOUR, MINUTE, SECOND } from "../time.ts";
import { closeCase, openCase } from "./cases.ts";
import { ambiguousSubject, netAmount, moneyOf, ensureUnmatchedCase } from "./allocation.ts";

/** Just past the lookup that is made five minutes after a push. */
const IN_FLIGHT_PATIENCE_MS = 6 * MINUTE;
const IN_FLIGHT_RECHECK_MS = 30 * SECOND;
const MAX_NAMED = 10;
const AMBIGUITY_RECHECK_MS = 15 * MINUTE;

export interface Review {
  id: string;
  /** As the job read it. */
  reviewAt: number | null;
  /** The orders that have the wrong amount of money if this receipt is their push's own, the likeliest first. */
  orders: string[];
  /** Pushes on no order that have a recorded refund, which may be this receipt's reversal. */
  refundedPushes: string[];
  /** A push that it could answer has had no result yet. */
  inFlight: boolean;
}

const AMBIGUITIES = {
  reversed: (receipt: string, orders: string): string =>
    `Receipt ${receipt} was reversed, and may be the payment of order ${orders}. If it is, assign it to that order, which is then refunded. If not, resolve this case.`,
  refunded_twice: (receipt: string, pushes: string): string =>
    `Receipt ${receipt} was reversed, and may be the receipt of payment ${pushes}, on which a refund was recorded. If it is, undo that refund and void that payment. If not, resolve this case.`,
  paid_twice: (receipt: string, orders: string): string =>
    `Receipt ${receipt} fits a push for order ${orders}, which has another receipt of this amount. The customer may have paid twice. If so, assign it to that order.`,
  old_receipt: (receipt: string, orders: string): string =>
    `A push for order ${orders} was paid, and receipt ${receipt}, from well before the push was followed, is taken to be its payment. If they are two payments, book the second by hand as a further one.`,
};

export function reviewPayment(work: UnitOfWork, review: Review): void {
  const { id, reviewAt, inFlight } = review;
  const payment = work.one(query.paymentById(id));
  // The payment has changed since the job read it, and the job will read it again.
  if (payment?.reviewAt !== reviewAt) return;

  const waits = inFlight && payment.state === "unmatched" && work.now < payment.createdAt + IN_FLIGHT_PATIENCE_MS;
  if (!waits) ensureUnmatchedCase(work, payment);
  const doubted = reviewAmbiguity(work, payment, review);
  const next = waits ? work.now + IN_FLIGHT_RECHECK_MS : doubted ? work.now + AMBIGUITY_RECHECK_MS : null;
  if (next !== reviewAt) work.put("payments", { ...payment, reviewAt: next });
}

/** Whether this receipt stands for a push by inference alone. */
export function standsForPush({ provisional, expected }: Payment): boolean {
  return !provisional && Boolean(expected?.providerRef) && !expected?.confirmedByPerson;
}

/** The push's time is unknown, and the receipt that stands for it is so early that it may be another payment. */
function hasOldReceipt(payment: Payment): boolean {
  const { from = 0, to = 0 } = payment.expected ?? {};
  const untimed = to - from > UNTIMED_AGE_MS;
  return standsForPush(payment) && untimed && payment.paidAt < to - PROMPT_LIFE_MS - HOUR;
}

function listOf(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return [...names.slice(0, MAX_NAMED), ...(more > 0 ? [`one of ${more} more`] : [])].join(" or ");
}

interface Doubt {
  reason: keyof typeof AMBIGUITIES;
  about: "orders" | "payments";
  names: string[];
}

function doubtAbout(receipt: Payment, { orders, refundedPushes }: Review): Doubt | undefined {
  if (hasOldReceipt(receipt)) return { reason: "old_receipt", about: "orders", names: [receipt.orderReference ?? ""] };
  if (!isLoose(receipt)) return undefined;
  const reversed = netAmount(receipt) === 0n;
  if (orders.length > 0) return { reason: reversed ? "reversed" : "paid_twice", about: "orders", names: orders };
  if (!reversed || refundedPushes.length === 0) return undefined;
  return { reason: "refunded_twice", about: "payments", names: refundedPushes };
}

/** Gives whether the receipt now has an open case. */
function reviewAmbiguity(work: UnitOfWork, receipt: Payment, review: Review): boolean {
  if (receipt.provisional) return false;
  const subject = ambiguousSubject(work, receipt);
  const doubt = doubtAbout(receipt, review);
  if (!doubt) {
    closeCase(work, subject, "The provider or a person has since said whose receipt it is.");
    return false;
  }

  const { reason, about, names } = doubt;
  const before = work.one(query.caseBySubject(subject));
  const named = before?.facts?.reason === reason ? (before.facts[about] as string[]) : [];
  const answered = Boolean(before?.resolvedBy) && names.every((name) => named.includes(name));
  const { state } = openCase(work, {
    subject,
    kind: "ambiguous",
    detail: AMBIGUITIES[reason](receipt.transactionId ?? receipt.id, listOf(names)),
    account: receipt.account,
    transactionId: receipt.transactionId,
    // The case's page acts on this payment.
    paymentId: about === "orders" ? receipt.id : names[0],
    orderReference: about === "orders" ? names[0] : null,
    money: moneyOf(receipt),
    facts: { reason, [about]: names },
    reopen: !answered,
  });
  return state === "open";
}
