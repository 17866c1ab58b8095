import { DAY, type Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { hasUnsighted } from "../store/reconciliation/compared-payments.ts";
import { openCasesUnder } from "../store/reconciliation/gap-cases.ts";
import { coverageOf } from "../store/reconciliation/runs.ts";
import type { Store } from "../store/store.ts";
import { uncoveredParts, partToCheck } from "./days.ts";
import { periodFacts, periodOf } from "./gap-cases.ts";

export const OVERDUE_AFTER_MS = 3 * DAY;

export async function hasUncoveredPayment(store: Store, account: string, window: Window): Promise<boolean> {
  const runs = await coverageOf(store, account, window);
  const ofOneCurrency = runs.filter(({ currency }) => currency !== null);
  const ofAllCurrencies = runs.filter(({ currency }) => currency === null);
  for (const part of uncoveredParts(window, ofAllCurrencies)) {
    if (await hasUnsighted(store, account, part, ofOneCurrency)) return true;
  }
  return false;
}

export async function openOverdueCase(
  { store, booker }: Engine,
  account: Account,
  prefix: string,
  date: string,
): Promise<void> {
  const { name } = account;
  const day = partToCheck(date, account);
  if (!(await hasUncoveredPayment(store, name, day))) return;
  const detail = `No statement covers all the payments of ${date}. Reconcile that day: paidonce reconcile ${name} --date ${date} --file FILE`;
  const subject = `${prefix}/statement_overdue/${date}`;
  const facts = { date, ...periodFacts(day) };
  await booker.book({ type: "openCase", terms: { subject, kind: "statement_overdue", account: name, detail, facts } });
}

export async function closeOverdueCases({ store, booker }: Engine, { name }: Account, prefix: string): Promise<void> {
  for (const found of await openCasesUnder(store, `${prefix}/statement_overdue`)) {
    await new Promise(setImmediate);
    if (await hasUncoveredPayment(store, name, periodOf(found))) continue;
    await booker.book({ type: "closeCase", subject: found.subject, note: "A statement has covered the day." });
  }
}
