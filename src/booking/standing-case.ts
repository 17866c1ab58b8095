import type { CaseTerms } from "../domain/rules/cases.ts";
import { isCaseOpen } from "../store/records/cases.ts";
import type { Engine } from "./engine.ts";

/** Keeps a case open for as long as its trouble lasts. It writes only when that changes. */
export async function setCaseOpen({ store, booker }: Engine, troubled: boolean, terms: CaseTerms): Promise<void> {
  if (troubled === (await isCaseOpen(store, terms.subject))) return;
  if (troubled) await booker.book({ type: "openCase", terms: { ...terms, reopen: true } });
  else await booker.book({ type: "closeCase", subject: terms.subject, note: "The trouble has passed." });
}
