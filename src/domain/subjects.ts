// What cases are about. A subject names an account by its origin, so that a rename opens no case a second time.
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

/** The same claim gives the same subject, however often and by whichever source it is made. */
export function subjectOf(work: UnitOfWork, topic: string, account: string, report: Report): string {
  const { kind, transactionId, originalTransactionId, providerRef, money, likeRefunds } = report;
  const named = transactionId
    ? [transactionId]
    : [originalTransactionId, providerRef, report.attemptId, report.reference, ...(likeRefunds ? [likeRefunds] : [])];
  return subjectIn(work, topic, account, kind, money?.minor.toString(), money?.currency, ...named);
}
