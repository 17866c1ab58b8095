import { createHmac, timingSafeEqual } from "node:crypto";
import { MINUTE, SECOND } from "../../domain/time.ts";
import type { Verdict } from "../provider.ts";

export interface Scheme {
  hash: string;
  encoding: "hex" | "base64" | "base64url";
}

export const PROVEN: Verdict = { trust: "proven" };
export const SHA256_HEX: Scheme = { hash: "sha256", encoding: "hex" };

const TOLERANCE_MS = 5 * MINUTE;

export function hint(reason: string): Verdict {
  return { trust: "hint", reason };
}

export function rejected(reason: string): Verdict {
  return { trust: "rejected", reason };
}

export function sign({ hash, encoding }: Scheme, secret: string, parts: readonly (string | Buffer)[]): string {
  const hmac = createHmac(hash, secret);
  for (const part of parts) hmac.update(part);
  return hmac.digest(encoding);
}

/** Whether any of the signatures is the HMAC of the parts under any of the secrets. Compares in constant time. */
export function isSigned(
  scheme: Scheme,
  secrets: readonly string[],
  parts: readonly (string | Buffer)[],
  signatures: readonly string[],
): boolean {
  // Compared as text, because Node.js decodes hex and base64 leniently, skipping what it does not understand.
  const given = signatures.map((text) => Buffer.from(scheme.encoding === "hex" ? text.toLowerCase() : text));
  return secrets.some((secret) => {
    const expected = Buffer.from(sign(scheme, secret, parts));
    return given.some((signature) => signature.length === expected.length && timingSafeEqual(signature, expected));
  });
}

export interface SignedBody {
  /** The header's name, for the reason. */
  name: string;
  header: string | undefined;
  secrets: readonly string[];
  bytes: Buffer;
}

/** Judges a header that holds the HMAC of the raw body, after an optional prefix such as `sha256=`. */
export function judgeSignature({ name, header, secrets, bytes }: SignedBody, scheme: Scheme, prefix = ""): Verdict {
  if (!header) return missing(name);
  const signed = header.startsWith(prefix) && isSigned(scheme, secrets, [bytes], [header.slice(prefix.length)]);
  return signed ? PROVEN : mismatch(name);
}

/** Judges `t=SECONDS,v1=HEX[,v1=HEX…]`: HMAC-SHA256 of the digits of `t`, the separator and the raw body. */
export function judgeTimestamped(
  { name, header, secrets, bytes }: SignedBody,
  separator: string,
  now: number,
): Verdict {
  if (!header) return missing(name);
  const items = header.split(",").map((item) => item.trim());
  const seconds = items.find((item) => item.startsWith("t="))?.slice(2) ?? "";
  const signatures = items.filter((item) => item.startsWith("v1=")).map((item) => item.slice(3));
  if (!/^\d{1,12}$/.test(seconds) || signatures.length === 0) return rejected(`${name} is not of the form t=…,v1=….`);
  if (!isSigned(SHA256_HEX, secrets, [seconds + separator, bytes], signatures)) return mismatch(name);
  if (Math.abs(now - Number(seconds) * SECOND) <= TOLERANCE_MS) return PROVEN;
  return hint("The signature is right, but its time is more than 5 minutes from ours.");
}

function missing(name: string): Verdict {
  return rejected(`The ${name} header is missing.`);
}

function mismatch(name: string): Verdict {
  return rejected(`${name} does not match the body under any configured secret.`);
}
