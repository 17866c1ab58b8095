import { z } from "zod";
import type { App } from "../app.ts";
import type { ProviderClient } from "../collection/provider-client.ts";
import { listedPages, listingOf, type Sleep } from "../collection/sweeps.ts";
import { flag } from "../config/values.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { GAP_KINDS } from "../domain/reconciliations.ts";
import type { Window } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Gap } from "../reconciliation/gaps.ts";
import type { RunOptions } from "../reconciliation/run.ts";
import type { ReconciliationView } from "../reports/views.ts";
import type { Slice } from "../store/pages.ts";
import { listRuns } from "../store/reconciliation/runs.ts";
import { requireReconciliation } from "./find.ts";
import { currency, date, identifier, note, numberedPaging, onePage, pageOf, parse } from "./input.ts";
import { operation, ROLES, type Methods } from "./operation.ts";

const preview = flag.default(false).describe("Change and store nothing.");
const runOptions = { repair: flag.default(false).describe("Book what is missing, and the fees."), preview, note };

type StatementFile = string | Uint8Array | AsyncIterable<Uint8Array>;
const statementFile = z.custom<StatementFile>(
  (file) => typeof file === "string" || file instanceof Uint8Array || Symbol.asyncIterator in Object(file),
  "must be a path, bytes or a stream",
);

export const reconciliations = {
  /** Compares a statement file, given as its path, its bytes or a stream of them, with the books. */
  upload: operation({
    route: "POST /v1/accounts/{account}/statements",
    summary: "Compare a statement file with the books",
    roles: ROLES.operators,
    input: z.strictObject({
      date: date.optional().describe("The day that the file covers, if it does not say."),
      currency: currency.optional().describe("For a file that names none."),
      ...runOptions,
    }),
    output: "Reconciliation",
    upload: true,
    async run({ app, actor, input: { date, currency, repair, preview } }, accountName: string, file: StatementFile) {
      const { account } = app.client(accountName);
      const { fileStatement, reconcile, withFile } = await loadReconciliation();
      return withFile(parse(statementFile, file, "file"), async (opened) => {
        const source = await fileStatement(account, opened, { date, currency });
        return reconcile(app.engine, account, source, { repair, preview, actor });
      });
    },
  }),

  /** Compares one day of the provider's listing with the books. */
  fetch: operation({
    route: "POST /v1/accounts/{account}/reconciliations",
    summary: "Compare one day of the provider's listing with the books",
    roles: ROLES.operators,
    input: z.strictObject({ date: date.optional().describe("Default: yesterday."), ...runOptions }),
    output: "Reconciliation",
    async run({ app, clock, actor, input: { date, repair, preview } }, accountName: string) {
      const client = app.client(accountName);
      const { timezone } = client.account;
      const { addDays, dateAt, dayOf } = await loadReconciliation();
      const window = dayOf(date ?? addDays(dateAt(clock.now(), timezone), -1), timezone);
      return compareListing(app, client, window, { repair, preview, actor });
    },
  }),

  /** Newest first. */
  list: operation({
    route: "GET /v1/reconciliations",
    summary: "List runs, newest first",
    roles: ROLES.readers,
    input: z.strictObject({ ...numberedPaging, account: identifier.optional(), date: date.optional() }),
    output: "ReconciliationPage",
    async run({ app, store, input }) {
      const { account, date } = input;
      const { dayOf } = await loadReconciliation();
      const of = date
        ? accountsNamed(app, account).map(({ name, timezone }) => ({ account: name, during: dayOf(date, timezone) }))
        : account === undefined
          ? undefined
          : [{ account }];
      return pageOf(
        input,
        (slice) => listRuns(store, { of }, slice),
        (row) => row.id,
        (run) => run,
      );
    },
  }),

  // Routes match in this order, so this one must come before `get`, which would take "calendar" for an id.
  /** One month's days, for each account. */
  calendar: operation({
    route: "GET /v1/reconciliations/calendar",
    summary: "Get the state of each day of a month, for each account",
    roles: ROLES.readers,
    input: z.strictObject({
      account: identifier.optional(),
      month: z
        .string()
        .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "must be a month such as 2027-03")
        .optional()
        .describe("Default: this month."),
    }),
    output: "CalendarPage",
    async run({ app, input }) {
      const { calendarOf } = await loadReconciliation();
      const data = [];
      for (const account of accountsNamed(app, input.account))
        data.push(await calendarOf(app.engine, account, listingOf(account) !== null, input.month));
      return onePage(data);
    },
  }),

  get: operation({
    route: "GET /v1/reconciliations/{id}",
    summary: "Get a run",
    roles: ROLES.readers,
    output: "ReconciliationSummary",
    run: ({ store }, id: string) => requireReconciliation(store, id),
  }),

  gaps: operation({
    route: "GET /v1/reconciliations/{id}/gaps",
    summary: "List a run's gaps",
    roles: ROLES.readers,
    input: z.strictObject({ ...numberedPaging, kind: z.enum(GAP_KINDS).optional() }),
    output: "GapPage",
    async run({ store, input }, id: string) {
      const { account } = await requireReconciliation(store, id);
      const { gapPrefix, gapViews, storedGaps } = await loadReconciliation();
      const listGaps = async ({ after, limit }: Slice<number>): Promise<(Gap & { number: number })[]> => {
        const gaps = [];
        for await (const page of storedGaps(store, Number(id), after, input.kind))
          if (gaps.push(...page) >= limit) break;
        return gaps;
      };
      const page = await pageOf(
        input,
        listGaps,
        (gap) => gap.number,
        (gap) => gap,
      );
      return { ...page, data: await gapViews(store, await gapPrefix(store, account), page.data) };
    },
  }),

  /** Fetches the listing for a run's period again, and books what is missing. A file is not kept, so upload it again instead. */
  repair: operation({
    route: "POST /v1/reconciliations/{id}/repair",
    summary: "Fetch a listing's run again, and book what is missing",
    roles: ROLES.operators,
    input: z.strictObject({ preview, note }),
    output: "Reconciliation",
    async run({ app, store, input, actor }, id: string) {
      const { account, source, from, to } = await requireReconciliation(store, id);
      if (source === "file" || from === null || to === null)
        throw new PaidOnceError("unsupported", {
          detail: "A file is not kept.",
          remedy: "Upload it again, with repair.",
        });
      const window = { from: Date.parse(from), to: Date.parse(to) };
      return compareListing(app, app.client(account), window, { repair: true, preview: input.preview, actor });
    },
  }),
};

