import { Info, type Zone } from "luxon";
import { DAY, HOUR, MINUTE, SECOND } from "../domain/time.ts";
import type { StatementLayout } from "./layout.ts";
import { quoted, RowError } from "./errors.ts";
import type { FileFormat } from "./format.ts";
import { type Cell, wordsOf } from "./table.ts";
import type { Precision } from "./types.ts";

const CLOCK =
  /(?:^|[\sT,])(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*([a-z]{1,3})?\s*(?:([+-])(\d\d?):?(\d\d)?)?$/i;
const ZONE_HOURS: Record<string, number | undefined> = { z: 0, utc: 0, gmt: 0, wat: 1, cat: 2, eat: 3 };
const MONTHS = [
  "jan",
  "feb|fev",
  "mar",
  "apr|avr",
  "ma[yi]",
  "jun|juin",
  "jul|juil",
  "aug|aou",
  "sep",
  "oct",
  "nov",
  "dec",
].map((starts) => new RegExp(`^(?:${starts})`));
const FILLER =
  /^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|st|nd|rd|th|er|of|at|a|le)$/;
const LENGTHS = { second: SECOND, minute: MINUTE, day: DAY };
const SHEET_EPOCH_DAYS = 25_569;
const MAX_CACHED = 10_000;

/** The second, minute or day `[at, end)` that a cell names. */
export interface Moment {
  at: number;
  end: number;
  precision: Precision;
}

export interface TimeStyle {
  format: FileFormat;
  timezone: string;
  dateOrder: StatementLayout["dateOrder"];
  /** A day that the file is said to cover. */
  date: string | null | undefined;
}

/** Reads dates and times in any usual spelling. A "wall" time is a local one, counted as if it were UTC. */
export class TimeReader {
  private readonly style: TimeStyle;
  private readonly zone: Zone;
  private readonly days = new Map<string, number | null>();
  private readonly offsets = new Map<number, number>();

  constructor(style: TimeStyle) {
    this.style = style;
    this.zone = Info.normalizeZone(style.timezone);
  }

  read(cell: Cell, clockCell: Cell = ""): Moment {
    const moment = this.tryRead(cell, clockCell);
    if (moment) return moment;
    throw new RowError(
      cell === "" ? "The date is empty." : `The date ${quoted(`${cell} ${clockCell}`.trim())} cannot be read.`,
    );
  }

  tryRead(cell: Cell, clockCell: Cell = ""): Moment | null {
    const text = textOf(cell);
    let clock = CLOCK.exec(text);
    const day = this.dayOf(clock ? text.slice(0, clock.index) : text);
    if (day === null) return null;
    if (clockCell !== "") clock = CLOCK.exec(textOf(clockCell));
    if (!clock)
      return clockCell === "" ? { at: this.instantOf(day), end: this.instantOf(day + DAY), precision: "day" } : null;

    const [, hours, minutes, seconds, amOrPm, zoneName, sign, offsetHours, offsetMinutes] = clock;
    let hour = Number(hours);
    if (hour > (amOrPm ? 12 : 23) || Number(minutes) > 59 || Number(seconds ?? 0) > 59) return null;
    if (amOrPm) hour = (hour % 12) + (amOrPm.toLowerCase() === "p" ? 12 : 0);
    const wall = day + hour * HOUR + Number(minutes) * MINUTE + Number(seconds ?? 0) * SECOND;

    const named = zoneName === undefined ? 0 : ZONE_HOURS[zoneName.toLowerCase()];
    if (named === undefined) return null;
    const offset = (sign === "-" ? -1 : 1) * (Number(offsetHours ?? 0) * HOUR + Number(offsetMinutes ?? 0) * MINUTE);
    const at = zoneName || sign ? wall - named * HOUR - offset : this.instantOf(wall);
    const precision = seconds === undefined ? "minute" : "second";
    return { at, end: at + LENGTHS[precision], precision };
  }

  private dayOf(text: string): number | null {
    let day = this.days.get(text);
    if (day === undefined) {
      if (this.days.size >= MAX_CACHED) this.days.clear();
      this.days.set(text, (day = this.parseDay(text)));
    }
    return day;
  }

