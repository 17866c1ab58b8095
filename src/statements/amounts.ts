import { PaidOnceError } from "../domain/errors.ts";
import { decimalsOf, type Money, parseMoney } from "../domain/money.ts";
import { quoted, RowError } from "./errors.ts";
import type { FileFormat } from "./format.ts";
import type { Cell } from "./table.ts";

const MAX_LENGTH = 80;
const PLAIN = /^-?\d+(?:\.\d{1,2})?$/;
const EXPONENT = /^(\d)(?:[.,](\d+))?e([+-]?\d\d?)$/i;
const NUMBER = /^(\d{0,30}|[1-9]\d{0,2}([ ',.])\d{3}(?:\2\d{3})*)(?:([.,])(\d+))?$/;
const AMBIGUOUS = /^[1-9]\d{0,2}([.,])\d{3}$/;

/** What people write beside an amount instead of the ISO code. */
export const CURRENCY_SYMBOLS: Record<string, string[] | undefined> = {
  KES: ["KSH", "KSHS", "SH", "/="],
  UGX: ["USH", "SH", "/="],
  TZS: ["TSH", "SH", "/="],
  NGN: ["₦", "N", "NAIRA"],
  GHS: ["GH₵", "₵", "GHC"],
  XOF: ["FCFA", "CFA", "F"],
  XAF: ["FCFA", "CFA", "F"],
  MWK: ["MK"],
  ZMW: ["K"],
  ZAR: ["R"],
  EUR: ["€"],
  GBP: ["£"],
  USD: ["$", "US$"],
};

export interface AmountStyle {
  format: FileFormat;
  decimalMark: string | undefined;
  delimiter: string | null;
}

/** Reads one column of amounts, in any usual number format. */
export class AmountReader {
  private readonly name: "amount" | "fee" | "total";
  private readonly style: AmountStyle;
  // Hints at whether this column groups thousands, for a file in which no cell proves the decimal mark.
  private sawWholeNumber = false;
  private sawUngroupedThousands = false;
  private sawTrailingZero = false;
  private sawFraction = false;

  constructor(name: AmountReader["name"], style: AmountStyle) {
    this.name = name;
    this.style = style;
  }

  /** Signed. An empty cell is zero. */
  read(cell: Cell, currency: string): Money {
    if (cell === "") return { minor: 0n, currency };
    // Fifteen digits are all that a sheet keeps; the rest is binary noise, as in 0.1 + 0.2.
    const text = typeof cell === "number" ? String(Number(cell.toPrecision(15))) : this.decimalOf(cell, currency);
    const negative = text.startsWith("-");
    try {
      const money = parseMoney(negative ? text.slice(1) : text, currency, {
        fraction: this.name === "fee" ? "round" : "refuse",
      });
      return negative ? { minor: -money.minor, currency } : money;
    } catch (error) {
      throw error instanceof PaidOnceError ? new RowError(error.detail) : error;
    }
  }

  private decimalOf(cell: string, currency: string): string {
    if (PLAIN.test(cell)) {
      if (cell.includes(".")) this.style.format.decimalMark.prove(".", cell);
      else this.noteWholeNumber(cell);
      return cell;
    }
    if (cell.length > MAX_LENGTH) throw new RowError(`The ${this.name} ${quoted(cell)} is too long to be a number.`);
    const text = cell
      .normalize("NFKC")
      .replace(/[\u2010-\u2015\u2212]/g, "-")
      .replace("’", "'");
    if (text === "-") return "0";
    const [, before = "", digits = "", after = ""] =
      /^(\D*?)([.,]?\d(?:.*\d)?)(\D*)$/.exec(text.replace(/(\p{L})\./u, "$1 ")) ?? [];
    const signs = `${before}#${after}`.replace(/[^-+()#]/g, "");
    const unit = `${before}${after}`.replace(/[-+()\s]/g, "").toUpperCase();
    const unsigned = digits && /^([-+]?#|#-|\(#\))$/.test(signs) ? this.unsignedOf(digits, cell, currency) : null;
    if (unsigned === null || (unit !== "" && unit !== currency && !CURRENCY_SYMBOLS[currency]?.includes(unit))) {
      throw new RowError(`The ${this.name} ${quoted(cell)} is not a number of ${currency}.`);
    }
    return /[-(]/.test(signs) ? `-${unsigned}` : unsigned;
  }

  private unsignedOf(digits: string, cell: string, currency: string): string | null {
    const [, first, decimals = "", exponent] = EXPONENT.exec(digits) ?? [];
    if (first !== undefined) {
      if (decimals.length >= Number(exponent)) return String(Number(`${first}.${decimals}e${exponent}`));
      throw new RowError(`The ${this.name} ${quoted(cell)} has lost its last digits to a spreadsheet's notation.`);
    }

    const { decimalMark } = this.style.format;
    const ambiguous = AMBIGUOUS.exec(digits)?.[1];
    if (ambiguous) {
      this.sawTrailingZero ||= digits.endsWith("0");
      this.sawFraction ||= !digits.endsWith("000");
      const mark = decimalMark.ask(cell, () => this.presumeMark(ambiguous, currency));
      if (mark === "," && ambiguous === "," && this.mixesFormats && this.style.decimalMark !== ",") {
        throw new RowError(
          `The ${this.name} ${quoted(cell)} is ambiguous: it looks like thousands in a file of decimal commas.`,
        );
      }
      return digits.replace(ambiguous, mark === ambiguous ? "." : "");
    }

    const [matched, whole = "", groupMark, mark, fraction] = NUMBER.exec(digits) ?? [];
    if (matched === undefined || (mark && mark === groupMark)) return null;
    if (mark) decimalMark.prove(mark, cell);
    else if (groupMark === "." || groupMark === ",") decimalMark.prove(otherMark(groupMark), cell);
    else if (!groupMark) this.noteWholeNumber(whole);
    return `${whole.replace(/\D/g, "") || "0"}.${fraction ?? "0"}`;
  }

  private noteWholeNumber(text: string): void {
    if (text !== "0") this.sawWholeNumber = true;
    if (text.length > (text.startsWith("-") ? 4 : 3)) this.sawUngroupedThousands = true;
  }

  private presumeMark(ambiguous: string, currency: string): string | undefined {
    const decimals = decimalsOf(currency);
    const { decimalMark, delimiter } = this.style;
    if (decimals >= 3) return decimalMark;
    // In a currency with no decimals, 1.250 must be thousands.
    const grouping = this.sawUngroupedThousands ? undefined : otherMark(ambiguous);
    if (grouping && this.sawFraction && decimals === 0 && this.name !== "fee") return grouping;

    // A file with semicolons was saved by a spreadsheet that writes decimal commas, whatever the layout says.
    const stated = decimalMark === "." && delimiter === ";" ? undefined : decimalMark;
    if (!grouping || !this.mixesFormats) return stated;
    return stated === undefined || stated === grouping ? grouping : undefined;
  }

  /** No number format writes both 50 and 1.200 as decimals. */
  private get mixesFormats(): boolean {
    return this.sawWholeNumber && this.sawTrailingZero;
  }
}

function otherMark(mark: string): string {
  return mark === "." ? "," : ".";
}
