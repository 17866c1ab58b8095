import { setTimeout as sleep } from "node:timers/promises";
import { newAttemptCode } from "../domain/attempt-code.ts";
import { digest } from "../domain/digest.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { parsePositiveMoney, type Money } from "../domain/money.ts";
import { plainPhone } from "../domain/phone.ts";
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
const POLL_MS = 50;
/** A start call older than this has probably died with its node. */
const STALE_START_MS = 25 * SECOND;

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

export interface CollectContext {
  engine: Engine;
  client: ProviderClient;
  pollAfterMs: number;
}

/** Starts a payment, or follows one. A repeated request returns the same attempt without calling the provider. */
export async function collect(
  { engine, client, pollAfterMs }: CollectContext,
  reference: string,
  request: AttemptRequest,
): Promise<{ attempt: Attempt; created: boolean }> {
  const { account } = client;
  const { idempotencyKey, providerRef } = request;
  const order = await orderByReference(engine.store, reference);
  if (!order) throw orderNotFound(reference);
  const requestDigest = digestOf(client, request);
  // Look for a repeat before validating: the first request may have paid, and so closed, the order.
  const repeated = await attemptByRequest(engine.store, order.id, idempotencyKey);
  if (repeated) return { attempt: await waitForStart(engine, repeatOf(repeated, requestDigest)), created: false };

  const id = newAttemptCode((bound) => engine.random.below(bound));
  const followed = providerRef !== undefined;
  const start = followed ? null : startOf(account, order);
  const money = moneyFor(order, request.amount);
  const terms: StartRequest = {
    id,
    orderReference: reference,
    money,
    phone: request.phone === undefined ? null : await phoneOf(account, money, request.phone),
    providerRef: providerRef ?? start?.providerRef?.(id, engine.random.uuid()) ?? null,
    followed,
    details: request.details ?? {},
    createdAt: engine.clock.now(),
    email: request.email ?? null,
    returnUrl: request.returnUrl ?? null,
    options: request.options ?? {},
  };
  if (start) validateStart(account, start, terms);
  else validateFollow(account, terms);

  // Save first: the callback can beat the provider's answer, and we can crash in between. Saving also schedules the
  // poll task, which looks the payment up if no callback comes.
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
  const created = attempt.id === id;
  // Only the request whose attempt was saved calls the provider, so two at once cannot prompt twice.
  if (!created || !start) return { attempt: await waitForStart(engine, attempt), created };
  const result = await sendStart(engine, client, start, terms);
  return { attempt: throwIfRefused(await engine.booker.book({ type: "endStart", id, result })), created: true };
}

async function sendStart(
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

/** A double click needs the payment page too, so a repeat waits for the first request's provider call. */
async function waitForStart({ store, clock }: Engine, found: Attempt): Promise<Attempt> {
  let attempt = found;
  const limitMs = clock.now() - found.createdAt < STALE_START_MS ? REPEAT_WAIT_MS : 0;
  for (let waitedMs = 0; attempt.starting && waitedMs < limitMs; waitedMs += POLL_MS) {
    await sleep(POLL_MS);
    attempt = (await attemptById(store, found.id)) ?? attempt;
  }
  return throwIfRefused(attempt);
}

function throwIfRefused(attempt: Attempt): Attempt {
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

// Cached, since a repeated `import()` costs more than parsing the number.
let phoneModule: Promise<typeof import("../providers/shared/phone.ts")> | undefined;

async function phoneOf({ provider, settings }: Account, money: Money, typed: string): Promise<string> {
  const { readPhone } = await (phoneModule ??= import("../providers/shared/phone.ts"));
  return readPhone(typed, provider.start?.country?.(settings, money.currency) ?? null);
}

function validateStart({ provider, settings, mode }: Account, start: Start<unknown>, terms: StartRequest): void {
  const missing = start.needs(settings, terms.options).find((field) => terms[field] === null);
  if (missing) throw invalid(missing, `is needed by ${provider.name}`);
  const refusal = start.refuse?.(terms, settings, mode);
  if (refusal) throw new PaidOnceError(refusal.field === "amount" ? "invalid_amount" : "invalid_request", refusal);
}

function validateFollow({ provider }: Account, { details }: StartRequest): void {
  const missing = provider.lookup?.followNeeds?.find((name) => !details[name]);
  if (missing) throw invalid(`details.${missing}`, `is needed to ask ${provider.name} about a payment`);
}

function digestOf(
  { origin }: ProviderClient,
  { amount, phone, email, returnUrl, options, providerRef }: AttemptRequest,
): string {
  return digest(
    origin,
    amount,
    phone && plainPhone(phone)?.replace("+", ""),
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
