import { parse, stringify } from "lossless-json";
import type { Callback, Connection, Verdict } from "../provider.ts";
import type { Body } from "../shared/body.ts";
import { unlessUnreadable } from "../shared/fields.ts";
import { hint, isSigned, type Scheme } from "../shared/signatures.ts";
import type { Settings } from "./settings.ts";

const SCHEME: Scheme = { hash: "sha256", encoding: "base64" };

/** Airtel does not document which bytes its hash covers, so a mismatch is noted and not rejected. */
export function authenticate({ body }: Callback, { settings: { privateKey } }: Connection<Settings>): Verdict {
  if (!privateKey) return hint("Airtel's callback is not signed.");
  return unlessUnreadable(() => hashMatches(body, privateKey))
    ? hint("Airtel's hash matches, but the callback has no amount.")
    : hint("Airtel's hash is missing, or does not match privateKey.");
}

function hashMatches({ text }: Body, keys: readonly string[]): boolean {
  const { hash, ...unhashed } = parse(text) as Record<string, unknown>;
  // The transaction is the only object inside the body.
  const rawTransaction = text.slice(text.indexOf("{", text.indexOf("{") + 1), text.lastIndexOf("}"));
  const candidates = [
    rawTransaction.slice(0, rawTransaction.lastIndexOf("}") + 1),
    stringify(unhashed.transaction),
    stringify(unhashed),
  ];
  return candidates.some((candidate = "") => isSigned(SCHEME, keys, [candidate], [String(hash)]));
}
