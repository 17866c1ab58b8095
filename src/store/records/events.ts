import type { StoredEvent } from "../../domain/records.ts";
import type { Slice } from "../pages.ts";
import type { Store } from "../store.ts";

/** Oldest first. Paging never skips an event that commits late. */
export async function listEvents(
  store: Store,
  { after = 0, limit }: Slice<number>,
): Promise<(StoredEvent & { sequence: number })[]> {
  const committedWatermark = await store.committedWatermark("events");
  const settled = store.read
    .selectFrom("events")
    .selectAll()
    .where("sequence", ">", after)
    .where("sequence", "<=", committedWatermark);
  return settled.orderBy("sequence").limit(limit).execute();
}
