// Load this file with `import()`, so that a program which takes no phone number does not load the library.
import { isSupportedCountry, parsePhoneNumberFromString } from "libphonenumber-js/min";
import { PaidOnceError } from "../../domain/errors.ts";
import { plainPhone } from "../../domain/phone.ts";

/** Parses a national or international number into international digits with no plus. */
export function readPhone(typed: string, country: string | null): string {
  const text = plainPhone(typed) ?? "";
  const defaultCountry = country !== null && isSupportedCountry(country) ? country : undefined;
  const national = defaultCountry && parsePhoneNumberFromString(text, { defaultCountry, extract: false });
  const international = parsePhoneNumberFromString(text.replace(/^(\+|00)?/, "+"), { extract: false });
  // Operators open new ranges faster than any library learns them, so the right length is enough.
  const number =
    [national, international].find((reading) => reading?.isValid()) ??
    [national, international].find((reading) => reading?.isPossible());
  if (number) return number.number.slice(1);
  throw new PaidOnceError("invalid_phone", {
    detail: `phone: this is not a phone number${defaultCountry ? ` in ${defaultCountry}, nor one` : ""} with its country code.`,
    field: "phone",
  });
}
