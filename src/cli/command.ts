import { Command } from "commander";
import { PaidOnceError } from "../domain/errors.ts";
import { printable, printableJson } from "./output.ts";
import { endProgress } from "./progress.ts";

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

interface Definition {
  examples: string[];
  load: () => Promise<{ action: Action<never> }>;
  isDefault?: boolean;
}

export function command(
  parent: Command,
  usage: string,
  description: string,
  { examples, load, isDefault }: Definition,
): Command {
  const added = parent.command(usage, { isDefault }).description(description);
  added.addHelpText("after", examplesHelp(examples));
  return added.action(async () => {
    const options = added.optsWithGlobals<GlobalOptions>();
    const printed = await (await load()).action(options as never, ...added.args).finally(endProgress);
    if (!printed) return;
    print(options, printed);
    if (printed.findings) process.exitCode = 1;
  });
}

/** Every line passes through here, so no command can forget to make customers' text safe. */
export function print(options: GlobalOptions, { json, lines }: Printed, indent = 2): void {
  endProgress();
  process.stdout.write(`${options.json ? printableJson(json, indent) : lines.map(printable).join("\n")}\n`);
}

/** A command whose subcommands share a module. The one named `list` runs when none is named. */
export function group<Name extends string>(
  parent: Command,
  name: string,
  description: string,
  load: () => Promise<Record<Name, Action<never>>>,
): (usage: Name | `${Name} ${string}`, description: string, ...examples: string[]) => Command {
  const added = parent.command(name).description(description);
  added.hook("preSubcommand", refuseUnknownSubcommand);
  const all: string[] = [];
  added.addHelpText("after", () => examplesHelp(all));
  return (usage, summary, ...examples) => {
    const verb = usage.split(" ")[0] as Name;
    all.push(...examples.slice(0, 1));
    return command(added, usage, summary, {
      examples,
      load: async () => ({ action: (await load())[verb] }),
      isDefault: verb === "list",
    }).showHelpAfterError(`See paidonce ${name} ${verb === "list" ? "" : `${verb} `}--help`);
  };
}

/** Commander would hand an unknown word to `list`. A copy of the group with no default reports it, with a suggestion. */
function refuseUnknownSubcommand(parent: Command): void {
  const [word = "-"] = parent.args;
  if (word.startsWith("-")) return;
  const copy = new Command().copyInheritedSettings(parent);
  for (const subcommand of parent.commands) copy.command(subcommand.name());
  copy.parse([word], { from: "user" });
}

export function usageError(detail: string, remedy?: string): PaidOnceError {
  return new PaidOnceError("invalid_request", { detail, remedy });
}

export interface ActOptions {
  operator?: string;
  note?: string;
}

/** Adds the options that go into the audit trail. */
export function audited(act: Command): Command {
  return act
    .option("--operator <name>", "who does this, for the record (default: your user name)")
    .option("--note <text>", "why, for the record");
}

export function examplesHelp(examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  paidonce ${example}`).join("\n")}`;
}
