import { SECOND } from "../../domain/time.ts";

const TIME = /^(\d{4})-?(\d\d)-?(\d\d)[T ]?(\d\d):?(\d\d):?(\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?$/;

/**
 * Reads ISO 8601 or `YYYYMMDDHHmmss`. A time that names no zone is `offsetMs` ahead of UTC, whatever the machine's
 * zone. Anything else is null: a bad time never makes a payment unreadable.
 */
export function parseTime(text: string | null, offsetMs = 0): number | null {
  const match = text === null ? null : TIME.exec(text);
  if (!match) return null;
  const [, year, month, day, hour, minute, second, fraction = "", zone] = match;
  const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${fraction}${zone ?? "Z"}`);
  if (Number.isNaN(time)) return null;
  return zone ? time : time - offsetMs;
}

export function parseUnixTime(seconds: string | null): number | null {
  return seconds !== null && /^\d{1,11}$/.test(seconds) ? Number(seconds) * SECOND : null;
}

export function unixSeconds(milliseconds: number): string {
  return String(Math.floor(milliseconds / SECOND));
}
