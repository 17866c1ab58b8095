import { digest } from "./digest.ts";
import type { Money } from "./money.ts";
import type { StoredReport } from "./records.ts";
import type { Alert, Report } from "./report.ts";

export function storeReport(report: Report): StoredReport {
  const stored = (money: Money | null | undefined): StoredReport["money"] =>
    money ? [String(money.minor), money.currency] : null;
  return { ...report, money: stored(report.money), fee: stored(report.fee) };
}

export function restoreReport(stored: StoredReport): Report {
  const restored = (money: StoredReport["money"]): Money | null =>
    money && { minor: BigInt(money[0]), currency: money[1] };
  return { ...stored, money: restored(stored.money), fee: restored(stored.fee) };
}

export function alertSubject(account: string, { about, id }: Pick<Alert, "about" | "id">): string {
  return `${about}/${digest(account, id)}`;
}

/** The same claim gives the same subject, however often and by whichever source it is made. */
export function subjectOf(topic: string, account: string, report: Report): string {
  const { kind, transactionId, originalTransactionId, providerRef, money } = report;
  const named = transactionId
    ? [transactionId]
    : [originalTransactionId, providerRef, report.attemptId, report.reference];
  return `${topic}/${digest(account, kind, money?.minor.toString(), money?.currency, ...named)}`;
}
