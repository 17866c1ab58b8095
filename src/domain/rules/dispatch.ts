// Sends each report or alert to its rule, and then retries the holds that were waiting for it.
import type { UnitOfWork } from "../unit-of-work.ts";
import { paymentKeysIn } from "../keys.ts";
import { query, lockKey } from "../row-queries.ts";
import type { Hold } from "../records.ts";
import type { Alert, Reading, Report, Source } from "../report.ts";
import { restoreReport } from "../stored-report.ts";
import { alertSubject } from "../subjects.ts";
import { clip, MAX_ID_LENGTH } from "../text.ts";
import { failAttempt } from "./attempt-failure.ts";
import { closeCase, openCase } from "./cases.ts";
import { closeCaseOn, dropHold } from "./holds.ts";
import { findingWithCase, caseTermsFor, type Evidence, type Finding } from "./finding.ts";
import { confirmHint, decideHint, isEnteredByHand } from "./hints.ts";
import { findAttempt, paymentNamed } from "./matching.ts";
import { decideReceived } from "./received.ts";
import { decideRefund } from "./refunds.ts";

export interface ReportContext {
  account: string;
  source: Source;
  seenAt?: number | undefined;
  history?: boolean | undefined;
  /** Why it is only a hint. Unset if it is proven. */
  doubt?: string | undefined;
}

export function decideReading(
  work: UnitOfWork,
  { account, source, seenAt, history, doubt }: ReportContext,
  reading: Reading,
): Finding {
  const otherMode = reading.mode ? reading.mode !== work.context.mode : false;
  if (reading.kind === "alert") return otherMode ? { outcome: "ignored" } : decideAlert(work, account, reading);

  const report = clipReport(reading);
  const evidence = { account, report, source, seenAt, history };
  const movesMoney = report.kind === "received" || report.kind === "refunded";
  if (otherMode) {
    if (!movesMoney) return { outcome: "ignored" };
    const detail = `A ${source} told of ${report.mode} money, but these books are ${work.context.mode}. Nothing was booked.`;
    return findingWithCase("wrong_mode", openCase(work, caseTermsFor(work, "wrong_mode", evidence, detail)));
  }
  const fault = whyUnreadable(report, doubt === undefined);
  // A callback with no id may be new money even if it looks like an earlier one, so it reopens a resolved case.
  const reopen = source === "callback" && !report.transactionId;
  if (fault) {
    const terms = caseTermsFor(work, "unreadable", evidence, `A ${source} ${fault}.`);
    return findingWithCase("unreadable", openCase(work, { ...terms, reopen }));
  }
  if (doubt !== undefined) return decideHint(work, account, report, doubt);
  if (report.kind === "refunded" && !report.inFull && !report.transactionId) {
    return decideHint(work, account, report, "The refund came with no id of its own.", reopen);
  }
  return decideProven(work, evidence);
}

function decideProven(work: UnitOfWork, evidence: Evidence): Finding {
  const { account, report } = evidence;
  if (report.kind === "failed" || report.kind === "pending") {
    const attempt = findAttempt(work, account, report);
    if (!attempt) return { outcome: "ignored" };
    const failure = { code: "payment_failed", reason: report.reason ?? "The payment failed." } as const;
    if (report.kind === "failed") failAttempt(work, attempt, failure, report.retryable);
    return { outcome: report.kind, orderId: attempt.orderId };
  }
  const finding = report.kind === "received" ? decideReceived(work, evidence) : decideRefund(work, evidence);
  retryHolds(work, finding.arrived ?? []);
  return finding;
}

/** Decides again each hold that waits under one of these lock keys, and drops those that are finished. */
export function retryHolds(
  work: UnitOfWork,
  lockKeys: string[],
  { attemptArrived = false, reportsOnly = false } = {},
): void {
  for (const key of lockKeys) {
    for (const held of work.all(query.holdsWaitingFor(key))) {
      // Retrying one hold can retry and drop others, but must not retry the same hold again.
      const stillHeld = work.all(query.holdsWaitingFor(key)).some((other) => other.id === held.id);
      if (!stillHeld || (reportsOnly && held.content.type !== "report") || work.retrying.includes(held.subject))
        continue;
      work.retrying.push(held.subject);
      if (retryHold(work, held, attemptArrived)) dropHold(work, held);
      work.retrying.pop();
    }
  }
}

