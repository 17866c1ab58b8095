import type { CaseTerms } from "../domain/rules/cases.ts";
import { isCaseOpen } from "../store/records/cases.ts";
import type { Engine } from "./engine.ts";

/** Opens or closes the case for a lasting condition. It writes only on a change. */
export async function setCaseOpen({ store, booker }: Engine, open: boolean, terms: CaseTerms): Promise<void> {
  if (open === (await isCaseOpen(store, terms.subject))) return;
  if (open) await booker.book({ type: "openCase", terms: { ...terms, reopen: true } });
  else await booker.book({ type: "closeCase", subject: terms.subject, note: "The trouble has passed." });
}
