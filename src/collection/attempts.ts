import { setTimeout as sleep } from "node:timers/promises";
import { newAttemptCode } from "../domain/attempt-code.ts";
import { digest } from "../domain/digest.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { parsePositiveMoney, type Money } from "../domain/money.ts";
import type { Attempt, Order } from "../domain/records.ts";
import { amountDueOn, refuseClosed, repeatOf, type NewAttempt, type StartResult } from "../domain/rules/attempts.ts";
import { orderNotFound } from "../domain/rules/order-money.ts";
import { clip, MAX_ID_LENGTH } from "../domain/text.ts";
import { SECOND } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Start, StartRequest } from "../providers/provider.ts";
import { NoAnswer, Refusal } from "../providers/shared/failures.ts";
import type { Engine } from "../booking/engine.ts";
import { attemptById, attemptByRequest, orderByReference } from "../store/records/orders.ts";
import { takesCallbacksOnly } from "./connect.ts";
import type { ProviderClient } from "./provider-client.ts";

const REPEAT_WAIT_MS = 5 * SECOND;
const LOOK_EVERY_MS = 50;
/** A start older than this has most likely died with its node, and is not worth waiting for. */
const LIKELY_START_MS = 25 * SECOND;

export interface AttemptRequest {
  idempotencyKey: string;
  amount?: string | undefined;
  phone?: string | undefined;
  email?: string | undefined;
  returnUrl?: string | undefined;
  options?: Record<string, string> | undefined;
  /** Set to follow a payment that the shop started itself. */
  providerRef?: string | undefined;
  details?: Record<string, string> | undefined;
}

export interface Collecting {
  engine: Engine;
  client: ProviderClient;
  pollAfterMs: number;
}

/** Starts a payment, or follows one. The same request again gives the same attempt, and calls nobody. */
export async function collect(
  { engine, client, pollAfterMs }: Collecting,
  reference: string,
  request: AttemptRequest,
): Promise<{ attempt: Attempt; created: boolean }> {
  const { account } = client;
  const { idempotencyKey, providerRef } = request;
  const order = await orderByReference(engine.store, reference);
  if (!order) throw orderNotFound(reference);
  const requestDigest = digestOf(client, request);
  // Before any check: by now the first request may have paid the order.
  const repeated = await attemptByRequest(engine.store, order.id, idempotencyKey);
  if (repeated) return { attempt: await onceStarted(engine, repeatOf(repeated, requestDigest)), created: false };

  const id = newAttemptCode((bound) => engine.random.below(bound));
  const followed = providerRef !== undefined;
  const start = followed ? null : startOf(account, order);
  const money = moneyFor(order, request.amount);
  const terms: StartRequest = {
    id,
    orderReference: reference,
    money,
    phone: await phoneOf(account, money, request.phone),
    providerRef: providerRef ?? start?.providerRef?.(id, engine.random.uuid()) ?? null,
    followed,
    details: request.details ?? {},
    createdAt: engine.clock.now(),
    email: request.email ?? null,
    returnUrl: request.returnUrl ?? null,
    options: request.options ?? {},
  };
  if (start) refuseUnfit(account, start, terms);
  else refuseUnfollowable(account, terms);

  // Save first: the callback can arrive before the provider answers us, and we can crash between the two.
  const toSave: NewAttempt = {
    id,
    orderReference: reference,
    account: account.name,
    amountMinor: money.minor,
    idempotencyKey,
    requestDigest,
    followed,
    codeTravels: start ? (start.codeTravels?.(account.settings) ?? true) : false,
    phone: terms.phone,
    providerRef: terms.providerRef,
    details: request.details ?? null,
    pollAfterMs: account.baseUrl !== null && account.provider.lookup ? pollAfterMs : null,
  };
  const { attempt } = await engine.booker.book({ type: "createAttempt", terms: toSave });
  // Only the request whose code was saved calls the provider, so two at once cannot prompt twice.
  if (attempt.id !== id || !start) return { attempt: await onceStarted(engine, attempt), created: attempt.id === id };
  const result = await send(engine, client, start, terms);
  return { attempt: unlessRefused(await engine.booker.book({ type: "endStart", id, result })), created: true };
}

