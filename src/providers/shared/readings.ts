import { createHash } from "node:crypto";
import { messageOf } from "../../domain/errors.ts";
import { parseMoney, type Money, type Units } from "../../domain/money.ts";
import type { Reading } from "../../domain/report.ts";
import { MAX_ID_LENGTH } from "../../domain/text.ts";
import { unreadable, type Fields } from "./fields.ts";

// What a careless serialiser writes for "no id". As a key, it would merge every payment that carries it.
const NO_ID = /^(?:\s*|0|null|undefined|true|false)$/;

/** An id that can serve as a key, or null. */
export function optionalId(fields: Fields, name: string): string | null {
  const id = fields.looseText(name);
  return id === null || id.length > MAX_ID_LENGTH || NO_ID.test(id) ? null : id;
}

export function requiredId(fields: Fields, name: string): string {
  const id = optionalId(fields, name);
  if (id === null) throw unreadable(`${name} is missing, or is not an id.`);
  return id;
}

/** The amount of a payment or a refund. */
export function movedMoney(amount: string, currency: string, units?: Units): Money {
  const money = parseMoney(amount, currency, units);
  if (money.minor === 0n) throw unreadable("The amount is zero.");
  return money;
}

/** Null if absent or zero. Unlike `looseMoney`, throws if it is malformed. */
export function optionalMoney(amount: string | null, currency: string, units?: Units): Money | null {
  const money = amount === null ? null : parseMoney(amount, currency, units);
  return money?.minor ? money : null;
}

/** For an amount that must never make a report unreadable: null unless it is above zero and well formed. */
export function looseMoney(amount: string | null, currency: string | null, units?: Units): Money | null {
  if (amount === null || currency === null) return null;
  try {
    return movedMoney(amount, currency, units);
  } catch {
    return null;
  }
}

/** A fee, rounded to the currency's minor unit. Null if it is absent, zero or malformed. */
export function looseFee(amount: string | null, currency: string | null, scale = 0): Money | null {
  return looseMoney(amount, currency, { scale, fraction: "round" });
}

/** Reads a listing's rows. An unreadable one becomes an alert, so that it does not stop the sweep. */
export function readRows(rows: readonly Fields[], idField: string, read: (row: Fields) => Reading[]): Reading[] {
  return rows.flatMap((row): Reading[] => {
    try {
      return read(row);
    } catch (error) {
      const id = optionalId(row, idField) ?? fingerprint(JSON.stringify(row.value));
      return [{ kind: "alert", about: "unexplained", id, detail: `A listed row cannot be read. ${messageOf(error)}` }];
    }
  });
}

/** A stable name for a value that must not be shown, such as a secret that is all we know of a merchant. */
export function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** A payer's number without its plus and spaces. A mask or a hash stays as it is. */
export function payerPhone(text: string | null): string | null {
  return text?.replace(/[+\s]/g, "") || null;
}
