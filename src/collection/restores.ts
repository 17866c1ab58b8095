// The time between a restore and the recovery of what it forgot.
import type { RestoreWindow } from "../domain/unit-of-work.ts";
import { DAY, isoTime } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { changeRestoreWindows, storedRestoreWindows } from "../store/booking/restores.ts";

const EXPIRY_PATIENCE_MS = DAY;

function subjectOf({ to }: RestoreWindow): string {
  return `restored/${to}`;
}

/** Learns what any node or command has recorded, and tells a person of each gap that has not been recovered. */
export async function reviewRestores({ store, booker, restoreWindows }: Engine): Promise<void> {
  restoreWindows.splice(0, Infinity, ...(await storedRestoreWindows(store.read)));
  for (const restore of restoreWindows.filter(({ recovered }) => !recovered)) {
    const detail = `The database was restored or moved, and may lack what happened after ${isoTime(restore.from)}. Create any missing orders again, then run \`paidonce recover --since ${isoTime(restore.from)}\`.`;
    await booker.book({ type: "openCase", terms: { subject: subjectOf(restore), kind: "restored", detail } });
  }
}

/** An order that was paid in the gap looks unpaid until its money is recovered, and must not expire meanwhile. */
export function expiryWaits({ restoreWindows, clock }: Engine): boolean {
  return restoreWindows.some(({ to, recovered }) => !recovered && clock.now() < to + EXPIRY_PATIENCE_MS);
}

/** Takes a person's word for a restore that left no trace. */
export async function declareRestore(engine: Engine, since: number): Promise<void> {
  const restore = { from: since, to: engine.clock.now(), recovered: false };
  await changeRestoreWindows(engine.store, (restoreWindows) =>
    restoreWindows.some(({ to }) => to > since) ? restoreWindows : [...restoreWindows, restore],
  );
  await reviewRestores(engine);
}

export async function endRestores(engine: Engine, ended: RestoreWindow[]): Promise<void> {
  for (const restore of ended)
    await engine.booker.book({ type: "closeCase", subject: subjectOf(restore), note: "`paidonce recover` has run." });
  await changeRestoreWindows(engine.store, (restoreWindows) =>
    restoreWindows.map((restore) =>
      ended.some(({ to }) => to === restore.to) ? { ...restore, recovered: true } : restore,
    ),
  );
  await reviewRestores(engine);
}