async function send(
  { logger }: Engine,
  client: ProviderClient,
  start: Start<unknown>,
  terms: StartRequest,
): Promise<StartResult> {
  const { account } = client;
  try {
    const started = await client.use("start payments").run((connection) => start.send(terms, connection));
    const { providerRef = null, redirectUrl = null, prompt = null, qrCode = null, details = null } = started;
    if (providerRef !== null && providerRef.length > MAX_ID_LENGTH)
      throw new NoAnswer("The provider's id is too long.");
    return { type: "started", providerRef, redirectUrl, prompt, qrCode, details };
  } catch (error) {
    const code = error instanceof Refusal && error.providerCode ? ` (${error.providerCode})` : "";
    const reason = clip(account.redact(messageOf(error) + code), 500);
    if (error instanceof PaidOnceError && error.code === "invalid_configuration")
      return { type: "failed", failure: { code: error.code, reason } };
    if (error instanceof Refusal) return { type: "failed", failure: { code: "provider_refused", reason } };
    if (error instanceof NoAnswer && error.unsent) {
      return {
        type: "failed",
        failure: { code: error.trouble === "unauthorized" ? "provider_refused" : "provider_unavailable", reason },
      };
    }
    // The customer may have been prompted. Lookups will tell; a second prompt could take their money twice.
    logger.warn({ account: account.name, attempt: terms.id, error: reason }, "a start's outcome is unknown");
    return { type: "unknown" };
  }
}

/** A double click must get the payment page too, so a repeat waits a little for the first request's call to end. */
async function onceStarted({ store, clock }: Engine, found: Attempt): Promise<Attempt> {
  let attempt = found;
  const patienceMs = clock.now() - found.createdAt < LIKELY_START_MS ? REPEAT_WAIT_MS : 0;
  for (let waitedMs = 0; attempt.starting && waitedMs < patienceMs; waitedMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS);
    attempt = (await attemptById(store, found.id)) ?? attempt;
  }
  return unlessRefused(attempt);
}

function unlessRefused(attempt: Attempt): Attempt {
  const { failure } = attempt;
  if (!failure || failure.code === "payment_failed") return attempt;
  throw new PaidOnceError(failure.code, {
    detail: `The payment was not started: ${failure.reason}`,
    remedy: "To try again, use a new Idempotency-Key.",
  });
}

function startOf(account: Account, order: Order): Start<unknown> {
  refuseClosed(order);
  if (!account.provider.start || account.baseUrl === null) throw takesCallbacksOnly(account);
  return account.provider.start;
}

function moneyFor(order: Order, amount: string | undefined): Money {
  if (amount !== undefined) return parsePositiveMoney(amount, order.currency);
  const due = amountDueOn(order);
  if (due === null || due <= 0n) throw invalid("amount", "is needed, since nothing is due on this order");
  return { minor: due, currency: order.currency };
}

// Asking the loader for a module again costs more than reading the number.
let phones: Promise<typeof import("./phone.ts")> | undefined;

async function phoneOf(
  { provider, settings }: Account,
  money: Money,
  typed: string | undefined,
): Promise<string | null> {
  if (typed === undefined) return null;
  const { readPhone } = await (phones ??= import("./phone.ts"));
  return readPhone(typed, provider.start?.country?.(settings, money.currency) ?? null);
}

function refuseUnfit({ provider, settings, mode }: Account, start: Start<unknown>, terms: StartRequest): void {
  const lacking = start.needs(settings, terms.options).find((field) => terms[field] === null);
  if (lacking) throw invalid(lacking, `is needed by ${provider.name}`);
  const refusal = start.refuse?.(terms, settings, mode);
  if (refusal) throw new PaidOnceError(refusal.field === "amount" ? "invalid_amount" : "invalid_request", refusal);
}

function refuseUnfollowable({ provider }: Account, { details }: StartRequest): void {
  const lacking = provider.lookup?.followNeeds?.find((name) => !details[name]);
  if (lacking) throw invalid(`details.${lacking}`, `is needed to ask ${provider.name} about a payment`);
}

function digestOf(
  { origin }: ProviderClient,
  { amount, phone, email, returnUrl, options, providerRef }: AttemptRequest,
): string {
  return digest(
    origin,
    amount,
    phone?.replace(/\D/g, ""),
    email,
    returnUrl,
    providerRef,
    ...Object.entries(options ?? {})
      .sort()
      .flat(),
  );
}

function invalid(field: string, fault: string): PaidOnceError {
  return new PaidOnceError("invalid_request", { detail: `${field}: ${fault}.`, field });
}
