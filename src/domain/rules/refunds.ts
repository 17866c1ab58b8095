// The provider reports a refund: it is one that we know, one that a person recorded, or new.
import type { UnitOfWork } from "../unit-of-work.ts";
import { entryKeysIn, paymentKeysIn, refundEntryKey } from "../keys.ts";
import { describeMoney, sameMoney, smaller, type Money } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
import type { Key, Payment, Refund } from "../records.ts";
import type { Report } from "../report.ts";
import { subjectOf } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import {
  findingWithCase,
  caseTermsFor,
  conflict,
  holdReport,
  amountConflict,
  type Evidence,
  type Finding,
} from "./finding.ts";
import { paymentNamed, requirePayment } from "./matching.ts";
import { clearingAccount, providerLedgerAccount, netAmount, moneyOf, postWithoutOrder } from "./allocation.ts";
import {
  addRefund,
  isRecorded,
  liveRefunds,
  undoRecordedRefundsToFit,
  reportedRefunds,
  undoRefund,
} from "./refund-money.ts";

/** A refund's own id is its key. Where the provider only refunds in full, the payment's will do. */
export function refundKey(report: Report, payment: Payment | undefined): Key | null {
  // A refund of the whole price and the payer's fee is keyed likewise, since its callback may have no id.
  const withFee = payment && mayIncludeFee(report, payment) && report.money.minor > payment.amountMinor;
  if (report.inFull || withFee) return payment ? `refund:${payment.identity}` : null;
  return report.transactionId ? `refund:${report.transactionId}` : null;
}

function mayIncludeFee(report: Report, payment: Payment): report is Report & { money: Money } {
  // If the merchant was charged the fee, the payer was not.
  const payerBoreFee = !payment.provisional && payment.feeMinor === null;
  return report.mayIncludePayerFee === true && payerBoreFee && report.money?.currency === payment.currency;
}

/** The refund, cut to what the provider's other refunds leave of the payment. The rest is the payer's fee. */
function withoutPayerFee(work: UnitOfWork, report: Report, payment: Payment | undefined): Report {
  if (!payment || !mayIncludeFee(report, payment)) return report;
  const own = liveRefunds(work, payment).find(
    (each) => !isRecorded(each) && each.transactionId === report.transactionId,
  );
  const left = payment.amountMinor - reportedRefunds(work, payment) + (own?.amountMinor ?? 0n);
  return { ...report, money: { ...report.money, minor: smaller(report.money.minor, left) } };
}

/** What a hold waits under if any refund of this payment will do. */
export function anyRefundLockKey({ account, identity }: Payment): string {
  return lockKey.key(account, `refund:${identity}`);
}

export function decideRefund(work: UnitOfWork, evidence: Evidence): Finding {
  const { account, report } = evidence;
  const keys = paymentKeysIn(report);
  const [named, another] = paymentNamed(work, account, report);
  if (another) return conflict(work, evidence, "The refund names two payments.", named);
  const entryKey = report.transactionId ? refundEntryKey(report.transactionId) : null;
  const typed = entryKey && work.one(query.refundByKey(account, entryKey));
  const recorded = typed && isRecorded(typed) && typed.undoneAt === null ? typed : undefined;
  const recordedOn = recorded && requirePayment(work, recorded.paymentId);
  const payment = named ?? (keys.length === 0 ? recordedOn : undefined);

  const key = refundKey(report, payment);
  const counted = withoutPayerFee(work, report, payment);
  const known =
    key && (work.one(query.refundByKey(account, key)) ?? (payment && sameRefundUnderOtherKey(work, payment, report)));
  if (known) {
    if (payment && payment.id !== known.paymentId) {
      return conflict(work, evidence, "This refund is booked against another payment.", payment);
    }
    const ids = [known.transactionId, report.transactionId];
    if (known.undoneAt !== null && ids.every(Boolean) && ids[0] !== ids[1]) {
      return conflict(work, evidence, "The payment was refunded again, after its first refund was undone.", payment);
    }
    if (!counted.money || sameMoney(counted.money, moneyOf(known))) return { outcome: "duplicate", payment };
    return amountConflict(work, evidence, describeMoney(moneyOf(known)), payment);
  }
  // Only the payer's fee went back, and that was never counted.
  if (counted.money?.minor === 0n) return { outcome: "duplicate", payment };
  // A provisional payment's amount may be wrong, so a refund that depends on it waits for the receipt.
  const mustWait = payment?.provisional && !(report.money && report.money.minor <= payment.amountMinor);
  if (payment && key && !mustWait) {
    const finding = bookRefund(
      work,
      { ...evidence, report: counted },
      payment,
      key,
      recorded?.paymentId === payment.id ? recorded : undefined,
    );
    if (!recordedOn || recordedOn.id === payment.id || recordedOn.provisional) return finding;
    const detail =
      "A person recorded this refund against another payment. Undo that record, unless the two payments are one.";
    return { ...conflict(work, evidence, detail, recordedOn), ...finding };
  }
  const awaited = [...keys, ...entryKeysIn(report), key ?? [], entryKey ?? []].flat();
  const detail = `Money went back out, but ${keys.length > 0 ? "the provider has not reported its payment" : "nothing says of which payment"}.`;
  return holdReport(
    work,
    evidence,
    "refund_without_payment",
    detail,
    awaited.map((each) => lockKey.key(account, each)),
  );
}

