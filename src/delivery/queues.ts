import { eventJson, type PaidOnceEvent } from "../domain/views.ts";
import type { Queue } from "../jobs/queue.ts";
import type { Engine } from "../booking/engine.ts";
import { reviewDeadLetters } from "./review.ts";
import type { Subscriber } from "./subscriber.ts";
import { postEvent } from "./webhook.ts";

export function deliveryQueue(
  engine: Engine,
  { name, concurrency, timeoutMs, retryWaitsMs, target }: Subscriber,
): Queue {
  return {
    name,
    concurrency,
    timeoutMs,
    retryWaitsMs,
    runsShopCode: true,
    async run({ event, tries }, running) {
      if (!event) throw new Error("The job's event is missing.");
      if ("url" in target) {
        await postEvent(engine, target, event, { timeoutMs, signal: running.signal });
      } else {
        const context = {
          subscriber: name,
          tries,
          get signal() {
            return running.signal;
          },
        };
        await target.handle(JSON.parse(eventJson(event)) as PaidOnceEvent, context);
      }
      return undefined;
    },
    onDeadLetter: () => reviewDeadLetters(engine, name),
  };
}
