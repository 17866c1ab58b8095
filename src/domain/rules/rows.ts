// One row of a listing or a statement.
import type { UnitOfWork } from "../unit-of-work.ts";
import type { Reading } from "../report.ts";
import type { Finding } from "./finding.ts";
import { validTimeOf, decideReading } from "./dispatch.ts";

export interface Row {
  account: string;
  source: "listing" | "statement";
  reading: Reading;
  history?: boolean | undefined;
}

export interface DryRun extends Finding {
  /** Deciding it would change the books. */
  changes: boolean;
}

export function decideRow(work: UnitOfWork, { account, source, reading, history }: Row): Finding {
  const seenAt = Math.min(validTimeOf(reading) ?? work.now, work.now);
  return decideReading(work, { account, source, seenAt, history }, reading);
}

/** Completes a booked payment or refund, as with its receipt or fee. Any other row writes nothing and gives false. */
export function decideKnownRow(work: UnitOfWork, row: Row): boolean {
  const known = decideRow(work, row).outcome === "duplicate";
  if (!known) work.writes.length = 0;
  return known;
}

/** What would become of the row. It writes nothing. */
export function dryRunRow(work: UnitOfWork, row: Row): DryRun {
  return { ...decideRow(work, row), changes: work.writes.splice(0).length > 0 };
}
