// Reports that format 1 held, mostly because its rules could not tell which payment they were.
import type { UnitOfWork } from "../unit-of-work.ts";
import { query } from "../row-queries.ts";
import { restoreReport } from "../stored-report.ts";
import { closeCase } from "./cases.ts";
import { dropHold } from "./holds.ts";
import { decideReading } from "./dispatch.ts";

/** The second migration gives each such report a lock key of its own, which starts with this. */
export const UPGRADE_TOKEN_PREFIX = "upgrade/";

/** A report that must still wait is held again. */
export function decideUpgradeHold(work: UnitOfWork, lockKey: string): void {
  const held = work.one(query.holdsWaitingFor(lockKey));
  if (held?.content.type !== "report") return;
  dropHold(work, held);

  work.holdEvents = "This money was held before the upgrade, so staff may have dealt with its order already.";
  const { account, subject, content } = held;
  const { report, source, seenAt, history } = content;
  const finding = decideReading(work, { account, source, seenAt, history }, restoreReport(report));
  if (finding.subject !== subject) closeCase(work, subject, "It was decided again after the upgrade.", finding.outcome);
}
