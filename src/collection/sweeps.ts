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
import { setCaseOpen } from "../booking/standing-case.ts";
import { advance, storedAccount } from "../store/records/accounts.ts";
import { listCases } from "../store/records/cases.ts";
import { saveProgress } from "../store/jobs/tasks.ts";
import type { ProviderClient } from "./provider-client.ts";

// The provider's whole overlap can be days of pages, so most sweeps go back only a little way.
const SHORT_OVERLAP_MS = 30 * MINUTE;
const DEEP_EVERY_MS = HOUR;
// The provider's clock may be ahead of ours.
const LOOK_AHEAD_MS = MINUTE;
const NARROWEST_MS = 10 * SECOND;
// Enough to narrow days to seconds.
const MOST_CUTS = 12;

export type Sleep = (delayMs: number) => Promise<void>;

export function listingOf({ provider, baseUrl }: Account): Listing<unknown> | null {
  return baseUrl === null ? null : (provider.listing ?? null);
}

export function sweepTask(account: string, runAt: number): Task {
  return { queue: sweepQueue(account), key: "sweep", payload: null, runAt };
}

/** The listing's pages, at the pace that the account allows. */
export async function* listedPages(
  { clock }: Engine,
  client: ProviderClient,
  window: Window,
  sleep: Sleep,
): AsyncGenerator<Reading[]> {
  // Each call waits its turn, since one page can take many: Flutterwave's refunds need their charges.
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

/** Books what the listing has for the window, except what moved before `since`. Gives how many rows had each outcome. */
export async function sweep(
  engine: Engine,
  client: ProviderClient,
  window: Window & { since: number },
  sleep: Sleep,
): Promise<Map<Outcome, number>> {
  const counts = new Map<Outcome, number>();
  // Providers' times are often whole seconds.
  const since = window.since - (window.since % SECOND);
  for await (const page of listedPages(engine, client, window, sleep)) {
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
  place?: Place;
}

interface Place {
  from: number;
  /** How wide a window may be, if that has had to be limited. */
  spanMs: number | null;
  /** How many tries in a row were cut short in this window. */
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
      const reach = now - reachMs + LOOK_AHEAD_MS;
      if (sweptTo < reach) await reportUnreachable(engine, client, { from: sweptTo, to: reach });

      const resumed = movedBack ? undefined : last.place;
      const deepIsDue = now - (last.deepAt ?? 0) >= DEEP_EVERY_MS;
      const deep = deepIsDue && !resumed;
      const progress = { deepAt: deep ? now : last.deepAt, since };
      const start = deep
        ? Math.min(sweptTo, last.deepAt ?? sweptTo) - overlapMs
        : sweptTo - Math.min(overlapMs, SHORT_OVERLAP_MS);
      const from = Math.max(resumed?.from ?? start, reach);
      const save = (place: Place): Promise<void> => saveProgress(store, job.id, { ...progress, place });
      await sweepOnFrom(
        engine,
        client,
        { spanMs: null, cuts: 0, ...resumed, from },
        { sweptTo, now, since, running, save },
      );
      return { type: "again", at: clock.now() + (deepIsDue && !deep ? 0 : everyMs), payload: progress };
    },
  };
}

interface Pass {
  sweptTo: number;
  now: number;
  since: number;
  running: Running;
  /** Stores where the next try begins, should this one get no further. */
  save: (place: Place) => Promise<void>;
}

/** Sweeps up to `now` a window at a time, so that it keeps what it has gained if it is cut short. */
async function sweepOnFrom(
  engine: Engine,
  client: ProviderClient,
  place: Place,
  { sweptTo, now, since, running, save }: Pass,
): Promise<void> {
  const { account } = client;
  if (place.cuts >= MOST_CUTS) await reportUnfinished(engine, client, true);
  for (let { from, spanMs } = place; from < now;) {
    running.signal.throwIfAborted();
    const to = Math.min(from + (spanMs ?? Infinity), Math.max(from, sweptTo) + DAY, now);
    const asWide = { from, spanMs, cuts: 0 };
    // A listing cannot be taken up in mid-window, so one that outlasts a whole tick is tried again narrower.
    const narrower = { from, spanMs: Math.max(Math.floor((to - from) / 4), NARROWEST_MS), cuts: place.cuts + 1 };
    await save(from === place.from ? narrower : asWide);
    const window = { from, to: to === now ? now + LOOK_AHEAD_MS : to, since };
    await sweep(engine, client, window, (delayMs) => running.sleep(delayMs)).catch(async (error: unknown) => {
      // A failure says nothing of the window's width.
      if (!running.signal.aborted) await save(asWide);
      throw new Error(account.redact(messageOf(error)));
    });
    await advance(engine.store, account.name, "sweptTo", to);
    if (spanMs !== null) await reportUnfinished(engine, client, false);
    from = to;
    spanMs &&= Math.min(2 * spanMs, DAY);
  }
}

function reportUnfinished(engine: Engine, { account, origin }: ProviderClient, troubled: boolean): Promise<void> {
  const detail = `Sweeps of ${account.provider.name} keep being stopped before their end, so money that nothing announces is not found. Give \`tick\` a larger budget, or run a worker.`;
  return setCaseOpen(engine, troubled, {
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
  await advance(store, name, "sweptTo", to);
}
