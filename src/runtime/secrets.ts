import { randomBytes } from "node:crypto";

/** Always from the system's generator: a secret made from a simulation's seed could be made again by anyone. */
export function newSecret(encoding: "base64url" | "base64" | "hex" = "base64url", bytes = 32): string {
  return randomBytes(bytes).toString(encoding);
}
