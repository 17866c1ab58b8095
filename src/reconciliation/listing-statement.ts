import { digest } from "../domain/digest.ts";
import type { Reading } from "../domain/report.ts";
import type { Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import { TIME_SKEW_MS, includesTime } from "./days.ts";
import type { Item, Coverage, ProviderStatement } from "./provider-statement.ts";

export type List = (window: Window) => AsyncIterable<Reading[]>;

/** The earliest time that the provider still lists. */
export function earliestListed({ provider }: Account, now: number): number {
  return now - (provider.listing?.reachMs ?? Infinity) + TIME_SKEW_MS;
}

/** Fetches the period and a margin on each side, since the provider may list a payment under another time. */
export async function listingStatement(account: Account, list: List, window: Window): Promise<ProviderStatement> {
  const now = account.now();
  const before = Math.max(account.provider.listing?.overlapMs ?? 0, TIME_SKEW_MS);
  const pages: Item[][] = [];
  const listed = new Set<string>();
  // Pages shift as payments arrive, so a row listed twice is not a `repeated_on_statement` gap.
  const isNew = (item: Item): boolean => {
    const { kind, transactionId, originalTransactionId, providerRef } = item;
    const cause = "cause" in item ? item.cause : null;
    return listed.size < listed.add(digest(kind, transactionId, originalTransactionId, providerRef, cause)).size;
  };
  // Each margin is its own request, because a row with no time is dated by the window that returned it.
  const margins = [
    { from: window.from - before, to: window.from },
    { from: window.to, to: window.to + TIME_SKEW_MS },
  ];
  for (const part of [window, ...margins].filter(({ from }) => from <= now)) {
    for await (const page of list(part)) {
      const items = page.flatMap((reading) => itemsOf(reading, includesTime(window, reading.occurredAt ?? part.from)));
      pages.push(items.filter(isNew));
    }
  }
  const coverage = coveredPeriod(window, now);
  return {
    kind: "listing",
    layout: null,
    items: () => pages,
    check: () => ({ coverage, merchantVerified: true, fault: null, warnings: [] }),
  };
}

/** A day that is not over ends where the fetch began, and its latest payments may not be listed yet. */
function coveredPeriod(window: Window, now: number): Coverage {
  if (window.to <= now) return { window, inner: window };
  return { window: { ...window, to: now + 1 }, inner: { ...window, to: now - TIME_SKEW_MS } };
}

function itemsOf(reading: Reading, inside: boolean): Item[] {
  const { transactionId = null, money, occurredAt } = reading;
  if (reading.kind === "alert") {
    if (reading.about !== "unexplained") return [];
    if (!inside) return [{ kind: "outside_period", line: null, transactionId, occurredAt }];
    const unlessBooked = reading.id === transactionId;
    return [{ kind: "unknown", line: null, transactionId, money, occurredAt, cause: reading.detail, unlessBooked }];
  }
  const reported = { ...reading, line: null };
  if (reading.kind === "refunded") return inside ? [{ ...reported, kind: "refund" }] : [];
  if (reading.kind !== "received") return [];
  if (!inside) return [{ ...reported, kind: "outside_period" }];
  if (!transactionId || !money) {
    const cause = "It is listed without its id or amount.";
    return [{ ...reported, kind: "unreadable", transactionId, cause, unlessBooked: true }];
  }
  const payment = { ...reported, kind: "payment", transactionId, money } as const;
  return reading.fee?.minor ? [payment, { ...payment, kind: "fee", money: reading.fee, label: "fee" }] : [payment];
}
