import { createHash, timingSafeEqual } from "node:crypto";
import { z } from "zod";

// Keys pasted from a dashboard have carried spaces and look-alike Cyrillic letters, which fail only much later.
const secretText = z
  .string({ error: "must be set, as text" })
  .min(1, { error: "is empty", abort: true })
  .regex(/^[!-~](?:[ -~]*[!-~])?$/, "must be plain ASCII, with no space or line break at either end");

const secretSchemas = new WeakSet<z.core.$ZodType>();

/** A secret, or a list of them during a rotation. Any one authenticates a callback; calls use the first. */
export function secrets(
  item: z.ZodString = secretText,
): z.ZodType<[string, ...string[]], string | string[] | undefined> {
  const schema = z.preprocess(
    (value: string | string[] | undefined): unknown => (Array.isArray(value) ? value : [value]),
    z.tuple([item], item),
  );
  secretSchemas.add(schema);
  return schema;
}

export function urlSecret(): ReturnType<typeof secrets> {
  return secrets(secretText.regex(/^[\w-]+$/, "must be letters and digits; try `openssl rand -hex 16`"));
}

/** In the library, a function that gives the shop's own OAuth token. */
export function accessToken(): z.ZodOptional<z.ZodType<() => Promise<string>, () => Promise<string>>> {
  return z.custom<() => Promise<string>>((value) => typeof value === "function", "must be a function").optional();
}

export function isSecretSchema(schema: z.core.$ZodType): boolean {
  return secretSchemas.has(schema) || (schema instanceof z.ZodOptional && isSecretSchema(schema.unwrap()));
}

/** Compares in constant time. Hashing first hides the secret's length too. */
export function isOneOf(given: string | null | undefined, known: readonly string[]): boolean {
  if (!given) return false;
  const digest = sha256(given);
  return known.reduce((found, secret) => timingSafeEqual(digest, sha256(secret)) || found, false);
}

/** Some providers prove a callback with the hex digest of a key, which is then a password like any other. */
export function isDigestOf(algorithm: string, given: string | null, keys: readonly string[]): boolean {
  const digests = keys.map((key) => createHash(algorithm).update(key).digest("hex"));
  return isOneOf(given?.toLowerCase(), digests);
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
