import type { Value } from "../columns.ts";

const TYPE_IDS = { text: 25, bigint: 20 };
const HEADER_BYTES = 20;

export type ArrayType = keyof typeof TYPE_IDS;

/** A one-dimensional array in PostgreSQL's binary form. The text form costs both sides a pass of quoting. */
export function binaryArray(type: ArrayType, values: readonly Value[]): Buffer {
  let room = HEADER_BYTES;
  for (const value of values)
    room += 4 + (typeof value === "string" ? Buffer.byteLength(value) : value === null ? 0 : 8);
  const bytes = Buffer.allocUnsafe(room);
  [1, 1, TYPE_IDS[type], values.length, 1].forEach((word, position) => bytes.writeInt32BE(word, position * 4));

  let end = HEADER_BYTES;
  for (const value of values) {
    let length = -1;
    if (typeof value === "string") length = bytes.write(value, end + 4);
    else if (value !== null) length = bytes.writeBigInt64BE(BigInt(value), end + 4) - end - 4;
    end = bytes.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return bytes;
}
