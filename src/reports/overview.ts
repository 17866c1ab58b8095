import { DateTime } from "luxon";
import type { App } from "../app.ts";
import { problemsOf } from "../collection/health/problems.ts";
import { listingOf } from "../collection/sweeps.ts";
import { ensure } from "../domain/working-set.ts";
import { formatAmount } from "../domain/money.ts";
import { DAY, HOUR, isoTime, optionalIsoTime } from "../domain/time.ts";
import { storedAccounts, type StoredAccount } from "../store/records/accounts.ts";
import { storedFailures } from "../store/records/failures.ts";
import { deadLetterCounts } from "../store/jobs/dead-letters.ts";
import { balances } from "../store/reports/ledger.ts";
import {
  lastActivity,
  openCaseCounts,
  takingsByDay,
  talliesSince,
  type Day,
  type Takings,
  type Tally,
} from "../store/reports/overview.ts";
import { latestRejections, type AccountHealth, type Counts, type DayView, type OverviewView } from "./views.ts";

interface AccountPeriod {
  stored: StoredAccount;
  timezone: string;
  first: Day;
  last: Day;
  takings: Takings[];
  tallies: Tally[];
}

export async function overviewOf(app: App, dayCount: number): Promise<OverviewView> {
  const { store, clock, mode } = app.engine;
  const now = clock.now();
  // This must come first: it stores the rejections that are still in memory, which the counts below include.
  const rejections = await latestRejections(app);
  const [periods, activity, failures, cases, deadLetters, ledger] = await Promise.all([
    accountPeriods(app, now, dayCount),
    lastActivity(store),
    storedFailures(store),
    openCaseCounts(store),
    deadLetterCounts(store),
    balances(store),
  ]);

  const accounts = periods.map(({ stored, timezone, first, last, takings, tallies }): AccountHealth => {
    const { name } = stored;
    const account = app.clients.get(name)?.account;
    const problems = account ? problemsOf(account, stored.origin, failures) : [];
    const { lastCallbackAt = null, lastPaymentAt = null } = activity.find((row) => row.name === name) ?? {};
    return {
      name,
      provider: stored.provider,
      timezone,
      firstDay: first.day,
      today: last.day,
      retired: stored.retiredAt !== null,
      lastCallbackAt: optionalIsoTime(lastCallbackAt),
      lastPaymentAt: optionalIsoTime(lastPaymentAt),
      sweeps: account !== undefined && listingOf(account) !== null,
      lastSweepAt: optionalIsoTime(stored.sweptTo),
      pausedUntil: stored.nextCallAt > now ? isoTime(stored.nextCallAt) : null,
      credentialsRefused: problems.some(({ kind }) => kind === "credentials_refused"),
      problems: problems.map(({ kind, since, detail }) => ({ kind, since: isoTime(since), detail })),
      rejections: rejections.filter((row) => row.account === name && Date.parse(row.rejectedAt) >= first.from),
      counts: countsOf(takings, tallies),
    };
  });
  const days = periods.flatMap(({ stored, takings }) => takings.map((row) => dayView(stored.name, row)));
  const sortKey = ({ day, account, currency }: DayView): string => `${day} ${account} ${currency}`;
  return {
    mode,
    now: isoTime(now),
    days: days.sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1)),
    provisional: periods.flatMap(({ stored }) =>
      ledger
        .filter(({ ledgerAccount, minor }) => ledgerAccount === `clearing:${stored.origin}` && minor !== 0n)
        .map(({ currency, minor }) => ({ account: stored.name, currency, amount: formatAmount(minor, currency) })),
    ),
    counts: countsOf(
      periods.flatMap(({ takings }) => takings),
      periods.flatMap(({ tallies }) => tallies),
    ),
    accounts,
    attention: { cases, deadLetters: deadLetters.filter(({ count }) => count > 0) },
  };
}

/** Accounts of one time zone share their days, and so their queries. */
async function accountPeriods(app: App, now: number, dayCount: number): Promise<AccountPeriod[]> {
  const { store } = app.engine;
  const zones = new Map<string, StoredAccount[]>();
  for (const stored of await storedAccounts(store.read))
    ensure(zones, app.clients.get(stored.name)?.account.timezone ?? "UTC", () => []).push(stored);

  const providerLedgerAccount = ({ origin }: StoredAccount): string => `provider:${origin}`;
  const periods = await Promise.all(
    Array.from(zones, async ([timezone, accounts]) => {
      const days = daysUpTo(now, timezone, dayCount);
      const [first, last] = [days[0] as Day, days.at(-1) as Day];
      const names = accounts.map(({ name }) => name);
      const [takings, tallies] = await Promise.all([
        takingsByDay(store, accounts.map(providerLedgerAccount), days),
        talliesSince(store, names, first.from - (first.from % HOUR)),
      ]);
      return accounts.map((stored) => ({
        stored,
        timezone,
        first,
        last,
        takings: takings.filter(({ ledgerAccount }) => ledgerAccount === providerLedgerAccount(stored)),
        tallies: tallies.filter(({ account }) => account === stored.name),
      }));
    }),
  );
  return periods.flat().sort((a, b) => (a.stored.name < b.stored.name ? -1 : 1));
}

// Each zone's days are cached, since computing its offsets takes longer than the overview's queries.
const calendars = new Map<string, Day[]>();

function daysUpTo(now: number, zone: string, count: number): Day[] {
  const known = calendars.get(zone) ?? [];
  const latest = known.at(-1);
  if (latest && now >= latest.from && now < latest.to && known.length >= count) return known.slice(-count);
  // Without an explicit locale, Luxon would load the system's, which is slow.
  const locale = "en-US";
  const today = DateTime.fromMillis(now, { zone, locale });
  // Dates are counted in UTC, which costs nothing. Only each midnight needs the zone.
  const starts = Array.from({ length: count + 1 }, (_, index) =>
    DateTime.utc(today.year, today.month, today.day, { locale })
      .plus((index + 1 - count) * DAY)
      .setZone(zone, { keepLocalTime: true }),
  );
  const days = starts.slice(0, -1).map((start, index) => ({
    day: start.toISODate() ?? "",
    from: start.toMillis(),
    to: (starts[index + 1] as DateTime).toMillis(),
  }));
  calendars.set(zone, days);
  return days;
}

function dayView(account: string, row: Takings): DayView {
  const { day, currency, payments } = row;
  const amount = (minor: string): string => formatAmount(BigInt(minor), currency);
  const [received, refunded, fees] = [amount(row.receivedMinor), amount(row.refundedMinor), amount(row.feesMinor)];
  return { day, account, currency, payments, received, refunded, fees };
}

function countsOf(takings: Takings[], tallies: Tally[]): Counts {
  const taken = (field: "payments" | "swept" | "repaired"): number => takings.reduce((sum, row) => sum + row[field], 0);
  const tallied = (name: Tally["name"]): number =>
    tallies.reduce((sum, row) => sum + (row.name === name ? row.count : 0), 0);
  return {
    payments: taken("payments"),
    callbacks: tallied("first_heard") + tallied("duplicate"),
    duplicates: tallied("duplicate"),
    rejected: tallied("rejected"),
    recoveredByLookup: tallied("looked_up"),
    recoveredBySweep: taken("swept"),
    recoveredByStatement: taken("repaired"),
  };
}
