import type { z } from "zod";
import type { Money } from "../domain/money.ts";
import type { Mode, Reading, Report, Traits } from "../domain/report.ts";
import type { Body } from "./shared/body.ts";
import type { Api, ApiDescription } from "./shared/client.ts";
import type { Objection } from "./shared/starts.ts";
import type { StatementLayout } from "../statements/layout.ts";

export type { ApiDescription };

/**
 * One payment provider. It has no database access. Its readers throw on a body that they cannot read: for a callback
 * that opens a case, and for an API reply it counts as no answer.
 */
export interface Provider<
  Schema extends z.ZodType = z.ZodType,
  Id extends string = string,
  Settings = z.output<Schema>,
> {
  id: Id;
  /** The display name. */
  name: string;
  experimental?: boolean;
  /** A strict object of its own settings. Build secrets with `secrets()`, so that they are never shown. */
  settings: Schema;
  /** Values that name the merchant. Two accounts that share one would count the same money twice. */
  identities(settings: Settings): string[];
  /** The account's time zone unless it sets one. Default UTC. */
  timezone?(settings: Settings): string;
  /** The published sender addresses. */
  allowIps?: readonly string[];
  /**
   * Set if callbacks come to `/hooks/{account}/{urlSecret}/{route}[/{attempt}]`. The settings then have
   * `urlSecret: urlSecret()`, and intake checks it before `authenticate`.
   */
  routes?: readonly string[];
  traits?: Traits;
  /** Why the provider would refuse this callback URL, if it would. */
  refuseUrl?(url: string, mode: Mode): string | null;
  /** Checks the credentials only; intake checks the URL secret and the sender. If it throws, the answer is 503. */
  authenticate(callback: Callback, account: Connection<Settings>): Verdict | Promise<Verdict>;
  /** Names of body fields that hold credentials. Their values are cut from the notice. */
  cutFields?: readonly string[];
  /** `settings` is null under `paidonce inspect`, which has no configuration. */
  read(body: Body, settings: Settings | null): Reading[];
  /** The body of our 200, if the provider wants a particular one. */
  acknowledge?(route: string | null): { contentType: string; body: string };
  api?: ApiDescription<Settings>;
  start?: Start<Settings>;
  lookup?: Lookup<Settings>;
  listing?: Listing<Settings>;
  statements?: readonly StatementLayout[];
  /** The numbers by which its statement files name this merchant. */
  merchantNumbers?(settings: Settings): string[];
  /** The currency of a statement file that names none, if the settings tell. */
  currency?(settings: Settings): string | undefined;
  /** The currencies that the account takes, if they are known. A payment is booked by hand in no other. */
  currencies?(settings: Settings): readonly string[] | undefined;
  /**
   * Every kind of id that the provider gives a payment, a request or a refund. An id that a person types must be one of
   * them, or an attempt's code. Leave this out if any kind has no known shape.
   */
  idFormats?: readonly IdFormat[];
  /** Registers the callback URLs through the provider's API. Gives one line for a person about each registration. */
  register?(account: Connection<Settings>, options: { phone?: string }): Promise<string[]>;
}

export interface IdFormat {
  /** For a person whose id was refused, such as "a receipt of 10 letters and digits". */
  description: string;
  /** Tested after `letterCase` and `alphanumeric` are applied. */
  pattern: RegExp;
  /** Ids of this kind are all in one case, so a typed one is put in it. */
  letterCase?: "upper" | "lower";
  /** Ids of this kind have no punctuation, so any that was typed is dropped. */
  alphanumeric?: boolean;
}

/** The settings are a plain object schema, since that is where the engine finds the secrets that it must hide. */
export function defineProvider<Schema extends z.ZodObject, const Id extends string>(
  provider: Provider<Schema, Id>,
): Provider<Schema, Id> {
  return provider;
}

