import { z } from "zod";
import type { App } from "../app.ts";
import { setSubscriberMissingCase, reviewDeadLetters } from "../delivery/review.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { EventType } from "../domain/records.ts";
import { removeSubscriber, replayEvents, storedSubscribers } from "../store/jobs/subscribers.ts";
import { recordAct } from "./acts.ts";
import { requireSubscriber } from "./find.ts";
import { note, noteOnly, numberedPaging, onePage } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const subscribers = {
  list: operation({
    route: "GET /v1/subscribers",
    summary: "List subscribers",
    roles: ROLES.readers,
    output: "SubscriberPage",
    async run({ app, store }) {
      const data = (await storedSubscribers(store)).map(({ name, events }) => ({
        name,
        events: JSON.parse(events ?? "null") as EventType[] | null,
        configured: isConfigured(app, name),
      }));
      return onePage(data);
    },
  }),

  /** Delivers the events after a cursor again, under the same ids. */
  replay: operation({
    route: "POST /v1/subscribers/{name}/replay",
    summary: "Deliver the events after a cursor again",
    roles: ROLES.operators,
    input: z.strictObject({
      after: numberedPaging.after.unwrap().describe("A cursor of the event list. 0 replays everything."),
      note,
    }),
    output: "Count",
    async run(call, name: string) {
      const { app, store, clock, input } = call;
      await requireSubscriber(store, name);
      await recordAct(call, "subscriber.replay", name);
      const count = await replayEvents(store, name, input.after, clock.now());
      app.runner.wake([name]);
      return { count };
    },
  }),

  /** Ends the subscription of a subscriber that is no longer configured, and discards its jobs. */
  remove: operation({
    route: "POST /v1/subscribers/{name}/remove",
    summary: "End a subscription and discard its jobs",
    roles: ROLES.admins,
    input: noteOnly,
    output: "Count",
    async run(call, name: string) {
      const { app, store, clock } = call;
      if (isConfigured(app, name)) {
        throw new PaidOnceError("invalid_request", {
          detail: `"${name}" is still configured.`,
          remedy: "Take it out of the configuration first.",
        });
      }
      await recordAct(call, "subscriber.remove", name);
      const count = await removeSubscriber(store, name, clock.now());
      await reviewDeadLetters(app.engine, name);
      await setSubscriberMissingCase(app.engine, name, false);
      return { count };
    },
  }),
};

function isConfigured({ config }: App, name: string): boolean {
  return config.subscribers.some((subscriber) => subscriber.name === name);
}
