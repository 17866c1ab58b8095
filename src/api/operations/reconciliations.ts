import { z } from "zod";
import { flag } from "../../config/values.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import {
  GAP_KINDS,
  type CalendarView,
  type GapView,
  type ReconciliationSummary,
} from "../../domain/reconciliations.ts";
import { currency, identifier, note, numberedPaging, paging, type Page } from "./input.ts";

export const date = z.iso.date({ error: "must be a date such as 2027-03-01" });
const preview = flag.default(false).meta({ description: "Change and store nothing." });
const acting = {
  repair: flag.default(false).meta({ description: "Book what is missing, and the fees." }),
  preview,
  note,
};

export const reconciliationInputs = {
  upload: z.strictObject({
    date: date.optional().meta({ description: "The day that the file covers, if it does not say." }),
    currency: currency.optional().meta({ description: "For a file that names none." }),
    ...acting,
  }),
  fetch: z.strictObject({ date: date.optional().meta({ description: "Default: yesterday." }), ...acting }),
  repair: z.strictObject({ preview, note }),
  list: z.strictObject({ ...paging, account: identifier.optional(), date: date.optional() }),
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
type Inputs = { [Name in keyof typeof reconciliationInputs]: z.input<(typeof reconciliationInputs)[Name]> };

export interface ReconciliationView extends ReconciliationSummary {
  /** The first 10,000. After a repair, only those that remain. */
  gaps: GapView[];
}

export interface Reconciliations {
  /** Compares a statement file, given as its path, its bytes or a stream of them, with the books. */
  upload(
    account: string,
    file: string | Uint8Array | AsyncIterable<Uint8Array>,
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

export function reconciliations(): Reconciliations {
  const unbuilt = (): Promise<never> => Promise.reject(new PaidOnceError("unsupported", { detail: "Not built yet." }));
  return {
    upload: unbuilt,
    fetch: unbuilt,
    repair: unbuilt,
    list: unbuilt,
    get: unbuilt,
    gaps: unbuilt,
    calendar: unbuilt,
  };
}
