import { PaidOnceError } from "../domain/errors.ts";
import { MAX_JSON_BYTES, readFetchBody } from "./bodies.ts";

export const PRIVATE_HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

export function json(value: unknown, status = 200): Response {
  return new Response(JSON.stringify(value), {
    status,
    headers: { "content-type": "application/json", ...PRIVATE_HEADERS },
  });
}

export async function jsonBodyOf(request: Request): Promise<object> {
  const text = new TextDecoder().decode(await readFetchBody(request, MAX_JSON_BYTES));
  let body: unknown;
  try {
    body = text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw new PaidOnceError("invalid_request", { detail: "The body is not JSON." });
  }
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new PaidOnceError("invalid_request", { detail: "The body is not a JSON object." });
}
