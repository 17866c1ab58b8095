// The time between a restore and the recovery of what it forgot.
import type { Gap } from "../domain/draft.ts";
import { DAY, isoTime } from "../domain/time.ts";
import type { Engine } from "../settlement/engine.ts";
import { changeGaps, storedGaps } from "../store/restores.ts";

const EXPIRY_PATIENCE_MS = DAY;

function subjectOf({ to }: Gap): string {
  return `restored/${to}`;
}

/** Learns what any node or command has recorded, and tells a person of each gap that has not been recovered. */
export async function reviewGaps({ store, settler, gaps }: Engine): Promise<void> {
  gaps.splice(0, Infinity, ...(await storedGaps(store.read)));
  for (const gap of gaps.filter(({ recovered }) => !recovered)) {
    const detail = `The database was restored or moved, and may lack what happened after ${isoTime(gap.from)}. Create any missing orders again, then run \`paidonce recover --since ${isoTime(gap.from)}\`.`;
    await settler.settle({ type: "openCase", terms: { subject: subjectOf(gap), kind: "restored", detail } });
  }
}

/** An order that was paid in the gap looks unpaid until its money is recovered, and must not expire meanwhile. */
export function expiryWaits({ gaps, clock }: Engine): boolean {
  return gaps.some(({ to, recovered }) => !recovered && clock.now() < to + EXPIRY_PATIENCE_MS);
}

/** Takes a person's word for a restore that left no trace. */
export async function declareRestore(engine: Engine, since: number): Promise<void> {
  const gap = { from: since, to: engine.clock.now(), recovered: false };
  await changeGaps(engine.store, (gaps) => (gaps.some(({ to }) => to > since) ? gaps : [...gaps, gap]));
  await reviewGaps(engine);
}

export async function endRestores(engine: Engine, ended: Gap[]): Promise<void> {
  for (const gap of ended)
    await engine.settler.settle({ type: "closeCase", subject: subjectOf(gap), note: "`paidonce recover` has run." });
  await changeGaps(engine.store, (gaps) =>
    gaps.map((gap) => (ended.some(({ to }) => to === gap.to) ? { ...gap, recovered: true } : gap)),
  );
  await reviewGaps(engine);
}
