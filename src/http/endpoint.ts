import type { z } from "zod";
import type { Role } from "../domain/roles.ts";
import type { Operations } from "../operations/index.ts";

/** Who may make a call. */
export const ROLES = {
  anyone: ["viewer", "shop", "operator", "admin"],
  readers: ["viewer", "operator", "admin"],
  sellers: ["shop", "operator", "admin"],
  operators: ["operator", "admin"],
  admins: ["admin"],
} satisfies Record<string, Role[]>;

export interface Call {
  parameter: (name: string) => string;
  /** The query of a GET, or the JSON body of a POST. The operation checks it. */
  input: never;
  request: Request;
}

/** One call of the HTTP API. The routes and the OpenAPI document are both made from these. */
export interface Endpoint {
  /** Such as `POST /v1/orders/{reference}/cancel`. */
  route: `${"GET" | "POST"} /v1/${string}`;
  /** The library's method. */
  name: string;
  summary: string;
  roles: readonly Role[];
  input?: z.ZodType;
  output: z.ZodType;
  /** It answers 201 the first time, and 200 after that. */
  creates?: boolean;
  /** It needs an `Idempotency-Key`, which joins the input. */
  keyed?: boolean;
  /** An upload has the file as its body and the input in its query. A download's call gives a `Response`. */
  file?: "upload" | "download";
  call(operations: Operations, call: Call): Promise<object>;
}
