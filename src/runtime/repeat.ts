/**
 * Looks for what other nodes have done. It runs on real time: it stands in for a message, and is no rule of ours.
 * PostgreSQL's LISTEN would not pass through a pooler, and SQLite has none. Gives a function that stops it.
 */
export function repeat(intervalMs: number, look: () => Promise<void>): () => void {
  let looking = false;
  const timer = setInterval(() => {
    if (looking) return;
    looking = true;
    // The next look is the retry.
    void look()
      .catch(() => undefined)
      .finally(() => (looking = false));
  }, intervalMs);
  return () => clearInterval(timer);
}

/** Waits for `work`, but no longer than this in real time. Gives whether it ended. */
export async function within(limitMs: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const limit = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, limitMs, false)));
  return Promise.race([work.then(() => true), limit]).finally(() => clearTimeout(timer));
}
