import { DateTime } from "luxon";
import { MINUTE, SECOND, type Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";

/** How far our time for a payment may be from the statement's, which can put it on the other side of midnight. */
export const TIME_SKEW_MS = 10 * MINUTE;

export function dateAt(time: number, zone: string): string {
  return DateTime.fromMillis(time, { zone }).toFormat("yyyy-MM-dd");
}

export function addDays(date: string, days: number): string {
  return DateTime.fromISO(date, { zone: "utc" }).plus({ days }).toFormat("yyyy-MM-dd");
}

export function timeOn(date: string, zone: string, clock = "00:00"): number {
  return DateTime.fromISO(`${date}T${clock.padStart(5, "0")}`, { zone }).toMillis();
}

export function dayOf(date: string, zone: string): Window {
  return { from: timeOn(date, zone), to: timeOn(addDays(date, 1), zone) };
}

/** When paidonce took over the account. Rounded down, because providers' times are often whole seconds. */
export function sinceOf({ since, createdAt }: Account): number {
  const start = since ?? createdAt;
  return start - (start % SECOND);
}

export function partToCheck(date: string, account: Account): Window {
  return intersection(dayOf(date, account.timezone), { from: sinceOf(account), to: Infinity });
}

export function wholeDaysOf({ from, to }: Window, zone: string): Window {
  return { from: timeOn(dateAt(from, zone), zone), to: dayOf(dateAt(to - 1, zone), zone).to };
}

export function includesTime({ from, to }: Window, time: number): boolean {
  return time >= from && time < to;
}

export function contains(outer: Window, inner: Window): boolean {
  return outer.from <= inner.from && outer.to >= inner.to;
}

export function overlap(left: Window, right: Window): boolean {
  return left.from < right.to && right.from < left.to;
}

export function widened({ from, to }: Window, byMs: number): Window {
  return { from: from - byMs, to: to + byMs };
}

export function intersection(left: Window, right: Window): Window {
  return { from: Math.max(left.from, right.from), to: Math.min(left.to, right.to) };
}

export function uncoveredParts(window: Window, others: Window[]): Window[] {
  const parts: Window[] = [];
  let from = window.from;
  for (const other of others.toSorted((left, right) => left.from - right.from)) {
    parts.push({ from, to: Math.min(other.from, window.to) });
    from = Math.max(from, other.to);
  }
  return [...parts, { from, to: window.to }].filter((part) => part.from < part.to);
}
