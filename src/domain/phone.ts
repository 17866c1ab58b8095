/** Control characters, and the marks of text direction that a phone copies along with a number. */
const INVISIBLE = /[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
/** Both Arabic sets of digits start at a multiple of 16. */
const ARABIC_DIGIT = /[\u0660-\u0669\u06f0-\u06f9]/g;
/** A link's scheme, or the apostrophe that keeps a spreadsheet's cell as text. */
const PREFIX = /^(?:tel:|')/i;
const PUNCTUATION = /[\s\p{Dash}./[\]]|%20/gu;
/** "+254 (0)712…" is dialled without the zero. Côte d'Ivoire, Benin and Congo keep theirs. */
const NATIONAL_ZERO = /^(\(?(?:\+|00)?(?!225|229|242)[1-9]\d{0,2}\)?)\(0\)/;

/**
 * A typed or pasted phone number as ASCII digits, with its plus and any stars that mask digits. Null for other text.
 * It does not check the number: `readPhone` does, with a library that is too large to load for settings and searches.
 */
export function plainPhone(typed: string): string | null {
  const plain = typed
    .normalize("NFKC")
    .replace(INVISIBLE, "")
    .replace(ARABIC_DIGIT, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(PUNCTUATION, "")
    .replace(PREFIX, "")
    .replace(/^%2B/i, "+")
    .replace(NATIONAL_ZERO, "$1")
    .replace(/[()]/g, "");
  return /^\+?[\d*]+$/.test(plain) ? plain : null;
}
