import type { Case, CaseKind } from "../../domain/records.ts";
import { decode } from "../columns.ts";
import { filterEquals, newestFirst, whereIndexed, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";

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
  const all = store.read.selectFrom("cases").selectAll().where(filterEquals({ state, kind, account }));
  // In the indexes of kinds and accounts, `state` comes before `id`, so each state needs its own query.
  const inEachState = (query: typeof all): (typeof all)[] =>
    (state ? [state] : STATES).map((each) => query.where("state", "=", each));
  let queries = [state ? whereIndexed(store, all, "state", state) : all];
  if (id !== undefined) queries = [all.where("id", "=", id)];
  else if (subject !== undefined) queries = [all.where("subject", "=", subject)];
  else if (kind) queries = inEachState(whereIndexed(store, all, "kind", kind));
  else if (account) queries = inEachState(whereIndexed(store, all, "account", account));
  const rows = (await Promise.all(queries.map((query) => newestFirst(query, "id", slice).execute()))).flat();
  return rows
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, slice.limit)
    .map((row) => decode("cases", row));
}

export function openCasesOfKinds(
  store: Store,
  kinds: readonly CaseKind[],
): Promise<Pick<Case, "subject" | "account" | "detail">[]> {
  const all = store.read.selectFrom("cases").select(["subject", "account", "detail"]);
  return all.where(store.among("kind", kinds)).where("state", "=", "open").execute();
}

export async function isCaseOpen(store: Store, subject: string): Promise<boolean> {
  return (await listCases(store, { subject, state: "open" }, { limit: 1 })).length > 0;
}
