import { NoAnswer } from "./failures.ts";

/** Passes each new cursor through, and throws on one seen before: that listing would never end. */
export function cursorGuard(): (cursor: string) => string {
  const seen = new Set<string>();
  return (cursor) => {
    if (seen.has(cursor)) throw new NoAnswer("The provider's listing repeats a page.");
    seen.add(cursor);
    return cursor;
  };
}
