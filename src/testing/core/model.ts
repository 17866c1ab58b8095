import type { Money } from "../../domain/money.ts";
import type { PayRequest, StartTerms, Records, RequestIds, Refund, Charge } from "./records.ts";
import type { Random } from "./random.ts";
import type { Call, Reply } from "./http.ts";

export interface Supports {
  /** It has a call that starts a payment. */
  start: boolean;
  /** It can be asked about one request. */
  lookup: boolean;
  /** It lists its payments, so a sweep can find one that had no callback. */
  listing: boolean;
  /** The refunds that it reports, by callback or listing. */
  refunds: "none" | "whole" | "part";
  disputes: boolean;
  /** Money can arrive with no request: with a reference that the payer typed or a program sent, or with none. */
  unsolicited: false | "typed" | "sent" | "bare";
  /** One request's reference can be paid twice. */
  secondPayment: boolean;
  /** The amount paid can differ from the one asked. */
  otherAmount: boolean;
  failureThenSuccess: boolean;
  /** Its callbacks' credentials do not cover the facts, and only a lookup proves them. */
  hints: boolean;
}

export const DEFAULTS: Supports = {
  start: true,
  lookup: true,
  listing: false,
  refunds: "none",
  disputes: false,
  unsolicited: false,
  secondPayment: false,
  otherAmount: false,
  failureThenSuccess: false,
  hints: false,
};

export interface Market {
  currency: string;
  /** An amount that the provider takes, with the currency's decimals. */
  amount: string;
  /** The fields that an attempt needs. */
  needs: readonly ("phone" | "email" | "returnUrl")[];
  /** The market's mobile numbers, with the country code, and `#` for any digit. */
  phonePattern: string;
  supports: Supports;
}

export type CallKind = "token" | "start" | "lookup" | "listing" | "other";

export type Route = [
  route: `${"GET" | "POST"} /${string}`,
  kind: CallKind | ((call: Call) => CallKind),
  answer: (call: Call) => Reply,
];

export interface Rendered {
  method?: "POST" | "PUT";
  headers?: Record<string, string>;
  body: string;
}

/** A callback, before it is signed. */
export interface Message<Credentials = Record<string, string>> {
  name: string;
  /** Where the start call said to send it. Otherwise it goes to the URL registered in the portal. */
  url?: string | undefined;
  /** The last part of the registered URL, where that holds a secret. Default `collection`. */
  route?: string;
  /** Runs at each delivery, with the account's credentials or a forger's. */
  render(options: { credentials: Credentials; forged: boolean; url: string; now: number }): Rendered;
}

/** What a provider's model can use of the simulator. */
export interface Context {
  readonly records: Records;
  readonly random: Random;
  now(): number;
  /** Whether a credential is the right one, and has not been revoked. */
  accepts(given: unknown, expected: string): boolean;
  issueToken(): string;
  hasToken(call: Call): boolean;
  /** Records a request to pay. Any `ids` given replace those from `newIds`. */
  record(call: Call, terms: StartTerms, ids?: Partial<RequestIds>): PayRequest;
  pageUrl(request: PayRequest): string;
  /** Sends a callback that no movement of money caused. */
  send(message: Message): void;
}

export interface Behaviour<Credentials = Record<string, string>> {
  market: Market;
  routes: Route[];
  /** Refuses a caller who may not use the API. It runs before every route but those of kind `token`. */
  guard?(call: Call): void;
  /** Finds the status words in a lookup's answer. */
  statusWords?: RegExp;
  /** The provider's own body for a 429. */
  throttled?: unknown;
  newIds(terms: StartTerms): RequestIds;
  /** Not needed where `newIds` gives the id. */
  transactionId?(request: PayRequest): string;
  /** How else the provider's sources spell a payment's id. */
  otherIds?(payment: Charge): string[];
  refundId?(payment: Charge, dispute: boolean): string;
  fee?(money: Money): Money;
  /** The callbacks that a charge causes. */
  onCharge(charge: Charge): Message<Credentials>[];
  onRefund?(refund: Refund): Message<Credentials>[];
}

/** How one provider's API and callbacks behave. */
export interface ProviderModel<Credentials = Record<string, string>, Settings = Record<string, unknown>> {
  credentials(random: Random): Credentials;
  /** The account's other settings. */
  settings?(random: Random): Settings;
  tokens?: { lifetimeSeconds: number; cancelsLast?: boolean };
  open(context: Context, account: Credentials & Settings): Behaviour<Credentials>;
}

/** Type-checks a model against its own settings, then erases their types. */
export function defineModel<Credentials extends Record<string, string>, Settings = unknown>(
  model: ProviderModel<Credentials, Settings>,
): ProviderModel {
  return model as unknown as ProviderModel;
}
