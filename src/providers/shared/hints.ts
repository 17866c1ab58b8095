import { createHash } from "node:crypto";
import type { Verdict } from "../provider.ts";
import type { Body } from "./body.ts";
import type { Fields } from "./fields.ts";
import { isOneOf } from "./secrets.ts";

export function hint(reason: string): Verdict {
  return { trust: "hint", reason };
}

/** For a provider that may send either. Its content type does not always say which. */
export function jsonOrForm(body: Body): Fields {
  return body.text.trimStart().startsWith("{") ? body.json : body.form;
}

/** For `authenticate`, which must judge a body that cannot be read instead of throwing. */
export function unlessUnreadable<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Some providers prove a callback with the hex digest of a key, which is then a password like any other. */
export function isDigestOf(algorithm: string, given: string | null, keys: readonly string[]): boolean {
  const digests = keys.map((key) => createHash(algorithm).update(key).digest("hex"));
  return isOneOf(given?.toLowerCase(), digests);
}
