// What cases are about. A subject names an account by its origin, so that a rename opens no case a second time.
import { digest } from "./digest.ts";
import type { Draft } from "./draft.ts";
import type { Alert, Report } from "./report.ts";

export function subjectIn(draft: Draft, topic: string, account: string, ...facts: Parameters<typeof digest>): string {
  return `${topic}/${digest(draft.account(account).origin, ...facts)}`;
}

export function alertSubject(draft: Draft, account: string, { about, id }: Pick<Alert, "about" | "id">): string {
  return subjectIn(draft, about, account, id);
}

/** The same claim gives the same subject, however often and by whichever source it is made. */
export function subjectOf(draft: Draft, topic: string, account: string, report: Report): string {
  const { kind, transactionId, originalTransactionId, providerRef, money, likeRefunds } = report;
  const named = transactionId
    ? [transactionId]
    : [originalTransactionId, providerRef, report.attemptId, report.reference, ...(likeRefunds ? [likeRefunds] : [])];
  return subjectIn(draft, topic, account, kind, money?.minor.toString(), money?.currency, ...named);
}
