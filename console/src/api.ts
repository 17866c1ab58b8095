import { QueryClient, type QueryFilters } from "@tanstack/react-query";
import type { SessionView } from "../../src/http/session.ts";
import type { SimilarRecords } from "../../src/domain/errors.ts";
import { queryString, type Query } from "./route.ts";

const REFRESH_MS = 20_000;
export const SESSION = ["session"];
const ALL_BUT_SESSION: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== SESSION[0] };

/** The API is mounted beside the console. */
const BASE = location.pathname.replace(/console\/?$/, "v1/");

export class Problem extends Error {
  readonly code: string;
  /** Zero if no answer came. */
  readonly status: number;
  /** With `may_be_booked`. */
  readonly records: SimilarRecords | undefined;

  constructor(code: string, status: number, detail = "", records?: SimilarRecords) {
    super(detail);
    this.code = code;
    this.status = status;
    this.records = records;
  }
}

export const client = new QueryClient({
  defaultOptions: {
    // "always": with no network, say so at once, rather than keep an act and carry it out some time later.
    queries: {
      networkMode: "always",
      refetchInterval: REFRESH_MS,
      retry: (failures, error) =>
        failures < 1 && error instanceof Problem && (error.status === 0 || error.status >= 500),
    },
    mutations: { networkMode: "always" },
  },
});

/** A tag for paths, which escapes each value. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function urlOf(call: string, query: Query = {}): string {
  return location.origin + BASE + call + queryString(query);
}

/** Nothing that one person saw stays in memory for the next. */
export function forgetSession(): void {
  client.setQueryData(SESSION, null);
  client.removeQueries(ALL_BUT_SESSION);
}

async function request<Result>(url: string, init?: RequestInit): Promise<Result> {
  const response = await fetch(url, init).catch(() => {
    throw new Problem("offline", 0);
  });
  const { ok, status } = response;
  if (ok) return (status === 204 ? undefined : await response.json()) as Result;

  if (status === 401) forgetSession();
  // A proxy's own error page is not JSON.
  const problem = (await response.json().catch(() => ({}))) as Partial<
    Record<"code" | "detail" | "remedy", string> & { records: SimilarRecords }
  >;
  const { code = status === 413 ? "too_large" : "internal", detail = `HTTP ${status}`, remedy = "" } = problem;
  // Someone signed in again in another tab, which changed the token.
  if (code === "csrf_failed") void client.invalidateQueries({ queryKey: SESSION });
  throw new Problem(code, status, `${detail} ${remedy}`.trim(), problem.records);
}

export function get<Result>(call: string, query?: Query): Promise<Result> {
  return request(urlOf(call, query));
}

export function send<Result>(
  method: "POST" | "DELETE",
  call: string,
  body?: object,
  headers?: Record<string, string>,
): Promise<Result> {
  const isFile = body instanceof File;
  return request(urlOf(call), {
    method,
    body: isFile ? body : JSON.stringify(body),
    headers: {
      "content-type": isFile ? "application/octet-stream" : "application/json",
      "x-csrf-token": client.getQueryData<SessionView | null>(SESSION)?.csrfToken ?? "",
      ...headers,
    },
  });
}

export function refresh(): Promise<void> {
  return client.invalidateQueries(ALL_BUT_SESSION);
}
