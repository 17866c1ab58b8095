import { z } from "zod";
import type { ProviderClient } from "../collection/provider-client.ts";
import { listedPages, listingOf, type Sleep } from "../collection/sweeps.ts";
import { flag } from "../config/values.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { GAP_KINDS, type CalendarView, type GapView, type ReconciliationSummary } from "../domain/reconciliations.ts";
import type { Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Gap } from "../reconciliation/gaps.ts";
import type { RunOptions } from "../reconciliation/run.ts";
import type { Slice } from "../store/pages.ts";
import { listRuns } from "../store/reconciliation/runs.ts";
import {
  actorOf,
  currency,
  date,
  identifier,
  note,
  numberedPaging,
  onePage,
  pageOf,
  parse,
  type Caller,
  type InputsOf,
  type Page,
} from "./input.ts";

const preview = flag.default(false).meta({ description: "Change and store nothing." });
const acting = {
  repair: flag.default(false).meta({ description: "Book what is missing, and the fees." }),
  preview,
  note,
};

const statementFile = z.custom<string | Uint8Array | AsyncIterable<Uint8Array>>(
  (file) => typeof file === "string" || file instanceof Uint8Array || Symbol.asyncIterator in Object(file),
  "must be a path, bytes or a stream",
);

export const reconciliationInputs = {
  upload: z.strictObject({
    date: date.optional().meta({ description: "The day that the file covers, if it does not say." }),
    currency: currency.optional().meta({ description: "For a file that names none." }),
    ...acting,
  }),
  fetch: z.strictObject({ date: date.optional().meta({ description: "Default: yesterday." }), ...acting }),
  repair: z.strictObject({ preview, note }),
  list: z.strictObject({ ...numberedPaging, account: identifier.optional(), date: date.optional() }),
  gaps: z.strictObject({ ...numberedPaging, kind: z.enum(GAP_KINDS).optional() }),
  calendar: z.strictObject({
    account: identifier.optional(),
    month: z
      .string()
      .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "must be a month such as 2027-03")
      .optional()
      .meta({ description: "Default: this month." }),
  }),
};
type Inputs = InputsOf<typeof reconciliationInputs>;

export interface ReconciliationView extends ReconciliationSummary {
  /** The first 10,000. After a repair, only those that remain. */
  gaps: GapView[];
}

export interface Reconciliations {
  /** Compares a statement file, given as its path, its bytes or a stream of them, with the books. */
  upload(
    account: string,
    file: z.output<typeof statementFile>,
    options?: Inputs["upload"],
  ): Promise<ReconciliationView>;
  /** Compares one day of the provider's listing with the books. */
  fetch(account: string, options?: Inputs["fetch"]): Promise<ReconciliationView>;
  /** Fetches a listing's run again, and books what is missing. A file is not kept, so upload it again instead. */
  repair(id: string, options?: Inputs["repair"]): Promise<ReconciliationView>;
  /** Newest first. */
  list(filter?: Inputs["list"]): Promise<Page<ReconciliationSummary>>;
  get(id: string): Promise<ReconciliationSummary>;
  gaps(id: string, filter?: Inputs["gaps"]): Promise<Page<GapView>>;
  /** One month's days, for each account. */
  calendar(filter?: Inputs["calendar"]): Promise<Page<CalendarView>>;
}

