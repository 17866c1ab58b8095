import { configFrom, type Config } from "../../config/config.ts";
import { invalidConfiguration } from "../../config/faults.ts";
import { loadConfig } from "../../config/file.ts";
import { isLoopback } from "../../runtime/addresses.ts";
import type { GlobalOptions } from "../command.ts";

export interface SimulatedAccount {
  name: string;
  provider: string;
  /** Where its simulator listens. */
  url: string;
  /** As the file gives them. */
  settings: Record<string, unknown>;
}

export interface Simulation {
  config: Config;
  publicUrl: string;
  accounts: SimulatedAccount[];
}

const OWN_FOLDER =
  "Make a configuration for simulating: `paidonce init --providers mpesa --simulated --config trial/paidonce.yaml`.";

/** Simulators sign callbacks with the accounts' own secrets, so no account may be real, and no callback may leave. */
export async function loadSimulation(options: GlobalOptions): Promise<Simulation> {
  const file = loadConfig(options.config);
  if (file.mode === "live")
    throw invalidConfiguration("mode", "is live, and simulated money must never reach real books", OWN_FOLDER);
  const config = await configFrom(file);
  const accounts = config.accounts.flatMap(({ name, provider, baseUrl }) => {
    const settings = { ...file.accounts?.[name] };
    const url = settings.baseUrl ?? baseUrl;
    if (url === null) return [];
    if (!isLoopback(url) || !url.startsWith("http:")) {
      throw invalidConfiguration(
        `accounts.${name}.baseUrl`,
        "must be http on loopback in order to simulate",
        OWN_FOLDER,
      );
    }
    return [{ name, provider: provider.id, url: new URL(url).origin, settings }];
  });
  if (accounts.length === 0) throw invalidConfiguration("accounts", "none has a simulator's baseUrl", OWN_FOLDER);
  const { publicUrl } = config;
  if (publicUrl === null || !isLoopback(publicUrl)) {
    throw invalidConfiguration(
      "publicUrl",
      "must be on loopback in order to simulate",
      `Set it to http://127.0.0.1:${config.listen.port}.`,
    );
  }
  return { config, publicUrl, accounts };
}
