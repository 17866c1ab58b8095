/**
 * Polls in real time, and returns a function that stops it. Nodes poll for each other's work because PostgreSQL's
 * LISTEN does not pass through a pooler, and SQLite has none.
 */
export function repeat(intervalMs: number, poll: () => Promise<void>): () => void {
  let polling = false;
  const timer = setInterval(() => {
    if (polling) return;
    polling = true;
    // The next poll is the retry.
    void poll()
      .catch(() => undefined)
      .finally(() => (polling = false));
  }, intervalMs);
  return () => clearInterval(timer);
}

/** Waits for `work`, but no longer than this in real time. Gives whether it ended. */
export async function resolvesWithin(limitMs: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const limit = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, limitMs, false)));
  return Promise.race([work.then(() => true), limit]).finally(() => clearTimeout(timer));
}
