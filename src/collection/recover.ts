import { messageOf } from "../domain/errors.ts";
import { MINUTE } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { unpaidAttempts } from "../store/records/orders.ts";
import { heldEventCount } from "../store/booking/restores.ts";
import type { ProviderClient } from "./provider-client.ts";
import { lookUp } from "./lookups.ts";
import { declareRestore, endRestores } from "./restores.ts";
import { listingOf, sweep, type Sleep } from "./sweeps.ts";

const SLICE = 200;
// After this many the provider is down, and each further lookup would only wait out a longer pause.
const MAX_UNANSWERED = 4;

interface AccountRecovery {
  account: string;
  /** Rows that the listing gave. Null if the account has no listing. */
  listed: number | null;
  lookedUp: number;
  /** Payments and refunds that were missing from the books. */
  booked: number;
  /** What could not be recovered, and why. */
  problems: string[];
}

export interface Recovery {
  accounts: AccountRecovery[];
  /** There was a restore window that had not been recovered yet. */
  restored: boolean;
  /** How many events wait for a person. */
  held: number;
}

export interface RecoveryTerms {
  clients: ProviderClient[];
  /** Only a recovery of every account can close a restore window. */
  everyAccount: boolean;
  since: (client: ProviderClient) => number;
  /** A person says that the books were restored. */
  restored?: boolean | undefined;
}

/** Books what was missed from `since`, or from the start of a restore window if that is earlier. */
export async function recover(
  engine: Engine,
  { clients, everyAccount, since, restored }: RecoveryTerms,
): Promise<Recovery> {
  if (restored) await declareRestore(engine, Math.min(engine.clock.now(), ...clients.map(since)));
  const windows = engine.restoreWindows.filter(({ recovered }) => !recovered);
  const accounts = await Promise.all(
    clients.map((client) =>
      recoverAccount(engine, client, Math.min(since(client), ...windows.map(({ from }) => from))),
    ),
  );
  if (everyAccount && accounts.every(({ problems }) => problems.length === 0)) await endRestores(engine, windows);
  return { accounts, restored: windows.length > 0, held: await heldEventCount(engine.store) };
}

async function recoverAccount(engine: Engine, client: ProviderClient, askedSince: number): Promise<AccountRecovery> {
  const { account } = client;
  const { clock } = engine;
  const since = Math.max(askedSince, account.since ?? 0);
  const sleep: Sleep = (delayMs) => new Promise((resolve) => clock.after(delayMs, resolve));
  const recovery: AccountRecovery = { account: account.name, listed: null, lookedUp: 0, booked: 0, problems: [] };

  const listing = listingOf(account);
  if (listing) {
    const earliest = clock.now() - (listing.reachMs ?? Infinity) + MINUTE;
    if (since < earliest)
      recovery.problems.push("The listing does not reach back that far. Reconcile the earlier days from a statement.");
    try {
      const counts = await sweep(
        engine,
        client,
        { from: Math.max(since - listing.overlapMs, earliest), to: clock.now() + MINUTE, since },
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
      let result;
      while ((result = await lookUp(engine, client, attempt, null)) === "must_wait")
        await sleep(client.pausedUntil - clock.now());
      if (result !== "cannot_ask") recovery.lookedUp++;
      if (result === "booked") recovery.booked++;
      if (result === "no_answer" && ++unanswered >= MAX_UNANSWERED) break;
    }
    if (attempts.length < SLICE || unanswered >= MAX_UNANSWERED) break;
    after = attempts.at(-1)?.id;
  }
  if (unanswered > 0) recovery.problems.push("Some lookups got no answer. Run this again later.");
  return recovery;
}