/** A configured account, as its provider sees it. */
export interface Connection<Settings = unknown> {
  name: string;
  mode: Mode;
  timezone: string;
  settings: Settings;
  api: Api;
  now(): number;
  /** Our public URL for a callback. Throws if `publicUrl` is not set. */
  callbackUrl(route?: string, attemptId?: string): string;
}

export interface Callback {
  method: string;
  /** The request's URL under `publicUrl`, or null if that is not set. */
  publicUrl: string | null;
  /** Takes a lower-case name. */
  header(name: string): string | undefined;
  body: Body;
}

/** `reason` is for a person, and holds no secret. */
export type Verdict = { trust: "proven" } | { trust: "hint" | "rejected"; reason: string };

/** An attempt, as its provider sees it. */
export interface AttemptTerms {
  /** The attempt's code: twelve capitals and digits. Send it as the provider-side reference. */
  id: string;
  orderReference: string;
  money: Money;
  /** International digits, with no plus. */
  phone: string | null;
  providerRef: string | null;
  /** The shop started this payment itself, so the provider knows it by `providerRef` and never saw our code. */
  followed: boolean;
  /** What `start` asked us to keep, or what the shop gave in order to follow it. Never shown. */
  details: Record<string, string>;
  createdAt: number;
}

export interface StartRequest extends AttemptTerms {
  email: string | null;
  returnUrl: string | null;
  /** The provider's own extras, such as a mobile network's name. */
  options: Record<string, string>;
}

export interface Start<Settings> {
  /** The fields that the caller must give. */
  needs(settings: Settings, options: Record<string, string>): readonly ("phone" | "email" | "returnUrl")[];
  /** The ISO 3166 country in which a national phone number is read, where the settings or the currency tell. */
  country?(settings: Settings, currency: string): string | null;
  /** Why the provider cannot take this request, if it cannot. Runs before anything is saved or sent. */
  refuse?(request: StartRequest, settings: Settings, mode: Mode): Objection | null;
  /** Where we choose the provider's id: it is saved with the attempt, before the call. */
  providerRef?(attemptId: string, uuid: string): string;
  /** False if the attempt's code will not come back as the payment's reference. Default true. */
  codeTravels?(settings: Settings): boolean;
  /** Called at most once for an attempt. Throw `Refusal` only if no payment can follow; any other throw is "unknown". */
  send(request: StartRequest, account: Connection<Settings>): Promise<Started>;
}

export interface Started {
  providerRef?: string | null;
  redirectUrl?: string | null;
  /** What to tell the customer, such as "Enter your PIN". */
  prompt?: string | null;
  /** A base64 PNG. */
  qrCode?: string | null;
  details?: Record<string, string>;
}

/** At least one is set. A hint is an unproven callback: use it only to choose what to ask about. */
export interface Question {
  attempt: AttemptTerms | null;
  hint: Report | null;
}

export interface Lookup<Settings> {
  /** When to ask, in milliseconds from the attempt's start, ascending. The last is the deadline. */
  scheduleMs: readonly number[];
  /** Keys that a followed attempt must have in `details`, if `providerRef` is not enough to ask about it. */
  followNeeds?: readonly string[];
  /** Returns the provider's answer, or null if there is nothing to ask by. Throws if the answer is unclear. */
  ask(question: Question, account: Connection<Settings>): Promise<Reading[] | null>;
}

export interface Listing<Settings> {
  /** How far before the last sweep the next one starts, for rows that are listed late or by their creation time. */
  overlapMs: number;
  /** How far back the provider lists, if that is limited. */
  reachMs?: number;
  /**
   * Every payment and refund of `[from, to)`, a page at a time, to the end; rows just outside may come too. Give
   * `occurredAt` only if the provider states it.
   * Throws if any page is missing. A row that cannot be read is an `unexplained` alert.
   * The engine drops rows from before `since` by their time, so a listing whose rows may have none must not ask for them.
   */
  pages(window: { from: number; to: number; since?: number }, account: Connection<Settings>): AsyncIterable<Reading[]>;
}
