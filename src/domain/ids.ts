const TIME_DIGITS = 9;

/** Sorts after the ids that were made before this time, and before the rest. */
export function idsFrom(prefix: string, time: number): string {
  return `${prefix}_${timeStamp(time)}`;
}

/** The part of an id that makes it sort by time. */
export function timeStamp(time: number): string {
  return time.toString(36).padStart(TIME_DIGITS, "0");
}
