import { z } from "zod";
import type { App } from "../../app.ts";
import { reviewAbsence, reviewDeadLetters } from "../../delivery/review.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import type { EventType } from "../../domain/records.ts";
import { removeSubscriber, replayEvents, storedSubscribers } from "../../store/jobs.ts";
import {
  actorOf,
  identifier,
  note,
  noteOnly,
  numberedPaging,
  parse,
  type Caller,
  type Noted,
  type Page,
} from "./input.ts";

export const replayInput = z.strictObject({
  after: numberedPaging.after.unwrap().meta({ description: "A cursor of the event list. 0 replays everything." }),
  note,
});

export interface SubscriberView {
  name: string;
  /** Null for all. */
  events: EventType[] | null;
  /** Whether this node has its handler or URL. */
  configured: boolean;
}

export interface Subscribers {
  list(): Promise<Page<SubscriberView>>;
  /** Delivers the events after a cursor again, under the same ids. */
  replay(name: string, from: z.input<typeof replayInput>): Promise<{ count: number }>;
  /** Ends the subscription of one that has left the configuration, and discards its jobs. */
  remove(name: string, why?: Noted): Promise<{ count: number }>;
}

export function subscribers(caller: Caller): Subscribers {
  const { app } = caller;
  const { store, settler, clock } = app.engine;
  const isConfigured = (name: string): boolean => app.config.subscribers.some((subscriber) => subscriber.name === name);
  return {
    async list() {
      const data = (await storedSubscribers(store)).map(({ name, events }) => ({
        name,
        events: JSON.parse(events ?? "null") as EventType[] | null,
        configured: isConfigured(name),
      }));
      return { data, next: null, hasMore: false };
    },
    async replay(name, given) {
      const { after, note: why } = parse(replayInput, given);
      await requireSubscriber(app, name);
      await settler.settle({
        type: "recordAct",
        actor: actorOf(caller, why),
        action: "subscriber.replay",
        target: name,
      });
      const count = await replayEvents(store, name, after, clock.now());
      app.runner.wake([name]);
      return { count };
    },
    async remove(name, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      if (isConfigured(parse(identifier, name, "name"))) {
        throw new PaidOnceError("invalid_request", {
          detail: `"${name}" is still configured.`,
          remedy: "Take it out of the configuration first.",
        });
      }
      await settler.settle({ type: "recordAct", actor, action: "subscriber.remove", target: name });
      const count = await removeSubscriber(store, name, clock.now());
      await reviewDeadLetters(app.engine, name);
      await reviewAbsence(app.engine, name, false);
      return { count };
    },
  };
}

export async function requireSubscriber({ engine }: App, name: string): Promise<string> {
  if ((await storedSubscribers(engine.store)).some((subscriber) => subscriber.name === name)) return name;
  throw new PaidOnceError("subscriber_not_found", { detail: `No subscriber is named ${JSON.stringify(name)}.` });
}
