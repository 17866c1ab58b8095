// Stored runs, and their gaps.
import type { Selectable, SelectQueryBuilder } from "kysely";
import type { GapKind, ReconciliationSummary } from "../../domain/reconciliations.ts";
import type { Window } from "../../domain/time.ts";
import { newestFirst, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";
import type { Tables } from "../tables.ts";

type RunRow = Selectable<Tables["reconciliations"]>;
export type GapPage = Omit<Selectable<Tables["gaps"]>, "id">;

export interface Coverage extends Window {
  id: number;
  currency: string | null;
}

export function startRun(store: Store, account: string, startedAt: number): Promise<number> {
  return store.write(async (transaction) => {
    const insert = transaction.insertInto("reconciliations").values({ account, startedAt });
    return (await insert.returning("id").executeTakeFirstOrThrow()).id;
  });
}

export async function endRun(
  store: Store,
  id: number,
  result: Omit<RunRow, "id" | "account" | "startedAt">,
): Promise<void> {
  await store.write((transaction) =>
    transaction.updateTable("reconciliations").set(result).where("id", "=", id).execute(),
  );
}

export async function insertGapPage(store: Store, page: GapPage): Promise<void> {
  await store.write((transaction) => transaction.insertInto("gaps").values(page).execute());
}

/** A page at a time, so that callbacks are not kept waiting. */
export async function dropGaps(store: Store, runId: number): Promise<void> {
  const pages = store.read.selectFrom("gaps").select("id").where("reconciliationId", "=", runId);
  for (const { id } of await pages.execute()) {
    await store.write((transaction) => transaction.deleteFrom("gaps").where("id", "=", id).execute());
    await new Promise(setImmediate);
  }
}

/** Removes runs that never ended: this one, or those that a crash left behind. */
export async function dropUnendedRuns(store: Store, which: { id: number } | { startedBefore: number }): Promise<void> {
  const unended = store.read.selectFrom("reconciliations").select("id").where("fingerprint", "is", null);
  const chosen =
    "id" in which ? unended.where("id", "=", which.id) : unended.where("startedAt", "<", which.startedBefore);
  for (const { id } of await chosen.execute()) {
    await dropGaps(store, id);
    await store.write((transaction) => transaction.deleteFrom("reconciliations").where("id", "=", id).execute());
  }
}

export interface RunFilter {
  id?: number | undefined;
  /** Any of these. */
  of?: { account: string; during?: Window | undefined }[] | undefined;
  /** Leaves out a run that found the same as an earlier one. */
  distinct?: boolean;
}

export async function listRuns(
  store: Store,
  { id, of, distinct }: RunFilter,
  slice: Slice<number>,
): Promise<(ReconciliationSummary & { id: string })[]> {
  let query = store.read
    .selectFrom("reconciliations")
    .select(["id", "account", "summary"])
    .where("summary", "is not", null);
  if (id !== undefined) query = query.where("id", "=", id);
  if (of) {
    query = query.where((run) =>
      run.or(
        of.map(({ account, during }) =>
          run.and([
            run("account", "=", account),
            ...(during ? [run("coversTo", ">", during.from), run("coversFrom", "<", during.to)] : []),
          ]),
        ),
      ),
    );
  }
  if (distinct) {
    query = query.where("id", "=", (run) =>
      run
        .selectFrom("reconciliations as alike")
        .select(({ fn }) => fn.min("alike.id").as("id"))
        .whereRef("alike.fingerprint", "=", "reconciliations.fingerprint"),
    );
  }
  return (await newestFirst(query, "id", slice).execute()).map((row) => ({
    ...(JSON.parse(row.summary ?? "") as ReconciliationSummary),
    id: String(row.id),
    account: row.account,
  }));
}

function runsDuring(
  store: Store,
  account: string,
  during: Window,
): SelectQueryBuilder<Tables, "reconciliations", Coverage> {
  return store.read
    .selectFrom("reconciliations")
    .select(["id", "coversFrom as from", "coversTo as to", "currency"])
    .where("account", "=", account)
    .where("coversTo", ">", during.from)
    .where("coversFrom", "<", during.to)
    .orderBy("id")
    .$castTo<Coverage>();
}

/** Oldest first. */
export function coverageOf(store: Store, account: string, during: Window): Promise<Coverage[]> {
  return runsDuring(store, account, during).execute();
}

/** For each payment that a run of this time left undecided, the periods of those runs. */
export async function undecidedDuring(store: Store, account: string, during: Window): Promise<Map<string, Window[]>> {
  const periods = new Map<string, Window[]>();
  for (const { undecided, from, to } of await runsDuring(store, account, during).select("undecided").execute()) {
    for (const id of JSON.parse(undecided ?? "[]") as string[])
      periods.set(id, [...(periods.get(id) ?? []), { from, to }]);
  }
  return periods;
}

/** The first page that has a gap numbered above `after`. */
export function gapPageAfter(store: Store, runId: number, after: number, kind?: GapKind): Promise<GapPage | undefined> {
  const pages = store.read
    .selectFrom("gaps")
    .selectAll()
    .where("reconciliationId", "=", runId)
    .where("lastNumber", ">", after);
  return (kind ? pages.where("kind", "=", kind) : pages).orderBy("lastNumber").limit(1).executeTakeFirst();
}
