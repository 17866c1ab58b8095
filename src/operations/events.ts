import { z } from "zod";
import { eventJson, type PaidOnceEvent } from "../domain/views.ts";
import { listEvents } from "../store/records/events.ts";
import { numberedPaging, pageOf, parse, type Caller, type Page } from "./input.ts";

export const eventsInput = z.strictObject(numberedPaging);

/** With `held`, the shop may have had it under another id before a restore, and must not act on it unasked. */
export type ListedEvent = PaidOnceEvent & { held?: string };

export interface Events {
  /** Oldest first. `next` is always given, and never skips an event that commits late. */
  list(from?: z.input<typeof eventsInput>): Promise<Page<ListedEvent> & { next: string }>;
}

export function events({ app }: Caller): Events {
  return {
    async list(given = {}) {
      const slice = parse(eventsInput, given);
      const page = await pageOf(
        slice,
        (rows) => listEvents(app.engine.store, rows),
        ({ sequence }) => sequence,
        (event) => ({ ...(JSON.parse(eventJson(event)) as PaidOnceEvent), ...(event.held && { held: event.held }) }),
      );
      return { ...page, next: page.next ?? String(slice.after ?? 0) };
    },
  };
}
