import type { Value } from "../columns.ts";

const TYPE_IDS = { text: 25, bigint: 20 };
const HEADER_BYTES = 20;
const WORD = 2 ** 32;
/** Up to this length, a loop copies text faster than `Buffer.write`. */
const SHORT = 48;

export type ArrayType = keyof typeof TYPE_IDS;

/** A one-dimensional array in PostgreSQL's binary form. The text form costs both sides a pass of quoting. */
export function binaryArray(type: ArrayType, values: readonly Value[]): Buffer {
  let room = HEADER_BYTES;
  for (const value of values) room += 4 + (typeof value === "string" ? value.length * 3 : value === null ? 0 : 8);
  const bytes = Buffer.allocUnsafe(room);
  let end = 0;
  // One dimension, which may hold nulls, its type, its length, and its first index.
  for (const word of [1, 1, TYPE_IDS[type], values.length, 1]) end = bytes.writeInt32BE(word, end);

  for (const value of values) {
    let length = -1;
    if (typeof value === "string") length = writeText(bytes, value, end + 4);
    else if (value !== null) length = writeInteger(bytes, Number(value), end + 4);
    end = bytes.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return bytes.subarray(0, end);
}

function writeText(bytes: Buffer, text: string, at: number): number {
  if (text.length > SHORT) return bytes.write(text, at);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return bytes.write(text, at);
    bytes[at + index] = code;
  }
  return text.length;
}

function writeInteger(bytes: Buffer, value: number, at: number): number {
  if (!Number.isSafeInteger(value)) throw new RangeError(`${value} cannot be stored exactly.`);
  bytes.writeInt32BE(Math.floor(value / WORD), at);
  bytes.writeInt32BE(value | 0, at + 4);
  return 8;
}
