// Reads the provider's listing, for payments and refunds that nothing announced.
import { messageOf } from "../domain/errors.ts";
import { sweepQueue } from "../domain/queues.ts";
import type { Outcome, Task } from "../domain/records.ts";
import type { Reading } from "../domain/report.ts";
import { DAY, HOUR, isoTime, MINUTE, SECOND, type Window } from "../domain/time.ts";
import type { Queue, Running } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Listing } from "../providers/provider.ts";
import type { Engine } from "../booking/engine.ts";
import { setCaseOpen } from "../booking/set-case-open.ts";
import { advanceTime, storedAccount } from "../store/records/accounts.ts";
import { listCases } from "../store/records/cases.ts";
import { saveProgress } from "../store/jobs/tasks.ts";
import { beginListingCheck, type ListingCheck } from "./health/listing.ts";
import type { ProviderClient } from "./provider-client.ts";

// A listing can show a row late, so sweeps overlap. The provider's full overlap can be days of pages, so only an hourly
// "deep" sweep reads it all.
const SHORT_OVERLAP_MS = 30 * MINUTE;
const DEEP_EVERY_MS = HOUR;
// The provider's clock may be ahead of ours.
const LOOK_AHEAD_MS = MINUTE;
const NARROWEST_MS = 10 * SECOND;
// Each interruption quarters the window, so this many narrow days to seconds.
const MAX_INTERRUPTIONS = 12;

export type Sleep = (delayMs: number) => Promise<void>;

export function listingOf({ provider, baseUrl }: Account): Listing<unknown> | null {
  return baseUrl === null ? null : (provider.listing ?? null);
}

export function sweepTask(account: string, runAt: number): Task {
  return { queue: sweepQueue(account), key: "sweep", payload: null, runAt };
}

export async function* listedPages(
  { clock }: Engine,
  client: ProviderClient,
  window: Window,
  sleep: Sleep,
): AsyncGenerator<Reading[]> {
  // Each call is rate limited, since one page can take many: Flutterwave's refunds need their charges.
  const use = client.use("list payments", async () => {
    while (!(await client.tryAcquireCall())) await sleep(client.pausedUntil - clock.now());
  });
  const pages = listingOf(client.account)?.pages(window, use.connection)[Symbol.asyncIterator]();
  while (pages) {
    const page = await use.run(() => pages.next());
    if (page.done) return;
    yield page.value;
  }
}

/** Books the window's listed rows, except those before `since`. Returns a count for each outcome. */
export async function sweep(
  engine: Engine,
  client: ProviderClient,
  window: Window & { since: number },
  sleep: Sleep,
  check?: ListingCheck,
): Promise<Map<Outcome, number>> {
  const counts = new Map<Outcome, number>();
  // Providers' times are often whole seconds.
  const since = window.since - (window.since % SECOND);
  for await (const page of listedPages(engine, client, window, sleep)) {
    check?.see(page);
    const rows = page
      .filter((reading) => (reading.occurredAt ?? since) >= since)
      .map((reading) => ({ type: "row", account: client.account.name, source: "listing", reading }) as const);
    for (const outcome of await engine.booker.bookAll(rows)) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  }
  return counts;
}

/** What one sweep leaves for the next. */
interface Progress {
  deepAt?: number | undefined;
  since?: number;
  /** Set while a sweep is unfinished. */
  place?: Position;
}

interface Position {
  from: number;
  /** How wide a window may be, if that has had to be limited. */
  spanMs: number | null;
  /** How many job runs in a row were interrupted in this window. */
  cuts: number;
}

