// How a refund changes its payment, its order and the ledger.
import type { UnitOfWork } from "../unit-of-work.ts";
import { describeMoney } from "../money.ts";
import { query } from "../row-queries.ts";
import type { Payment, Refund } from "../records.ts";
import { alertSubject } from "../subjects.ts";
import { closeCase, openPaymentCase } from "./cases.ts";
import { changeOrder } from "./order-changes.ts";
import { refundEventIdFacts } from "./order-events.ts";
import { owedOf, requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import * as placing from "./allocation.ts";
import { markIfPairable } from "./review-task.ts";

/** Only a person has told of it, so it is provisional. */
export function isRecorded(refund: Refund): boolean {
  return refund.key === null;
}

export function liveRefunds(work: UnitOfWork, payment: Payment): Refund[] {
  return work.all(query.refundsOfPayment(payment.id)).filter(({ undoneAt }) => undoneAt === null);
}

/** How much of the payment the provider says has gone back. */
export function reportedRefunds(work: UnitOfWork, payment: Payment): bigint {
  if (payment.refundedMinor === 0n) return 0n;
  return liveRefunds(work, payment).reduce((sum, refund) => sum + (isRecorded(refund) ? 0n : refund.amountMinor), 0n);
}

type RefundTerms = Omit<Refund, "id" | "account" | "paymentId" | "currency" | "undoneAt" | "createdAt">;

export function addRefund(work: UnitOfWork, given: Payment, terms: RefundTerms): { payment: Payment; refund: Refund } {
  // A paired receipt is reversed as loose money, since only a guess ties it to an order.
  const payment = given.state === "paired" ? unpair(work, given) : given;
  const { id: paymentId, account, currency } = payment;
  const own = { id: work.newId("ref"), account, paymentId, currency, undoneAt: null, createdAt: work.now };
  const refund = work.put("refunds", { ...terms, ...own });
  return { refund, payment: applyRefund(work, payment, refund, refund.amountMinor) };
}

export function undoRefund(work: UnitOfWork, payment: Payment, refund: Refund): Refund {
  const restored = applyRefund(work, payment, refund, -refund.amountMinor);
  if (restored.state === "unmatched") placing.openUnmatchedCase(work, restored, "refund_undone");
  if (refund.transactionId !== null) {
    const subject = alertSubject(work, refund.account, { about: "refund_undone", id: refund.transactionId });
    closeCase(work, subject, "The refund was posted back.");
  }
  return work.put("refunds", { ...refund, undoneAt: work.now });
}

/** Takes `minor` out of the payment, or if it is negative puts it back. `through` is where the money goes. */
export function applyRefund(
  work: UnitOfWork,
  before: Payment,
  refund: Refund,
  minor: bigint,
  through = destinationOf(work, refund, minor),
): Payment {
  const payment = work.put(
    "payments",
    markIfPairable(work, { ...before, refundedMinor: before.refundedMinor + minor }),
  );
  if (payment.orderReference === null) {
    placing.postWithoutOrder(
      work,
      payment,
      through.kind,
      placing.suspenseAccount(payment.state),
      through.account,
      minor,
    );
    if (placing.netAmount(payment) === 0n)
      closeCase(work, placing.unmatchedSubject(work, payment), "The payment was refunded.");
    return payment;
  }

  const order = requireOrder(work, payment.orderReference);
  // A refund comes out of the excess first. Beyond that, what a paid order gives back is "forgiven": it is not due
  // again.
  const forgiving = minor < 0n ? minor : order.status === "paid" ? atLeastZero(minor - owedOf(order)) : 0n;
  const changes = {
    refundedMinor: order.refundedMinor + minor,
    forgivenMinor: atLeastZero(order.forgivenMinor + forgiving),
  };
  const earlier = work
    .all(query.refundsOfPayment(payment.id))
    .filter(({ undoneAt }) => minor > 0n || undoneAt !== null);
  changeOrder(work, order, changes, {
    event: minor > 0n ? "payment.refunded" : "payment.applied",
    facts: refundEventIdFacts(minor > 0n ? "refund" : "refund_undone", refund, earlier),
    kind: through.kind,
    counterpart: through.account,
    payment,
    refund,
  });
  return payment;
}

function destinationOf(work: UnitOfWork, refund: Refund, minor: bigint): placing.Counterpart {
  if (isRecorded(refund)) return { kind: "provisional_refund", account: placing.clearingAccount(work, refund.account) };
  return {
    kind: minor > 0n ? "refund" : "refund_undone",
    account: placing.providerLedgerAccount(work, refund.account),
  };
}

function atLeastZero(minor: bigint): bigint {
  return minor < 0n ? 0n : minor;
}

/** Undoes refunds that only a person has told of, until `minor` of the payment is left. The provider's word wins. */
export function undoRecordedRefundsToFit(work: UnitOfWork, payment: Payment, minor: bigint): Payment {
  if (placing.netAmount(payment) >= minor) return payment;
  const recorded = liveRefunds(work, payment).find(isRecorded);
  if (!recorded) return payment;
  undoRefund(work, payment, recorded);
  const detail = `A refund of ${describeMoney(placing.moneyOf(recorded))} was recorded, but the provider's own figures leave no room for it, so it was undone.`;
  openPaymentCase(work, payment, "refund_exceeds_payment", detail);
  return undoRecordedRefundsToFit(work, work.latest(payment), minor);
}
