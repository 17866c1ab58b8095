// Cuts the values of credential fields out of a body. The body is not parsed: it may be malformed, the rest of it
// must be stored as it came, and this runs for every callback.
export const CUT = "[cut]";

/** What may stand between the letters of a name: nothing in `clientSecret`, a hyphen in `Client-Secret`. */
const SEPARATOR = "(?:[-_. +]|%20)?";

// Each pattern starts where the name ends. Its group is what precedes the value, and is kept.

/**
 * In JSON that is held in a string, backslashes precede each quote: `\"token\":\"abc\"`. They tell the depth, and so
 * how a backslash or a quote inside the value is written, and which quote ends it.
 */
const BACKSLASH = String.raw`\k<depth>\\`;
const QUOTE = String.raw`\k<depth>"`;
const SPACE = String.raw`(?:\s|\\+[nrt])*`;
const IN_JSON = String.raw`((?<depth>\\*)"${SPACE}:${SPACE}${QUOTE})(?:[^"\\]+|${BACKSLASH}(?:${BACKSLASH}|${QUOTE})|\\+(?!["\\]))*`;

/** .NET writes the quotes of JSON in a string as `\u0022`. */
const IN_UNICODE_ESCAPED_JSON = String.raw`(\\u0022\s*:\s*\\u0022)(?:[^"\\]+|\\\\(?:\\\\|\\u0022)|\\(?!u0022).)*`;

const ENCODED_QUOTE = "(?:%5C){0,7}%22";
const IN_URL_ENCODED_JSON = String.raw`(${ENCODED_QUOTE}(?:%20|\+)*(?:%3A|:)(?:%20|\+)*${ENCODED_QUOTE})(?:(?!${ENCODED_QUOTE})[^&])*`;

/** A closing quote ends the value too, or a URL in a JSON body would take the rest of the body with it. */
const IN_FORM = String.raw`((?:%5D|\])?=(?:\\*"(?=\w))?)(?:[^&"\\]+|\\+(?!["\\]))*`;

/** A name matches in any letter case, and at the end of a longer name: `token` also cuts `cardToken`. */
export function fieldCutter(names: readonly string[]): (text: string) => string {
  if (names.length === 0) return (text) => text;
  const anyName = names.map(anySpellingOf).join("|");
  const fields = new RegExp(
    `(${anyName})(?:${IN_JSON}|${IN_UNICODE_ESCAPED_JSON}|${IN_URL_ENCODED_JSON}|${IN_FORM})`,
    "gi",
  );
  // The third group is `depth`, which is inside the second.
  return (text) => text.replace(fields, `$1$2$4$5$6${CUT}`);
}

function anySpellingOf(name: string): string {
  const characters = name.replace(/[-_. ]/g, "").split("");
  return characters.map((character) => character.replace(/\W/, "\\$&")).join(SEPARATOR);
}
