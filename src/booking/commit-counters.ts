import { ensure } from "../domain/working-set.ts";
import type { Payment } from "../domain/records.ts";
import type { Committed } from "./batch.ts";

type Counts = Map<string, Map<string, Map<string, number>>>;
export type Samples = [labels: Record<string, string>, count: number][];

/** Counts what this node has committed since it started, for the metrics. */
export class CommitCounters {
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

function count(counts: Counts, account: string, source: string, value: string): void {
  const sources = ensure(counts, account, () => new Map<string, Map<string, number>>());
  const values = ensure(sources, source, () => new Map<string, number>());
  values.set(value, (values.get(value) ?? 0) + 1);
}

function samplesOf(counts: Counts, label: string): Samples {
  const samples: Samples = [];
  for (const [account, sources] of counts)
    for (const [source, values] of sources)
      for (const [value, total] of values) samples.push([{ account, source, [label]: value }, total]);
  return samples;
}
