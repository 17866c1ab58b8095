import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { storedAccounts } from "../store/records/accounts.ts";
import { date, identifier, parse, type Caller } from "./input.ts";
import { ledgerNames } from "./ledger.ts";
import { reconciliations } from "./reconciliations.ts";

const CONTENT_TYPES = {
  csv: "text/csv; charset=utf-8",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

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

export function exporting(caller: Caller): Exports {
  const { app } = caller;
  const { store } = app.engine;
  return {
    async download(given, filter = {}) {
      const kind = parse(kindInput, given, "kind");
      const { format, account, from, to, reconciliation } = parse(exportInput, filter);
      if (from && to && from > to)
        throw new PaidOnceError("invalid_request", { detail: "from: is after to.", field: "from" });
      // A retired account has no settings, and so no zone, but its books are still wanted.
      const names = (await storedAccounts(store.read)).map(({ name }) => name);
      const chosen =
        account === undefined ? names : [names.includes(account) ? account : app.client(account).account.name];
      const zones = new Map(chosen.map((name) => [name, app.clients.get(name)?.account.timezone ?? "UTC"]));
      const runId =
        reconciliation === undefined ? undefined : Number((await reconciliations(caller).get(reconciliation)).id);

      const { tableOf } = await import("../reports/export/tables.ts");
      const everything = account === undefined;
      const table = tableOf(app.engine, kind, {
        zones,
        everything,
        from,
        to,
        runId,
        ledgerName: await ledgerNames(app),
      });
      const body =
        format === "csv"
          ? (await import("../reports/export/csv.ts")).csvOf(table)
          : (await import("../reports/export/xlsx.ts")).xlsxOf(table, kind);
      const filename = `${[kind, account, from, to].filter(Boolean).join("_")}.${format}`;
      return { filename, contentType: CONTENT_TYPES[format], body };
    },
  };
}
