import { ACCOUNT_PROBLEM_KINDS } from "../../domain/records.ts";
import type { Account } from "../../providers/account.ts";
import type { Engine } from "../../booking/engine.ts";
import { openCasesOfKinds } from "../../store/records/cases.ts";
import { storedFailures } from "../../store/records/failures.ts";
import { problemsOf } from "./problems.ts";

/** Leaves one open case for each lasting problem of these accounts, even if a person has resolved it, and no other. */
export async function updateProblemCases(
  { store, booker, accounts }: Engine,
  clients: { account: Account; origin: string }[],
  { closeRetired = false } = {},
): Promise<void> {
  const failures = await storedFailures(store);
  const open = await openCasesOfKinds(store, ACCOUNT_PROBLEM_KINDS);
  const wanted = clients.flatMap(({ account, origin }) =>
    problemsOf(account, origin, failures)
      .filter(({ needsCase }) => needsCase)
      .map(({ subject, kind, detail }) => ({ subject, kind, detail, account: account.name, reopen: true })),
  );
  for (const terms of wanted) {
    if (!open.some(({ subject, detail }) => subject === terms.subject && detail === terms.detail))
      await booker.book({ type: "openCase", terms });
  }
  const reviewed = closeRetired ? [...accounts.keys()] : clients.map(({ account }) => account.name);
  for (const { subject, account } of open) {
    if (reviewed.includes(account ?? "") && !wanted.some((terms) => terms.subject === subject))
      await booker.book({ type: "closeCase", subject, note: "The trouble has passed." });
  }
}
