import type { Case, CaseKind } from "../domain/records.ts";
import { decode } from "./columns.ts";
import { newestFirst, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";

export interface CaseFilter {
  id?: string | undefined;
  subject?: string | undefined;
  state?: Case["state"] | undefined;
  kind?: CaseKind | undefined;
  account?: string | undefined;
}

export async function listCases(store: Store, filter: CaseFilter, slice: Slice): Promise<Case[]> {
  let query = store.read.selectFrom("cases").selectAll();
  for (const column of ["id", "subject", "state", "kind", "account"] as const) {
    if (filter[column] !== undefined) query = query.where(column, "=", filter[column]);
  }
  return (await newestFirst(query, "id", slice).execute()).map((row) => decode("cases", row));
}

export async function isCaseOpen(store: Store, subject: string): Promise<boolean> {
  return (await listCases(store, { subject, state: "open" }, { limit: 1 })).length > 0;
}
