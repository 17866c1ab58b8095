import type { Case } from "../../domain/records.ts";
import { decode } from "../columns.ts";
import type { Store } from "../store.ts";

const SLICE = 500;

/** The open cases whose subjects are under `folder/`. */
export async function openCasesUnder(store: Store, folder: string): Promise<Case[]> {
  const found: Case[] = [];
  for (;;) {
    const rows = await store.read
      .selectFrom("cases")
      .selectAll()
      .where("subject", ">", found.at(-1)?.subject ?? `${folder}/`)
      // The character after the slash.
      .where("subject", "<", `${folder}0`)
      // Not `= 'open'`, or the index of all open cases would be chosen.
      .where("state", "<>", "resolved")
      .orderBy("subject")
      .limit(SLICE)
      .execute();
    found.push(...rows.map((row) => decode("cases", row)));
    if (rows.length < SLICE) return found;
    await new Promise(setImmediate);
  }
}

export async function casesWithSubjects(
  store: Store,
  subjects: string[],
): Promise<Map<string, Pick<Case, "id" | "state" | "resolvedBy">>> {
  const query = store.read
    .selectFrom("cases")
    .select(["subject", "id", "state", "resolvedBy"])
    .where(store.among("subject", subjects));
  return new Map((await query.execute()).map(({ subject, ...found }) => [subject, found]));
}
