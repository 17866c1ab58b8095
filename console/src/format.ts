import { decimalsIn } from "./amounts.ts";
import { locale } from "./preferences.ts";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

/** Intl takes decimal text exactly. The decimals are the API's, since Intl departs from ISO 4217 for some currencies. */
export function money(amount: string, currency: string): string {
  const decimals = decimalsIn(amount);
  const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return new Intl.NumberFormat(locale, { style: "currency", currency, ...options }).format(amount as `${number}`);
}

/** In the reader's own time zone, to the second if `exact`. */
export function time(iso: string, exact = false): string {
  const date = new Date(iso);
  return date.toLocaleString(locale, {
    day: "numeric",
    month: "short",
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: exact ? "2-digit" : undefined,
  });
}

/** A calendar day such as `2026-03-31`, which no time zone may shift. */
export function day(iso: string, options: Intl.DateTimeFormatOptions = { day: "numeric", month: "short" }): string {
  return new Date(iso).toLocaleDateString(locale, { ...options, timeZone: "UTC" });
}

export function daysFrom(first: string, last: string): string[] {
  const days: string[] = [];
  for (const date = new Date(first); date <= new Date(last); date.setUTCDate(date.getUTCDate() + 1))
    days.push(date.toISOString().slice(0, 10));
  return days;
}

/** `now` is the server's, because a phone's clock can be wrong. */
export function fromNow(iso: string, now: string): string {
  const lead = Date.parse(iso) - Date.parse(now);
  const [unit, length] = UNITS.find(([, unitMs]) => Math.abs(lead) >= unitMs) ?? ["second", 1000];
  return relative.format(Math.trunc(lead / length), unit);
}

export function dotted(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** The days of `[from, to)`, in an account's time zone. */
export function period(from: string | null, to: string | null, timeZone: string | undefined): string | null {
  if (!from || !to) return null;
  return new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone }).formatRange(
    Date.parse(from),
    Date.parse(to) - 1,
  );
}
