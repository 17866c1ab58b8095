/** PostgreSQL refuses NUL, and neither database keeps half a surrogate pair. */
export function storable(text: string): string {
  return (text.includes("\0") ? text.replaceAll("\0", "\uFFFD") : text).toWellFormed();
}

export function clip(text: string, length: number): string {
  return storable(text.slice(0, length));
}

/** The longest id or reference. Longer ones would not fit a PostgreSQL index entry. */
export const MAX_ID_LENGTH = 255;

const PLAIN = /^[ -~]*$/;

/** A reference without its case, spaces and punctuation, as customers type it. */
export function normalise(reference: string): string {
  if (PLAIN.test(reference)) return reference.replace(/[^A-Za-z0-9]/g, "").toUpperCase();
  return clip(
    reference
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[^\p{L}\p{N}]/gu, ""),
    MAX_ID_LENGTH,
  );
}
