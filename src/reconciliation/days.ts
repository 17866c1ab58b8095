// Days in an account's zone, and the periods that statements cover.
import { DateTime } from "luxon";
import { MINUTE, SECOND, type Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";

/** How far our time of a payment and the statement's may differ, so that it falls on the other side of midnight. */
export const EDGE_MS = 10 * MINUTE;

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

/** Where the account's history ends and our part begins. Providers' times are often whole seconds. */
export function sinceOf({ since, createdAt }: Account): number {
  const start = since ?? createdAt;
  return start - (start % SECOND);
}

/** The part of the day that is ours to check. */
export function ourPartOf(date: string, account: Account): Window {
  return common(dayOf(date, account.timezone), { from: sinceOf(account), to: Infinity });
}

/** The whole days that the window touches. */
export function daysAround({ from, to }: Window, zone: string): Window {
  return { from: timeOn(dateAt(from, zone), zone), to: dayOf(dateAt(to - 1, zone), zone).to };
}

export function holds({ from, to }: Window, time: number): boolean {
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

export function common(left: Window, right: Window): Window {
  return { from: Math.max(left.from, right.from), to: Math.min(left.to, right.to) };
}

/** The parts of the window that none of the others covers. */
export function holesIn(window: Window, others: Window[]): Window[] {
  const holes: Window[] = [];
  let from = window.from;
  for (const other of others.toSorted((left, right) => left.from - right.from)) {
    holes.push({ from, to: Math.min(other.from, window.to) });
    from = Math.max(from, other.to);
  }
  return [...holes, { from, to: window.to }].filter((hole) => hole.from < hole.to);
}
