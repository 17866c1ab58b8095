// Tells a person when a subscriber is not getting its events.
import { HELD_EVENTS } from "../domain/rules/restores.ts";
import type { Engine } from "../booking/engine.ts";
import { setCaseOpen } from "../booking/set-case-open.ts";
import { dueQueues } from "../store/jobs/job-claims.ts";
import { hasDeadLetters } from "../store/jobs/dead-letters.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { heldEventCount } from "../store/booking/restores.ts";

export async function reviewDeadLetters(engine: Engine, subscriber: string): Promise<void> {
  await setCaseOpen(engine, await hasDeadLetters(engine.store, subscriber), {
    subject: `dead_letters/${subscriber}`,
    kind: "dead_letters",
    detail: `Some events could not be delivered to "${subscriber}". Later events of their orders wait until they are retried or discarded.`,
    facts: { subscriber },
  });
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
