import type { CaseKind } from "../../../src/domain/records.ts";
import type { CaseView } from "../../../src/domain/views.ts";
import { caseWords, kindWords } from "../words/cases.ts";
import { wordsFor } from "../words/in-language.ts";
import type { IconName } from "./icon.tsx";
import type { Tone } from "./status.tsx";

/** Something has stopped working, rather than one payment needing a decision. */
const OUTAGES: CaseKind[] = [
  "credentials_refused",
  "calls_failing",
  "payments_not_shown",
  "callbacks_failing",
  "subscriber_failing",
  "dead_letters",
  "subscriber_missing",
  "wrong_mode",
  "restored",
];

export function caseLook(kind: CaseKind): { icon: IconName; tone: Tone } {
  return OUTAGES.includes(kind) ? { icon: "alert", tone: "bad" } : { icon: "inbox", tone: "warning" };
}

export function textFact({ facts }: CaseView, name: string): string | null {
  const value = facts?.[name];
  return typeof value === "string" ? value : null;
}

/** An `ambiguous` case can name several. */
export function ordersOf({ facts, order }: CaseView): string[] {
  const named = Array.isArray(facts?.orders) ? facts.orders : [order];
  return named.filter((reference) => typeof reference === "string");
}

/** The words for its kind, or for its reason where that changes what a person should do. */
function wordsOf(found: CaseView): { happened: string; advice: string } {
  const forReason = found.kind === "ambiguous" && wordsFor(caseWords.whyAmbiguous, textFact(found, "reason"));
  return forReason || kindWords[found.kind];
}

export function adviceFor(found: CaseView): string {
  return wordsOf(found).advice;
}

export function explainCase(found: CaseView): string {
  const why = found.kind === "unmatched" && wordsFor(caseWords.whyUnmatched, textFact(found, "reason"));
  return `${wordsOf(found).happened} ${why || ""}`;
}
