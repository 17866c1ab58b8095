// Asks the provider about one payment: when no callback has come, when the shop asks, or after a hint (a callback that
// proves nothing by itself).
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { messageOf } from "../domain/errors.ts";
import { lookupQueue, pollTask } from "../domain/queues.ts";
import type { Attempt, Outcome } from "../domain/records.ts";
import type { Reading, Report } from "../domain/report.ts";
import type { HintTask } from "../domain/rules/hints.ts";
import type { Contents } from "../domain/rules/notices.ts";
import { moneyOf } from "../domain/rules/allocation.ts";
import { restoreReport, storeReport } from "../domain/stored-report.ts";
import { clip } from "../domain/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../domain/time.ts";
import { backoffMs, type Job, type Requeue, type Queue } from "../jobs/queue.ts";
import { redactReading } from "../providers/account.ts";
import type { AttemptTerms } from "../providers/provider.ts";
import { MAX_START_MS } from "../providers/shared/answers.ts";
import type { Engine } from "../booking/engine.ts";
import { storedAccount } from "../store/records/accounts.ts";
import { addFailure, clearFailures } from "../store/records/failures.ts";
import { attemptById } from "../store/records/orders.ts";
import type { ProviderClient } from "./provider-client.ts";

/** If the last scheduled lookup gets no answer, it is retried for this long. */
const RETRY_PAST_DEADLINE_MS = 7 * DAY;
const HINT_RETRY_MS = DAY;
/** A hint that is still unconfirmed opens a case after this long. Lookups continue. */
const CASE_AFTER_MS = 10 * MINUTE;
/** The same, if only the listing can confirm the hint. */
const LISTING_CASE_AFTER_MS = 30 * SECOND;
/** The same, for a possibly repeated refund that is waiting for a second sweep. */
const REPEAT_CASE_AFTER_MS = 30 * MINUTE;

export type LookupResult = Outcome | "cannot_ask" | "must_wait";

/** Asks the provider, and books its answer as a notice. */
export async function lookUp(
  engine: Engine,
  client: ProviderClient,
  attempt: Attempt | undefined,
  hint: Report | null,
): Promise<LookupResult> {
  const { account } = client;
  const { lookup } = account.provider;
  if (!lookup || account.baseUrl === null) return "cannot_ask";
  if (!(await client.tryAcquireCall())) return "must_wait";

  let contents: Contents;
  try {
    const question = { attempt: attempt ? termsOf(attempt) : null, hint };
    const readings = await client.use("look payments up").run((connection) => lookup.ask(question, connection));
    if (readings === null) return "cannot_ask";
    contents = readings
      .map((reading) => redactReading(account, reading))
      .map((reading) => (attempt && isAbout(reading, attempt) ? { ...reading, attemptId: attempt.id } : reading));
  } catch (error) {
    contents = { noAnswer: clip(account.redact(messageOf(error)), 500) };
  }
  const reports = Array.isArray(contents)
    ? contents.flatMap((reading) => (reading.kind === "alert" ? [] : storeReport(reading)))
    : [];
  if (reports.some(({ kind }) => kind === "received")) await recordConfirmation(engine, client);
  const arrival = {
    account: account.name,
    source: "lookup",
    route: null,
    attemptId: attempt?.id ?? null,
    contentType: null,
    body: account.redact(JSON.stringify(reports)),
    addresses: null,
    doubt: null,
    detail: null,
    receivedAt: engine.clock.now(),
  } as const;
  return engine.booker.book({ type: "notice", arrival, contents });
}

export async function recordConfirmation({ store }: Engine, { origin }: ProviderClient): Promise<void> {
  await clearFailures(store, { origin, activity: "look payments up" }, ["payments_not_shown"]);
}

/** The lookup answered, and did not confirm an attempt that was reported as paid. */
export function recordUnconfirmed(
  { store, clock }: Engine,
  { origin }: ProviderClient,
  attempt: Attempt,
): Promise<void> {
  return addFailure(store, {
    origin,
    kind: "payments_not_shown",
    activity: "look payments up",
    count: 1,
    firstAt: attempt.createdAt,
    lastAt: clock.now(),
    reason: `The lookup does not confirm attempt ${attempt.id}, for example.`,
  });
}

export function termsOf(attempt: Attempt): AttemptTerms {
  const { id, orderReference, phone, providerRef, followed, details, createdAt } = attempt;
  const money = moneyOf(attempt);
  return { id, orderReference, money, phone, providerRef, followed, details: details ?? {}, createdAt };
}

