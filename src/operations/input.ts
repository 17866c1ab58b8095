// What the operations share: the library, the HTTP API and the commands all pass through them.
import { z } from "zod";
import type { App } from "../app.ts";
import { check, wholeNumber } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Actor } from "../domain/records.ts";
import { MAX_ID_LENGTH } from "../domain/text.ts";

/** An app, and the name under which acts on it are recorded. */
export interface Caller {
  app: App;
  name: string;
}

export function actorOf({ name }: Caller, note: string | null | undefined): Actor {
  return { name, note: note || null };
}

/** `field` names a value that is not part of an object, such as a part of the path. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, field?: string): z.output<Schema> {
  const result = check(schema, value, field ? [field] : []);
  if ("data" in result) return result.data;
  const detail = result.faults
    .slice(0, 5)
    .map(({ path, message }) => `${path || "The request"}: ${message}.`)
    .join(" ");
  throw new PaidOnceError("invalid_request", { detail, field: result.faults[0]?.path || undefined });
}

/** What a caller may give to each of these schemas. */
export type InputsOf<Schemas> = { [Name in keyof Schemas]: z.input<Schemas[Name]> };

export function text(most: number): z.ZodString {
  return z
    .string({ error: "must be text" })
    .max(most, `must be at most ${most} characters`)
    .refine((value) => value.isWellFormed() && !value.includes("\0"), "holds a character that cannot be stored");
}

export const identifier = text(MAX_ID_LENGTH).min(1, "is empty");

export function referenceIn(given: string): string {
  return parse(identifier, given, "reference");
}

export function idIn(given: string): string {
  return parse(identifier, given, "id");
}

export const amount = z
  .string({ error: 'must be a decimal string such as "1450.00", never a JSON number' })
  .max(40, "is too long")
  .meta({ description: "Major units.", example: "1450.00" });

export const currency = z.string({ error: "must be an ISO 4217 code such as KES" }).meta({ example: "NGN" });

export const date = z.iso.date({ error: "must be a date such as 2027-03-01" });

export const note = text(1000).nullish().meta({ description: "Why. It is recorded with the caller's name." });
export const noteOnly = z.strictObject({ note });
export type Noted = z.input<typeof noteOnly>;

const limit = wholeNumber(1, 1000).default(100);
/** For lists whose cursor is an id. */
export const paging = { limit, after: identifier.optional() };
/** For lists whose cursor is a number. */
export const numberedPaging = { limit, after: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional() };

export interface Page<Item> {
  data: Item[];
  /** Pass it as `after` to go on. */
  next: string | null;
  hasMore: boolean;
}

/** Asks for one row more than the limit, to learn whether there are more. */
export async function pageOf<Cursor, Row, Item>(
  { after, limit: most }: { after?: Cursor | undefined; limit: number },
  list: (slice: { after: Cursor | undefined; limit: number }) => Promise<Row[]>,
  cursorOf: (row: Row) => string | number,
  view: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = await list({ after, limit: most + 1 });
  const last = rows.at(Math.min(most, rows.length) - 1);
  return {
    data: rows.slice(0, most).map(view),
    next: last ? String(cursorOf(last)) : null,
    hasMore: rows.length > most,
  };
}

/** For a list that is never long. */
export function onePage<Item>(data: Item[]): Page<Item> {
  return { data, next: null, hasMore: false };
}

const made = new WeakSet<object>();

/** Notes that this call made the thing, rather than finding it. HTTP answers 201 for those. */
export function markCreated<Value extends object>(value: Value, created: boolean): Value {
  if (created) made.add(value);
  return value;
}

export function wasCreated(value: object): boolean {
  return made.has(value);
}
