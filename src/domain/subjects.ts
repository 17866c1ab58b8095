// A case's subject is a unique name for its cause. It uses the account's first name, so a rename reopens no case.
import { digest } from "./digest.ts";
import type { UnitOfWork } from "./unit-of-work.ts";
import type { Alert, Report } from "./report.ts";

export function subjectIn(
  work: UnitOfWork,
  topic: string,
  account: string,
  ...facts: Parameters<typeof digest>
): string {
  return `${topic}/${digest(work.account(account).origin, ...facts)}`;
}

export function alertSubject(work: UnitOfWork, account: string, { about, id }: Pick<Alert, "about" | "id">): string {
  return subjectIn(work, about, account, id);
}

/** The same report gives the same subject, however often and from whichever source it comes. */
export function subjectOf(work: UnitOfWork, topic: string, account: string, report: Report): string {
  const { kind, transactionId, originalTransactionId, providerRef, money, likeRefunds } = report;
  const named = transactionId
    ? [transactionId]
    : [originalTransactionId, providerRef, report.attemptId, report.reference, ...(likeRefunds ? [likeRefunds] : [])];
  return subjectIn(work, topic, account, kind, money?.minor.toString(), money?.currency, ...named);
}
