import type { CaseKind } from "../../../src/domain/records.ts";
import type { CaseView } from "../../../src/domain/views.ts";
import { caseWords, kindWords } from "../words/cases.ts";
import { wordsFor } from "../words/in-language.ts";
import type { IconName } from "./icon.tsx";
import type { Tone } from "./status.tsx";

/** Something has stopped working, rather than one payment needing a decision. */
const OUTAGES: CaseKind[] = ["credentials_refused", "dead_letters", "subscriber_missing", "wrong_mode", "restored"];

export function caseLook(kind: CaseKind): { icon: IconName; tone: Tone } {
  return OUTAGES.includes(kind) ? { icon: "alert", tone: "bad" } : { icon: "inbox", tone: "warning" };
}

export function textFact({ facts }: CaseView, name: string): string | null {
  const value = facts?.[name];
  return typeof value === "string" ? value : null;
}

export function explainCase(found: CaseView): string {
  const why = found.kind === "unmatched" && wordsFor(caseWords.whyUnmatched, textFact(found, "reason"));
  return `${kindWords[found.kind].happened} ${why || ""}`;
}
