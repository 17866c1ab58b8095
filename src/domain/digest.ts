import { hash } from "node:crypto";

/** 128 bits derived from the facts alone, so that the same facts give the same value on any node, after any restore. */
export function digest(...facts: (string | number | boolean | null | undefined)[]): string {
  return hash("sha256", JSON.stringify(facts), "hex").slice(0, 32);
}
