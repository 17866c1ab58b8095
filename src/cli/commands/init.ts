import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { parse } from "../../operations/input.ts";
import { providerNamed } from "../../config/accounts.ts";
import { name as accountName } from "../../config/config.ts";
import { webUrl, wholeNumber } from "../../config/values.ts";
import { usageError, type Action } from "../command.ts";
import { variableFor, type NewAccount } from "../init/accounts.ts";
import { filesFor, type Plan } from "../init/files.ts";
import { commandLine, envBeside } from "../invocation.ts";

interface Options {
  providers?: string;
  simulated?: boolean;
  mode?: string;
  port: string;
  publicUrl?: string;
}

export const action: Action<Options> = async (options) => {
  const { config } = options;
  const env = envBeside(options);
  const taken = [config, env].find((path) => existsSync(path));
  if (taken)
    throw usageError(
      `${taken} already exists, and init replaces nothing.`,
      "Edit it, or use another folder: --config shop/paidonce.yaml",
    );

  const plan = await planFrom(options);
  const files = await filesFor(plan);
  mkdirSync(dirname(config), { recursive: true });
  writeFileSync(env, files.env, { flag: "wx", mode: 0o600 });
  writeFileSync(config, files.yaml, { flag: "wx" });

  const run = (words: string, purpose: string): string => `  ${commandLine(options, words.padEnd(14))}  # ${purpose}`;
  const next = plan.simulated
    ? [
        run("simulate serve", "the server and its simulators"),
        run("simulate pay", "in another terminal: a customer pays"),
      ]
    : [
        run("urls", "what to register with each provider"),
        run("serve", "the server"),
        run("doctor", "in another terminal: checks it all"),
      ];
  const fill =
    files.empty.length > 0 ? [`Fill these in, in ${env}:`, ...files.empty.map((name) => `  ${name}`), ""] : [];
  return {
    json: { config, env, accounts: plan.accounts.map(({ name }) => name), empty: files.empty },
    lines: [`Wrote ${config} and ${env}. Keep ${env} out of version control.`, "", ...fill, "Then run:", ...next],
  };
};

async function planFrom(options: Options): Promise<Plan> {
  const port = parse(wholeNumber(1, 65_000), options.port, "--port");
  const publicUrl = parse(webUrl.optional(), options.publicUrl, "--public-url");
  const mode = parse(z.enum(["test", "live"], { error: "must be test or live" }).optional(), options.mode, "--mode");
  if (options.simulated && (mode === "live" || publicUrl))
    throw usageError("--simulated takes neither --mode live nor --public-url.");
  let use = options.simulated ? ("simulated" as const) : mode;
  let chosen = options.providers?.split(",").map((entry) => entry.trim());
  if (!chosen) {
    if (!process.stdin.isTTY)
      throw usageError("There is no terminal to ask in.", "Name the providers: --providers mpesa,paystack");
    const { askProviders, askUse } = await import("../init/questions.ts");
    chosen = await askProviders();
    use ??= publicUrl ? "test" : await askUse();
  }
  return {
    accounts: accountsFrom(chosen),
    mode: use === "live" ? "live" : "test",
    simulated: use === "simulated",
    port,
    publicUrl,
  };
}

/** Each entry is `provider` or `name=provider`. */
function accountsFrom(entries: string[]): NewAccount[] {
  const accounts = entries.map((entry) => {
    const [id, name] = entry.split("=", 2).reverse();
    const provider = providerNamed(id, "--providers");
    // The name is part of the callback URL, and Safaricom refuses one that spells "mpesa".
    return { provider, name: parse(accountName, name ?? (id === "mpesa" ? "nairobi" : id), "--providers") };
  });
  if (new Set(accounts.map(({ name }) => variableFor(name, ""))).size === accounts.length) return accounts;
  throw usageError("--providers: two accounts have the same name.", "Name each: --providers shop=mpesa,kiosk=mpesa");
}
