#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { printable, printableJson } from "./output.ts";
import { program } from "./program.ts";
import { similarRecordLines } from "./views.ts";

// `paidonce payments | head` is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 2));

try {
  await program().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError) || error.exitCode !== 0) fail(error);
}

function fail(error: unknown): void {
  process.exitCode = 2;
  const isUsage = error instanceof CommanderError;
  const known =
    error instanceof PaidOnceError
      ? error
      : new PaidOnceError(isUsage ? "invalid_request" : "internal", { detail: messageOf(error) });
  const { code, detail, remedy, field, records } = known;
  if (process.argv.includes("--json"))
    process.stdout.write(`${printableJson({ error: { code, detail, remedy, field, records } })}\n`);
  const lines = [...known.message.split("\n"), ...(records ? similarRecordLines(records) : [])];
  // Commander has already said what is wrong.
  if (!isUsage) process.stderr.write(`${lines.map(printable).join("\n")}\n`);
}
