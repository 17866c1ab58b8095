// Tells a person when a subscriber is not getting its events.
import { HELD_EVENTS } from "../domain/rules/restores.ts";
import { MINUTE } from "../domain/time.ts";
import { ERRORS_KEPT } from "../jobs/job-run.ts";
import type { Engine } from "../booking/engine.ts";
import { setCaseOpen } from "../booking/set-case-open.ts";
import { dueQueues } from "../store/jobs/job-claims.ts";
import { hasDeadLetters } from "../store/jobs/dead-letters.ts";
import { oldestFailingDelivery } from "../store/jobs/deliveries.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { heldEventCount } from "../store/booking/restores.ts";

const FAILING_MS = 15 * MINUTE;

/** A subscriber has one case about its deliveries: `subscriber_failing` until one is given up on, then `dead_letters`. */
export async function reviewDeadLetters(engine: Engine, subscriber: string): Promise<void> {
  const dead = await hasDeadLetters(engine.store, subscriber);
  await setCaseOpen(engine, dead, {
    subject: `dead_letters/${subscriber}`,
    kind: "dead_letters",
    detail: `Some events could not be delivered to "${subscriber}". Later events of their orders wait until they are retried or discarded.`,
    facts: { subscriber },
  });
  const error = dead ? undefined : await lastingError(engine, subscriber);
  await setCaseOpen(engine, error !== undefined, {
    subject: `subscriber_failing/${subscriber}`,
    kind: "subscriber_failing",
    detail: `Deliveries to "${subscriber}" have failed for a quarter of an hour, so it may not know of paid orders. Mend it, and they will arrive at their next retry. The latest error: ${error}`,
    facts: { subscriber },
  });
}

/** The latest error of a delivery that has been failing for a quarter of an hour, if there is one. */
async function lastingError({ store, clock }: Engine, subscriber: string): Promise<string | undefined> {
  const { createdAt = 0, errors = [] } = (await oldestFailingDelivery(store, subscriber)) ?? {};
  const [earliest] = errors;
  if (!earliest) return undefined;
  // If the first error may have been dropped, the job's own age stands in for it.
  const since = errors.length < ERRORS_KEPT ? Date.parse(earliest.at) : createdAt;
  return clock.now() - since >= FAILING_MS ? errors.at(-1)?.message : undefined;
}

export async function reviewHeldEvents({ store, booker }: Engine): Promise<void> {
  if ((await heldEventCount(store)) > 0) return;
  await booker.book({ type: "closeCase", subject: HELD_EVENTS, note: "Each was released or discarded." });
}

export async function setSubscriberMissingCase(engine: Engine, subscriber: string, stranded: boolean): Promise<void> {
  await setCaseOpen(engine, stranded, {
    subject: `subscriber_missing/${subscriber}`,
    kind: "subscriber_missing",
    detail: `Events are waiting for "${subscriber}", which is no longer configured. Configure it again, or remove it.`,
    facts: { subscriber },
  });
}

/** Another node may have the handler that this one lacks, so a subscriber is missing only if its jobs are left waiting. */
export async function reviewSubscribers(
  engine: Engine,
  configured: ReadonlySet<string>,
  overdueMs: number,
): Promise<void> {
  const stored = (await storedSubscribers(engine.store)).map(({ name }) => name);
  const waiting = stored.length > 0 ? await dueQueues(engine.store, stored, engine.clock.now() - overdueMs) : [];
  for (const name of stored) {
    await reviewDeadLetters(engine, name);
    await setSubscriberMissingCase(engine, name, !configured.has(name) && waiting.includes(name));
  }
}
