/**
 * Finds each of `seekers` a receipt that fits, and records it in `taken`. The first free receipt is preferred. If none
 * is free, a seeker that has one is moved to another, so that as many as possible are matched (Kuhn's algorithm).
 * Gives the seekers that are left without.
 */
export function matchToReceipts<Seeker, Receipt>(
  seekers: readonly Seeker[],
  receipts: readonly Receipt[],
  fits: (seeker: Seeker, receipt: Receipt) => boolean,
  taken: Map<Receipt, Seeker>,
): Seeker[] {
  // Kept after a failed search, since those receipts lead to no free one for the next seeker either.
  const tried = new Set<Receipt>();
  const moveHolder = (receipt: Receipt): boolean =>
    !tried.has(receipt) && tried.add(receipt) && find(taken.get(receipt) as Seeker);

  function find(seeker: Seeker): boolean {
    const fitting = receipts.filter((receipt) => !tried.has(receipt) && fits(seeker, receipt));
    const found = fitting.find((receipt) => !taken.has(receipt)) ?? fitting.find(moveHolder);
    if (found === undefined) return false;
    taken.set(found, seeker);
    return true;
  }

  return seekers.filter((seeker) => {
    if (!find(seeker)) return true;
    tried.clear();
    return false;
  });
}
