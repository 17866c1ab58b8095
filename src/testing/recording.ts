// The file that `paidonce rehearse --record` writes, and `replay` reads.
import type { Mode } from "../domain/report.ts";
import type { StartRequest } from "../providers/provider.ts";

export interface Recording {
  format: "paidonce-rehearsal-1";
  /** The version of paidonce that made it. */
  version: string;
  provider: string;
  mode: Mode;
  timezone: string;
  /** The provider's own settings, as its schema gave them. */
  settings: Record<string, unknown>;
  /** The status that the rehearsal gave each check. */
  checks: Record<string, string>;
  /** Null if the payment was made with no attempt, by its order's reference. */
  attempt: RecordedAttempt | null;
  callbacks: { route: string | null; contentType: string | null; body: string }[];
  start?: RecordedStep;
  /** The last time that the provider was asked. */
  lookup?: RecordedStep;
  listing?: RecordedStep & { window: { from: number; to: number } };
}

export type RecordedAttempt = Omit<StartRequest, "money"> & { amount: string; currency: string };

export interface RecordedStep {
  /** Milliseconds since the epoch. */
  at: number;
  exchanges: Exchange[];
}

export interface Exchange {
  request: RecordedRequest;
  /** `error` says why no answer came. */
  response: { status: number; headers: Record<string, string>; body: string } | { error: string };
}

export interface RecordedRequest {
  method: string;
  /** What follows the account's base URL, with the query. */
  path: string;
  headers: Record<string, string>;
  body: string;
}
