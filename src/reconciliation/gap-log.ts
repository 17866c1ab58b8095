import { createHash } from "node:crypto";
import { GAP_KINDS, type GapKind } from "../domain/reconciliations.ts";
import { insertGapPage } from "../store/reconciliation/runs.ts";
import type { Store } from "../store/store.ts";
import type { Gap } from "./gaps.ts";

const PAGE = 1000;
const MAX_RETURNED = 10_000;
/** With more gaps of one kind than this, something is wrong with the whole file, and one case says so. */
const MAX_CASES = 1000;

function byKind<Value>(make: () => Value): Record<GapKind, Value> {
  return Object.fromEntries(GAP_KINDS.map((kind) => [kind, make()])) as Record<GapKind, Value>;
}

function parsed(gaps: string[]): Gap[] {
  return gaps.map((json) => JSON.parse(json) as Gap);
}

/** Collects one pass's gaps in bounded memory. With a `runId` it also stores them all. */
export class GapLog {
  readonly counts = byKind(() => 0);
  private readonly store: Store;
  private readonly runId: number | null;
  private readonly first: string[] = [];
  private readonly firstOfKind = byKind<string[]>(() => []);
  private readonly unwritten = byKind<string[]>(() => []);
  private readonly hash = createHash("sha256");
  private written = 0;

  constructor(store: Store, runId: number | null) {
    this.store = store;
    this.runId = runId;
  }

  add(gap: Gap): void {
    const json = JSON.stringify(gap);
    if (++this.counts[gap.kind] <= MAX_CASES) this.firstOfKind[gap.kind].push(json);
    if (this.first.length < MAX_RETURNED) this.first.push(json);
    if (this.runId !== null) this.unwritten[gap.kind].push(json);
  }

  /** Stores the full pages, or with `all` every one. */
  async flush(all = false): Promise<void> {
    if (this.runId === null) return;
    for (const kind of GAP_KINDS) {
      while (this.unwritten[kind].length >= (all ? 1 : PAGE)) {
        const gaps = this.unwritten[kind].splice(0, PAGE);
        const page = `[${gaps.join(",")}]`;
        this.hash.update(page);
        this.written += gaps.length;
        await insertGapPage(this.store, { reconciliationId: this.runId, lastNumber: this.written, kind, page });
      }
    }
  }

  digest(): string {
    return this.hash.digest("hex");
  }

  *firstPages(): Iterable<Gap[]> {
    for (let start = 0; start < this.first.length; start += PAGE) yield parsed(this.first.slice(start, start + PAGE));
  }

  /** Null if there are too many for a case each. */
  ofKind(kind: GapKind): Gap[] | null {
    return this.counts[kind] > MAX_CASES ? null : parsed(this.firstOfKind[kind]);
  }
}