/** True if the hold is finished. */
function retryHold(work: UnitOfWork, { account, subject, content }: Hold, attemptArrived: boolean): boolean {
  if (content.type === "case") {
    if (!attemptArrived) closeCase(work, subject, "It has been booked since.");
    return !attemptArrived;
  }
  const report = restoreReport(content.report);
  if (content.type === "hint") {
    if (attemptArrived) decideHint(work, account, report, "It came before its attempt.");
    if (!isEnteredByHand(work, account, report)) return confirmHint(work, account, report, subject);
    closeCase(work, subject, "A person has booked it.", "confirmed");
    return true;
  }
  const { source, seenAt, history } = content;
  const { outcome } = decideProven(work, { account, report, source, seenAt, history });
  if (outcome !== "held") closeCase(work, subject, "What it waited for has arrived.", outcome);
  return outcome !== "held";
}

function decideAlert(work: UnitOfWork, account: string, alert: Alert): Finding {
  const transactionId = alert.transactionId ? clip(alert.transactionId, MAX_ID_LENGTH) : null;
  const payment = transactionId ? paymentNamed(work, account, { kind: "received", transactionId })[0] : undefined;
  const subject = alertSubject(work, account, alert);
  // This alert says only that a payment could not be booked, so its case closes when the payment is.
  if (alert.about === "unexplained" && alert.id === transactionId) {
    if (payment) return { outcome: "duplicate", payment };
    closeCaseOn(work, subject, account, [lockKey.key(account, `transaction:${transactionId}`)]);
  }
  const opened = openCase(work, {
    subject,
    kind: alert.about,
    detail: alert.detail,
    account,
    transactionId,
    paymentId: payment?.id,
    orderReference: payment?.orderReference,
    money: alert.money,
    facts: { id: clip(alert.id, MAX_ID_LENGTH) },
  });
  return findingWithCase("alert", opened, payment);
}

/** A provider may be third-party code, so what the rules rely on is checked here. */
function whyUnreadable(report: Report, proven: boolean): string | null {
  const ids = [report.transactionId, report.originalTransactionId, report.providerRef];
  if (ids.some((id) => id && id.length > MAX_ID_LENGTH)) return `gave an id of over ${MAX_ID_LENGTH} characters`;
  if (report.kind === "failed" || report.kind === "pending") return null;
  if (report.money && report.money.minor <= 0n) return "told of money, but its amount is not above zero";
  if (!proven) return null;
  if (report.kind === "received") return paymentKeysIn(report).length > 0 ? null : "told of a payment, but gave no id";
  return report.money || report.inFull ? null : "told of a refund, but gave no amount";
}

// One character over the limit, so that a reference which was cut can equal no order's.
const MAX_TEXT_LENGTH = MAX_ID_LENGTH + 1;
const LATEST_TIME = Date.UTC(9999, 0);

export function validTimeOf({ occurredAt }: Reading): number | null {
  return occurredAt && Number.isInteger(occurredAt) && occurredAt > 0 && occurredAt < LATEST_TIME ? occurredAt : null;
}

/** Cuts long text and drops an impossible time, so that neither stops the payment from being booked. */
function clipReport(report: Report): Report {
  const { reference, reason, payer } = report;
  const fits = (text: string | null | undefined): boolean => !text || text.length <= MAX_TEXT_LENGTH;
  const occurredAt = validTimeOf(report);
  const timely = occurredAt === (report.occurredAt ?? null);
  if (timely && fits(reference) && fits(reason) && fits(payer?.name) && fits(payer?.phone) && fits(payer?.email))
    return report;
  const cut = (text: string | null | undefined): string | null => (text ? clip(text, MAX_TEXT_LENGTH) : null);
  return {
    ...report,
    reference: cut(reference),
    reason: cut(reason),
    payer: { name: cut(payer?.name), phone: cut(payer?.phone), email: cut(payer?.email) },
    occurredAt,
  };
}
