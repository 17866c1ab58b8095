// Reports that format 1 held, mostly because its rules could not tell which payment they were.
import type { Draft } from "../draft.ts";
import { need } from "../needs.ts";
import { restoreReport } from "../stored-report.ts";
import { closeCase, release } from "./cases.ts";
import { decideReading } from "./readings.ts";

/** The second migration gives each such report a token of its own, which starts with this. */
export const UPGRADE_TOKEN_PREFIX = "upgrade/";

/** A report that must still wait is held again, under the tokens of what it waits for. */
export function decideUpgradeHold(draft: Draft, token: string): void {
  const held = draft.one(need.holdsByToken(token));
  if (held?.content.type !== "report") return;
  release(draft, held);

  draft.holdEvents = "This money was held before the upgrade, so staff may have dealt with its order already.";
  const { account, subject, content } = held;
  const { report, source, seenAt, history } = content;
  const finding = decideReading(draft, { account, source, seenAt, history }, restoreReport(report));
  if (finding.subject !== subject)
    closeCase(draft, subject, "It was decided again after the upgrade.", finding.outcome);
}
