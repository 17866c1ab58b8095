import { z } from "zod";
import { reviewDeadLetters, reviewHeldEvents } from "../delivery/review.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { jobView, type JobView } from "../reports/views.ts";
import { retryOrDiscardJobs, type JobsToEnd } from "../store/jobs/dead-letters.ts";
import { listDeliveries } from "../store/jobs/deliveries.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { JOB_STATES } from "../store/tables.ts";
import { recordAct } from "./acts.ts";
import { orderIdOf, requireSubscriber } from "./find.ts";
import { identifier, note, noteOnly, numberedPaging, pageOf } from "./input.ts";
import { operation, ROLES, type Call } from "./operation.ts";

const selection = z.strictObject({
  subscriber: identifier.optional().describe("Default: every subscriber."),
  state: z.enum(["dead", "held"]).default("dead"),
  note,
});

export const jobs = {
  list: operation({
    route: "GET /v1/jobs",
    summary: "List deliveries, newest first",
    roles: ROLES.readers,
    input: z.strictObject({
      ...numberedPaging,
      state: z.enum(JOB_STATES).optional(),
      subscriber: identifier.optional(),
      order: identifier.optional(),
    }),
    output: "JobPage",
    async run({ store, input }) {
      const filter = { state: input.state, subscriber: input.subscriber, orderId: await orderIdOf(store, input.order) };
      return pageOf(
        input,
        (slice) => listDeliveries(store, filter, slice),
        (row) => row.id,
        jobView,
      );
    },
  }),

  retryAll: operation({
    route: "POST /v1/jobs/retry",
    summary: "Retry all dead letters",
    roles: ROLES.operators,
    input: selection,
    output: "Count",
    run: (call) => actOnAll(call, "retry"),
  }),

  discardAll: operation({
    route: "POST /v1/jobs/discard",
    summary: "Discard all dead letters",
    roles: ROLES.operators,
    input: selection,
    output: "Count",
    run: (call) => actOnAll(call, "discard"),
  }),

  /** Gives a dead letter all of its tries again, or releases a held job. */
  retry: operation({
    route: "POST /v1/jobs/{id}/retry",
    summary: "Retry a dead letter",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Job",
    run: (call, id: string) => actOnOne(call, "retry", id),
  }),

  /** Gives up on a dead letter or a held job, which lets its order's later events through. */
  discard: operation({
    route: "POST /v1/jobs/{id}/discard",
    summary: "Discard a dead letter",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Job",
    run: (call, id: string) => actOnOne(call, "discard", id),
  }),
};

type Action = "retry" | "discard";

async function requireJob({ store }: Call, id: string): Promise<JobView> {
  const [job] = /^\d{1,15}$/.test(id) ? await listDeliveries(store, { id: Number(id) }, { limit: 1 }) : [];
  if (job) return jobView(job);
  throw new PaidOnceError("job_not_found", { detail: "No job has this id." });
}

async function actOnOne(call: Call, action: Action, id: string): Promise<JobView> {
  const { subscriber, state } = await requireJob(call, id);
  // Every POST is safe to repeat, so a job that this action may already have changed is no error.
  const mayBeRepeat = action === "discard" ? state === "discarded" : state !== "discarded";
  if (state !== "dead" && state !== "held" && !mayBeRepeat)
    throw new PaidOnceError("job_not_dead", { detail: `The job is ${state}, not a dead letter.` });
  await retryOrDiscard(call, { action, subscriber, id: Number(id), state: state === "held" ? state : "dead" });
  return requireJob(call, id);
}

async function actOnAll(call: Call<z.output<typeof selection>>, action: Action): Promise<{ count: number }> {
  const { subscriber, state } = call.input;
  const names = subscriber
    ? [await requireSubscriber(call.store, subscriber)]
    : (await storedSubscribers(call.store)).map(({ name }) => name);
  let count = 0;
  for (const name of names) count += await retryOrDiscard(call, { action, subscriber: name, state });
  return { count };
}

async function retryOrDiscard(call: Call, which: JobsToEnd): Promise<number> {
  const { app, store, clock } = call;
  const { action, subscriber, id, state } = which;
  const count = await retryOrDiscardJobs(store, which, clock.now());
  if (count === 0) return 0;
  await recordAct(call, `job.${action}`, String(id ?? subscriber));
  await (state === "held" ? reviewHeldEvents(app.engine) : reviewDeadLetters(app.engine, subscriber));
  app.runner.wake([subscriber]);
  return count;
}
