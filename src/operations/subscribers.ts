import { z } from "zod";
import { reviewAbsence, reviewDeadLetters } from "../delivery/review.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { EventType } from "../domain/records.ts";
import { removeSubscriber, replayEvents, storedSubscribers } from "../store/jobs/subscribers.ts";
import { recordAct } from "./acts.ts";
import { requireSubscriber } from "./find.ts";
import {
  identifier,
  note,
  noteOnly,
  numberedPaging,
  onePage,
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
  const { store, clock } = app.engine;
  const isConfigured = (name: string): boolean => app.config.subscribers.some((subscriber) => subscriber.name === name);
  return {
    async list() {
      const data = (await storedSubscribers(store)).map(({ name, events }) => ({
        name,
        events: JSON.parse(events ?? "null") as EventType[] | null,
        configured: isConfigured(name),
      }));
      return onePage(data);
    },
    async replay(name, given) {
      const { after, note: why } = parse(replayInput, given);
      await requireSubscriber(app, name);
      await recordAct(caller, "subscriber.replay", name, why);
      const count = await replayEvents(store, name, after, clock.now());
      app.runner.wake([name]);
      return { count };
    },
    async remove(name, given = {}) {
      const why = parse(noteOnly, given).note;
      if (isConfigured(parse(identifier, name, "name"))) {
        throw new PaidOnceError("invalid_request", {
          detail: `"${name}" is still configured.`,
          remedy: "Take it out of the configuration first.",
        });
      }
      await recordAct(caller, "subscriber.remove", name, why);
      const count = await removeSubscriber(store, name, clock.now());
      await reviewDeadLetters(app.engine, name);
      await reviewAbsence(app.engine, name, false);
      return { count };
    },
  };
}
