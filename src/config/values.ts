// The kinds of value that settings and requests share, and how their faults are worded.
import ms, { type StringValue } from "ms";
import { z } from "zod";
import { isAddressOrRange } from "../runtime/addresses.ts";

/** `60s`, `5m`, `1h`. A bare number is refused, since nobody can be sure of its unit. */
export const duration = z
  .string({ error: "must be a duration with its unit, such as 60s" })
  .regex(
    /^\d{1,9}(\.\d+)? ?(ms|s|m|h|d|(millisecond|second|minute|hour|day)s?|secs?|mins?)$/i,
    "must be a duration with its unit, such as 60s",
  )
  .transform((text) => Math.round(ms(text as StringValue)));

const TIME = "must be an ISO 8601 time with its zone, such as 2027-03-01T12:00:00Z";
export const instant = z
  .preprocess(
    (value: string | Date) => (value instanceof Date ? value.toJSON() : value),
    z.iso.datetime({ offset: true, error: TIME }),
  )
  .transform((text) => Date.parse(text));

/** Also from text, as the environment and a query string give it. */
export function wholeNumber(least: number, most: number): z.ZodType<number, number | string> {
  const error = `must be a whole number from ${least} to ${most}`;
  const fromText = (value: number | string): unknown =>
    typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  return z.preprocess(fromText, z.int({ error }).min(least, error).max(most, error));
}

export const flag = z.union([z.boolean(), z.stringbool()], { error: "must be true or false" });

export const webUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

/** Our HTTP client would silently drop a URL's user name and password. */
export function hasNoPassword(url: string): boolean {
  return !/^[^/]*\/\/[^/?#]*@/.test(url);
}

export const addresses = z.array(
  z.string().refine(isAddressOrRange, "must be an IP address or a range such as 10.0.0.0/8"),
  {
    error: "must be a list, such as [10.0.0.0/8]",
  },
);

const KINDS: Partial<Record<string, string>> = {
  string: "text, in quotes",
  boolean: "true or false",
  number: "a number",
  array: "a list",
  object: "keys with their values",
  record: "names with their settings",
};

/** Messages for a schema that sets none. */
const WORDING: z.core.ParseContext<z.core.$ZodIssue> = {
  error(issue) {
    if (issue.code === "invalid_value") return `must be one of: ${issue.values.join(", ")}`;
    if (issue.code !== "invalid_type") return undefined;
    return issue.input === null ? "is empty" : `must be ${KINDS[issue.expected] ?? issue.expected}`;
  },
};

export interface Fault {
  path: string;
  message: string;
}

/** Says where and why a value does not fit. It never quotes the value, which may be a secret. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  under: string[] = [],
): { data: z.output<Schema> } | { faults: Fault[] } {
  const result = schema.safeParse(value, WORDING);
  if (result.success) return { data: result.data };
  const pathOf = (parts: PropertyKey[]): string => [...under, ...parts].join(".");
  const faults = result.error.issues.flatMap((issue): Fault[] => {
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({
        path: pathOf([...issue.path, key.slice(0, 100)]),
        message: "is not a known key",
      }));
    }
    // A lone secret is checked as a list of one.
    const given = (parts: PropertyKey[]): unknown =>
      parts.reduce<unknown>((inner, part) => (inner as Record<PropertyKey, unknown>)?.[part], value);
    const path =
      issue.path.at(-1) === 0 && !Array.isArray(given(issue.path.slice(0, -1))) ? issue.path.slice(0, -1) : issue.path;
    const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
    return [
      { path: pathOf(path), message: issue.code !== "custom" && given(path) === undefined ? "is missing" : message },
    ];
  });
  return { faults };
}
