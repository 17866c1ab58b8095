// The commands that compare the books with the provider's, and hand them to an accountant.
import type { Command } from "commander";
import { command, audited } from "../command.ts";

export function addStatements(root: Command): void {
  const reconcile = command(root, "reconcile <account>", "compare the books with a statement, and name each gap", {
    examples: [
      "reconcile nairobi --file march.xlsx",
      "reconcile kampala --file day.csv --date 2027-03-01 --repair --preview",
      "reconcile lagos --date 2027-03-01 --repair",
    ],
    load: () => import("../commands/reconcile.ts"),
  })
    .option("--file <file>", "a CSV, XLS or XLSX statement (default: fetch the provider's listing)")
    .option("--date <date>", "the day to fetch (default: yesterday), or the day of a file that does not say")
    .option("--currency <code>", "for a file that names none")
    .option("--repair", "book what is missing, and the fees")
    .option("--preview", "change and store nothing");
  audited(reconcile);

  command(root, "export", "write payments, postings or gaps as CSV or XLSX", {
    examples: ["export payments --from 2027-03-01 --to 2027-03-31 --output march.xlsx", "export gaps > gaps.csv"],
    load: () => import("../commands/export.ts"),
  })
    .argument("[table]", "payments (the default), postings or gaps")
    .option("-o, --output <file>", "where to write (default: standard output)")
    .option("--format <format>", "csv or xlsx (default: by the file's ending, else csv)")
    .option("--account <name>", "only this account's")
    .option("--from <date>", "the first day, in each account's zone")
    .option("--to <date>", "the last day")
    .option("--reconciliation <id>", "for gaps: only this run's")
    .option("--force", "replace the file if it exists");
}
