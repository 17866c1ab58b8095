import type { StoredEvent } from "../../domain/records.ts";
import type { Slice } from "../pages.ts";
import type { Store } from "../store.ts";

/** Oldest first. Paging never skips an event that commits late. */
export async function listEvents(
  store: Store,
  { after = 0, limit }: Slice<number>,
): Promise<(StoredEvent & { sequence: number })[]> {
  const watermark = await store.committedWatermark("events");
  const committed = store.read
    .selectFrom("events")
    .selectAll()
    .where("sequence", ">", after)
    .where("sequence", "<=", watermark);
  return committed.orderBy("sequence").limit(limit).execute();
}
