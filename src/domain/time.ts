export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** `[from, to)`, in milliseconds since the epoch. */
export interface Window {
  from: number;
  to: number;
}

export function isoTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

export function optionalIsoTime(milliseconds: number | null): string | null {
  return milliseconds === null ? null : isoTime(milliseconds);
}

export function isTimezone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
