import { digest } from "../digest.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { withExpected } from "../expected.ts";
import type { Money } from "../money.ts";
import { query } from "../row-queries.ts";
import type { ExpectedReceipt, Key, Payment } from "../records.ts";
import type { Evidence } from "./finding.ts";

/**
 * A payment that is not saved yet. `earlier` is a row that has had this identity, such as a voided entry. Event ids
 * come from the identity, so this payment needs one of its own, or the shop would skip its events as repeats.
 */
export function newPayment(work: UnitOfWork, evidence: Evidence, money: Money, key: Key, earlier?: Payment): Payment {
  const { account, report, source, seenAt = work.now } = evidence;
  const identity: Key = earlier ? `${key}/${digest(earlier.identity)}` : key;
  // This takes the new row's lock.
  work.one(query.paymentByKey(account, identity));
  return {
    id: work.newId("pay"),
    account,
    identity,
    transactionId: report.transactionId ?? null,
    providerRef: report.providerRef ?? null,
    moreKeys: null,
    amountMinor: money.minor,
    currency: money.currency,
    refundedMinor: 0n,
    feeMinor: null,
    feeCurrency: null,
    reference: report.reference ?? null,
    typed: report.typed ?? false,
    payerPhone: report.payer?.phone ?? null,
    payerName: report.payer?.name ?? null,
    payerEmail: report.payer?.email ?? null,
    state: "unmatched",
    orderId: null,
    orderReference: null,
    attemptId: null,
    waitingFor: null,
    provisional: false,
    expected: null,
    expectedFrom: null,
    expectedTo: null,
    pairedWith: null,
    pairedFrom: null,
    mergedInto: null,
    another: false,
    reviewAt: null,
    pinned: false,
    late: false,
    unassignments: 0,
    source,
    paidAt: report.occurredAt ?? seenAt,
    timeAssumed: !report.occurredAt,
    seenAt,
    createdAt: work.now,
  };
}

/** A provisional payment that is not saved yet. */
export function newProvisional(
  work: UnitOfWork,
  { account, currency }: Pick<Payment, "account" | "currency">,
  expected: ExpectedReceipt,
  earlier?: Payment,
): Payment {
  const { typedId, providerRef, attemptId, amounts } = expected;
  const evidence = { account, report: { kind: "received" }, source: typedId ? "operator" : "lookup" } as const;
  const money = { minor: BigInt(amounts[0] ?? 0), currency };
  const payment = newPayment(
    work,
    evidence,
    money,
    typedId ? `transaction:${typedId}` : `request:${providerRef}`,
    earlier,
  );
  // A lookup can come hours after the money, which moved soon after the attempt began.
  const attempt = attemptId === null || typedId ? undefined : work.one(query.attemptById(attemptId));
  return withExpected({ ...payment, provisional: true, paidAt: attempt?.createdAt ?? work.now }, expected);
}
