import { createHash, createHmac } from "node:crypto";
import { LosslessNumber } from "lossless-json";
import { decimalsOf, formatAmount, type Money, parseMoney } from "../../domain/money.ts";
import type { Random } from "./random.ts";
import { type Refusal, toJson } from "./http.ts";
import type { Rendered } from "./model.ts";

/** Major units, with the currency's decimals. */
export function major({ minor, currency }: Money): string {
  return formatAmount(minor, currency);
}

/** Major units as a JSON number. */
export function majorNumber(money: Money): LosslessNumber {
  return new LosslessNumber(major(money));
}

/** Major units × 10^scale. */
export function scaled({ minor, currency }: Money, scale: number): bigint {
  return (minor * 10n ** BigInt(scale)) / 10n ** BigInt(decimalsOf(currency));
}

/** Reads a caller's amount, and refuses a currency or a fraction that does not exist. */
export function moneyOf(amount: string, currency: string, refuse: (field: string) => Refusal, scale = 0): Money {
  try {
    return parseMoney(amount, currency, { scale });
  } catch {
    throw refuse("amount");
  }
}

export function feeOf({ minor, currency }: Money, basisPoints: bigint): Money {
  return { minor: (minor * basisPoints) / 10_000n, currency };
}

/** An id as a JSON number, unless a test chose one that cannot be. */
export function idNumber(id: string): bigint | string {
  return /^[1-9]\d*$/.test(id) ? BigInt(id) : id;
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

export function isoSeconds(time: number): string {
  return `${iso(time).slice(0, 19)}Z`;
}

export function seconds(time: number): number {
  return Math.floor(time / 1000);
}

/** `YYYYMMDDHHmmss`. */
export function compactTime(time: number): string {
  return iso(time).slice(0, 19).replace(/\D/g, "");
}

/** The receipt that Orange and Airtel wallets share: `MP250314.0912.K40718`. */
export function walletReceipt(time: number, random: Random): string {
  const stamp = compactTime(time);
  return `MP${stamp.slice(2, 8)}.${stamp.slice(8, 12)}.${random.text(1, "ABCDEFGHJK")}${random.digits(5)}`;
}

export function digest(hash: string, text: string, encoding: "hex" | "base64" = "hex"): string {
  return createHash(hash).update(text).digest(encoding);
}

export function hmac(hash: string, key: string, text: string, encoding: "hex" | "base64" = "hex"): string {
  return createHmac(hash, key).update(text).digest(encoding);
}

/** Renders a JSON callback that carries no credential of its own. */
export function unsigned(body: unknown, method?: "PUT"): () => Rendered {
  const rendered = { method, body: toJson(body) };
  return () => rendered;
}

export function renderForm(fields: Record<string, string>): Rendered {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return { headers, body: new URLSearchParams(fields).toString() };
}
