import type { CalendarView, DayView } from "../domain/reconciliations.ts";
import { DAY } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { countPayments } from "../store/reconciliation/compared-payments.ts";
import { openCasesUnder } from "../store/reconciliation/gap-cases.ts";
import { coverageOf } from "../store/reconciliation/runs.ts";
import { addDays, dateAt, dayOf, partToCheck, overlap } from "./days.ts";
import { periodOf } from "./gap-cases.ts";
import { gapPrefix } from "./gaps.ts";
import { hasUncoveredPayment, OVERDUE_AFTER_MS } from "./overdue.ts";

/** Leaves most database connections free for callbacks. */
const DAYS_AT_ONCE = 4;

export async function calendarOf(
  { store, clock }: Engine,
  account: Account,
  hasListing: boolean,
  month = dateAt(clock.now(), account.timezone).slice(0, 7),
): Promise<CalendarView> {
  const { name, timezone } = account;
  const now = clock.now();
  const takesFiles = account.statements.length > 0;
  const open = await openCasesUnder(store, await gapPrefix(store, name));
  const cases = open.map((found) => ({ kind: found.kind, ...periodOf(found) }));

  async function viewOf(date: string): Promise<DayView> {
    const day = dayOf(date, timezone);
    const part = partToCheck(date, account);
    const checked = part.from < part.to && (hasListing || takesFiles);
    const kinds = cases.filter((found) => overlap(found, day)).map(({ kind }) => kind);
    const openCases = kinds.filter((kind) => kind !== "statement_overdue").length;
    const run = (await coverageOf(store, name, day)).at(-1);

    async function stateOf(): Promise<DayView["state"]> {
      if (openCases > 0) return "gaps";
      if (now < day.to) return now < day.from ? "future" : "today";
      if (kinds.length > 0) return "overdue";
      if (!(await hasUncoveredPayment(store, name, checked ? part : day)))
        return run ? "clean" : checked ? "quiet" : "unchecked";
      // By then the daily job has opened the day's overdue case. Since none is open, a person has closed it.
      return checked && now < day.to + OVERDUE_AFTER_MS + DAY ? "waiting" : "unchecked";
    }
    const payments = await countPayments(store, name, day);
    return { date, state: await stateOf(), payments, openCases, reconciliation: run ? String(run.id) : null };
  }

  const dates: string[] = [];
  for (let date = `${month}-01`; date.startsWith(month); date = addDays(date, 1)) dates.push(date);
  const days: DayView[] = [];
  while (dates.length > 0) {
    days.push(...(await Promise.all(dates.splice(0, DAYS_AT_ONCE).map(viewOf))));
    await new Promise(setImmediate);
  }
  return { account: name, timezone, month, hasListing, takesFiles, days };
}
