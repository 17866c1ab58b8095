import { clip, MAX_ID_LENGTH, storable } from "../domain/text.ts";
import { quoted, RowFault } from "./faults.ts";
import type { Spelling } from "./spelling.ts";
import type { Cell } from "./table.ts";

const SHEET_DIGITS = 15;
const ORDINARY = /^[A-Za-z][\w.-]*$|^\d{1,15}$/;
const EXPONENT = /^(\d)(?:[.,](\d+))?E\+(\d+)$/i;
/** So many zeros, with not one other digit among them, are no accident. */
const ZEROS_THAT_CONVINCE = 4;

/** Reads ids, and refuses those that a spreadsheet took for numbers and rounded: they would book a payment twice. */
export class IdReader {
  private readonly spelling: Spelling;
  private zerosSeen = 0;

  constructor(spelling: Spelling) {
    this.spelling = spelling;
  }

  /** Null if the cell is empty. */
  read(cell: Cell): string | null {
    if (typeof cell === "number" && !(Number.isInteger(cell) && Math.abs(cell) < 10 ** SHEET_DIGITS))
      throw destroyed(cell);
    const text = String(cell);
    if (text.length > MAX_ID_LENGTH)
      throw new RowFault(`The id ${quoted(text)} is over ${MAX_ID_LENGTH} characters long.`);
    if (ORDINARY.test(text)) return detached(text);

    // Invisible characters, and the apostrophe that keeps a cell as text, are no part of an id.
    const id = storable(unwrap(text).replace(/^'|[\p{Cc}\p{Cf}]/gu, "")).trim();
    if (id.startsWith("#") && /^#(?:#+|[A-Z/0]+[!?]?)$/.test(id)) throw destroyed(id);
    const [, first, decimals = "", exponent] = EXPONENT.exec(id) ?? [];
    if (first !== undefined) {
      if (decimals.length !== Number(exponent) || decimals.length >= SHEET_DIGITS) throw destroyed(id);
      return first + decimals;
    }
    // A number format may have added zero decimals, or parted the thousands.
    const digits = /^(\d+|\d{1,3}(?:[,\s]\d{3}){2,}|\d{1,3}(?:\.\d{3}){2,})(?:[.,]00?)?$/
      .exec(id)?.[1]
      ?.replace(/\D/g, "");
    if (digits !== undefined && digits.length > SHEET_DIGITS && this.isRounded(digits)) throw destroyed(id);
    return detached(digits ?? id) || null;
  }

  private isRounded(digits: string): boolean {
    const { idsRounded } = this.spelling;
    if (/[1-9]/.test(digits.slice(SHEET_DIGITS))) {
      idsRounded.prove(false, digits);
      return false;
    }
    this.zerosSeen += digits.length - SHEET_DIGITS;
    return idsRounded.ask(digits, () => this.zerosSeen >= ZEROS_THAT_CONVINCE) ?? false;
  }
}

/** A reference or a name. Null if the cell is empty. */
export function freeText(cell: Cell): string | null {
  // A long number has lost digits, and must not look like the whole reference of some other order.
  if (typeof cell === "number")
    return Math.abs(cell) < 10 ** SHEET_DIGITS ? String(cell) : cell.toExponential().toUpperCase();
  const text = detached(unwrap(cell));
  return (
    clip(
      /[^ -~]/.test(text)
        ? text
            .normalize("NFC")
            .replaceAll("\0", "")
            .replace(/\u00a0|\u202f/g, " ")
        : text,
      MAX_ID_LENGTH,
    ) || null
  );
}

/** Digits, perhaps masked. Null for anything else, since a wrong number would rule out the right payment. */
export function phoneOf(cell: Cell): string | null {
  const phone = unwrap(String(cell)).replace(/^'|[.,]00?$|[\s+(),.-]/g, "");
  return /^[\d*]{7,15}$/.test(phone) ? detached(phone) : null;
}

/** A cell is a slice of its chunk of the file, so whoever kept every id would keep the whole file. This copies it. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/** `="001043"` is how an export keeps a spreadsheet from reading a number. */
function unwrap(text: string): string {
  return text.startsWith('="') && text.endsWith('"') ? text.slice(2, -1) : text;
}

function destroyed(cell: Cell): RowFault {
  return new RowFault(
    `The id ${quoted(cell)} has lost digits: a spreadsheet took it for a number. Use the file as the portal gave it.`,
  );
}
