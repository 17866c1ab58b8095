import type { JobView } from "../../reports/views.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import { usageError, type Action, type ActOptions } from "../command.ts";
import { operate, printedPage, type PageOptions } from "../operate.ts";
import { counted, when } from "../output.ts";
import { progress } from "../progress.ts";

export const list: Action<PageOptions & { state?: JobView["state"]; subscriber?: string; order?: string }> = async (
  options,
) => {
  const { state, subscriber, order, limit, after } = options;
  const page = await operate(options, (pay) => pay.jobs.list({ state, subscriber, order, limit, after }));
  return { ...printedPage(page, jobRow, "No jobs."), findings: page.data.some((job) => job.state === "dead") };
};

function jobRow(job: JobView): Record<string, string | number | null | undefined> {
  return {
    id: job.id,
    state: job.state,
    subscriber: job.subscriber,
    event: job.event.type,
    order: job.order,
    tries: job.tries,
    "next try": when(job.nextTryAt),
    "last error": job.errors.at(-1)?.message ?? job.held,
  };
}

function jobAction(
  action: "retry" | "discard",
  done: string,
): Action<ActOptions & { all?: boolean; held?: boolean; subscriber?: string }> {
  return async (options, ...ids) => {
    const { all = false, subscriber, note } = options;
    if (all ? ids.length > 0 : ids.length === 0 || subscriber !== undefined) {
      throw usageError("Name the jobs by their ids, or give --all, with or without --subscriber.");
    }
    return operate(options, async ({ jobs }) => {
      if (all) {
        const json = await jobs[`${action}All`]({ subscriber, note, state: options.held ? "held" : "dead" });
        return { json, lines: [`${done} ${counted(json.count, options.held ? "held job" : "dead letter")}.`] };
      }
      const data: JobView[] = [];
      for (const id of ids) {
        data.push(await jobs[action](id, { note }).catch((error: unknown) => stopAt(id, data, error)));
      }
      return printedPage({ data, next: null, hasMore: false }, jobRow, "");
    });
  };
}

function stopAt(id: string, done: JobView[], error: unknown): never {
  if (!(error instanceof PaidOnceError)) throw error;
  const remedy = done.length > 0 ? `Done before it: ${done.map((job) => job.id).join(", ")}.` : error.remedy;
  throw new PaidOnceError(error.code, { detail: `Job ${id}: ${error.detail}`, remedy });
}

export const retry = jobAction("retry", "Queued");
export const discard = jobAction("discard", "Discarded");

export const subscribers: Action = async (options) =>
  printedPage(
    await operate(options, (pay) => pay.subscribers.list()),
    ({ name, events, configured }) => ({
      name,
      events: events?.join(", ") ?? "all",
      configured: configured ? "yes" : "no",
    }),
    "No subscribers.",
  );

export const replay: Action<ActOptions & { after: string }> = async (options, name) => {
  const { after, note } = options;
  progress("Queuing the events…");
  const json = await operate(options, (pay) => pay.subscribers.replay(name, { after, note }));
  return { json, lines: [`Queued ${counted(json.count, "event")} for ${name}. The server delivers them.`] };
};

export const remove: Action<ActOptions> = async (options, name) => {
  const json = await operate(options, (pay) => pay.subscribers.remove(name, { note: options.note }));
  return { json, lines: [`Removed ${name}, and discarded ${counted(json.count, "job")}.`] };
};
