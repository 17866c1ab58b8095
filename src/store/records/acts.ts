import { sql } from "kysely";
import type { Act, Actor } from "../../domain/records.ts";
import { filterEquals, newestFirst, whereIndexed, type Slice } from "../pages.ts";
import type { Queries, Store } from "../store.ts";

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
    .select("orders.reference as orderReference")
    .where(filterEquals({ actor: filter.actor }));
  if (filter.orderId) query = whereIndexed(store, query, "orderId", filter.orderId);
  else if (filter.actor) query = whereIndexed(store, query, "actor", filter.actor);
  if (!filter.targets) return newestFirst(query, "sequence", slice).execute();
  return query
    .where(store.among("target", filter.targets))
    .orderBy(sql`sequence + 0`, "desc")
    .limit(slice.limit)
    .execute();
}

/** For an act that repairs a failed start-up, when there is no booker yet. */
export async function insertAct(
  transaction: Queries,
  { name, note }: Actor,
  action: string,
  target: string,
  actedAt: number,
): Promise<void> {
  await transaction.insertInto("acts").values({ actor: name, action, target, note, actedAt }).execute();
}
