import { messageOf } from "../domain/errors.ts";
import { MINUTE } from "../domain/time.ts";
import type { Engine } from "../settlement/engine.ts";
import { unpaidAttempts } from "../store/orders.ts";
import type { Line } from "./line.ts";
import { lookUp } from "./lookups.ts";
import { listingOf, sweep, type Sleep } from "./sweeps.ts";

const SLICE = 200;
// Past this the provider is down, and each further lookup would only wait out a longer pause.
const MAX_UNANSWERED = 4;

export interface Recovery {
  account: string;
  /** Rows that the listing gave. Null if the account has no listing. */
  listed: number | null;
  lookedUp: number;
  /** Payments and refunds that were missing from the books. */
  booked: number;
  /** What could not be recovered, and why. */
  problems: string[];
}

/** Looks up every unpaid attempt, and sweeps the listing, from `since` to now. */
export async function recover(engine: Engine, line: Line, askedSince: number): Promise<Recovery> {
  const { account } = line;
  const { clock } = engine;
  const since = Math.max(askedSince, account.since ?? 0);
  const sleep: Sleep = (delayMs) => new Promise((resolve) => clock.after(delayMs, resolve));
  const recovery: Recovery = { account: account.name, listed: null, lookedUp: 0, booked: 0, problems: [] };

  const listing = listingOf(account);
  if (listing) {
    const reach = clock.now() - (listing.reachMs ?? Infinity) + MINUTE;
    if (since < reach)
      recovery.problems.push("The listing does not reach back that far. Reconcile the earlier days from a statement.");
    try {
      const counts = await sweep(
        engine,
        line,
        { from: Math.max(since - listing.overlapMs, reach), to: clock.now() + MINUTE, since },
        sleep,
      );
      recovery.listed = [...counts.values()].reduce((sum, count) => sum + count, 0);
      recovery.booked = counts.get("booked") ?? 0;
    } catch (error) {
      recovery.problems.push(`The listing could not be read. ${account.redact(messageOf(error))}`);
    }
  }

  let unanswered = 0;
  for (let after: string | undefined; ;) {
    const attempts = await unpaidAttempts(engine.store, account.name, since, { after, limit: SLICE });
    for (const attempt of attempts) {
      let asked;
      while ((asked = await lookUp(engine, line, attempt, null)) === "must_wait")
        await sleep(line.pausedUntil - clock.now());
      if (asked !== "cannot_ask") recovery.lookedUp++;
      if (asked === "booked") recovery.booked++;
      if (asked === "no_answer" && ++unanswered >= MAX_UNANSWERED) break;
    }
    if (attempts.length < SLICE || unanswered >= MAX_UNANSWERED) break;
    after = attempts.at(-1)?.id;
  }
  if (unanswered > 0) recovery.problems.push("Some lookups got no answer. Run this again later.");
  return recovery;
}
