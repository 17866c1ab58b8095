import { messageOf } from "../../domain/errors.ts";
import type { Money } from "../../domain/money.ts";
import type { Reading, Report } from "../../domain/report.ts";
import { HOUR, MINUTE } from "../../domain/time.ts";
import type { AttemptTerms } from "../provider.ts";
import { NoAnswer } from "./failures.ts";
import { unreadable } from "./fields.ts";

/** Longer than a start can take, with its token and one renewal. */
export const MAX_START_MS = 2 * MINUTE;

export const PENDING: Report = { kind: "pending" };

/** The given minutes, then every `everyHours` hours up to `untilHours`. */
export function schedule(minutes: readonly number[], everyHours: number, untilHours: number): number[] {
  const hours = Array.from({ length: Math.floor(untilHours / everyHours) }, (_, index) => (index + 1) * everyHours);
  return [...minutes.map((minute) => minute * MINUTE), ...hours.map((hour) => hour * HOUR)];
}

/** Only a success has its amount read, so that an odd amount cannot make a failure unreadable. */
export function withMoney(report: Report, money: () => Money | null): Report {
  return report.kind === "received" ? { ...report, money: money() } : report;
}

/** Makes a lookup's answer. A success with no id or no valid amount becomes an alert, since money has moved. */
export function confirmed(report: Report, money: () => Money | null = () => null): Reading[] {
  try {
    if (report.kind === "received" && !report.transactionId) throw unreadable("It has no transaction id.");
    return [withMoney(report, money)];
  } catch (error) {
    const { transactionId, providerRef, reference } = report;
    const id = transactionId ?? providerRef ?? reference ?? "unnamed";
    const detail = `The provider says that ${id} was paid, but it cannot be booked. ${messageOf(error)}`;
    return [{ kind: "alert", about: "unexplained", id, transactionId, detail }, PENDING];
  }
}

/** Throws if a reply names something other than what was asked about. */
export function requireAbout(asked: string, answered: string | null): void {
  if (answered !== null && answered !== asked) throw new NoAnswer("The provider answered about another payment.");
}

/**
 * The engine credits an answer with no reference to the attempt. One fetched by a hint's id may be a stranger's
 * payment, so this sets its `providerRef` to its own id, which the attempt does not have.
 */
export function selfNamed(readings: Reading[], attempt: AttemptTerms | null): Reading[] {
  return readings.map((reading) =>
    attempt && reading.kind !== "alert" && !reading.reference
      ? { ...reading, providerRef: reading.transactionId }
      : reading,
  );
}

/** For an attempt that the provider has no payment for: pending until it is `ageMs` old, then failed. */
export function pendingUntil(ageMs: number, attempt: AttemptTerms, now: number, reason: string): Report[] {
  return [now - attempt.createdAt < ageMs ? PENDING : { kind: "failed", reason }];
}

/** For a checkout whose start was never answered. Its page reached no customer, so nobody can pay it. */
export function lostStart(attempt: AttemptTerms, now: number): Report[] {
  return pendingUntil(MAX_START_MS, attempt, now, "The provider's answer to the start was lost.");
}

/** Passes each new cursor through, and throws on one seen before: that listing would never end. */
export function cursorGuard(): (cursor: string) => string {
  const seen = new Set<string>();
  return (cursor) => {
    if (seen.has(cursor)) throw new NoAnswer("The provider's listing repeats a page.");
    seen.add(cursor);
    return cursor;
  };
}
