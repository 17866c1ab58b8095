import { dirname, join } from "node:path";
import type { GlobalOptions } from "./command.ts";

export function shellQuoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A line that this user can paste. Whoever came through npm may have no `paidonce` on their path. */
export function commandLine({ config }: GlobalOptions, words: string): string {
  const program = process.env.npm_command ? "npx paidonce" : "paidonce";
  return [program, ...(config === "paidonce.yaml" ? [] : ["--config", shellQuoted(config)]), words].join(" ");
}

export function envBeside({ config }: GlobalOptions): string {
  return join(dirname(config), ".env");
}
