import { ensure } from "../domain/working-set.ts";
import type { Payment } from "../domain/records.ts";
import type { Committed } from "./batch.ts";

type Counts = Map<string, Map<string, Map<string, number>>>;
export type Samples = [labels: Record<string, string>, count: number][];

/** What this node has committed since it began. It is kept from the start, and read only if metrics are scraped. */
export class Totals {
  private readonly noticeCounts: Counts = new Map();
  private readonly paymentCounts: Counts = new Map();

  add({ changes }: Committed): void {
    for (const { account, source, outcome } of changes.appended.notices)
      count(this.noticeCounts, account, source, outcome);
    // Counted when its receipt comes, since a provisional payment may turn out to be one that is counted already.
    const received = changes.appended.postings.filter(({ kind }) => kind === "payment");
    for (const id of new Set(received.map(({ paymentId }) => paymentId ?? ""))) {
      const row = changes.inserted.get("payments")?.get(id) ?? changes.updated.get("payments")?.get(id);
      const { account, source, state } = row as Payment;
      count(this.paymentCounts, account, source, state);
    }
  }

  notices(): Samples {
    return samplesOf(this.noticeCounts, "outcome");
  }

  payments(): Samples {
    return samplesOf(this.paymentCounts, "state");
  }
}

function count(counts: Counts, account: string, source: string, end: string): void {
  const sources = ensure(counts, account, () => new Map<string, Map<string, number>>());
  const ends = ensure(sources, source, () => new Map<string, number>());
  ends.set(end, (ends.get(end) ?? 0) + 1);
}

function samplesOf(counts: Counts, label: string): Samples {
  const samples: Samples = [];
  for (const [account, sources] of counts)
    for (const [source, ends] of sources)
      for (const [end, total] of ends) samples.push([{ account, source, [label]: end }, total]);
  return samples;
}
