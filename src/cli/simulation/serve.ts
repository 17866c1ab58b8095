import { invalidConfiguration } from "../../config/faults.ts";
import { messageOf } from "../../domain/errors.ts";
import { simulate, type Simulator } from "../../testing/index.ts";
import { print, type Action } from "../command.ts";
import { commandLine, envBeside } from "../invocation.ts";
import { table } from "../output.ts";
import { serveUntil, stopSignal } from "../serving.ts";
import { loadSimulation } from "./simulated-accounts.ts";

export const serve: Action<{ server: boolean }> = async (options) => {
  const stopped = stopSignal();
  const { config, publicUrl, accounts } = await loadSimulation(options);
  const simulators: Simulator[] = [];
  const announce = (url: string | null): void => {
    const rows = accounts.map(({ name, provider, url: simulator }) => ({ account: name, provider, simulator }));
    const server = url
      ? [
          `paidonce is listening on ${url}, in test mode.`,
          `The console is at ${url}/console. Sign in with the adminKey: PAIDONCE_ADMIN_KEY in ${envBeside(options)}.`,
          "",
        ]
      : [];
    const lines = [
      ...server,
      ...table(rows, ""),
      "",
      "Play a customer from another terminal:",
      `  ${commandLine(options, "simulate pay --times 3")}`,
    ];
    print(options, { json: { url, simulators: rows }, lines }, 0);
  };
  try {
    for (const { name, provider, url, settings } of accounts) {
      const simulator = await simulate(provider, { settings, port: Number(new URL(url).port || 80) }).catch(
        (error: unknown) => {
          throw invalidConfiguration(
            `accounts.${name}.baseUrl`,
            messageOf(error),
            "Stop what is using the port, or choose another.",
          );
        },
      );
      simulators.push(simulator);
      simulator.connect({ url: publicUrl, account: name });
    }
    if (options.server) await serveUntil(stopped, config, announce);
    else announce(null);
    await stopped;
  } finally {
    await Promise.all(simulators.map((simulator) => simulator.close()));
  }
};
