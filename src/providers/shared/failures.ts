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
