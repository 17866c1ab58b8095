import { STATUS_CODES } from "node:http";
import { PaidOnceError, type ErrorKind } from "../domain/errors.ts";
import type { Logger } from "../runtime/logger.ts";

const STATUSES: Record<ErrorKind, number> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  missing: 404,
  wrong_method: 405,
  conflict: 409,
  too_large: 413,
  refused: 422,
  throttled: 429,
  internal: 500,
  unavailable: 503,
};
const RETRY_AFTER_SECONDS = "5";
const LOG_EVERY_MS = 1000;

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export function responseOf({ status, headers, body }: Answer): Response {
  return new Response(body, { status, headers });
}

/** Makes RFC 9457 problems, and logs those that are not the caller's fault. */
export function problemMaker(logger: Logger): (error: unknown) => Answer {
  let loggedAt = 0;
  return (error) => {
    const known =
      error instanceof PaidOnceError
        ? error
        : new PaidOnceError("internal", { detail: "Something went wrong. The log has the cause." });
    const { code, kind, detail, remedy, field, records } = known;
    const status = STATUSES[kind];
    if (kind === "internal")
      logger.error({ code, error: error instanceof Error ? error.stack : String(error) }, "request failed");
    // An outage fails every request, so logging each one could fill the disk.
    if (kind === "unavailable" && Date.now() - loggedAt >= LOG_EVERY_MS) {
      loggedAt = Date.now();
      logger.error({ code, error: detail }, "request turned away");
    }

    const headers: Record<string, string> = { "content-type": "application/problem+json" };
    if (kind === "unavailable" || kind === "throttled") headers["retry-after"] = RETRY_AFTER_SECONDS;
    // The database driver's message names hosts and users, and anyone can reach a callback URL.
    const publicDetail = code === "database_unavailable" ? "The database is unavailable." : detail;
    return {
      status,
      headers,
      body: JSON.stringify({
        type: "about:blank",
        title: STATUS_CODES[status],
        status,
        code,
        detail: publicDetail,
        remedy,
        field,
        records,
      }),
    };
  };
}
