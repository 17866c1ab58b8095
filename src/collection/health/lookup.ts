// Notices a lookup that answers, but confirms no payment. A payment that a callback has proven is never looked up, so
// without this check a broken lookup would go unseen until a callback was lost.
import { messageOf } from "../../domain/errors.ts";
import type { Attempt } from "../../domain/records.ts";
import { DAY, HOUR, MINUTE } from "../../domain/time.ts";
import type { Engine } from "../../booking/engine.ts";
import { storedFailures } from "../../store/records/failures.ts";
import { attemptById } from "../../store/records/orders.ts";
import { samplePayments } from "../../store/records/payment-samples.ts";
import { recordConfirmation, recordUnconfirmed, termsOf } from "../lookups.ts";
import type { ProviderClient } from "../provider-client.ts";
import { FAILURES_IN_A_ROW } from "./problems.ts";

export const LOOKUP_CHECK_EVERY_MS = HOUR;
/** A lookup may take this long to show a payment. */
const LOOKUP_DELAY_MS = 10 * MINUTE;

/** Asks about the latest booked payments until one is confirmed, which usually takes one call. It books nothing. */
export async function checkLookup(engine: Engine, client: ProviderClient): Promise<void> {
  const { store, clock } = engine;
  const { account, origin } = client;
  if (!account.provider.lookup || account.baseUrl === null) return;
  const to = clock.now() - LOOKUP_DELAY_MS;
  const window = { from: to - DAY, to, limit: FAILURES_IN_A_ROW };
  const sample = await samplePayments(store, account.name, "expectedInLookup", window);
  const [latest] = sample;
  if (!latest) return;
  const failing = (await storedFailures(store)).some(
    (failure) => failure.origin === origin && failure.activity === "look payments up",
  );
  // Twice the interval, since `tick` may run this late.
  const hasNew = sample.length === FAILURES_IN_A_ROW && latest.paidAt >= to - 2 * LOOKUP_CHECK_EVERY_MS;
  if (!failing && !hasNew) return;

  const unconfirmed: Attempt[] = [];
  for (const { attemptId } of sample) {
    const attempt = await attemptById(store, attemptId ?? "");
    const confirmed = attempt ? await confirms(engine, client, attempt) : null;
    if (confirmed) return recordConfirmation(engine, client);
    if (!attempt || confirmed === null) return;
    unconfirmed.push(attempt);
  }
  if (unconfirmed.length === FAILURES_IN_A_ROW)
    for (const attempt of unconfirmed) await recordUnconfirmed(engine, client, attempt);
}

/** Null if there is no answer. */
async function confirms({ logger }: Engine, client: ProviderClient, attempt: Attempt): Promise<boolean | null> {
  const { name, provider } = client.account;
  if (!(await client.tryAcquireCall())) return null;
  try {
    const question = { attempt: termsOf(attempt), hint: null };
    const readings = await client
      .use("look payments up")
      .run(async (connection) => provider.lookup?.ask(question, connection));
    return readings?.some(({ kind }) => kind === "received") ?? null;
  } catch (error) {
    logger.warn({ account: name, error: client.account.redact(messageOf(error)) }, "the lookup could not be checked");
    return null;
  }
}
