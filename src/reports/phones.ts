// A phone number as a person types it, and as providers write it.
import { hash } from "node:crypto";
import { plainPhone } from "../domain/phone.ts";
import { COUNTRIES, countryOfPhone } from "../providers/shared/countries.ts";

const SHORTEST_NATIONAL = 7;
const LONGEST_NATIONAL = 10;
const LONGEST = 15;

/** The international numbers that this could be, as digits, in one of the countries with these calling codes. */
function numbersFor(typed: string, callingCodes: string[]): string[] {
  const plain = plainPhone(typed) ?? "";
  const digits = plain.includes("*") ? "" : plain.replace(/^\+?(?:00)?/, "");
  if (digits.length < SHORTEST_NATIONAL || digits.length > LONGEST) return [];
  const international = plain.startsWith("+") || digits.length > LONGEST_NATIONAL;
  const code = international && !digits.startsWith("0") ? (countryOfPhone(digits)?.callingCode ?? "") : null;
  const national = digits.slice(code?.length);
  // Most countries drop the leading zero abroad. Benin and Côte d'Ivoire keep it.
  const withAndWithoutZero = [...new Set([national, national.replace(/^0/, "")])];
  return (code === null ? callingCodes : [code]).flatMap((prefix) => withAndWithoutZero.map((rest) => prefix + rest));
}

function nationalForms(number: string): string[] {
  const rest = number.slice(countryOfPhone(number)?.callingCode.length);
  return rest === number ? [] : [rest, `0${rest}`];
}

/** Each way a provider may store the number: with and without the calling code, and hashed as M-Pesa does. */
export function spellingsOf(typed: string): string[] {
  const everywhere = COUNTRIES.map(({ callingCode }) => callingCode);
  const spellings = numbersFor(typed, everywhere).flatMap((number) => {
    const hashed = hash("sha256", number, "hex");
    return [number, ...nationalForms(number), hashed, hashed.toUpperCase()];
  });
  return [...new Set(spellings)];
}

/** Such as `25470****107` and `07****107`. A national number is tried only in the countries of these time zones. */
export function maskingsOf(typed: string, timezones: string[]): string[] {
  const masked = plainPhone(typed)?.replace("+", "") ?? "";
  if (/^\d+\*[\d*]+$/.test(masked)) return [masked];
  const local = COUNTRIES.filter(({ timezone }) => timezones.includes(timezone)).map(({ callingCode }) => callingCode);
  const maskings = new Set<string>();
  for (const number of numbersFor(typed, local)) {
    for (const form of [number, ...nationalForms(number)]) {
      for (let head = 1; head <= 7; head++) {
        for (let tail = 2; tail <= 4 && head + tail < form.length; tail++) {
          // The stars need not be as many as the digits that they hide.
          for (const stars of [form.length - head - tail, 3, 4, 5, 6])
            maskings.add(form.slice(0, head) + "*".repeat(stars) + form.slice(-tail));
        }
      }
    }
  }
  return [...maskings];
}
