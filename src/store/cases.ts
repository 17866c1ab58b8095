import { sql } from "kysely";
import type { Case, CaseKind } from "../domain/records.ts";
import { decode } from "./columns.ts";
import { newestFirst, walking, type Slice } from "./pages.ts";
import type { Store } from "./store.ts";

const STATES = ["open", "resolved"] as const;

export interface CaseFilter {
  id?: string | undefined;
  subject?: string | undefined;
  state?: Case["state"] | undefined;
  kind?: CaseKind | undefined;
  account?: string | undefined;
}

export async function listCases(store: Store, filter: CaseFilter, slice: Slice): Promise<Case[]> {
  const { id, subject, state, kind, account } = filter;
  const all = store.read.selectFrom("cases").selectAll();
  // One key chooses the index. The `||` keeps the others from offering theirs.
  const [[column, value] = [], ...others] = Object.entries({ id, subject, kind, account, state }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const stateIsNext = column === "kind" || column === "account";
  const query = others
    .filter(([other]) => !(stateIsNext && other === "state"))
    .reduce(
      (narrowed, [other, wanted]) => narrowed.where(sql`${sql.ref(other)} || ''`, "=", wanted),
      column === undefined || value === undefined ? all : walking(store, all, column, value),
    );
  const walks = stateIsNext ? (state ? [state] : STATES).map((each) => query.where("state", "=", each)) : [query];
  const rows = (await Promise.all(walks.map((walk) => newestFirst(walk, "id", slice).execute()))).flat();
  return rows
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, slice.limit)
    .map((row) => decode("cases", row));
}

export async function isCaseOpen(store: Store, subject: string): Promise<boolean> {
  return (await listCases(store, { subject, state: "open" }, { limit: 1 })).length > 0;
}
