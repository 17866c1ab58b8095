// Turns an account's stored failures into its problems. The cases, the overview and the metrics all show these.
import type { AccountProblemKind } from "../../domain/records.ts";
import { HOUR, isoTime, MINUTE } from "../../domain/time.ts";
import type { Account } from "../../providers/account.ts";
import type { FailureRow } from "../../store/tables.ts";

/** Fewer failures in a row than this may each concern one payment. */
export const FAILURES_IN_A_ROW = 3;
export const MISSING_CALLBACKS = 5;
/** Anything shorter is a passing outage, which lookups and sweeps make up for. */
export const LASTING_MS = 15 * MINUTE;
const REFUSED_CALLBACKS = 5;

export interface Problem {
  kind: AccountProblemKind;
  /** Of its case. */
  subject: string;
  since: number;
  /** What is wrong, and what to do. */
  detail: string;
  /** False while it may still be a passing outage. */
  needsCase: boolean;
}

export function problemsOf(account: Account, origin: string, stored: FailureRow[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const failure of stored) {
    // With its API keys taken away, an account makes no call that could ever clear the other failures.
    if (failure.origin !== origin || (account.baseUrl === null && failure.activity !== "accept callbacks")) continue;
    if (!isProblem(failure)) continue;
    const { kind, activity, firstAt, lastAt } = failure;
    const subject = kind === "credentials_refused" ? `${kind}/${origin}/${activity}` : `${kind}/${origin}`;
    const other = problems.get(subject);
    problems.set(subject, {
      kind,
      subject,
      since: Math.min(firstAt, other?.since ?? firstAt),
      detail: `${other?.detail ?? ""} ${describe(account, failure)}`.trim(),
      needsCase: other?.needsCase === true || kind !== "calls_failing" || lastAt - firstAt >= LASTING_MS,
    });
  }
  return [...problems.values()];
}

function isProblem({ kind, activity, count, firstAt, lastAt }: FailureRow): boolean {
  if (activity === "accept callbacks") return count >= REFUSED_CALLBACKS && lastAt - firstAt >= HOUR;
  return kind === "credentials_refused" || count >= FAILURES_IN_A_ROW;
}

function describe({ name, provider }: Account, { kind, activity, firstAt, reason }: FailureRow): string {
  const since = isoTime(firstAt);
  switch (kind) {
    case "credentials_refused":
      return `${provider.name} does not let "${name}" ${activity}. ${reason} Check that the keys are right, that the provider has enabled this kind of call for them, and that it allows this server's address.`;
    case "calls_failing":
      return `Since ${since}, every call to ${provider.name} to ${activity} for "${name}" has failed. ${reason} Check the provider's status, and run \`paidonce doctor\`.`;
    case "payments_not_shown":
      return `Since ${since}, ${provider.name} answers when we ${activity} for "${name}", but does not show payments that its callbacks reported. ${reason} A payment whose callback is lost may not be found. Check that the keys and the callbacks are for the same merchant, ask the provider whether this API is enabled, and reconcile from a statement meanwhile.`;
    case "callbacks_failing":
      return activity === "accept callbacks"
        ? `Since ${since}, every callback to "${name}" has been refused. ${reason} Compare the account's secret and \`paidonce urls\` with ${provider.name}'s portal. Then recover or reconcile that time.`
        : `Since ${since}, payments to "${name}" are found only by asking ${provider.name}, and no callback has been accepted. ${reason} Compare \`paidonce urls\` and the account's secret with the provider's portal, and run \`paidonce doctor\`.`;
  }
}
