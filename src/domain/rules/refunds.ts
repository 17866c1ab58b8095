// Money back out of a payment. We record it; we never send it.
import type { Draft } from "../draft.ts";
import { paymentKeysIn } from "../keys.ts";
import { describeMoney, sameMoney } from "../money.ts";
import { need, token } from "../needs.ts";
import type { Key, Payment, Refund } from "../records.ts";
import type { Report } from "../report.ts";
import { alertSubject, subjectOf } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import { awaiting, caseTermsFor, conflict, holdReport, otherMoney, type Evidence, type Finding } from "./finding.ts";
import { paymentsByKeys } from "./matching.ts";
import { changeOrder, owedOf, refundFacts, requireOrder } from "./order-money.ts";
import { heldAt, leftOf, moneyOf, openUnmatchedCase, unmatchedSubject } from "./placing.ts";
import { doubtReversal, isContested, paymentReversed } from "./reversals.ts";

/** A refund's own id is its key. Where the provider only refunds in full, the payment's will do. */
export function refundKey(report: Report, payment: Payment | undefined): Key | null {
  if (report.inFull) return payment ? `refund:${payment.identity}` : null;
  return report.transactionId ? `refund:${report.transactionId}` : null;
}

/** Any refund of the payment ends the wait of a statement that told of one without its id. */
export function refundedToken({ account, identity }: Payment): string {
  return token.key(account, `refund:${identity}`);
}

export function decideRefund(draft: Draft, evidence: Evidence): Finding {
  const { account, report } = evidence;
  const keys = paymentKeysIn(report);
  const [payment, another] = paymentsByKeys(draft, account, keys);
  if (another) return conflict(draft, evidence, "The refund names two payments.", payment);

  const key = refundKey(report, payment);
  const known =
    key && (draft.one(need.refundByKey(account, key)) ?? (payment && underOtherKey(draft, payment, report)));
  if (known) {
    if (payment && payment.id !== known.paymentId && !isContested(draft, payment)) {
      return conflict(draft, evidence, "This refund is booked against another payment.", payment);
    }
    const ids = [known.transactionId, report.transactionId];
    if (known.undoneAt !== null && ids.every(Boolean) && ids[0] !== ids[1]) {
      return conflict(draft, evidence, "The payment was refunded again, after its first refund was undone.", payment);
    }
    if (!report.money || sameMoney(report.money, moneyOf(known))) return { outcome: "duplicate", payment };
    return otherMoney(draft, evidence, describeMoney(moneyOf(known)), payment);
  }
  const target = paymentReversed(draft, evidence, payment);
  if (target.payment && key) return bookRefund(draft, evidence, target.payment, key);
  const tokens = [...keys, ...target.awaited, ...(key ? [key] : [])].map((waited) => token.key(account, waited));
  const detail = `Money went back out, but ${keys.length > 0 ? "its payment is not booked" : "nothing says of which payment"}.`;
  const misled = payment && target.awaited.length > 0 ? " A wrong guess gave its receipt to another." : "";
  return holdReport(draft, evidence, "refund_without_payment", detail + misled, tokens);
}

function bookRefund(draft: Draft, evidence: Evidence, payment: Payment, key: Key): Finding {
  const { account, report, source } = evidence;
  const money = report.money ?? moneyOf(payment);
  if (money.currency !== payment.currency)
    return otherMoney(draft, evidence, `a payment in ${payment.currency}`, payment);
  const transactionId = report.transactionId ?? null;
  const arrived = [
    token.key(account, key),
    refundedToken(payment),
    ...paymentKeysIn(report).map((named) => token.key(account, named)),
  ];
  const recorded = draft
    .all(need.refundsOfPayment(payment.id))
    .find((refund) => refund.key === null && refund.undoneAt === null && refund.amountMinor === money.minor);
  if (recorded) {
    draft.put("refunds", { ...recorded, key, transactionId });
    return { outcome: "duplicate", payment, arrived };
  }
  if (money.minor > leftOf(payment)) {
    const left = describeMoney({ minor: leftOf(payment), currency: payment.currency });
    const terms = caseTermsFor(
      draft,
      "refund_exceeds_payment",
      evidence,
      `A refund of ${describeMoney(money)} is more than the ${left} left of its payment.`,
    );
    return awaiting(
      "conflict",
      openCase(draft, { ...terms, paymentId: payment.id, orderReference: payment.orderReference }),
      payment,
    );
  }
  const refundedAt = report.occurredAt ?? evidence.seenAt ?? draft.now;
  closeCase(draft, subjectOf(draft, "refund_exceeds_payment", account, report), "It has been booked since.");
  const terms = { key, transactionId, idempotencyKey: null, amountMinor: money.minor, source, refundedAt };
  const refunded = addRefund(draft, payment, terms).payment;
  doubtReversal(draft, evidence, refunded);
  return { outcome: "booked", payment: refunded, arrived };
}

/** A whole refund has its payment's key where the provider tells of it, and its own where a person or a file does. */
function underOtherKey(draft: Draft, payment: Payment, { transactionId, inFull }: Report): Refund | undefined {
  return draft.all(need.refundsOfPayment(payment.id)).find((refund) => {
    if (refund.transactionId === null) return false;
    const isWhole = refund.undoneAt === null && refund.amountMinor === payment.amountMinor;
    return refund.transactionId === transactionId || (inFull && isWhole);
  });
}

type RefundTerms = Pick<Refund, "key" | "transactionId" | "idempotencyKey" | "amountMinor" | "source" | "refundedAt">;

export function addRefund(draft: Draft, payment: Payment, terms: RefundTerms): { payment: Payment; refund: Refund } {
  const { id: paymentId, account, currency } = payment;
  const id = draft.newId("ref");
  const refund = draft.put("refunds", {
    ...terms,
    id,
    account,
    paymentId,
    currency,
    undoneAt: null,
    createdAt: draft.now,
  });
  return { refund, payment: takeBack(draft, payment, refund, refund.amountMinor) };
}

export function undoRefund(draft: Draft, payment: Payment, refund: Refund): Refund {
  const restored = takeBack(draft, payment, refund, -refund.amountMinor);
  if (restored.state === "unmatched") openUnmatchedCase(draft, restored, "refund_undone");
  if (refund.transactionId !== null) {
    const subject = alertSubject(draft, refund.account, { about: "refund_undone", id: refund.transactionId });
    closeCase(draft, subject, "The refund was posted back.");
  }
  return draft.put("refunds", { ...refund, undoneAt: draft.now });
}

/** Takes `minor` out of the payment, or if it is negative puts it back. */
function takeBack(draft: Draft, before: Payment, refund: Refund, minor: bigint): Payment {
  const payment = draft.put("payments", { ...before, refundedMinor: before.refundedMinor + minor });
  const kind = minor > 0n ? "refund" : "refund_undone";
  const provider = heldAt(draft, payment.account);
  if (payment.orderReference === null) {
    const debit = payment.state === "other" ? "other" : "unmatched";
    draft.post({
      kind,
      debit,
      credit: provider,
      amountMinor: minor,
      currency: payment.currency,
      paymentId: payment.id,
      orderId: null,
    });
    if (leftOf(payment) === 0n) closeCase(draft, unmatchedSubject(draft, payment), "The payment was refunded.");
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
    facts: refundFacts(kind, refund, earlier),
    kind,
    counterpart: provider,
    payment,
    refund,
  });
  return payment;
}

function atLeastZero(minor: bigint): bigint {
  return minor < 0n ? 0n : minor;
}
