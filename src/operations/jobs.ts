import { z } from "zod";
import { reviewDeadLetters, reviewHeldEvents } from "../delivery/review.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { EventType } from "../domain/records.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import type { JobError } from "../store/jobs/job-claims.ts";
import { endDeadLetters, type JobsToEnd } from "../store/jobs/dead-letters.ts";
import { listDeliveries, type Delivery } from "../store/jobs/deliveries.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { JOB_STATES, type JobState } from "../store/tables.ts";
import { recordAct } from "./acts.ts";
import { requireOrder, requireSubscriber } from "./find.ts";
import {
  identifier,
  note,
  noteOnly,
  numberedPaging,
  pageOf,
  parse,
  type Caller,
  type Noted,
  type Page,
} from "./input.ts";

export const jobInputs = {
  list: z.strictObject({
    ...numberedPaging,
    state: z.enum(JOB_STATES).optional(),
    subscriber: identifier.optional(),
    order: identifier.optional(),
  }),
  all: z.strictObject({
    subscriber: identifier.optional().meta({ description: "Default: every subscriber." }),
    state: z.enum(["dead", "held"]).default("dead"),
    note,
  }),
};

export interface JobView {
  id: string;
  state: JobState;
  subscriber: string;
  event: { id: string; type: EventType };
  order: string | null;
  tries: number;
  /** Null unless it is queued, and not behind another job of its order. */
  nextTryAt: string | null;
  /** Why its event was held after a restore. */
  held: string | null;
  errors: JobError[];
  createdAt: string;
  finishedAt: string | null;
}

export interface Jobs {
  list(filter?: z.input<typeof jobInputs.list>): Promise<Page<JobView>>;
  /** Gives a dead letter all of its tries again, or releases a held job. */
  retry(id: string, why?: Noted): Promise<JobView>;
  /** Gives up on a dead letter or a held job, which lets its order's later events through. */
  discard(id: string, why?: Noted): Promise<JobView>;
  retryAll(which?: z.input<typeof jobInputs.all>): Promise<{ count: number }>;
  discardAll(which?: z.input<typeof jobInputs.all>): Promise<{ count: number }>;
}

type Action = "retry" | "discard";

export function jobs(caller: Caller): Jobs {
  const { app } = caller;
  const { store, clock } = app.engine;

  async function find(id: string): Promise<Delivery> {
    const [job] = /^\d{1,15}$/.test(id) ? await listDeliveries(store, { id: Number(id) }, { limit: 1 }) : [];
    if (job) return job;
    throw new PaidOnceError("job_not_found", { detail: "No job has this id." });
  }

  async function end(which: JobsToEnd, why: Noted["note"]): Promise<number> {
    const { action, subscriber, id, state } = which;
    const count = await endDeadLetters(store, which, clock.now());
    if (count === 0) return 0;
    await recordAct(caller, `job.${action}`, String(id ?? subscriber), why);
    await (state === "held" ? reviewHeldEvents(app.engine) : reviewDeadLetters(app.engine, subscriber));
    app.runner.wake([subscriber]);
    return count;
  }

  async function endOne(action: Action, id: string, given: Noted = {}): Promise<JobView> {
    const why = parse(noteOnly, given).note;
    const { subscriber, state } = await find(id);
    // A job that is on its way again may just have been retried, and a repeat of that is harmless.
    if (state !== "dead" && state !== "held" && (action === "discard") !== (state === "discarded")) {
      throw new PaidOnceError("job_not_dead", { detail: `The job is ${state}, not a dead letter.` });
    }
    await end({ action, subscriber, id: Number(id), state: state === "held" ? state : "dead" }, why);
    return jobView(await find(id));
  }

  async function endAll(action: Action, given: unknown = {}): Promise<{ count: number }> {
    const { subscriber, state, note: why } = parse(jobInputs.all, given);
    const names = subscriber
      ? [await requireSubscriber(app, subscriber)]
      : (await storedSubscribers(store)).map(({ name }) => name);
    let count = 0;
    for (const name of names) count += await end({ action, subscriber: name, state }, why);
    return { count };
  }

  return {
    async list(given = {}) {
      const { state, subscriber, order, ...slice } = parse(jobInputs.list, given);
      const orderId = order && (await requireOrder(app, order)).id;
      return pageOf(
        slice,
        (rows) => listDeliveries(store, { state, subscriber, orderId }, rows),
        ({ id }) => id,
        jobView,
      );
    },
    retry: (id, why) => endOne("retry", id, why),
    discard: (id, why) => endOne("discard", id, why),
    retryAll: (which) => endAll("retry", which),
    discardAll: (which) => endAll("discard", which),
  };
}

export function jobView(job: Delivery): JobView {
  return {
    id: String(job.id),
    state: job.state,
    subscriber: job.subscriber,
    event: { id: job.eventId, type: job.eventType },
    order: job.orderReference,
    tries: job.tries,
    nextTryAt: job.state === "queued" ? optionalIsoTime(job.runAt) : null,
    held: job.held,
    errors: JSON.parse(job.errors ?? "[]") as JobError[],
    createdAt: isoTime(job.createdAt),
    finishedAt: optionalIsoTime(job.finishedAt),
  };
}
