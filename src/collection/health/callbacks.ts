// Notices that an account's callbacks do not arrive, or are refused. It reads only what intake and booking store anyway.
import { CLOCK_SKEW_MS } from "../../domain/expected.ts";
import type { Payment } from "../../domain/records.ts";
import type { Engine } from "../../booking/engine.ts";
import { addFailure, clearFailures, storedFailures } from "../../store/records/failures.ts";
import { listRejections } from "../../store/records/notices.ts";
import { samplePayments } from "../../store/records/payment-samples.ts";
import { lastActivity } from "../../store/reports/overview.ts";
import type { FailureRow, RejectionRow } from "../../store/tables.ts";
import type { ProviderClient } from "../provider-client.ts";
import { LASTING_MS, MISSING_CALLBACKS } from "./problems.ts";

const kind = "callbacks_failing";

export async function checkCallbacks(engine: Engine, clients: ProviderClient[]): Promise<void> {
  const { store, accounts } = engine;
  const [activity, rejections, failures] = await Promise.all([
    lastActivity(store),
    listRejections(store),
    storedFailures(store),
  ]);
  for (const client of clients) {
    const { account, origin } = client;
    const acceptedAt = activity.find(({ name }) => name === account.name)?.lastCallbackAt ?? null;
    const lasting: FailureRow[] = [];
    for (const failure of failures.filter((each) => each.origin === origin && each.kind === kind)) {
      if (acceptedAt !== null && acceptedAt >= failure.firstAt) await clearFailures(store, failure, [kind]);
      else lasting.push(failure);
    }
    const refused = rejections.filter((row) => row.account === account.name && row.rejectedAt > (acceptedAt ?? 0));
    const canAsk = accounts.get(account.name)?.canAsk === true;
    // A hint is booked by a lookup too, but it was paid before its callback came.
    const from = acceptedAt === null ? account.createdAt : acceptedAt + CLOCK_SKEW_MS;
    const found = canAsk ? await foundWithoutCallback(engine, account.name, from) : [];

    if (keepBeingFound(found) && !lasting.some((failure) => failure.activity === "receive callbacks"))
      await recordMissing(engine, origin, found, refused[0]);
    // If the provider can be asked and shows no payment, the refused callbacks were a stranger's.
    if (!canAsk || found.length > 0) {
      const countedTo = lasting.find((failure) => failure.activity === "accept callbacks")?.lastAt ?? 0;
      const uncounted = refused.filter(({ rejectedAt }) => rejectedAt > countedTo);
      await recordRefused(engine, origin, uncounted);
    }
  }
}

/** The first few, oldest first, and then the latest if there are that many. */
async function foundWithoutCallback({ store, clock }: Engine, account: string, from: number): Promise<Payment[]> {
  const window = { from, to: clock.now() + CLOCK_SKEW_MS };
  const sample = "foundWithoutCallback";
  const first = await samplePayments(store, account, sample, { ...window, limit: MISSING_CALLBACKS, order: "asc" });
  if (first.length < MISSING_CALLBACKS) return first;
  return [...first, ...(await samplePayments(store, account, sample, { ...window, limit: 1 }))];
}

/** Payments that were all made, or all found, within minutes are what a passing outage leaves, theirs or ours. */
function keepBeingFound(found: Payment[]): boolean {
  const [first, last] = [found[0], found.at(-1)];
  if (!first || !last || found.length < MISSING_CALLBACKS) return false;
  return last.paidAt - first.paidAt >= LASTING_MS && last.createdAt - first.createdAt >= LASTING_MS;
}

function recordMissing(
  { store, clock }: Engine,
  origin: string,
  found: Payment[],
  refusal: RejectionRow | undefined,
): Promise<void> {
  return addFailure(store, {
    origin,
    kind,
    activity: "receive callbacks",
    count: MISSING_CALLBACKS,
    firstAt: Math.min(...found.map(({ paidAt }) => paidAt)),
    lastAt: clock.now(),
    reason: refusal ? `Some were refused: ${refusal.reason}` : "None was refused either.",
  });
}

/** `refused` is newest first. Only the last few refusals are stored, so each check adds those that are new. */
async function recordRefused({ store }: Engine, origin: string, refused: RejectionRow[]): Promise<void> {
  const [latest, earliest] = [refused[0], refused.at(-1)];
  if (!latest || !earliest) return;
  await addFailure(store, {
    origin,
    kind,
    activity: "accept callbacks",
    count: refused.length,
    firstAt: earliest.rejectedAt,
    lastAt: latest.rejectedAt,
    reason: latest.reason,
  });
}
