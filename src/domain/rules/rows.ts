// One row of a listing or a statement.
import type { Draft } from "../draft.ts";
import type { Reading } from "../report.ts";
import type { Finding } from "./finding.ts";
import { believableTime, decideReading } from "./readings.ts";

export interface Row {
  account: string;
  source: "listing" | "statement";
  reading: Reading;
  history?: boolean | undefined;
}

export interface Rehearsal extends Finding {
  /** Deciding it would change the books. */
  changes: boolean;
}

export function decideRow(draft: Draft, { account, source, reading, history }: Row): Finding {
  const seenAt = Math.min(believableTime(reading) ?? draft.now, draft.now);
  return decideReading(draft, { account, source, seenAt, history }, reading);
}

/** Adds to a payment or refund that is booked already. If the row would do anything else, it does nothing and gives false. */
export function decideKnownRow(draft: Draft, row: Row): boolean {
  const known = decideRow(draft, row).outcome === "duplicate";
  if (!known) draft.writes.length = 0;
  return known;
}

/** What would become of the row. It writes nothing. */
export function rehearseRow(draft: Draft, row: Row): Rehearsal {
  return { ...decideRow(draft, row), changes: draft.writes.splice(0).length > 0 };
}
