// The provider reports money in: it is a payment that we know, the receipt of a provisional one, or new.
import type { Draft } from "../draft.ts";
import { CLOCK_SKEW_MS } from "../expected.ts";
import { entryKey, entryKeysIn, keysOf, keysOfExpected, paymentKeysIn } from "../keys.ts";
import { describeMoney, sameMoney, smaller, type Money } from "../money.ts";
import { token } from "../needs.ts";
import type { Attempt, Key, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { paymentOf, succeed } from "./attempt-payment.ts";
import { confirm } from "./confirming.ts";
import { conflict, holdReport, onOtherOrder, otherMoney, type Evidence, type Finding } from "./finding.ts";
import { attach, findAttempt, match, matchAgain, paymentsByKeys } from "./matching.ts";
import { newPayment } from "./new-payment.ts";
import { countOnOrder } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { heldAt, moneyOf } from "./placing.ts";
import { bookPush } from "./pushes.ts";
import { reportedRefunds } from "./refund-money.ts";

export function decideReceived(draft: Draft, evidence: Evidence): Finding {
  const { account, report } = evidence;
  const attempt = findAttempt(draft, account, report);
  if (!draft.account(account).provesWithoutReceipt) return decideReceipt(draft, evidence, attempt);

  const { transactionId, providerRef } = report;
  if (!transactionId && providerRef && attempt) {
    const { payment, created } = bookPush(draft, attempt, providerRef);
    return { outcome: created ? "booked" : "duplicate", payment, arrived: tokensOfPayment(payment) };
  }
  const [placed] = transactionId
    ? paymentsByKeys(draft, account, [`transaction:${transactionId}`, entryKey(transactionId)])
    : [];
  const unlinked = { ...evidence, report: { ...report, providerRef: null } };
  if (attempt && placed && isElsewhere(placed, attempt)) {
    // The push was paid, so its order is too. A person must say which order the receipt belongs on.
    const { payment = placed, arrived = [] } = decideReceipt(draft, unlinked, undefined);
    const request = providerRef ?? attempt.providerRef;
    if (request) arrived.push(...tokensOfPayment(bookPush(draft, attempt, request).payment));
    return { ...onOtherOrder(draft, evidence, payment, attempt.orderReference), arrived };
  }
  // Here the receipt alone says which payment it is. A second receipt for one push is a second payment.
  const [requested] = transactionId && providerRef ? paymentsByKeys(draft, account, [`request:${providerRef}`]) : [];
  return decideReceipt(draft, requested ? unlinked : evidence, attempt);
}

function isElsewhere({ orderId, attemptId, provisional, expected }: Payment, attempt: Attempt): boolean {
  if (attemptId === attempt.id || expected?.attemptId === attempt.id) return false;
  return (orderId !== null && orderId !== attempt.orderId) || (!provisional && attemptId !== null);
}

function decideReceipt(draft: Draft, evidence: Evidence, attempt: Attempt | undefined): Finding {
  const { account, report } = evidence;
  const keys = paymentKeysIn(report);
  const [booked, second] = paymentsByKeys(draft, account, keys).filter(({ provisional }) => !provisional);
  if (second) return conflict(draft, evidence, `The ids in one ${evidence.source} belong to two payments.`, booked);
  const entered = paymentsByKeys(draft, account, entryKeysIn(report));
  const first = paymentOf(draft, attempt);
  const known = booked ?? (first && isOtherHalf(first, report) ? first : undefined);
  const expecting = rowsExpecting(draft, evidence, attempt);
  const money = moneyReported(evidence, attempt) ?? (known && moneyOf(known));
  if (!money) {
    if (expecting[0] && expecting[0].state !== "voided") return { outcome: "duplicate", payment: expecting[0] };
    const detail = "The provider confirmed a payment without its amount, and no attempt of ours gives it.";
    const tokens = [...keys, ...entryKeysIn(report)].map((key) => token.key(account, key));
    return holdReport(draft, evidence, "amount_unknown", detail, tokens);
  }
  const objection =
    (known && objectToKnown(draft, evidence, known, money, attempt, first)) ??
    expecting.map((row) => objectToConfirming(draft, evidence, row, money)).find(Boolean);
  if (objection) return objection;

  const receipt = withFee(
    known ? withMissingFields(known, report) : newReceipt(draft, evidence, money, attempt, entered[0]),
    report.fee,
  );
  if (known && receipt !== known) draft.put("payments", receipt);
  let payment = receipt;
  let finding: Finding | undefined;
  // Read again each time, since confirming one row can move another's expected receipt.
  const seen = new Set<string>();
  for (let [row] = expecting; row; row = rowsExpecting(draft, evidence, attempt).find(({ id }) => !seen.has(id))) {
    seen.add(row.id);
    if (row.orderReference !== null && (payment.orderReference ?? row.orderReference) !== row.orderReference)
      finding = onOtherOrder(draft, evidence, payment, row.orderReference);
    else payment = confirm(draft, row, payment, row.expected?.attemptId === attempt?.id);
  }
  payment = draft.isUnsaved(payment)
    ? place(draft, evidence, payment, entered[0])
    : placeAgain(draft, payment, attempt, known);
  if (attempt && payment.attemptId === attempt.id) succeed(draft, attempt, payment);
  if (!known && attempt && (payment.orderId ?? attempt.orderId) !== attempt.orderId)
    finding = onOtherOrder(draft, evidence, payment, attempt.orderReference);
  if (receipt.feeMinor !== (known?.feeMinor ?? null)) postFee(draft, payment, receipt);

  const [had, has] = [known ? tokensOfPayment(known) : [], tokensOfPayment(payment)];
  const outcome = !known && payment.id === receipt.id ? "booked" : "duplicate";
  return { ...finding, outcome, payment, arrived: has.every((each) => had.includes(each)) ? [] : has };
}

/** The rows whose expected receipt this report names. A person's placing comes first, then any other order. */
function rowsExpecting(draft: Draft, { account, report }: Evidence, attempt: Attempt | undefined): Payment[] {
  const entryKeys = entryKeysIn(report);
  const rows = [...paymentsByKeys(draft, account, entryKeys), paymentOf(draft, attempt)];
  const named = [...new Set(rows)].filter((row): row is Payment => {
    if (!row?.expected) return false;
    return (
      row.expected.attemptId === attempt?.id || keysOfExpected(row.expected).some((key) => entryKeys.includes(key))
    );
  });
  return named.sort((left, right) => Number(left.orderId === null) - Number(right.orderId === null));
}

/** One of the attempt's reports gave only the transaction's id, and the other gives only the request's. */
function isOtherHalf(first: Payment, report: Report): boolean {
  return (
    !first.expected && !first.provisional && (report.transactionId ? first.transactionId : first.providerRef) === null
  );
}

function moneyReported({ report, source }: Evidence, attempt: Attempt | undefined): Money | undefined {
  const money = report.money ?? (attempt && moneyOf(attempt));
  if (!money || source !== "lookup" || !attempt?.ceilingMinor) return money;
  return { minor: smaller(money.minor, attempt.ceilingMinor), currency: money.currency };
}

/** Two confirmed reports that disagree change nothing. */
function objectToKnown(
  draft: Draft,
  evidence: Evidence,
  known: Payment,
  money: Money,
  attempt: Attempt | undefined,
  first: Payment | undefined,
): Finding | undefined {
  const { account, report, source } = evidence;
  if (!sameMoney(money, moneyOf(known)))
    return otherMoney(draft, { ...evidence, report: { ...report, money } }, describeMoney(moneyOf(known)), known);
  const isNewId = report.transactionId && !keysOf(known).includes(`transaction:${report.transactionId}`);
  if (isNewId && known.transactionId !== null && !draft.account(account).spellsIdsDifferently) {
    const detail = `The ${source} gives this id to a payment that is booked as ${known.transactionId}.`;
    return conflict(draft, evidence, detail, known);
  }
  if (!attempt || !first || first.id === known.id || known.attemptId !== null || !isOtherHalf(first, report))
    return undefined;
  const detail = `The ${source} gives this payment to attempt ${attempt.id}, whose money is booked already under its other id.`;
  return conflict(draft, evidence, detail, known);
}

/** The provider's amount cannot replace one of which more has been refunded, or refunded in another currency. */
function objectToConfirming(draft: Draft, evidence: Evidence, row: Payment, money: Money): Finding | undefined {
  if (!row.provisional || row.refundedMinor === 0n) return undefined;
  if (money.currency === row.currency && reportedRefunds(draft, row) <= money.minor) return undefined;
  const detail = `The ${evidence.source} says ${describeMoney(money)}, which does not fit the refunds of the payment that is booked under this id. If they are wrong, undo them.`;
  return holdReport(draft, evidence, "conflict", detail, [token.key(row.account, `refund:${row.identity}`)]);
}

function newReceipt(draft: Draft, evidence: Evidence, money: Money, attempt?: Attempt, entered?: Payment): Payment {
  const keys = paymentKeysIn(evidence.report);
  const identity = draft.account(evidence.account).spellsIdsDifferently ? keys.at(-1) : keys[0];
  const payment = newPayment(draft, evidence, money, identity as Key, entered);
  if (!attempt) return payment;
  // A lookup can come hours after the money, which moved soon after the attempt began.
  const paidAt = payment.timeAssumed && evidence.source === "lookup" ? attempt.createdAt : payment.paidAt;
  return { ...payment, attemptId: attempt.id, paidAt };
}

/** `entered` has the id that a person typed. If it is another receipt's row by now, the person still named this one's order. */
function place(draft: Draft, evidence: Evidence, receipt: Payment, entered: Payment | undefined): Payment {
  const named = entered?.unassignments === 0 && receipt.attemptId === null && entered.orderReference;
  const order = named && requireOrder(draft, named);
  const isTyped = (id: string | null): boolean => id !== null && entryKeysIn(evidence.report).includes(entryKey(id));
  if (order && order.currency === receipt.currency && ![entered.transactionId, entered.providerRef].some(isTyped))
    return countOnOrder(draft, { ...receipt, pinned: true }, order);
  return match(draft, receipt, evidence.seenAt === undefined ? "after" : "by_time", evidence.history);
}

/** The payment was booked already, and the report may tell more of where it belongs. */
function placeAgain(
  draft: Draft,
  payment: Payment,
  attempt: Attempt | undefined,
  before: Payment | undefined,
): Payment {
  if (attempt && payment.attemptId === null) return attach(draft, payment, attempt);
  const learnt = (["reference", "providerRef", "attemptId", "paidAt"] as const).some(
    (field) => payment[field] !== before?.[field],
  );
  return learnt ? matchAgain(draft, payment, "by_time") : payment;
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
  // Money cannot have moved after we heard of it. A listing gives such a time to a row that has none.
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

function postFee(draft: Draft, { id: paymentId, account }: Payment, { feeMinor, feeCurrency }: Payment): void {
  const fee = { amountMinor: feeMinor ?? 0n, currency: feeCurrency ?? "" };
  draft.post({ kind: "fee", debit: "fees", credit: heldAt(draft, account), ...fee, paymentId, orderId: null });
}

export function tokensOfPayment(payment: Payment): string[] {
  const { account, attemptId } = payment;
  const tokens = keysOf(payment).map((key) => token.key(account, key));
  return attemptId === null ? tokens : [...tokens, token.id(attemptId)];
}
