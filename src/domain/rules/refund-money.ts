// How a refund changes its payment, its order and the ledger.
import type { Draft } from "../draft.ts";
import { describeMoney } from "../money.ts";
import { need } from "../needs.ts";
import type { Payment, Refund } from "../records.ts";
import { alertSubject } from "../subjects.ts";
import { closeCase, openPaymentCase } from "./cases.ts";
import { changeOrder, owedOf, refundFacts, requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import * as placing from "./placing.ts";
import { forReview } from "./review-task.ts";

/** Only a person has told of it, so it is provisional. */
export function isRecorded(refund: Refund): boolean {
  return refund.key === null;
}

export function liveRefunds(draft: Draft, payment: Payment): Refund[] {
  return draft.all(need.refundsOfPayment(payment.id)).filter(({ undoneAt }) => undoneAt === null);
}

/** How much of the payment the provider says has gone back. */
export function reportedRefunds(draft: Draft, payment: Payment): bigint {
  if (payment.refundedMinor === 0n) return 0n;
  return liveRefunds(draft, payment).reduce((sum, refund) => sum + (isRecorded(refund) ? 0n : refund.amountMinor), 0n);
}

type RefundTerms = Omit<Refund, "id" | "account" | "paymentId" | "currency" | "undoneAt" | "createdAt">;

export function addRefund(draft: Draft, given: Payment, terms: RefundTerms): { payment: Payment; refund: Refund } {
  // A paired receipt is reversed as loose money, since only a guess ties it to an order.
  const payment = given.state === "paired" ? unpair(draft, given) : given;
  const { id: paymentId, account, currency } = payment;
  const own = { id: draft.newId("ref"), account, paymentId, currency, undoneAt: null, createdAt: draft.now };
  const refund = draft.put("refunds", { ...terms, ...own });
  return { refund, payment: takeBack(draft, payment, refund, refund.amountMinor) };
}

export function undoRefund(draft: Draft, payment: Payment, refund: Refund): Refund {
  const restored = takeBack(draft, payment, refund, -refund.amountMinor);
  if (restored.state === "unmatched") placing.openUnmatchedCase(draft, restored, "refund_undone");
  if (refund.transactionId !== null) {
    const subject = alertSubject(draft, refund.account, { about: "refund_undone", id: refund.transactionId });
    closeCase(draft, subject, "The refund was posted back.");
  }
  return draft.put("refunds", { ...refund, undoneAt: draft.now });
}

/** Takes `minor` out of the payment, or if it is negative puts it back. `through` is where the money goes. */
export function takeBack(
  draft: Draft,
  before: Payment,
  refund: Refund,
  minor: bigint,
  through = destinationOf(draft, refund, minor),
): Payment {
  const payment = draft.put("payments", forReview(draft, { ...before, refundedMinor: before.refundedMinor + minor }));
  if (payment.orderReference === null) {
    placing.postFor(draft, payment, through.kind, placing.suspenseAccount(payment.state), through.account, minor);
    if (placing.leftOf(payment) === 0n)
      closeCase(draft, placing.unmatchedSubject(draft, payment), "The payment was refunded.");
    return payment;
  }

  const order = requireOrder(draft, payment.orderReference);
  // The excess goes first. What a paid order gives back beyond that is not due again.
  const forgiving = minor < 0n ? minor : order.status === "paid" ? atLeastZero(minor - owedOf(order)) : 0n;
  const changes = {
    refundedMinor: order.refundedMinor + minor,
    forgivenMinor: atLeastZero(order.forgivenMinor + forgiving),
  };
  const earlier = draft
    .all(need.refundsOfPayment(payment.id))
    .filter(({ undoneAt }) => minor > 0n || undoneAt !== null);
  changeOrder(draft, order, changes, {
    event: minor > 0n ? "payment.refunded" : "payment.applied",
    facts: refundFacts(minor > 0n ? "refund" : "refund_undone", refund, earlier),
    kind: through.kind,
    counterpart: through.account,
    payment,
    refund,
  });
  return payment;
}

function destinationOf(draft: Draft, refund: Refund, minor: bigint): placing.Origin {
  if (isRecorded(refund))
    return { kind: "provisional_refund", account: placing.clearingAccount(draft, refund.account) };
  return { kind: minor > 0n ? "refund" : "refund_undone", account: placing.heldAt(draft, refund.account) };
}

function atLeastZero(minor: bigint): bigint {
  return minor < 0n ? 0n : minor;
}

/** Undoes refunds that only a person has told of, until `minor` of the payment is left. The provider's word wins. */
export function makeRoom(draft: Draft, payment: Payment, minor: bigint): Payment {
  if (placing.leftOf(payment) >= minor) return payment;
  const recorded = liveRefunds(draft, payment).find(isRecorded);
  if (!recorded) return payment;
  undoRefund(draft, payment, recorded);
  const detail = `A refund of ${describeMoney(placing.moneyOf(recorded))} was recorded, but the provider's own figures leave no room for it, so it was undone.`;
  openPaymentCase(draft, payment, "refund_exceeds_payment", detail);
  return makeRoom(draft, draft.latest(payment), minor);
}
