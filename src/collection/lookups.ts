// Asks the provider about one payment: when a hint comes, when nothing does, and when the shop wants to know now.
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
import { backoffMs, type Job, type Next, type Queue } from "../jobs/queue.ts";
import { withoutSecrets } from "../providers/account.ts";
import type { AttemptTerms } from "../providers/provider.ts";
import { START_OVER_MS } from "../providers/shared/answers.ts";
import type { Engine } from "../booking/engine.ts";
import { storedAccount } from "../store/records/accounts.ts";
import { attemptById } from "../store/records/orders.ts";
import type { ProviderClient } from "./provider-client.ts";

/** A provider that gives no answer at its deadline is asked for this much longer. */
const PATIENCE_MS = 7 * DAY;
const HINT_LIFE_MS = DAY;
/** A hint that the provider has not confirmed by now is shown to a person, while we go on asking. */
const HINT_PATIENCE_MS = 10 * MINUTE;
const LISTED_HINT_PATIENCE_MS = 30 * SECOND;
/** For what has looked like a repeat in one sweep, while it waits for a later one. */
const REPEAT_PATIENCE_MS = 30 * MINUTE;

export type Asked = Outcome | "cannot_ask" | "must_wait";

/** Asks, and settles the answer. */
export async function lookUp(
  engine: Engine,
  client: ProviderClient,
  attempt: Attempt | undefined,
  hint: Report | null,
): Promise<Asked> {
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
      .map((reading) => withoutSecrets(account, reading))
      .map((reading) => (attempt && isAbout(reading, attempt) ? { ...reading, attemptId: attempt.id } : reading));
  } catch (error) {
    contents = { noAnswer: clip(account.redact(messageOf(error)), 500) };
  }
  const said = Array.isArray(contents)
    ? contents.flatMap((reading) => (reading.kind === "alert" ? [] : storeReport(reading)))
    : [];
  const arrival = {
    account: account.name,
    source: "lookup",
    route: null,
    attemptId: attempt?.id ?? null,
    contentType: null,
    body: account.redact(JSON.stringify(said)),
    addresses: null,
    doubt: null,
    detail: null,
    receivedAt: engine.clock.now(),
  } as const;
  return engine.booker.book({ type: "notice", arrival, contents });
}

function termsOf(attempt: Attempt): AttemptTerms {
  const { id, orderReference, phone, providerRef, followed, details, createdAt } = attempt;
  return {
    id,
    orderReference,
    money: moneyOf(attempt),
    phone,
    providerRef,
    followed,
    details: details ?? {},
    createdAt,
  };
}

// A hint chooses the question, so a forged one can fetch some other payment. Only the answer's own facts tie it to the attempt.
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
      job.task?.startsWith(pollTask("")) ? poll(engine, client, job) : checkHint(engine, client, job, sweepSoon),
  };
}

async function poll(engine: Engine, client: ProviderClient, job: Job): Promise<Next> {
  const attempt = await attemptById(engine.store, job.task?.slice(pollTask("").length) ?? "");
  if (!attempt?.asking) return undefined;
  const asked = await lookUp(engine, client, attempt, null);
  if (asked === "must_wait") return { type: "untried" };
  if (!(await attemptById(engine.store, attempt.id))?.asking) return undefined;

  const now = engine.clock.now();
  const elapsedMs = now - attempt.createdAt;
  const schedule = client.account.provider.lookup?.scheduleMs ?? [];
  const scheduledAt = attempt.createdAt + (schedule.find((offsetMs) => offsetMs > elapsedMs) ?? Infinity);
  const failures = asked === "no_answer" ? ((job.payload as { failures: number } | null)?.failures ?? 0) + 1 : 0;
  const retryAt =
    failures > 0 && elapsedMs < (schedule.at(-1) ?? 0) + PATIENCE_MS ? now + backoffMs(failures, HOUR) : Infinity;
  const at = asked === "cannot_ask" && elapsedMs >= START_OVER_MS ? Infinity : Math.min(scheduledAt, retryAt);
  if (at < Infinity) return { type: "again", at, payload: { failures } };
  await engine.booker.book({ type: "stopAsking", id: attempt.id });
  return undefined;
}

async function checkHint(
  engine: Engine,
  client: ProviderClient,
  job: Job,
  sweepSoon: () => Promise<void>,
): Promise<Next> {
  const { store, booker, clock } = engine;
  const { name: account, provider, baseUrl } = client.account;
  const task = job.payload as HintTask & { rounds?: number };
  const { why, since, rounds = 0 } = task;
  const hint = restoreReport(task.hint);
  const listed = provider.listing !== undefined && baseUrl !== null;
  // After a like refund, the hint may be a repeat. Only a listing that is read well after it can say so.
  const sweptTo = listed && hint.likeRefunds ? ((await storedAccount(store, account))?.sweptTo ?? 0) : 0;
  const listedSince = sweptTo >= since + HINT_PATIENCE_MS;
  const { confirmed, attempt } = await booker.book({ type: "hintChecked", account, hint, listedSince });
  if (confirmed) return undefined;

  const asked = hint.kind === "refunded" && listed ? "cannot_ask" : await lookUp(engine, client, attempt, hint);
  if (asked === "must_wait") return { type: "untried" };
  const ageMs = clock.now() - since;
  const unaskable = asked === "cannot_ask" && !(attempt?.starting && ageMs < START_OVER_MS);
  if (unaskable && listed) await sweepSoon();
  const patienceMs = !unaskable ? HINT_PATIENCE_MS : listed ? LISTED_HINT_PATIENCE_MS : 0;
  const giveUp = ageMs >= (sweptTo >= since ? REPEAT_PATIENCE_MS : patienceMs) ? why : undefined;
  if ((await booker.book({ type: "hintChecked", account, hint, giveUp })).confirmed) return undefined;
  if (ageMs >= (unaskable && !(listed && hint.likeRefunds) ? patienceMs : HINT_LIFE_MS)) return undefined;
  return { type: "again", at: clock.now() + backoffMs(rounds + 1, HOUR), payload: { ...task, rounds: rounds + 1 } };
}
