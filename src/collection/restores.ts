// A restore window is the time that a restore erased: from the backup to the next start.
import type { RestoreWindow } from "../domain/unit-of-work.ts";
import { DAY, isoTime } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { changeRestoreWindows, storedRestoreWindows } from "../store/booking/restores.ts";

const EXPIRY_PAUSE_MS = DAY;

function subjectOf({ to }: RestoreWindow): string {
  return `restored/${to}`;
}

/** Reloads `engine.restoreWindows`, and opens a case for each window that is not recovered. */
export async function reviewRestores({ store, booker, restoreWindows }: Engine): Promise<void> {
  restoreWindows.splice(0, Infinity, ...(await storedRestoreWindows(store.read)));
  for (const restore of restoreWindows.filter(({ recovered }) => !recovered)) {
    const detail = `The database was restored or moved, and may lack what happened after ${isoTime(restore.from)}. Create any missing orders again, then run \`paidonce recover --since ${isoTime(restore.from)}\`.`;
    await booker.book({ type: "openCase", terms: { subject: subjectOf(restore), kind: "restored", detail } });
  }
}

/** An order paid in a restore window looks unpaid until its money is recovered, and must not expire meanwhile. */
export function isExpiryPaused({ restoreWindows, clock }: Engine): boolean {
  return restoreWindows.some(({ to, recovered }) => !recovered && clock.now() < to + EXPIRY_PAUSE_MS);
}

/** Takes a person's word for a restore that left no trace. */
export async function declareRestore(engine: Engine, since: number): Promise<void> {
  const restore = { from: since, to: engine.clock.now(), recovered: false };
  await changeRestoreWindows(engine.store, (all) => (all.some(({ to }) => to > since) ? all : [...all, restore]));
  await reviewRestores(engine);
}

export async function endRestores(engine: Engine, ended: RestoreWindow[]): Promise<void> {
  for (const restore of ended)
    await engine.booker.book({ type: "closeCase", subject: subjectOf(restore), note: "`paidonce recover` has run." });
  await changeRestoreWindows(engine.store, (all) =>
    all.map((restore) => (ended.some(({ to }) => to === restore.to) ? { ...restore, recovered: true } : restore)),
  );
  await reviewRestores(engine);
}
