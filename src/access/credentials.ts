import { hash, randomBytes } from "node:crypto";
import type { Role } from "../domain/roles.ts";

export interface Principal {
  name: string;
  role: Role;
}

/** Whoever holds `adminKey`. */
export const ADMIN: Principal = { name: "admin", role: "admin" };

// From the system, never from a seed: a simulation's chance can be replayed.
export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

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
