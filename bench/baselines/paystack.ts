import { timingSafeEqual } from "node:crypto";
import { signatureOf } from "../sales.ts";

export const POOL_SIZE = 20;

export interface Callback {
  event: string;
  data: { id: number; reference: string; amount: number; currency: string };
}

export function isSigned(body: Buffer, header: unknown): boolean {
  const expected = Buffer.from(signatureOf(body));
  const given = Buffer.from(String(header));
  return given.length === expected.length && timingSafeEqual(given, expected);
}