export function reconciliations(caller: Caller): Reconciliations {
  const { app } = caller;
  const { engine } = app;
  const { store, clock } = engine;
  const lineOf = (account: string): ProviderClient => app.client(parse(identifier, account, "account"));
  const accountsNamed = (account: string | undefined): Account[] =>
    (account === undefined ? [...app.clients.values()] : [app.client(account)]).map((client) => client.account);

  async function get(id: string): Promise<ReconciliationSummary & { id: string }> {
    const [run] = /^\d{1,15}$/.test(id) ? await listRuns(store, { id: Number(id) }, { limit: 1 }) : [];
    if (run) return run;
    throw new PaidOnceError("reconciliation_not_found", { detail: "No reconciliation has this id." });
  }

  async function compareListing(
    client: ProviderClient,
    window: Window,
    options: RunOptions,
  ): Promise<ReconciliationView> {
    const { account } = client;
    const { listedFrom, listingSource, reconcile } = await load();
    const refuse = (detail: string): never => {
      throw new PaidOnceError("unsupported", { detail, remedy: "Give the statement's file instead." });
    };
    if (!listingOf(account)) refuse(`"${account.name}" has no listing to fetch.`);
    if (window.from < listedFrom(account, clock.now())) refuse(`${account.provider.name} no longer lists that day.`);
    if (window.from > clock.now())
      throw new PaidOnceError("invalid_request", { detail: "date: is in the future.", field: "date" });
    const sleep: Sleep = (delayMs) => new Promise((resolve) => clock.after(delayMs, resolve));
    const source = await listingSource(account, (wider) => listedPages(engine, client, wider, sleep), window).catch(
      (error: unknown) => {
        if (error instanceof PaidOnceError) throw error;
        const detail = `The listing could not be fetched: ${account.redact(messageOf(error))}`;
        throw new PaidOnceError("provider_unavailable", { detail });
      },
    );
    return reconcile(engine, account, source, options);
  }

  return {
    async upload(name, file, given = {}) {
      const { account } = lineOf(name);
      const { date: day, currency: code, note: why, ...how } = parse(reconciliationInputs.upload, given);
      const { fileSource, reconcile, withFile } = await load();
      return withFile(parse(statementFile, file, "file"), async (whole) => {
        const source = await fileSource(account, whole, { date: day, currency: code });
        return reconcile(engine, account, source, { ...how, actor: actorOf(caller, why) });
      });
    },
    async fetch(name, given = {}) {
      const client = lineOf(name);
      const { timezone } = client.account;
      const { date: day, note: why, ...how } = parse(reconciliationInputs.fetch, given);
      const { addDays, dateAt, dayOf } = await load();
      const window = dayOf(day ?? addDays(dateAt(clock.now(), timezone), -1), timezone);
      return compareListing(client, window, { ...how, actor: actorOf(caller, why) });
    },
    async repair(id, given = {}) {
      const { note: why, ...how } = parse(reconciliationInputs.repair, given);
      const { account, source, from, to } = await get(id);
      if (source === "file" || from === null || to === null) {
        throw new PaidOnceError("unsupported", {
          detail: "A file is not kept.",
          remedy: "Upload it again, with repair.",
        });
      }
      const window = { from: Date.parse(from), to: Date.parse(to) };
      return compareListing(app.client(account), window, { ...how, repair: true, actor: actorOf(caller, why) });
    },
    async list(given = {}) {
      const { account, date: day, ...slice } = parse(reconciliationInputs.list, given);
      const { dayOf } = await load();
      const of = day
        ? accountsNamed(account).map(({ name, timezone }) => ({ account: name, during: dayOf(day, timezone) }))
        : account === undefined
          ? undefined
          : [{ account }];
      return pageOf(
        slice,
        (rows) => listRuns(store, { of }, rows),
        ({ id }) => id,
        (run) => run,
      );
    },
    get,
    async gaps(id, given = {}) {
      const { kind, ...slice } = parse(reconciliationInputs.gaps, given);
      const { account } = await get(id);
      const { gapFolder, gapViews, storedGaps } = await load();
      const upTo = async ({ after, limit }: Slice<number>): Promise<(Gap & { number: number })[]> => {
        const gaps = [];
        for await (const page of storedGaps(store, Number(id), after, kind)) if (gaps.push(...page) >= limit) break;
        return gaps;
      };
      const page = await pageOf(
        slice,
        upTo,
        ({ number }) => number,
        (gap) => gap,
      );
      return { ...page, data: await gapViews(store, await gapFolder(store, account), page.data) };
    },
    async calendar(given = {}) {
      const { account, month } = parse(reconciliationInputs.calendar, given);
      const { calendarOf } = await load();
      const data = [];
      for (const each of accountsNamed(account))
        data.push(await calendarOf(engine, each, listingOf(each) !== null, month));
      return onePage(data);
    },
  };
}

/** It brings the readers of files and time zones with it, which many shops never need. */
function load(): Promise<typeof import("../reconciliation/index.ts")> {
  return import("../reconciliation/index.ts");
}
