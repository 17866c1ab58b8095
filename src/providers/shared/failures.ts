import { messageOf } from "../../domain/errors.ts";

/** The provider said no to a start, and no payment can follow from it. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  /** The provider's own code, if it gave one. */
  readonly providerCode: string | null;

  constructor(reason: string, providerCode: string | null = null) {
    super(reason);
    this.providerCode = providerCode;
  }
}

/** The call failed, and does not tell whether money moved. */
export class NoAnswer extends Error {
  override readonly name = "NoAnswer";
  /** `down`, `throttled` and `unauthorized` concern the whole account; `unclear` only this call. */
  readonly trouble: "down" | "throttled" | "unauthorized" | "unclear";
  readonly retryAfterMs: number | null;
  /** The provider certainly did not act on the call. */
  readonly unsent: boolean;

  constructor(
    reason: string,
    trouble: NoAnswer["trouble"] = "unclear",
    { retryAfterMs = null, unsent = false }: { retryAfterMs?: number | null; unsent?: boolean } = {},
  ) {
    super(reason);
    this.trouble = trouble;
    this.retryAfterMs = retryAfterMs;
    this.unsent = unsent;
  }
}

/** Wraps the error of a step before a call, to say that the call was never made. */
export function neverSent(error: unknown, otherwise: NoAnswer["trouble"], prefix = ""): NoAnswer {
  const { trouble = otherwise, retryAfterMs = null } = error instanceof NoAnswer ? error : {};
  return new NoAnswer(prefix + messageOf(error), trouble, { retryAfterMs, unsent: true });
}

const REASON_FIELD = /message|description|reason|detail|error|code|fault|text/i;
const MAX_REASON_LENGTH = 250;
/** A provider may quote the key or token that it refused, and a token is not among the account's known secrets. */
const LIKE_A_CREDENTIAL = /[\w+/=.~-]{20,}/g;

/** The provider's own words in an error's body, which is parsed JSON or else text. Empty if it has none. */
export function reasonIn(body: unknown): string {
  const parts = typeof body === "string" ? [textOfPage(body)] : reasonFields(body, 3);
  const words = [...new Set(parts)]
    .join("; ")
    .replace(LIKE_A_CREDENTIAL, (word) => (/\d/.test(word) ? "[cut]" : word))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  // Cut between words, since half of a secret would not be recognised and redacted later.
  const end = words.length > MAX_REASON_LENGTH ? Math.max(words.lastIndexOf(" ", MAX_REASON_LENGTH), 0) : words.length;
  return words.slice(0, end).toWellFormed();
}

function textOfPage(page: string): string {
  return page.slice(0, 10_000).replace(/<(style|script)\b.*?(?:<\/\1>|$)|<[^<>]*>/gis, " ");
}

function reasonFields(value: unknown, depth: number): string[] {
  if (typeof value !== "object" || value === null || depth === 0) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    typeof field === "string" && REASON_FIELD.test(name) ? [field] : reasonFields(field, depth - 1),
  );
}