// A forged hint can make us fetch another payment, so only the answer's own ids may tie it to the attempt.
function isAbout(reading: Reading, attempt: Attempt): boolean {
  if (reading.kind === "alert") return false;
  const { reference, providerRef, transactionId } = reading;
  if (!reference && !providerRef) return true;
  return (
    attemptCodeIn(reference) === attempt.id ||
    (attempt.providerRef !== null && [providerRef, reference, transactionId].includes(attempt.providerRef))
  );
}

export function lookupJobs(engine: Engine, client: ProviderClient, sweepSoon: () => Promise<void>): Queue {
  return {
    name: lookupQueue(client.account.name),
    concurrency: 4,
    timeoutMs: 3 * MINUTE,
    pausedUntil: () => client.pausedUntil,
    run: (job) =>
      job.task?.startsWith(pollTask("")) ? pollAttempt(engine, client, job) : checkHint(engine, client, job, sweepSoon),
  };
}

/** Looks the attempt up at each time in the provider's schedule, until booking clears `asking`. */
async function pollAttempt(engine: Engine, client: ProviderClient, job: Job): Promise<Requeue> {
  const attempt = await attemptById(engine.store, job.task?.slice(pollTask("").length) ?? "");
  if (!attempt?.asking) return undefined;
  const result = await lookUp(engine, client, attempt, null);
  if (result === "must_wait") return { type: "untried" };
  if (!(await attemptById(engine.store, attempt.id))?.asking) return undefined;

  const now = engine.clock.now();
  const elapsedMs = now - attempt.createdAt;
  const schedule = client.account.provider.lookup?.scheduleMs ?? [];
  const scheduledAt = attempt.createdAt + (schedule.find((offsetMs) => offsetMs > elapsedMs) ?? Infinity);
  const failures = result === "no_answer" ? ((job.payload as { failures: number } | null)?.failures ?? 0) + 1 : 0;
  const retryUntilMs = (schedule.at(-1) ?? 0) + RETRY_PAST_DEADLINE_MS;
  const retryAt = failures > 0 && elapsedMs < retryUntilMs ? now + backoffMs(failures, HOUR) : Infinity;
  // A start call that is still in progress may yet return the id to ask with.
  const at = result === "cannot_ask" && elapsedMs >= MAX_START_MS ? Infinity : Math.min(scheduledAt, retryAt);
  if (at < Infinity) return { type: "again", at, payload: { failures } };
  await engine.booker.book({ type: "stopAsking", id: attempt.id });
  return undefined;
}

async function checkHint(
  engine: Engine,
  client: ProviderClient,
  job: Job,
  sweepSoon: () => Promise<void>,
): Promise<Requeue> {
  const { store, booker, clock } = engine;
  const { name: account, provider, baseUrl } = client.account;
  const task = job.payload as HintTask & { rounds?: number; counted?: boolean };
  const { why, since, rounds = 0 } = task;
  const hint = restoreReport(task.hint);
  const hasListing = provider.listing !== undefined && baseUrl !== null;
  // If a refund of this amount is already booked, the hint may repeat it. `listedSince`: a sweep ran well after the
  // hint, so it would have found a second refund.
  const sweptTo = hasListing && hint.likeRefunds ? ((await storedAccount(store, account))?.sweptTo ?? 0) : 0;
  const listedSince = sweptTo >= since + CASE_AFTER_MS;
  const { confirmed, attempt } = await booker.book({ type: "hintChecked", account, hint, listedSince });
  if (confirmed) return undefined;

  const result = hint.kind === "refunded" && hasListing ? "cannot_ask" : await lookUp(engine, client, attempt, hint);
  if (result === "must_wait") return { type: "untried" };
  const ageMs = clock.now() - since;
  const cannotAsk = result === "cannot_ask" && !(attempt?.starting && ageMs < MAX_START_MS);
  if (cannotAsk && hasListing) await sweepSoon();
  const caseAfterMs = !cannotAsk ? CASE_AFTER_MS : hasListing ? LISTING_CASE_AFTER_MS : 0;
  const giveUp = ageMs >= (sweptTo >= since ? REPEAT_CASE_AFTER_MS : caseAfterMs) ? why : undefined;
  if ((await booker.book({ type: "hintChecked", account, hint, giveUp })).confirmed) return undefined;
  // Anyone can invent a payment, so only a hint about an attempt of ours counts against the lookup, and only once.
  const denied = hint.kind === "received" && ["pending", "failed", "ignored"].includes(result);
  const counts = attempt !== undefined && denied && giveUp !== undefined && !task.counted;
  if (counts) await recordUnconfirmed(engine, client, attempt);
  if (ageMs >= (cannotAsk && !(hasListing && hint.likeRefunds) ? caseAfterMs : HINT_RETRY_MS)) return undefined;
  const payload = { ...task, rounds: rounds + 1, counted: counts || task.counted };
  return { type: "again", at: clock.now() + backoffMs(rounds + 1, HOUR), payload };
}
