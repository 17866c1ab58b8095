import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { messageOf, PaidOnceError } from "../../domain/errors.ts";
import type { Action } from "../command.ts";
import { operate } from "../operate.ts";

interface Options {
  output?: string;
  format?: "csv" | "xlsx";
  account?: string;
  from?: string;
  to?: string;
  reconciliation?: string;
  force?: boolean;
}

export const action: Action<Options> = (options, table = "payments") => {
  const { output, account, from, to, reconciliation, force } = options;
  const format = options.format ?? (output?.toLowerCase().endsWith(".xlsx") ? "xlsx" : "csv");
  if (output === undefined && format === "xlsx" && process.stdout.isTTY) throw badOutput("a workbook needs a file");
  if (output !== undefined && !force && existsSync(output))
    throw badOutput(`${output} exists. Add --force to replace it`);

  return operate(options, async ({ exports }) => {
    const { body } = await exports.download(table as "payments", { format, account, from, to, reconciliation });
    if (output === undefined) return pipeline(body, process.stdout, { end: false });
    // Half an export must not pass for a whole one.
    const partial = `${output}.${process.pid}.partial`;
    try {
      await pipeline(body, createWriteStream(partial, { mode: 0o600, flags: "wx" }));
      await rename(partial, output);
    } catch (error) {
      await rm(partial, { force: true });
      throw error instanceof PaidOnceError ? error : badOutput(`it cannot be written (${messageOf(error)})`);
    }
    return { json: { file: output, format }, lines: [`Wrote ${output}.`] };
  });
};

function badOutput(why: string): PaidOnceError {
  return new PaidOnceError("invalid_request", { detail: `--output: ${why}.`, field: "--output" });
}