export function sweepJobs(engine: Engine, client: ProviderClient, everyMs: number): Queue {
  const { store, clock } = engine;
  const { account } = client;
  const { overlapMs = 0, reachMs = Infinity } = listingOf(account) ?? {};
  return {
    name: sweepQueue(account.name),
    concurrency: 1,
    timeoutMs: 6 * HOUR,
    async run(job, running) {
      const now = clock.now();
      const since = account.since ?? account.createdAt;
      const last = (job.payload ?? {}) as Progress;
      // A `since` that has been moved back asks for that history too.
      const movedBack = since < (last.since ?? since);
      const sweptTo = movedBack ? since : Math.max((await storedAccount(store, account.name))?.sweptTo ?? since, since);
      const earliest = now - reachMs + LOOK_AHEAD_MS;
      if (sweptTo < earliest) await reportUnreachable(engine, client, { from: sweptTo, to: earliest });

      const resumed = movedBack ? undefined : last.place;
      const deepIsDue = now - (last.deepAt ?? 0) >= DEEP_EVERY_MS;
      const deep = deepIsDue && !resumed;
      const progress = { deepAt: deep ? now : last.deepAt, since };
      const start = deep
        ? Math.min(sweptTo, last.deepAt ?? sweptTo) - overlapMs
        : sweptTo - Math.min(overlapMs, SHORT_OVERLAP_MS);
      const from = Math.max(resumed?.from ?? start, earliest);
      const save = (place: Position): Promise<void> => saveProgress(store, job.id, { ...progress, place });
      const checked = { from: Math.max(from, since), to: now, checkedAt: start + overlapMs };
      const check = deep ? await beginListingCheck(engine, client, checked) : undefined;
      await sweepWindows(
        engine,
        client,
        { spanMs: null, cuts: 0, ...resumed, from },
        { sweptTo, now, since, running, save, check },
      );
      await check?.finish();
      return { type: "again", at: clock.now() + (deepIsDue && !deep ? 0 : everyMs), payload: progress };
    },
  };
}

interface SweepRun {
  sweptTo: number;
  now: number;
  since: number;
  running: Running;
  check: ListingCheck | undefined;
  /** Stores where the next job run starts if this one is interrupted. */
  save: (place: Position) => Promise<void>;
}

/** Sweeps up to `now` a window at a time, so that an interruption loses only one window. */
async function sweepWindows(
  engine: Engine,
  client: ProviderClient,
  place: Position,
  { sweptTo, now, since, running, save, check }: SweepRun,
): Promise<void> {
  const { account } = client;
  if (place.cuts >= MAX_INTERRUPTIONS) await setUnfinishedCase(engine, client, true);
  for (let { from, spanMs } = place; from < now;) {
    running.signal.throwIfAborted();
    const to = Math.min(from + (spanMs ?? Infinity), Math.max(from, sweptTo) + DAY, now);
    const sameWidth = { from, spanMs, cuts: 0 };
    // A listing cannot resume in mid-window, so a window that outlasts a whole tick is retried narrower.
    const narrower = { from, spanMs: Math.max(Math.floor((to - from) / 4), NARROWEST_MS), cuts: place.cuts + 1 };
    await save(from === place.from ? narrower : sameWidth);
    const window = { from, to: to === now ? now + LOOK_AHEAD_MS : to, since };
    await sweep(engine, client, window, (delayMs) => running.sleep(delayMs), check).catch(async (error: unknown) => {
      // Only an interruption shows that the window was too wide.
      if (!running.signal.aborted) await save(sameWidth);
      throw new Error(account.redact(messageOf(error)));
    });
    await advanceTime(engine.store, account.name, "sweptTo", to);
    if (spanMs !== null) await setUnfinishedCase(engine, client, false);
    from = to;
    spanMs &&= Math.min(2 * spanMs, DAY);
  }
}

function setUnfinishedCase(engine: Engine, { account, origin }: ProviderClient, open: boolean): Promise<void> {
  const detail = `Sweeps of ${account.provider.name} keep being stopped before their end, so money that nothing announces is not found. Give \`tick\` a larger budget, or run a worker.`;
  return setCaseOpen(engine, open, {
    subject: `unfinished_sweep/${origin}`,
    kind: "unexplained",
    account: account.name,
    detail,
  });
}

async function reportUnreachable(
  { store, booker }: Engine,
  { account: { name, provider }, origin }: ProviderClient,
  { from: latest, to }: Window,
): Promise<void> {
  const subject = `unswept/${origin}`;
  // The open case must go on naming the days that were missed before.
  const [open] = await listCases(store, { subject, state: "open" }, { limit: 1 });
  const from = Number(open?.facts?.from ?? latest);
  const detail = `${provider.name} no longer lists ${isoTime(from)} to ${isoTime(to)}, which was never swept. Reconcile those days from a statement.`;
  await booker.book({
    type: "openCase",
    terms: { subject, kind: "unexplained", account: name, detail, facts: { from }, reopen: true },
  });
  await advanceTime(store, name, "sweptTo", to);
}
