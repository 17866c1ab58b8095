import { z } from "zod";
import { PaidOnceError } from "../../domain/errors.ts";
import { identifier } from "./input.ts";
import { date } from "./reconciliations.ts";

const kindInput = z.enum(["payments", "postings", "gaps"], { error: "must be payments, postings or gaps" });

export const exportInput = z.strictObject({
  format: z.enum(["csv", "xlsx"], { error: "must be csv or xlsx" }).default("csv"),
  account: identifier.optional(),
  from: date.optional().meta({ description: "The first day, in each account's zone." }),
  to: date.optional().meta({ description: "The last day, which is included." }),
  reconciliation: identifier.optional().meta({ description: "For gaps: only this run's." }),
});

export interface Download {
  filename: string;
  contentType: string;
  /** Rows are read only as fast as this is. */
  body: AsyncIterable<Uint8Array>;
}

export interface Exports {
  download(kind: z.input<typeof kindInput>, filter?: z.input<typeof exportInput>): Promise<Download>;
}

export function exporting(): Exports {
  return { download: () => Promise.reject(new PaidOnceError("unsupported", { detail: "Not built yet." })) };
}
