// The result of deciding a report, and the two results that book nothing: a conflict and a hold.
import type { UnitOfWork } from "../unit-of-work.ts";
import { describeMoney } from "../money.ts";
import type { Case, CaseKind, JsonObject, Outcome, Payment } from "../records.ts";
import type { Report, Source } from "../report.ts";
import { storeReport } from "../stored-report.ts";
import { subjectOf } from "../subjects.ts";
import { openCase, type CaseTerms } from "./cases.ts";
import { addHold } from "./holds.ts";

/** A report, with who made it and when. */
export interface Evidence {
  account: string;
  report: Report;
  source: Source;
  /** When we first heard of the money, if that is not now. Money can pay an order that is created soon after this. */
  seenAt?: number | undefined;
  /** The money is from before the account's `since`, so the shop has dealt with it already. */
  history?: boolean | undefined;
}

export interface Finding {
  outcome: Outcome;
  payment?: Payment | undefined;
  orderId?: string | null;
  /** The open case or the hint that its notice now waits on. */
  subject?: string | undefined;
  detail?: string;
  /** The lock keys of what was booked. Holds that wait under them are retried. */
  arrived?: string[];
}

export function conflict(work: UnitOfWork, evidence: Evidence, detail: string, payment?: Payment): Finding {
  const terms = caseTermsFor(work, "conflict", evidence, detail);
  return findingWithCase(
    "conflict",
    openCase(work, { ...terms, paymentId: payment?.id, orderReference: payment?.orderReference }),
    payment,
  );
}

/** The payment is on one order, and the report says that it was made for another. */
export function otherOrderConflict(work: UnitOfWork, evidence: Evidence, payment: Payment, meantFor: string): Finding {
  const detail = `The payment is on ${payment.orderReference === null ? "no order" : `order ${payment.orderReference}`}, but it was made for order ${meantFor}.`;
  const { facts, ...terms } = caseTermsFor(work, "conflict", evidence, detail);
  const orders = [payment.orderReference ?? [], meantFor].flat();
  const about = { paymentId: payment.id, orderReference: payment.orderReference, facts: { ...facts, orders } };
  return findingWithCase("conflict", openCase(work, { ...terms, ...about }), payment);
}

export function amountConflict(work: UnitOfWork, evidence: Evidence, booked: string, payment?: Payment): Finding {
  const { money } = evidence.report;
  const said = money ? describeMoney(money) : "another amount";
  return conflict(
    work,
    evidence,
    `The ${evidence.source} says ${said}, but ${booked} is booked under this id.`,
    payment,
  );
}

/** Keeps a proven report that cannot be booked yet, until a row with one of these lock keys is booked. */
export function holdReport(
  work: UnitOfWork,
  evidence: Evidence,
  kind: CaseKind,
  detail: string,
  lockKeys: string[],
): Finding {
  const { account, report, source, seenAt = work.now, history } = evidence;
  const subject = subjectOf(work, "held", account, report);
  addHold(work, {
    subject,
    account,
    tokens: lockKeys,
    content: { type: "report", report: storeReport(report), source, seenAt, history },
  });
  return findingWithCase("held", openCase(work, { ...caseTermsFor(work, kind, evidence, detail), subject }));
}

export function caseTermsFor(
  work: UnitOfWork,
  kind: CaseKind,
  { account, report, source }: Evidence,
  detail: string,
): CaseTerms {
  const facts: JsonObject = {
    source,
    reported: report.kind,
    reference: report.reference ?? null,
    providerRef: report.providerRef ?? null,
    originalTransactionId: report.originalTransactionId ?? null,
  };
  const transactionId = report.transactionId ?? report.originalTransactionId;
  return {
    subject: subjectOf(work, kind, account, report),
    kind,
    detail,
    account,
    transactionId,
    money: report.money,
    facts,
  };
}

export function findingWithCase(outcome: Outcome, found: Case, payment?: Payment): Finding {
  return { outcome, payment, subject: found.state === "open" ? found.subject : undefined, detail: found.detail };
}
