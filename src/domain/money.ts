import currencyCodes from "currency-codes";
import { PaidOnceError } from "./errors.ts";

/** A count of ISO 4217 minor units. */
export interface Money {
  readonly minor: bigint;
  readonly currency: string;
}

/** Fifteen digits: every amount is exact in both databases, and in any JSON reader that a shop uses. */
const MAX_MINOR = 10n ** 15n - 1n;
const DECIMAL = /^(\d{1,30})(?:\.(\d{1,30}))?$/;
const DECIMALS = new Map(currencyCodes.data.map(({ code, digits }) => [code, digits]));

export function decimalsOf(currency: string): number {
  const decimals = DECIMALS.get(currency);
  if (decimals !== undefined) return decimals;
  throw new PaidOnceError("unknown_currency", {
    detail: `${JSON.stringify(currency.slice(0, 20))} is not an ISO 4217 currency code.`,
    remedy: "Use a code such as KES, NGN or XOF.",
    field: "currency",
  });
}

export interface Units {
  /** The text counts major units × 10^scale: 2 for a provider that multiplies every currency by 100. Default 0. */
  scale?: number;
  /** What to do with a fraction of a minor unit. Default `refuse`. Only fees are ever rounded. */
  fraction?: "refuse" | "drop" | "round";
}

/** Reads unsigned decimal text. Zeros past the currency's decimals are accepted. */
export function parseMoney(text: string, currencyCode: string, { scale = 0, fraction = "refuse" }: Units = {}): Money {
  const currency = currencyCode.toUpperCase();
  const decimals = decimalsOf(currency);
  const [, whole, part = ""] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) throw invalidAmount(text, "is not a decimal number such as 1450.00");

  let minor = BigInt(whole + part);
  const shift = decimals - scale - part.length;
  if (shift > 0) minor *= 10n ** BigInt(shift);
  if (shift < 0) {
    const unit = 10n ** BigInt(-shift);
    if (fraction === "refuse" && minor % unit !== 0n) {
      throw invalidAmount(text, `has a fraction that ${currency}, with ${decimals} decimals, cannot hold`);
    }
    minor = (fraction === "round" ? minor + unit / 2n : minor) / unit;
  }
  if (minor > MAX_MINOR) throw invalidAmount(text, "has more than 15 digits");
  return { minor, currency };
}

export function parsePositiveMoney(text: string, currency: string): Money {
  const money = parseMoney(text, currency);
  if (money.minor === 0n) throw invalidAmount(text, "must be more than zero");
  return money;
}

/** Major units, always with the currency's decimals. */
export function formatAmount(minor: bigint, currency: string): string {
  const decimals = decimalsOf(currency);
  const digits = (minor < 0n ? -minor : minor).toString().padStart(decimals + 1, "0");
  const unsigned = decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  return minor < 0n ? `-${unsigned}` : unsigned;
}

export function describeMoney({ minor, currency }: Money): string {
  return `${formatAmount(minor, currency)} ${currency}`;
}

/** The amount as a count of major units × 10^scale, or null if that count would not be whole. */
export function toScale({ minor, currency }: Money, scale: number): bigint | null {
  const scaled = minor * 10n ** BigInt(scale);
  const unit = 10n ** BigInt(decimalsOf(currency));
  return scaled % unit === 0n ? scaled / unit : null;
}

export function sameMoney(left: Money, right: Money): boolean {
  return left.minor === right.minor && left.currency === right.currency;
}

export function smaller(left: bigint, right: bigint): bigint {
  return left < right ? left : right;
}

function invalidAmount(text: string, fault: string): PaidOnceError {
  return new PaidOnceError("invalid_amount", {
    detail: `The amount ${JSON.stringify(text.slice(0, 40))} ${fault}.`,
    field: "amount",
  });
}