  private parseDay(text: string): number | null {
    const parts = (wordsOf(text).match(/\d+|\p{L}+/gu) ?? []).filter((part) => !FILLER.test(part));
    const [first = "", second = "", third = ""] = parts;
    if (parts.length !== 3) return null;
    const named = MONTHS.findIndex((month) => month.test(first) || month.test(second)) + 1;
    const month = named || Number(second);
    if (/^\d{4}$/.test(first)) return wallOf(first, month, Number(third));
    if (named) return wallOf(third, month, Number(/^\d/.test(first) ? first : second));

    const dayFirst = wallOf(third, month, Number(first));
    const monthFirst = wallOf(third, Number(first), month);
    // Nobody writes 03.04.2026 with the month first.
    if (dayFirst === monthFirst || text.includes(".")) return dayFirst;
    const question = this.style.format.dayFirst;
    if (dayFirst === null || monthFirst === null) {
      question.prove(dayFirst !== null, text);
      return dayFirst ?? monthFirst;
    }
    const padded = first.length === 2 && second.length === 2 && third.length === 4;
    return question.ask(text, () => this.presumeDayFirst(dayFirst, monthFirst, padded)) ? dayFirst : monthFirst;
  }

  private presumeDayFirst(dayFirst: number, monthFirst: number, padded: boolean): boolean | undefined {
    const { date, dateOrder } = this.style;
    // The two readings are at least 27 days apart, so only one can be this near.
    const near = [dayFirst, monthFirst].findIndex((day) => Math.abs(day - Date.parse(date ?? "")) <= 13 * DAY);
    if (near >= 0) return near === 0;
    if (dateOrder === undefined || (dateOrder === "day-first-if-padded" && !padded)) return undefined;
    return dateOrder !== "month-first";
  }

  private instantOf(wall: number): number {
    const day = Math.floor(wall / DAY);
    const before = this.offsetAt((day - 1) * DAY);
    const after = this.offsetAt((day + 2) * DAY);
    if (before === after) return wall - before;
    // The clocks change about now. An hour that comes twice is read as its first.
    const fits = (offset: number): boolean => this.offsetAt(wall - offset) === offset;
    return wall - (fits(before) || !fits(after) ? before : after);
  }

  /** Asking the zone costs as much as reading several rows. Clocks only change on a quarter of an hour. */
  private offsetAt(instant: number): number {
    const quarter = Math.floor(instant / (15 * MINUTE));
    let offset = this.offsets.get(quarter);
    if (offset === undefined) {
      if (this.offsets.size >= MAX_CACHED) this.offsets.clear();
      this.offsets.set(quarter, (offset = this.zone.offset(instant) * MINUTE));
    }
    return offset;
  }
}

/** Spells out the dates that come as bare numbers: 20260302235851, Unix times, and a sheet's count of days. */
function textOf(cell: Cell): string {
  const text = String(cell).slice(0, 80);
  if (!/^\d+(?:[.,]\d+)?$/.test(text)) return text;
  const compact = /^(20\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d))?$/.exec(text);
  if (compact) return `${compact.slice(1, 4).join("-")} ${compact[4] ? compact.slice(4).join(":") : ""}`;
  if (/^1\d{9}(?:\d{3})?$/.test(text)) return new Date(Number(text.padEnd(13, "0"))).toISOString();

  const serial = Number(text.replace(",", "."));
  if (serial >= 1 && (serial < 36_526 || serial > 73_050)) return text;
  const iso = new Date(Math.round(((serial - SHEET_EPOCH_DAYS) * DAY) / SECOND) * SECOND).toISOString();
  return serial < 1 ? iso.slice(11, 19) : iso.slice(0, Number.isInteger(serial) ? 10 : 19);
}

function wallOf(year: string, month: number, day: number): number | null {
  if (!/^(?:20)?\d\d$/.test(year)) return null;
  const date = new Date(Date.UTC(2000 + (Number(year) % 100), month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : null;
}