export type Reconciliations = Methods<typeof reconciliations>;

/** Every account, if no name is given. */
function accountsNamed(app: App, name: string | undefined): Account[] {
  return (name === undefined ? [...app.clients.values()] : [app.client(name)]).map(({ account }) => account);
}

async function compareListing(
  { engine }: App,
  client: ProviderClient,
  window: Window,
  options: RunOptions,
): Promise<ReconciliationView> {
  const { clock } = engine;
  const { account } = client;
  const { earliestListed, listingStatement, reconcile } = await loadReconciliation();
  const refuse = (detail: string): never => {
    throw new PaidOnceError("unsupported", { detail, remedy: "Give the statement's file instead." });
  };
  if (!listingOf(account)) refuse(`"${account.name}" has no listing to fetch.`);
  if (window.from < earliestListed(account, clock.now())) refuse(`${account.provider.name} no longer lists that day.`);
  if (window.from > clock.now())
    throw new PaidOnceError("invalid_request", { detail: "date: is in the future.", field: "date" });
  const sleep: Sleep = (delayMs) => new Promise((resolve) => clock.after(delayMs, resolve));
  const source = await listingStatement(account, (wider) => listedPages(engine, client, wider, sleep), window).catch(
    (error: unknown) => {
      if (error instanceof PaidOnceError) throw error;
      const detail = `The listing could not be fetched: ${account.redact(messageOf(error))}`;
      throw new PaidOnceError("provider_unavailable", { detail });
    },
  );
  return reconcile(engine, account, source, options);
}

/** Imported on first use, to keep the file readers and the time zone library out of start-up. */
function loadReconciliation(): Promise<typeof import("../reconciliation/index.ts")> {
  return import("../reconciliation/index.ts");
}