/** `typed` is the refund that a person recorded on this payment, under the id that the provider now gives. */
function bookRefund(
  work: UnitOfWork,
  evidence: Evidence,
  given: Payment,
  key: Key,
  typed: Refund | undefined,
): Finding {
  const { account, report, source } = evidence;
  const money = report.money ?? moneyOf(given);
  if (money.currency !== given.currency) return amountConflict(work, evidence, `a payment in ${given.currency}`, given);
  const transactionId = report.transactionId ?? null;
  const arrived = [
    lockKey.key(account, key),
    anyRefundLockKey(given),
    ...(report.mayIncludePayerFee ? [lockKey.key(account, `refund:${transactionId}`)] : []),
    ...paymentKeysIn(report).map((named) => lockKey.key(account, named)),
  ];
  // The provider's amount wins.
  if (typed && typed.amountMinor !== money.minor) undoRefund(work, given, typed);
  let payment = work.latest(given);
  const alike = liveRefunds(work, payment).filter((refund) => isRecorded(refund) && refund.amountMinor === money.minor);
  const recorded = alike.find(({ id }) => id === typed?.id) ?? alike[0];
  if (recorded) {
    work.put("refunds", { ...recorded, key, transactionId });
    postWithoutOrder(
      work,
      payment,
      "refund",
      clearingAccount(work, account),
      providerLedgerAccount(work, account),
      money.minor,
    );
    return { outcome: "duplicate", payment, arrived };
  }
  if (money.minor <= payment.amountMinor - reportedRefunds(work, payment))
    payment = undoRecordedRefundsToFit(work, payment, money.minor);
  if (money.minor > netAmount(payment)) {
    const left = describeMoney({ minor: netAmount(payment), currency: payment.currency });
    const terms = caseTermsFor(
      work,
      "refund_exceeds_payment",
      evidence,
      `A refund of ${describeMoney(money)} is more than the ${left} left of its payment.`,
    );
    return findingWithCase(
      "conflict",
      openCase(work, { ...terms, paymentId: payment.id, orderReference: payment.orderReference }),
      payment,
    );
  }
  const refundedAt = report.occurredAt ?? evidence.seenAt ?? work.now;
  closeCase(work, subjectOf(work, "refund_exceeds_payment", account, report), "It has been booked since.");
  const terms = {
    key,
    entryKey: null,
    transactionId,
    idempotencyKey: null,
    amountMinor: money.minor,
    source,
    refundedAt,
  };
  return { outcome: "booked", payment: addRefund(work, payment, terms).payment, arrived };
}

/** A callback keys a full refund by its payment, and a statement by the refund's own id. This finds either. */
function sameRefundUnderOtherKey(
  work: UnitOfWork,
  payment: Payment,
  { transactionId, inFull }: Report,
): Refund | undefined {
  return work.all(query.refundsOfPayment(payment.id)).find((refund) => {
    if (isRecorded(refund)) return false;
    const isWhole = refund.undoneAt === null && refund.amountMinor === payment.amountMinor;
    return (refund.transactionId !== null && refund.transactionId === transactionId) || (inFull && isWhole);
  });
}
