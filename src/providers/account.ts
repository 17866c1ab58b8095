import type { Claims } from "../domain/unit-of-work.ts";
import type { Reading } from "../domain/report.ts";
import type { AddressList } from "../runtime/addresses.ts";
import { CUT, fieldCutter } from "./cut-fields.ts";
import type { Connection, Provider } from "./provider.ts";
import type { StatementLayout } from "../statements/layout.ts";

export interface AccountSettings {
  name: string;
  provider: Provider;
  /** The provider's own settings, as its schema gave them. */
  settings: unknown;
  timezone: string;
  claims: Claims;
  /** What money with no reference becomes: an `unmatched` case, or sales. */
  walkIns: "case" | "sales";
  /** Null if the provider's API cannot be called with these settings. */
  baseUrl: string | null;
  callsPerMinute: number;
  /** Null if there is no list. */
  allowIps: AddressList | null;
  urlSecrets: string[] | null;
  /** Every secret among its settings. */
  secrets: string[];
  /** No sweep books what was paid before this. Null stands for the account's first start. */
  since: number | null;
  /** The user's own layouts first, then the provider's. */
  statements: readonly StatementLayout[];
  /** Changes with any setting that affects how callbacks are authenticated or read. */
  fingerprint: string;
}

export interface Account extends AccountSettings, Connection {
  createdAt: number;
  /** Cuts credentials out of text that is to be stored or shown. */
  redact(text: string): string;
}

/** A provider that signs its callbacks needs no secret in the URL, and so has no routes. */
export function callbackPath(
  { name, urlSecrets, provider }: AccountSettings,
  route?: string,
  attemptId?: string,
): string {
  const parts = urlSecrets ? [name, urlSecrets[0], route ?? routesOf(provider)[0], attemptId] : [name];
  return `/hooks/${parts.filter((part) => part !== undefined).join("/")}`;
}

export function routesOf(provider: Provider): readonly string[] {
  return provider.routes ?? ["collection"];
}

/** A provider's reason reaches events and replies, and may quote what we sent it. */
export function redactReading(account: Account, reading: Reading): Reading {
  if (reading.kind === "alert") return { ...reading, detail: account.redact(reading.detail) };
  return reading.reason ? { ...reading, reason: account.redact(reading.reason) } : reading;
}

// Cutting anything shorter would mangle ordinary text.
const SHORTEST_SECRET = 8;

export function redactor({ secrets, provider }: AccountSettings): (text: string) => string {
  const known = secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
  const cutFields = fieldCutter(provider.cutFields ?? []);
  return (text) => known.reduce((rest, secret) => rest.replaceAll(secret, CUT), cutFields(text));
}
