import { Readable } from "node:stream";
import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import {
  DAY_STATES,
  GAP_KINDS,
  type CalendarView,
  type GapView,
  type ReconciliationSummary,
} from "../domain/reconciliations.ts";
import { refuseLargeFile } from "../statements/source.ts";
import { exportInput } from "../operations/exports.ts";
import { reconciliationInputs as inputs } from "../operations/reconciliations.ts";
import { ROLES, type Endpoint } from "./endpoint.ts";
import { amount, maybe, page, text, time } from "./shapes.ts";

const sums = z.object({ count: z.int(), payments: amount, fees: amount, refunds: amount });

const summary = z.object({
  id: maybe,
  account: text,
  source: z.enum(["file", "listing"]),
  layout: maybe,
  from: time.nullable(),
  to: time.nullable(),
  matched: z.int(),
  linked: z.int(),
  gapCount: z.int(),
  gapCounts: z.record(z.enum(GAP_KINDS), z.int()),
  totals: z.array(z.object({ currency: text, statement: sums, ledger: sums })),
  booked: z
    .object({
      payments: z.int(),
      fees: z.int(),
      refunds: z.int(),
      heldBack: z.int(),
      totals: z.array(sums.extend({ currency: text })),
    })
    .nullable(),
  warnings: z.array(text),
  by: maybe,
  note: maybe,
  createdAt: time,
}) satisfies z.ZodType<ReconciliationSummary>;

const side = z.object({ amount: amount.nullable(), currency: maybe, reference: maybe, time: time.nullable() });

const gap = z.object({
  kind: z.enum(GAP_KINDS),
  transactionId: maybe,
  detail: text,
  statement: side.extend({ line: z.int().nullable() }).nullable(),
  ledger: side.extend({ payment: text }).nullable(),
  case: z.object({ id: text, state: z.enum(["open", "resolved"]) }).nullable(),
}) satisfies z.ZodType<GapView>;

const reconciliation = summary.extend({ gaps: z.array(gap) });

const calendar = z.object({
  account: text,
  timezone: text,
  month: text,
  hasListing: z.boolean(),
  takesFiles: z.boolean(),
  days: z.array(
    z.object({ date: text, state: z.enum(DAY_STATES), payments: z.int(), openCases: z.int(), reconciliation: maybe }),
  ),
}) satisfies z.ZodType<CalendarView>;

export const RECONCILIATION_ENDPOINTS: Endpoint[] = [
  {
    route: "POST /v1/accounts/{account}/statements",
    name: "reconciliations.upload",
    summary: "Compare a statement file with the books",
    roles: ROLES.operators,
    input: inputs.upload,
    output: reconciliation,
    file: "upload",
    call({ reconciliations }, { parameter, input, request }) {
      refuseLargeFile(Number(request.headers.get("content-length")));
      if (request.headers.get("content-type")?.startsWith("multipart/")) {
        const remedy = "Send the file itself as the body, as `curl --data-binary @FILE` does.";
        throw new PaidOnceError("invalid_request", { detail: "The body is a form.", remedy });
      }
      return reconciliations.upload(parameter("account"), request.body ?? new Uint8Array(), input);
    },
  },
  {
    route: "POST /v1/accounts/{account}/reconciliations",
    name: "reconciliations.fetch",
    summary: "Compare one day of the provider's listing with the books",
    roles: ROLES.operators,
    input: inputs.fetch,
    output: reconciliation,
    call: ({ reconciliations }, { parameter, input }) => reconciliations.fetch(parameter("account"), input),
  },
  {
    route: "GET /v1/reconciliations",
    name: "reconciliations.list",
    summary: "List runs, newest first",
    roles: ROLES.readers,
    input: inputs.list,
    output: page(summary),
    call: ({ reconciliations }, { input }) => reconciliations.list(input),
  },
  {
    route: "GET /v1/reconciliations/calendar",
    name: "reconciliations.calendar",
    summary: "Get the state of each day of a month, for each account",
    roles: ROLES.readers,
    input: inputs.calendar,
    output: page(calendar),
    call: ({ reconciliations }, { input }) => reconciliations.calendar(input),
  },
  {
    route: "GET /v1/reconciliations/{id}",
    name: "reconciliations.get",
    summary: "Get a run",
    roles: ROLES.readers,
    output: summary,
    call: ({ reconciliations }, { parameter }) => reconciliations.get(parameter("id")),
  },
  {
    route: "GET /v1/reconciliations/{id}/gaps",
    name: "reconciliations.gaps",
    summary: "List a run's gaps",
    roles: ROLES.readers,
    input: inputs.gaps,
    output: page(gap),
    call: ({ reconciliations }, { parameter, input }) => reconciliations.gaps(parameter("id"), input),
  },
  {
    route: "POST /v1/reconciliations/{id}/repair",
    name: "reconciliations.repair",
    summary: "Fetch a listing's run again, and book what is missing",
    roles: ROLES.operators,
    input: inputs.repair,
    output: reconciliation,
    call: ({ reconciliations }, { parameter, input }) => reconciliations.repair(parameter("id"), input),
  },
  {
    route: "GET /v1/exports/{kind}",
    name: "exports.download",
    summary: "Download payments, postings or gaps, as CSV or XLSX",
    roles: ROLES.readers,
    input: exportInput,
    output: text.meta({ format: "binary" }),
    file: "download",
    async call({ exports }, { parameter, input }) {
      const { filename, contentType, body } = await exports.download(parameter("kind") as never, input);
      const headers = {
        "content-type": contentType,
        "content-disposition": `attachment; filename="${filename}"`,
        "cache-control": "no-store",
        "x-content-type-options": "nosniff",
      };
      return new Response(Readable.toWeb(Readable.from(body, { objectMode: false })) as ReadableStream, { headers });
    },
  },
];
