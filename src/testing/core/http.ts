import { stringify } from "lossless-json";
import { z } from "zod";
import { isLoopback } from "../../runtime/addresses.ts";
import type { PayRequest } from "./records.ts";

/** One call to the provider's API. */
export interface Call {
  readonly query: URLSearchParams;
  readonly params: Record<string, string>;
  /** Names are in lower case. */
  readonly headers: Record<string, string | undefined>;
  readonly body: string;
  /** The answer shows the records as of this time, which `faults.lag` moves back. */
  asOf: number;
  /** The request that this call made. */
  started?: PayRequest;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Ends a route early with the provider's own refusal. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(status: number, body: unknown) {
    super("The simulated provider refused the call.");
    this.reply = typeof body === "string" ? html(body, status) : json(body, status);
  }
}

export function toJson(value: unknown, indent?: number): string {
  return stringify(value, undefined, indent) ?? "";
}

export function json(value: unknown, status = 200): Reply {
  return { status, headers: { "content-type": "application/json" }, body: toJson(value) };
}

export function html(text: string, status: number): Reply {
  return { status, headers: { "content-type": "text/html" }, body: `<html><body><h1>${text}</h1></body></html>` };
}

type Refuse = (field: string) => Refusal;

/** Checks fields, and refuses with the path of the first one at fault. */
function checked<Shape>(value: unknown, schema: z.ZodType<Shape>, refuse: Refuse): Shape {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw refuse(result.error.issues[0]?.path.join(".") || "body");
}

export function jsonBody<Shape>(call: Call, schema: z.ZodType<Shape>, refuse: Refuse): Shape {
  if (!call.headers["content-type"]?.includes("json")) throw refuse("Content-Type");
  let value: unknown;
  try {
    value = JSON.parse(call.body);
  } catch {
    throw refuse("body");
  }
  return checked(value, schema, refuse);
}

export function formBody<Shape>(call: Call, schema: z.ZodType<Shape>, refuse: Refuse): Shape {
  if (!call.headers["content-type"]?.includes("x-www-form-urlencoded")) throw refuse("Content-Type");
  return checked(Object.fromEntries(new URLSearchParams(call.body)), schema, refuse);
}

export function queryOf<Shape>(call: Call, schema: z.ZodType<Shape>, refuse: Refuse): Shape {
  return checked(Object.fromEntries(call.query), schema, refuse);
}

export function bearer(call: Call): string | undefined {
  return /^Bearer (.+)$/.exec(call.headers.authorization ?? "")?.[1];
}

export function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** Where a provider insists on HTTPS, its simulator also takes plain HTTP on loopback. */
export const httpsUrl = z.url().refine((url) => url.startsWith("https://") || isLoopback(url));

/** A field that may come as a JSON number or a string. */
export function numeral(shape = /^\d{1,12}$/): z.ZodType<string> {
  return z.union([z.string(), z.number()]).transform(String).pipe(z.string().regex(shape));
}

export const DECIMAL = /^(?=.*[1-9])\d{1,12}(\.\d{1,2})?$/;
export const POSITIVE = /^[1-9]\d{0,11}$/;
export const count = z.coerce.number().int().min(0);
export const isoTime = z.string().transform(Date.parse).pipe(z.number());
