// Asks the provider about one payment: when a hint comes, when nothing does, and when the shop wants to know now.
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { messageOf } from "../domain/errors.ts";
import { lookupQueue, pollTask } from "../domain/queues.ts";
import type { Attempt, Outcome } from "../domain/records.ts";
import type { Reading, Report } from "../domain/report.ts";
import type { HintTask } from "../domain/rules/hints.ts";
import type { Contents } from "../domain/rules/notices.ts";
import { moneyOf } from "../domain/rules/placing.ts";
import { restoreReport, storeReport } from "../domain/stored-report.ts";
import { clip } from "../domain/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../domain/time.ts";
import { backoffMs, type Job, type Next, type Queue } from "../jobs/queue.ts";
import { withoutSecrets } from "../providers/account.ts";
import type { AttemptTerms } from "../providers/provider.ts";
import { START_OVER_MS } from "../providers/shared/answers.ts";
import type { Engine } from "../settlement/engine.ts";
import { storedAccount } from "../store/accounts.ts";
import { attemptById } from "../store/orders.ts";
import type { Line } from "./line.ts";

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
  line: Line,
  attempt: Attempt | undefined,
  hint: Report | null,
): Promise<Asked> {
  const { account } = line;
  const { lookup } = account.provider;
  if (!lookup || account.baseUrl === null) return "cannot_ask";
  if (!(await line.mayCall())) return "must_wait";

  let contents: Contents;
  try {
    const question = { attempt: attempt ? termsOf(attempt) : null, hint };
    const readings = await line.use("look payments up").run((connection) => lookup.ask(question, connection));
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
  return engine.settler.settle({ type: "notice", arrival, contents });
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

export function lookupsOf(engine: Engine, line: Line, sweepSoon: () => Promise<void>): Queue {
  return {
    name: lookupQueue(line.account.name),
    concurrency: 4,
    timeoutMs: 3 * MINUTE,
    pausedUntil: () => line.pausedUntil,
    run: (job) =>
      job.task?.startsWith(pollTask("")) ? poll(engine, line, job) : checkHint(engine, line, job, sweepSoon),
  };
}

async function poll(engine: Engine, line: Line, job: Job): Promise<Next> {
  const attempt = await attemptById(engine.store, job.task?.slice(pollTask("").length) ?? "");
  if (!attempt?.asking) return undefined;
  const asked = await lookUp(engine, line, attempt, null);
  if (asked === "must_wait") return { type: "untried" };
  if (!(await attemptById(engine.store, attempt.id))?.asking) return undefined;

  const now = engine.clock.now();
  const elapsedMs = now - attempt.createdAt;
  const schedule = line.account.provider.lookup?.scheduleMs ?? [];
  const scheduledAt = attempt.createdAt + (schedule.find((offsetMs) => offsetMs > elapsedMs) ?? Infinity);
  const failures = asked === "no_answer" ? ((job.payload as { failures: number } | null)?.failures ?? 0) + 1 : 0;
  const retryAt =
    failures > 0 && elapsedMs < (schedule.at(-1) ?? 0) + PATIENCE_MS ? now + backoffMs(failures, HOUR) : Infinity;
  const at = asked === "cannot_ask" && elapsedMs >= START_OVER_MS ? Infinity : Math.min(scheduledAt, retryAt);
  if (at < Infinity) return { type: "again", at, payload: { failures } };
  await engine.settler.settle({ type: "stopAsking", id: attempt.id });
  return undefined;
}

async function checkHint(engine: Engine, line: Line, job: Job, sweepSoon: () => Promise<void>): Promise<Next> {
  const { store, settler, clock } = engine;
  const { name: account, provider, baseUrl } = line.account;
  const task = job.payload as HintTask & { rounds?: number };
  const { why, since, rounds = 0 } = task;
  const hint = restoreReport(task.hint);
  const listed = provider.listing !== undefined && baseUrl !== null;
  // After a like refund, the hint may be a repeat. Only a listing that is read well after it can say so.
  const sweptTo = listed && hint.likeRefunds ? ((await storedAccount(store, account))?.sweptTo ?? 0) : 0;
  const listedSince = sweptTo >= since + HINT_PATIENCE_MS;
  const { confirmed, attempt } = await settler.settle({ type: "hintChecked", account, hint, listedSince });
  if (confirmed) return undefined;

  const asked = hint.kind === "refunded" && listed ? "cannot_ask" : await lookUp(engine, line, attempt, hint);
  if (asked === "must_wait") return { type: "untried" };
  const ageMs = clock.now() - since;
  const unaskable = asked === "cannot_ask" && !(attempt?.starting && ageMs < START_OVER_MS);
  if (unaskable && listed) await sweepSoon();
  const patienceMs = !unaskable ? HINT_PATIENCE_MS : listed ? LISTED_HINT_PATIENCE_MS : 0;
  const giveUp = ageMs >= (sweptTo >= since ? REPEAT_PATIENCE_MS : patienceMs) ? why : undefined;
  if ((await settler.settle({ type: "hintChecked", account, hint, giveUp })).confirmed) return undefined;
  if (ageMs >= (unaskable && !(listed && hint.likeRefunds) ? patienceMs : HINT_LIFE_MS)) return undefined;
  return { type: "again", at: clock.now() + backoffMs(rounds + 1, HOUR), payload: { ...task, rounds: rounds + 1 } };
}
