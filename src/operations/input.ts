// Validation and paging, shared by the operations and the commands.
import { z } from "zod";
import { check, wholeNumber } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { MAX_ID_LENGTH } from "../domain/text.ts";

/** `field` names a value that is not part of an object, such as a path parameter. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, field?: string): z.output<Schema> {
  const result = check(schema, value, field ? [field] : []);
  if ("data" in result) return result.data;
  const detail = result.faults
    .slice(0, 5)
    .map(({ path, message }) => `${path || "The request"}: ${message}.`)
    .join(" ");
  throw new PaidOnceError("invalid_request", { detail, field: result.faults[0]?.path || undefined });
}

export function text(maxLength: number): z.ZodString {
  return z
    .string({ error: "must be text" })
    .max(maxLength, `must be at most ${maxLength} characters`)
    .refine((value) => value.isWellFormed() && !value.includes("\0"), "holds a character that cannot be stored");
}

export const identifier = text(MAX_ID_LENGTH).min(1, "is empty");
/** For what a person types or pastes. */
export const trimmedIdentifier = identifier.trim().min(1, "is empty");

export const amount = z
  .string({ error: 'must be a decimal string such as "1450.00", never a JSON number' })
  .max(40, "is too long")
  .meta({ description: "Major units.", example: "1450.00" });

export const currency = z.string({ error: "must be an ISO 4217 code such as KES" }).meta({ example: "NGN" });

export const date = z.iso.date({ error: "must be a date such as 2027-03-01" });

export const another = z
  .boolean({ error: "must be true or false" })
  .default(false)
  .describe("Answers may_be_booked: this is none of the records that it listed.");

export const note = text(1000).nullish().describe("Why. It is recorded with the caller's name.");
export const noteOnly = z.strictObject({ note });

const limit = wholeNumber(1, 1000).default(100);
/** For lists whose cursor is an id. */
export const paging = { limit, after: identifier.optional() };
/** For lists whose cursor is a number. */
export const numberedPaging = { limit, after: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional() };

export interface Page<Item> {
  data: Item[];
  /** Pass it as `after` to get the next page. */
  next: string | null;
  hasMore: boolean;
}

/** Reads one row more than the limit, to learn whether there is a next page. */
export async function pageOf<Cursor, Row, Item>(
  { after, limit }: { after?: Cursor | undefined; limit: number },
  list: (slice: { after: Cursor | undefined; limit: number }) => Promise<Row[]>,
  cursorOf: (row: Row) => string | number | null,
  view: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = await list({ after, limit: limit + 1 });
  const last = rows.at(Math.min(limit, rows.length) - 1);
  return {
    data: rows.slice(0, limit).map(view),
    next: last ? String(cursorOf(last)) : null,
    hasMore: rows.length > limit,
  };
}

/** For a list that is never long. */
export function onePage<Item>(data: Item[]): Page<Item> {
  return { data, next: null, hasMore: false };
}
