import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { ledgerNames } from "../reports/views.ts";
import { storedAccounts } from "../store/records/accounts.ts";
import { requireReconciliation } from "./find.ts";
import { date, identifier, parse } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

const CONTENT_TYPES = {
  csv: "text/csv; charset=utf-8",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

const exportKind = z.enum(["payments", "postings", "gaps"], { error: "must be payments, postings or gaps" });

export const exportFiles = {
  download: operation({
    route: "GET /v1/exports/{kind}",
    summary: "Download payments, postings or gaps, as CSV or XLSX",
    roles: ROLES.readers,
    input: z.strictObject({
      format: z.enum(["csv", "xlsx"], { error: "must be csv or xlsx" }).default("csv"),
      account: identifier.optional(),
      from: date.optional().describe("The first day, in each account's zone."),
      to: date.optional().describe("The last day, which is included."),
      reconciliation: identifier.optional().describe("For gaps: only this run's."),
    }),
    output: "Download",
    async run({ app, store, input: { format, account, from, to, reconciliation } }, kind: z.input<typeof exportKind>) {
      parse(exportKind, kind, "kind");
      if (from && to && from > to)
        throw new PaidOnceError("invalid_request", { detail: "from: is after to.", field: "from" });
      // A retired account can still be exported. It has no settings, so its days are UTC's.
      const names = (await storedAccounts(store.read)).map(({ name }) => name);
      const allAccounts = account === undefined;
      const chosen = allAccounts ? names : [names.includes(account) ? account : app.client(account).account.name];
      const zones = new Map(chosen.map((name) => [name, app.clients.get(name)?.account.timezone ?? "UTC"]));
      const runId = reconciliation ? Number((await requireReconciliation(store, reconciliation)).id) : undefined;

      const { tableOf } = await import("../reports/export/tables.ts");
      const ledgerName = await ledgerNames(app);
      const table = tableOf(app.engine, kind, { zones, allAccounts, from, to, runId, ledgerName });
      const body =
        format === "csv"
          ? (await import("../reports/export/csv.ts")).csvOf(table)
          : (await import("../reports/export/xlsx.ts")).xlsxOf(table, kind);
      const filename = `${[kind, account, from, to].filter(Boolean).join("_")}.${format}`;
      return { filename, contentType: CONTENT_TYPES[format], body };
    },
  }),
};
