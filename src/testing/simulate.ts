import { randomInt } from "node:crypto";
import { PaidOnceError } from "../domain/errors.ts";
import { type Clock, systemClock } from "../runtime/clock.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Handling } from "./callbacks.ts";
import { Api } from "./core/api.ts";
import { SimulatorState } from "./core/simulator-state.ts";
import { RAILS } from "./rails/index.ts";
import { SimulatedRequest } from "./requests.ts";
import { serve } from "./server/serve.ts";
import { Simulator } from "./simulator.ts";
import { VirtualClock } from "./virtual-clock.ts";

export interface SimulateOptions {
  /** Default: real time. */
  clock?: Clock | undefined;
  /** Decides every credential and id. Default: a random one. */
  seed?: number | string | undefined;
  /** On 127.0.0.1. Default: any free port. */
  port?: number | undefined;
  /** False opens no socket: call `simulator.send`. */
  listen?: boolean | undefined;
  /** Replaces or adds to the account's settings. */
  settings?: Record<string, unknown> | undefined;
  /** How callbacks leave. Default: the network. */
  transport?: Pick<Transport, "send"> | undefined;
  /** What becomes of callbacks where a step does not say. Default `delivered`. */
  callbacks?: Handling | undefined;
}

export const SIMULATED_PROVIDERS: readonly string[] = [...RAILS.keys()];

export async function simulate(provider: string, options: SimulateOptions = {}): Promise<Simulator> {
  const { clock = systemClock, seed = randomInt(2 ** 32), port = 0, listen = true, settings = {}, transport } = options;
  const rail = RAILS.get(provider);
  if (!rail) {
    throw new PaidOnceError("unknown_provider", {
      detail: `There is no simulator for ${JSON.stringify(provider)}.`,
      remedy: `Use one of ${SIMULATED_PROVIDERS.join(", ")}.`,
    });
  }
  const handling = options.callbacks ?? "delivered";
  const simulation = new SimulatorState({ provider, rail, clock, seed, settings, transport, handling });
  const api = new Api(simulation.behaviour, simulation.faults, clock, (ask) => new SimulatedRequest(simulation, ask));
  const simulator = new Simulator(simulation, api, seed, async () => {
    leaveClock?.();
    await Promise.all([simulation.office.close(), server?.close()]);
  });
  const server = listen ? await serve(simulator, simulation, api, port) : undefined;
  const leaveClock = clock instanceof VirtualClock ? clock.onIdle(() => simulator.idle()) : undefined;
  if (server) simulation.baseUrl = server.url;
  return simulator;
}
