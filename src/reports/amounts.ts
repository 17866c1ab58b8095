// An amount as a person types it: `1450`, `Ksh 1,450.00`, `1 450,50`, `5.000 FCFA`, `₦1,450`, `1450/=`.
import { decimalsOf, type Money } from "../domain/money.ts";
import { CURRENCY_SYMBOLS } from "../statements/amounts.ts";

const PARTS = /^(\D*?)(\d(?:[\d.,']{0,24}\d)?)(\D*)$/;
// `1.450` and `1,450` fit both, and are tried both ways.
const NOTATIONS = [
  /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[,']\d{3})+)(?:\.(\d{1,3}))?$/,
  /^(0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d{1,3}))?$/,
];
const MAX_DIGITS = 15;

/** Every amount that the text could mean, in any of these currencies. */
export function amountsIn(typed: string, currencies: string[]): Money[] {
  const [, before = "", number = "", after = ""] = PARTS.exec(typed.replace(/\s|\/[=-]$/g, "")) ?? [];
  const unit = (before + after).toUpperCase().replace(/(?<=.)\.$/, "");
  const meant = currencies.filter((code) => unit === "" || unit === code || CURRENCY_SYMBOLS[code]?.includes(unit));
  const amounts = new Map<string, Money>();
  for (const notation of NOTATIONS) {
    const [, whole, fraction = ""] = notation.exec(number) ?? [];
    if (whole === undefined) continue;
    for (const currency of meant) {
      const decimals = decimalsOf(currency);
      // Three digits after a mark are thousands, unless the currency has three decimals.
      if (fraction.length === 3 ? decimals < 3 : Number(fraction.slice(decimals)) > 0) continue;
      const digits = whole.replace(/\D/g, "") + fraction.slice(0, decimals).padEnd(decimals, "0");
      if (digits.length <= MAX_DIGITS) amounts.set(digits + currency, { minor: BigInt(digits), currency });
    }
  }
  return [...amounts.values()];
}
