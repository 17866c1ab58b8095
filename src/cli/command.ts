import type { Command } from "commander";

export interface GlobalOptions {
  config: string;
  json?: boolean;
}

export interface Printed {
  /** What `--json` prints. */
  json: unknown;
  /** What a person reads. */
  lines: string[];
  /** Something needs a person, so the exit code is 1. */
  findings?: boolean;
}

export type Action<Options = object> = (
  options: Options & GlobalOptions,
  ...operands: string[]
) => Promise<Printed | void>;

interface Terms {
  examples: string[];
  load: () => Promise<Action<never>>;
  isDefault?: boolean;
}

export function command(
  parent: Command,
  usage: string,
  description: string,
  { examples, load, isDefault }: Terms,
): Command {
  const added = parent.command(usage, { isDefault }).description(description);
  added.addHelpText("after", `\nExamples:\n${examples.map((example) => `  paidonce ${example}`).join("\n")}`);
  return added.action(async () => {
    const options = added.optsWithGlobals<GlobalOptions>();
    const printed = await (await load())(options as never, ...added.args);
    if (!printed) return;
    process.stdout.write(`${options.json ? JSON.stringify(printed.json, null, 2) : printed.lines.join("\n")}\n`);
    if (printed.findings) process.exitCode = 1;
  });
}
