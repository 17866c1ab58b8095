import { digest } from "../domain/digest.ts";
import type { Reading } from "../domain/report.ts";
import type { Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import { EDGE_MS, holds } from "./days.ts";
import type { Entry, Reach, Source } from "./source.ts";

export type List = (window: Window) => AsyncIterable<Reading[]>;

/** The earliest time that the provider still lists. */
export function listedFrom({ provider }: Account, now: number): number {
  return now - (provider.listing?.reachMs ?? Infinity) + EDGE_MS;
}

/** Fetches the period, with enough on each side that a payment listed under another time is still seen. */
export async function listingSource(account: Account, list: List, window: Window): Promise<Source> {
  const now = account.now();
  const before = Math.max(account.provider.listing?.overlapMs ?? 0, EDGE_MS);
  const pages: Entry[][] = [];
  const listed = new Set<string>();
  // Pages shift while payments arrive, so a row that comes twice is no repeat.
  const isNew = (entry: Entry): boolean => {
    const { kind, transactionId, originalTransactionId, providerRef } = entry;
    const cause = "cause" in entry ? entry.cause : null;
    return listed.size < listed.add(digest(kind, transactionId, originalTransactionId, providerRef, cause)).size;
  };
  // The sides are asked for apart, since a row with no time of its own is dated by the window that it came in.
  const sides = [
    { from: window.from - before, to: window.from },
    { from: window.to, to: window.to + EDGE_MS },
  ];
  for (const part of [window, ...sides].filter(({ from }) => from <= now)) {
    for await (const page of list(part)) {
      const entries = page.flatMap((reading) => entriesOf(reading, holds(window, reading.occurredAt ?? part.from)));
      pages.push(entries.filter(isNew));
    }
  }
  const reach = reachOf(window, now);
  return {
    kind: "listing",
    layout: null,
    entries: () => pages,
    verdict: () => ({ reach, ours: true, fault: null, warnings: [] }),
  };
}

/** A day that is not over ends where the fetch began, and its latest payments may not be listed yet. */
function reachOf(window: Window, now: number): Reach {
  if (window.to <= now) return { window, inner: window };
  return { window: { ...window, to: now + 1 }, inner: { ...window, to: now - EDGE_MS } };
}

function entriesOf(reading: Reading, inside: boolean): Entry[] {
  const { transactionId = null, money, occurredAt } = reading;
  if (reading.kind === "alert") {
    if (reading.about !== "unexplained") return [];
    if (!inside) return [{ kind: "neighbour", line: null, transactionId, occurredAt }];
    const unlessBooked = reading.id === transactionId;
    return [{ kind: "unknown", line: null, transactionId, money, occurredAt, cause: reading.detail, unlessBooked }];
  }
  const said = { ...reading, line: null };
  if (reading.kind === "refunded") return inside ? [{ ...said, kind: "refund" }] : [];
  if (reading.kind !== "received") return [];
  if (!inside) return [{ ...said, kind: "neighbour" }];
  if (!transactionId || !money) {
    return [
      {
        ...said,
        kind: "unreadable",
        transactionId,
        cause: "It is listed without its id or amount.",
        unlessBooked: true,
      },
    ];
  }
  const payment = { ...said, kind: "payment", transactionId, money } as const;
  return reading.fee?.minor ? [payment, { ...payment, kind: "fee", money: reading.fee, label: "fee" }] : [payment];
}
