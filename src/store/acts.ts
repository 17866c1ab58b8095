import type { Act } from "../domain/records.ts";
import { newestFirst, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";

export type NumberedAct = Act & { sequence: number; orderReference: string | null };

export interface ActFilter {
  actor?: string | undefined;
  orderId?: string | undefined;
  targets?: string[] | undefined;
}

export function listActs(store: Store, filter: ActFilter, slice: Slice<number>): Promise<NumberedAct[]> {
  let query = store.read
    .selectFrom("acts")
    .leftJoin("orders", "orders.id", "acts.orderId")
    .selectAll("acts")
    .select("orders.reference as orderReference");
  if (filter.actor) query = query.where("actor", "=", filter.actor);
  if (filter.orderId) query = query.where("orderId", "=", filter.orderId);
  if (filter.targets) query = query.where(store.among("target", filter.targets));
  return newestFirst(query, "sequence", slice).execute();
}
