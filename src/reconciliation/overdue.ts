// Days that have payments which no statement has covered.
import { DAY, type Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { hasUnsighted } from "../store/reconciliation/compared-payments.ts";
import { openCasesUnder } from "../store/reconciliation/gap-cases.ts";
import { coverageOf } from "../store/reconciliation/runs.ts";
import type { Store } from "../store/store.ts";
import { holesIn, ourPartOf } from "./days.ts";
import { periodFacts, periodOf } from "./gap-cases.ts";

export const OVERDUE_AFTER_MS = 3 * DAY;

export async function hasUncovered(store: Store, account: string, window: Window): Promise<boolean> {
  const runs = await coverageOf(store, account, window);
  const ofOneCurrency = runs.filter(({ currency }) => currency !== null);
  for (const hole of holesIn(
    window,
    runs.filter(({ currency }) => currency === null),
  )) {
    if (await hasUnsighted(store, account, hole, ofOneCurrency)) return true;
  }
  return false;
}

export async function openOverdue(
  { store, booker }: Engine,
  account: Account,
  folder: string,
  date: string,
): Promise<void> {
  const { name } = account;
  const day = ourPartOf(date, account);
  if (!(await hasUncovered(store, name, day))) return;
  const detail = `No statement covers all the payments of ${date}. Reconcile that day: paidonce reconcile ${name} --date ${date} --file FILE`;
  const subject = `${folder}/statement_overdue/${date}`;
  const facts = { date, ...periodFacts(day) };
  await booker.book({
    type: "openCase",
    terms: { subject, kind: "statement_overdue", account: name, detail, facts },
  });
}

export async function closeOverdue({ store, booker }: Engine, { name }: Account, folder: string): Promise<void> {
  for (const found of await openCasesUnder(store, `${folder}/statement_overdue`)) {
    await new Promise(setImmediate);
    if (await hasUncovered(store, name, periodOf(found))) continue;
    await booker.book({ type: "closeCase", subject: found.subject, note: "A statement has covered the day." });
  }
}
