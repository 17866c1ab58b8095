import { sql } from "kysely";
import { rewindNotices, rollUp } from "../reports/rollups.ts";
import type { Store } from "../store.ts";

const SLICE = 500;
const COLUMNS = {
  notices: { number: "sequence", began: "received_at", ended: "dealt_at" },
  jobs: { number: "id", began: "created_at", ended: "finished_at" },
};

/** Deletes what ended before `cutoff`, in slices, oldest first. Rows are numbered in time order, so it needs no index. */
export async function purge(store: Store, name: keyof typeof COLUMNS, cutoff: number): Promise<void> {
  // Count the notices before they are deleted.
  if (name === "notices") await rollUp(store, [name]);
  const table = store.table(name);
  const number = sql.ref(COLUMNS[name].number);
  const began = sql.ref(COLUMNS[name].began);
  const ended = sql.ref(COLUMNS[name].ended);
  for (let after = 0; ;) {
    const { rows } = await sql<{ last: number | null; oldest: number }>`
      select max(number) as last, min(began) as oldest from (
        select ${number} as number, ${began} as began from ${table} where ${number} > ${after} order by 1 limit ${SLICE}
      ) as slice`.execute(store.read);
    const [slice] = rows;
    if (!slice?.last || slice.oldest >= cutoff) return;
    const remove = sql`delete from ${table} where ${number} > ${after} and ${number} <= ${slice.last} and ${ended} < ${cutoff}`;
    await store.write(async (transaction) => {
      await remove.execute(transaction);
      if (name === "notices" && store.dialect === "sqlite") await rewindNotices(store, transaction);
    });
    after = slice.last;
    await new Promise(setImmediate);
  }
}
