#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { printable } from "./output.ts";
import { program } from "./program.ts";

// `paidonce payments | head` is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 2));

try {
  await program().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof CommanderError)) {
    const known = error instanceof PaidOnceError ? error : new PaidOnceError("internal", { detail: messageOf(error) });
    const { code, detail, remedy, field } = known;
    if (process.argv.includes("--json"))
      process.stdout.write(`${JSON.stringify({ error: { code, detail, remedy, field } })}\n`);
    process.stderr.write(`${known.message.split("\n").map(printable).join("\n")}\n`);
  }
}
