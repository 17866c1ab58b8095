import { plainPhone } from "../domain/phone.ts";
import { clip, MAX_ID_LENGTH, storable } from "../domain/text.ts";
import { quoted, RowError } from "./errors.ts";
import type { FileFormat } from "./format.ts";
import type { Cell } from "./table.ts";

const SHEET_DIGITS = 15;
const ORDINARY = /^[A-Za-z][\w.-]*$|^\d{1,15}$/;
const PHONE = /^[\d*]{7,15}$/;
const EXPONENT = /^(\d)(?:[.,](\d+))?E\+(\d+)$/i;
/** This many zeros past the 15th digit, and never another digit, mean that the ids were rounded. */
const ROUNDING_ZEROS = 4;

/** Reads ids, and refuses those that a spreadsheet took for numbers and rounded: they would book a payment twice. */
export class IdReader {
  private readonly format: FileFormat;
  private zerosSeen = 0;

  constructor(format: FileFormat) {
    this.format = format;
  }

  read(cell: Cell): string | null {
    if (typeof cell === "number" && !(Number.isInteger(cell) && Math.abs(cell) < 10 ** SHEET_DIGITS))
      throw lostDigits(cell);
    const text = String(cell);
    if (text.length > MAX_ID_LENGTH)
      throw new RowError(`The id ${quoted(text)} is over ${MAX_ID_LENGTH} characters long.`);
    if (ORDINARY.test(text)) return copyOf(text);

    // Invisible characters, and the apostrophe that keeps a cell as text, are no part of an id.
    const id = storable(unwrap(text).replace(/^'|[\p{Cc}\p{Cf}]/gu, "")).trim();
    if (id.startsWith("#") && /^#(?:#+|[A-Z/0]+[!?]?)$/.test(id)) throw lostDigits(id);
    const [, first, decimals = "", exponent] = EXPONENT.exec(id) ?? [];
    if (first !== undefined) {
      if (decimals.length !== Number(exponent) || decimals.length >= SHEET_DIGITS) throw lostDigits(id);
      return first + decimals;
    }
    // A number format may have added zero decimals, or parted the thousands.
    const digits = /^(\d+|\d{1,3}(?:[,\s]\d{3}){2,}|\d{1,3}(?:\.\d{3}){2,})(?:[.,]00?)?$/
      .exec(id)?.[1]
      ?.replace(/\D/g, "");
    if (digits !== undefined && digits.length > SHEET_DIGITS && this.isRounded(digits)) throw lostDigits(id);
    return copyOf(digits ?? id) || null;
  }

  private isRounded(digits: string): boolean {
    const { idsRounded } = this.format;
    if (/[1-9]/.test(digits.slice(SHEET_DIGITS))) {
      idsRounded.prove(false, digits);
      return false;
    }
    this.zerosSeen += digits.length - SHEET_DIGITS;
    return idsRounded.ask(digits, () => this.zerosSeen >= ROUNDING_ZEROS) ?? false;
  }
}

/** A reference or a name. */
export function freeText(cell: Cell): string | null {
  // A long number has lost digits, and must not look like the whole reference of some other order.
  if (typeof cell === "number")
    return Math.abs(cell) < 10 ** SHEET_DIGITS ? String(cell) : cell.toExponential().toUpperCase();
  const text = copyOf(unwrap(cell));
  if (!/[^ -~]/.test(text)) return clip(text, MAX_ID_LENGTH) || null;
  const normal = text.normalize("NFC").replaceAll("\0", "");
  return clip(normal.replace(/\u00a0|\u202f/g, " "), MAX_ID_LENGTH) || null;
}

export function inCase(id: string, letterCase: "upper" | "lower" | undefined): string {
  if (letterCase === undefined) return id;
  return letterCase === "upper" ? id.toUpperCase() : id.toLowerCase();
}

/** Digits, perhaps masked. Null for anything else, since a wrong number would rule out the right payment. */
export function phoneOf(cell: Cell): string | null {
  // A number format may have added zero decimals, or parted the thousands.
  const text = unwrap(String(cell)).replace(/[.,]00?$|[+,]/g, "");
  const phone = text === "" || PHONE.test(text) ? text : (plainPhone(text)?.replace("+", "") ?? "");
  return PHONE.test(phone) ? copyOf(phone) : null;
}

/** V8 keeps a substring's parent alive, so without a copy the ids would keep the whole file in memory. */
function copyOf(text: string): string {
  return ` ${text}`.slice(1);
}

/** `="001043"` is how an export keeps a spreadsheet from reading a number. */
function unwrap(text: string): string {
  return text.startsWith('="') && text.endsWith('"') ? text.slice(2, -1) : text;
}

function lostDigits(cell: Cell): RowError {
  return new RowError(
    `The id ${quoted(cell)} has lost digits: a spreadsheet took it for a number. Use the file as the portal gave it.`,
  );
}
