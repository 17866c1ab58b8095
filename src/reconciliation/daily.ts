// One account's daily job. It visits every unfinished day, so it catches up after downtime.
import { messageOf } from "../domain/errors.ts";
import { DAY, HOUR, type Window } from "../domain/time.ts";
import { backoffMs } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { storedAccount } from "../store/records/accounts.ts";
import { coverageOf, dropUnendedRuns } from "../store/reconciliation/runs.ts";
import { addDays, dateAt, uncoveredParts, partToCheck, timeOn } from "./days.ts";
import { gapPrefix } from "./gaps.ts";
import { earliestListed, listingStatement, type List } from "./listing-statement.ts";
import { openOverdueCase, OVERDUE_AFTER_MS } from "./overdue.ts";
import { openUnconfirmedCases } from "./unconfirmed.ts";

/** About ten minutes in all. */
const MAX_SWEEP_WAITS = 5;
/** After this many failures of the listing (about a day), an overdue day is left to a person. */
const MAX_FAILURES = 30;

interface Progress {
  /** The first unfinished day. */
  date?: string;
  since?: number;
  failures?: number;
  /** How often it has waited for the sweep. */
  waits?: number;
}

export async function reconcileDueDays(
  engine: Engine,
  account: Account,
  { at, list, signal }: { at: string; list: List | null; signal: AbortSignal },
  last: Progress,
): Promise<{ at: number; payload: Progress }> {
  const { store, clock } = engine;
  const { name, timezone } = account;
  const now = clock.now();
  const since = account.since ?? account.createdAt;
  const today = dateAt(now, timezone);
  // A day is due at the set time on the day after it.
  const firstNotDue = now >= timeOn(today, timezone, at) ? today : addDays(today, -1);
  const nextAt = timeOn(addDays(firstNotDue, 1), timezone, at);
  // If `since` has been moved back, start again from there.
  let first = last.date && since >= (last.since ?? since) ? last.date : dateAt(since, timezone);

  // After downtime, let the sweep catch up first, or every payment that it has yet to book would be a gap.
  const sweptTo = (await storedAccount(store, name))?.sweptTo ?? since;
  const waits = (last.waits ?? 0) + 1;
  if (list && waits <= MAX_SWEEP_WAITS && sweptTo < timeOn(firstNotDue, timezone)) {
    return { at: now + backoffMs(waits), payload: { ...last, waits } };
  }

  await dropUnendedRuns(store, { startedBefore: now - DAY });
  const prefix = await gapPrefix(store, name);
  const failures = last.failures ?? 0;
  let failed = false;
  for (let date = first; date < firstNotDue; date = addDays(date, 1)) {
    signal.throwIfAborted();
    const day = partToCheck(date, account);
    if (list && !failed && day.from < day.to) failed = !(await reconcileFromListing(engine, account, list, day));
    if (day.to + OVERDUE_AFTER_MS > now) continue;
    await openOverdueCase(engine, account, prefix, date);
    if (date === first && (!failed || failures >= MAX_FAILURES)) first = addDays(date, 1);
    await new Promise(setImmediate);
  }
  await openUnconfirmedCases(engine, account, prefix);
  const payload = { date: first, since, failures: failed ? failures + 1 : 0, waits: failed ? MAX_SWEEP_WAITS : 0 };
  return { at: failed ? Math.min(now + backoffMs(payload.failures, HOUR), nextAt) : nextAt, payload };
}

/** Returns false on failure. Skips a day that is already covered, or too old to be listed. */
async function reconcileFromListing(engine: Engine, account: Account, list: List, day: Window): Promise<boolean> {
  const { store, clock, logger } = engine;
  if (day.from < earliestListed(account, clock.now())) return true;
  const runs = (await coverageOf(store, account.name, day)).filter(({ currency }) => currency === null);
  if (uncoveredParts(day, runs).length === 0) return true;
  try {
    const { reconcile } = await import("./run.ts");
    await reconcile(engine, account, await listingStatement(account, list, day), { actor: null });
    return true;
  } catch (error) {
    logger.warn({ account: account.name, error: account.redact(messageOf(error)) }, "a day could not be reconciled");
    return false;
  }
}
