// Reads the provider's listing, for payments and refunds that nothing announced.
import { messageOf } from "../domain/errors.ts";
import { sweepQueue } from "../domain/queues.ts";
import type { Outcome, Task } from "../domain/records.ts";
import type { Reading } from "../domain/report.ts";
import { DAY, HOUR, isoTime, MINUTE, SECOND, type Window } from "../domain/time.ts";
import type { Queue } from "../jobs/queue.ts";
import type { Account } from "../providers/account.ts";
import type { Listing } from "../providers/provider.ts";
import type { Engine } from "../settlement/engine.ts";
import { advance, storedAccount } from "../store/accounts.ts";
import { listCases } from "../store/cases.ts";
import type { Line } from "./line.ts";

// The provider's whole overlap can be days of pages, so most sweeps go back only a little way.
const SHORT_OVERLAP_MS = 30 * MINUTE;
const DEEP_EVERY_MS = HOUR;
// The provider's clock may be ahead of ours.
const LOOK_AHEAD_MS = MINUTE;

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
  line: Line,
  window: Window,
  sleep: Sleep,
): AsyncGenerator<Reading[]> {
  // Each call waits its turn, since one page can take many: Flutterwave's refunds need their charges.
  const use = line.use("list payments", async () => {
    while (!(await line.mayCall())) await sleep(line.pausedUntil - clock.now());
  });
  const pages = listingOf(line.account)?.pages(window, use.connection)[Symbol.asyncIterator]();
  while (pages) {
    const page = await use.run(() => pages.next());
    if (page.done) return;
    yield page.value;
  }
}

/** Books what the listing has for the window, except what moved before `since`. Gives how many rows had each outcome. */
export async function sweep(
  engine: Engine,
  line: Line,
  window: Window & { since: number },
  sleep: Sleep,
): Promise<Map<Outcome, number>> {
  const counts = new Map<Outcome, number>();
  // Providers' times are often whole seconds.
  const since = window.since - (window.since % SECOND);
  for await (const page of listedPages(engine, line, window, sleep)) {
    const rows = page
      .filter((reading) => (reading.occurredAt ?? since) >= since)
      .map((reading) => ({ type: "row", account: line.account.name, source: "listing", reading }) as const);
    for (const outcome of await engine.settler.settleAll(rows)) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  }
  return counts;
}

export function sweepsOf(engine: Engine, line: Line, everyMs: number): Queue {
  const { store, clock } = engine;
  const { account } = line;
  const { overlapMs = 0, reachMs = Infinity } = listingOf(account) ?? {};
  return {
    name: sweepQueue(account.name),
    concurrency: 1,
    timeoutMs: 6 * HOUR,
    async run({ payload }, running) {
      const now = clock.now();
      const since = account.since ?? account.createdAt;
      const last = (payload ?? {}) as { deepAt?: number; since?: number };
      // A `since` that has been moved back asks for that history too.
      const sweptTo =
        since < (last.since ?? since)
          ? since
          : Math.max((await storedAccount(store, account.name))?.sweptTo ?? since, since);
      const deep = now - (last.deepAt ?? 0) >= DEEP_EVERY_MS;
      const reach = now - reachMs + LOOK_AHEAD_MS;
      if (sweptTo < reach) await reportUnreachable(engine, account, { from: sweptTo, to: reach });

      let from = Math.max(sweptTo - (deep ? overlapMs : Math.min(overlapMs, SHORT_OVERLAP_MS)), reach);
      // A day at a time, so that a long catch-up keeps what it has gained if it is cut short.
      for (let to = sweptTo; from < now; from = to) {
        to = Math.min(Math.max(to, from) + DAY, now);
        const window = { from, to: to === now ? now + LOOK_AHEAD_MS : to, since };
        await sweep(engine, line, window, (delayMs) => running.sleep(delayMs)).catch((error: unknown) => {
          throw new Error(account.redact(messageOf(error)));
        });
        await advance(store, account.name, "sweptTo", to);
      }
      return { type: "again", at: clock.now() + everyMs, payload: { deepAt: deep ? now : last.deepAt, since } };
    },
  };
}

async function reportUnreachable(
  { store, settler }: Engine,
  { name, provider }: Account,
  { from: latest, to }: Window,
): Promise<void> {
  const subject = `unswept/${name}`;
  // The open case must go on naming the days that were missed before.
  const [open] = await listCases(store, { subject, state: "open" }, { limit: 1 });
  const from = Number(open?.facts?.from ?? latest);
  const detail = `${provider.name} no longer lists ${isoTime(from)} to ${isoTime(to)}, which was never swept. Reconcile those days from a statement.`;
  await settler.settle({
    type: "openCase",
    terms: { subject, kind: "unexplained", account: name, detail, facts: { from }, reopen: true },
  });
  await advance(store, name, "sweptTo", to);
}
