// The provider reports money in: it is a payment that we know, the receipt of a provisional one, or new.
import type { UnitOfWork } from "../unit-of-work.ts";
import { attemptCodeIn } from "../attempt-code.ts";
import { CLOCK_SKEW_MS } from "../expected.ts";
import { entryKey, entryKeysIn, keysOf, keysOfExpected, paymentKeysIn } from "../keys.ts";
import { describeMoney, sameMoney, smaller, type Money } from "../money.ts";
import { lockKey } from "../row-queries.ts";
import type { Attempt, Key, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { paymentOf, markSucceeded } from "./attempt-payment.ts";
import { confirm } from "./confirming.ts";
import { conflict, holdReport, otherOrderConflict, amountConflict, type Evidence, type Finding } from "./finding.ts";
import { attach, findAttempt, match, matchAgain, paymentsByKeys } from "./matching.ts";
import { newPayment } from "./new-payment.ts";
import { countOnOrder } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { providerLedgerAccount, moneyOf } from "./allocation.ts";
import { bookPush } from "./pushes.ts";
import { reportedRefunds } from "./refund-money.ts";

export function decideReceived(work: UnitOfWork, evidence: Evidence): Finding {
  const { account, report } = evidence;
  const attempt = findAttempt(work, account, report);
  if (!work.account(account).provesWithoutReceipt) return decideReceipt(work, evidence, attempt);

  // M-Pesa's lookup says that a push was paid, but gives no receipt.
  const { transactionId, providerRef } = report;
  if (!transactionId && providerRef && attempt) {
    const { payment, created } = bookPush(work, attempt, providerRef);
    return { outcome: created ? "booked" : "duplicate", payment, arrived: lockKeysOfPayment(payment) };
  }
  const [byReceiptId] = transactionId
    ? paymentsByKeys(work, account, [`transaction:${transactionId}`, entryKey(transactionId)])
    : [];
  const withoutPushId = { ...evidence, report: { ...report, providerRef: null } };
  if (attempt && byReceiptId && isElsewhere(byReceiptId, attempt)) {
    // The receipt is on another order. The push still pays its own, and a person decides where the receipt belongs.
    const { payment = byReceiptId, arrived = [] } = decideReceipt(work, withoutPushId, undefined);
    const request = providerRef ?? attempt.providerRef;
    if (request) arrived.push(...lockKeysOfPayment(bookPush(work, attempt, request).payment));
    return { ...otherOrderConflict(work, evidence, payment, attempt.orderReference), arrived };
  }
  // If another row has the push's id, the id is left out, so that a second receipt for one push is a second payment.
  const [requested] = transactionId && providerRef ? paymentsByKeys(work, account, [`request:${providerRef}`]) : [];
  return decideReceipt(work, requested ? withoutPushId : evidence, attempt);
}

/** Whether the payment is on another order than the attempt's, or is another attempt's receipt. */
function isElsewhere({ orderId, attemptId, provisional, expected }: Payment, attempt: Attempt): boolean {
  if (attemptId === attempt.id || expected?.attemptId === attempt.id) return false;
  return (orderId !== null && orderId !== attempt.orderId) || (!provisional && attemptId !== null);
}

function decideReceipt(work: UnitOfWork, evidence: Evidence, attempt: Attempt | undefined): Finding {
  const { account, report } = evidence;
  const keys = paymentKeysIn(report);
  const [booked, second] = paymentsByKeys(work, account, keys).filter(({ provisional }) => !provisional);
  if (second) return conflict(work, evidence, `The ids in one ${evidence.source} belong to two payments.`, booked);
  const entered = paymentsByKeys(work, account, entryKeysIn(report));
  const first = paymentOf(work, attempt);
  const known = booked ?? (first && givesMissingId(first, report) ? first : undefined);
  const expecting = rowsExpecting(work, evidence, attempt);
  const money = moneyReported(evidence, attempt) ?? (known && moneyOf(known));
  if (!money) {
    if (expecting[0] && expecting[0].state !== "voided") return { outcome: "duplicate", payment: expecting[0] };
    const detail = "The provider confirmed a payment without its amount, and no attempt of ours gives it.";
    const lockKeys = [...keys, ...entryKeysIn(report)].map((key) => lockKey.key(account, key));
    return holdReport(work, evidence, "amount_unknown", detail, lockKeys);
  }
  const objection =
    (known && conflictWithKnown(work, evidence, known, money, attempt, first)) ??
    expecting.map((row) => holdIfRefundsDisagree(work, evidence, row, money)).find(Boolean);
  if (objection) return objection;

  const receipt = withFee(
    known ? withMissingFields(known, report) : newReceipt(work, evidence, money, attempt, entered[0]),
    report.fee,
  );
  if (known && receipt !== known) work.put("payments", receipt);
  let payment = receipt;
  let finding: Finding | undefined;
  // Read again each time, since confirming one row can move another's expected receipt.
  const seen = new Set<string>();
  for (let [row] = expecting; row; row = rowsExpecting(work, evidence, attempt).find(({ id }) => !seen.has(id))) {
    seen.add(row.id);
    if (row.orderReference !== null && (payment.orderReference ?? row.orderReference) !== row.orderReference)
      finding = otherOrderConflict(work, evidence, payment, row.orderReference);
    else payment = confirm(work, row, payment, row.expected?.attemptId === attempt?.id);
  }
  payment = work.isUnsaved(payment)
    ? allocateNew(work, evidence, payment, entered[0])
    : allocateAgain(work, payment, attempt, known);
  if (attempt && payment.attemptId === attempt.id) markSucceeded(work, attempt, payment);
  if (!known && attempt && (payment.orderId ?? attempt.orderId) !== attempt.orderId)
    finding = otherOrderConflict(work, evidence, payment, attempt.orderReference);
  if (receipt.feeMinor !== (known?.feeMinor ?? null)) postFee(work, payment, receipt);

  const [had, has] = [known ? lockKeysOfPayment(known) : [], lockKeysOfPayment(payment)];
  const outcome = !known && payment.id === receipt.id ? "booked" : "duplicate";
  return { ...finding, outcome, payment, arrived: has.every((each) => had.includes(each)) ? [] : has };
}

/** The rows that expect this very receipt, by a typed id or by their attempt. Those on an order come first. */
function rowsExpecting(work: UnitOfWork, { account, report }: Evidence, attempt: Attempt | undefined): Payment[] {
  const entryKeys = entryKeysIn(report);
  const rows = [...paymentsByKeys(work, account, entryKeys), paymentOf(work, attempt)];
  const named = [...new Set(rows)].filter((row): row is Payment => {
    if (!row?.expected) return false;
    // A proven push has a known amount, so its code with another amount was typed for a second payment.
    const otherAmount = !row.expected.amounts.includes(Number(report.money?.minor));
    if (row.expected.providerRef !== null && otherAmount && attemptCodeIn(report.reference)) return false;
    return (
      row.expected.attemptId === attempt?.id || keysOfExpected(row.expected).some((key) => entryKeys.includes(key))
    );
  });
  return named.sort((left, right) => Number(left.orderId === null) - Number(right.orderId === null));
}

/** Whether the attempt's payment has only one of its two ids, and this report gives the other. */
function givesMissingId(first: Payment, report: Report): boolean {
  return (
    !first.expected && !first.provisional && (report.transactionId ? first.transactionId : first.providerRef) === null
  );
}

function moneyReported({ report, source }: Evidence, attempt: Attempt | undefined): Money | undefined {
  const money = report.money ?? (attempt && moneyOf(attempt));
  if (!money || source !== "lookup" || !attempt?.ceilingMinor) return money;
  return { minor: smaller(money.minor, attempt.ceilingMinor), currency: money.currency };
}

/** A conflict, if the report contradicts the confirmed payment that it names. Nothing then changes. */
function conflictWithKnown(
  work: UnitOfWork,
  evidence: Evidence,
  known: Payment,
  money: Money,
  attempt: Attempt | undefined,
  first: Payment | undefined,
): Finding | undefined {
  const { account, report, source } = evidence;
  if (!sameMoney(money, moneyOf(known)))
    return amountConflict(work, { ...evidence, report: { ...report, money } }, describeMoney(moneyOf(known)), known);
  const isNewId = report.transactionId && !keysOf(known).includes(`transaction:${report.transactionId}`);
  if (isNewId && known.transactionId !== null && !work.account(account).spellsIdsDifferently) {
    const detail = `The ${source} gives this id to a payment that is booked as ${known.transactionId}.`;
    return conflict(work, evidence, detail, known);
  }
  if (!attempt || !first || first.id === known.id || known.attemptId !== null || !givesMissingId(first, report))
    return undefined;
  const detail = `The ${source} gives this payment to attempt ${attempt.id}, whose money is booked already under its other id.`;
  return conflict(work, evidence, detail, known);
}

/** Holds a receipt whose amount or currency does not fit the refunds of the provisional payment that it confirms. */
function holdIfRefundsDisagree(work: UnitOfWork, evidence: Evidence, row: Payment, money: Money): Finding | undefined {
  if (!row.provisional || row.refundedMinor === 0n) return undefined;
  if (money.currency === row.currency && reportedRefunds(work, row) <= money.minor) return undefined;
  const detail = `The ${evidence.source} says ${describeMoney(money)}, which does not fit the refunds of the payment that is booked under this id. If they are wrong, undo them.`;
  return holdReport(work, evidence, "conflict", detail, [lockKey.key(row.account, `refund:${row.identity}`)]);
}

function newReceipt(work: UnitOfWork, evidence: Evidence, money: Money, attempt?: Attempt, entered?: Payment): Payment {
  const keys = paymentKeysIn(evidence.report);
  const identity = work.account(evidence.account).spellsIdsDifferently ? keys.at(-1) : keys[0];
  const payment = newPayment(work, evidence, money, identity as Key, entered);
  if (!attempt) return payment;
  // A lookup can come hours after the money, which moved soon after the attempt began.
  const paidAt = payment.timeAssumed && evidence.source === "lookup" ? attempt.createdAt : payment.paidAt;
  return { ...payment, attemptId: attempt.id, paidAt };
}

/**
 * If a person booked this id on an order, and that entry was since confirmed by another receipt, this one goes to that
 * order too.
 */
function allocateNew(work: UnitOfWork, evidence: Evidence, receipt: Payment, entered: Payment | undefined): Payment {
  const named = entered?.unassignments === 0 && receipt.attemptId === null && entered.orderReference;
  const order = named && requireOrder(work, named);
  const isTyped = (id: string | null): boolean => id !== null && entryKeysIn(evidence.report).includes(entryKey(id));
  if (order && order.currency === receipt.currency && ![entered.transactionId, entered.providerRef].some(isTyped))
    return countOnOrder(work, { ...receipt, pinned: true }, order);
  return match(work, receipt, evidence.seenAt === undefined ? "after" : "by_time", evidence.history);
}

/** The payment was booked already, and the report may tell more of where it belongs. */
function allocateAgain(
  work: UnitOfWork,
  payment: Payment,
  attempt: Attempt | undefined,
  before: Payment | undefined,
): Payment {
  if (attempt && payment.attemptId === null) return attach(work, payment, attempt);
  const learnt = (["reference", "providerRef", "attemptId", "paidAt"] as const).some(
    (field) => payment[field] !== before?.[field],
  );
  return learnt ? matchAgain(work, payment, "by_time") : payment;
}

/** The same object if the report adds nothing. */
function withMissingFields(known: Payment, report: Report): Payment {
  const gains: Partial<Payment> = {};
  if (known.transactionId === null && report.transactionId) gains.transactionId = report.transactionId;
  if (known.providerRef === null && report.providerRef) gains.providerRef = report.providerRef;
  if (known.reference === null && report.reference) {
    gains.reference = report.reference;
    gains.typed = report.typed ?? false;
  }
  if (known.payerPhone === null && report.payer?.phone) gains.payerPhone = report.payer.phone;
  if (known.payerName === null && report.payer?.name) gains.payerName = report.payer.name;
  if (known.payerEmail === null && report.payer?.email) gains.payerEmail = report.payer.email;
  // Money cannot have moved after we first heard of it. Some listings give such a time to a row that has none.
  if (known.timeAssumed && report.occurredAt && report.occurredAt <= known.seenAt + CLOCK_SKEW_MS) {
    gains.paidAt = report.occurredAt;
    gains.timeAssumed = false;
  }
  const payment = Object.keys(gains).length > 0 ? { ...known, ...gains } : known;
  const more = paymentKeysIn(report).filter((key) => !keysOf(payment).includes(key));
  return more.length > 0 ? { ...payment, moreKeys: [...(known.moreKeys ?? []), ...more] } : payment;
}

function withFee(payment: Payment, fee: Money | null | undefined): Payment {
  if (payment.feeMinor !== null || !fee || fee.minor <= 0n) return payment;
  return { ...payment, feeMinor: fee.minor, feeCurrency: fee.currency };
}

function postFee(work: UnitOfWork, { id: paymentId, account }: Payment, { feeMinor, feeCurrency }: Payment): void {
  const fee = { amountMinor: feeMinor ?? 0n, currency: feeCurrency ?? "" };
  work.post({
    kind: "fee",
    debit: "fees",
    credit: providerLedgerAccount(work, account),
    ...fee,
    paymentId,
    orderId: null,
  });
}

export function lockKeysOfPayment(payment: Payment): string[] {
  const { account, attemptId } = payment;
  const lockKeys = keysOf(payment).map((key) => lockKey.key(account, key));
  return attemptId === null ? lockKeys : [...lockKeys, lockKey.id(attemptId)];
}
