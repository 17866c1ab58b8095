import { z } from "zod";
import type { StoredEvent } from "../domain/records.ts";
import { eventJson, type PaidOnceEvent } from "../domain/views.ts";
import { listEvents } from "../store/records/events.ts";
import { numberedPaging, pageOf } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const events = {
  /** Oldest first. `next` is never null, and following it never skips an event that commits late. */
  list: operation({
    route: "GET /v1/events",
    summary: "List events, oldest first",
    roles: ROLES.anyone,
    input: z.strictObject(numberedPaging),
    output: "EventPage",
    async run({ store, input }) {
      const page = await pageOf(
        input,
        (slice) => listEvents(store, slice),
        (row) => row.sequence,
        eventView,
      );
      return { ...page, next: page.next ?? String(input.after ?? 0) };
    },
  }),
};

function eventView(event: StoredEvent): PaidOnceEvent & { held?: string } {
  return { ...(JSON.parse(eventJson(event)) as PaidOnceEvent), ...(event.held && { held: event.held }) };
}
