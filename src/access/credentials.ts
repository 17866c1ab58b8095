import { hash } from "node:crypto";
import type { Role } from "../domain/roles.ts";
import { newSecret } from "../runtime/secrets.ts";

export interface Principal {
  name: string;
  role: Role;
}

/** Whoever holds `adminKey`. */
export const ADMIN: Principal = { name: "admin", role: "admin" };

/** The prefix lets a secret scanner find a key that has leaked. */
export function newKey(): string {
  return `pok_${newSecret()}`;
}

export function isNamedKey(key: string): boolean {
  return /^pok_[\w-]{43}$/.test(key);
}

/** 256 random bits need no slow hash. */
export function digestOf(secret: string): string {
  return hash("sha256", secret, "hex");
}
