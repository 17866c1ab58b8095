import { randomInt } from "node:crypto";
import { PaidOnceError } from "../domain/errors.ts";
import { type Clock, systemClock } from "../runtime/clock.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Handling } from "./callbacks.ts";
import { Api } from "./core/api.ts";
import { SimulatorState } from "./core/simulator-state.ts";
import { MODELS } from "./models/index.ts";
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

export const SIMULATED_PROVIDERS: readonly string[] = [...MODELS.keys()];

export async function simulate(provider: string, options: SimulateOptions = {}): Promise<Simulator> {
  const { clock = systemClock, seed = randomInt(2 ** 32), port = 0, listen = true, settings = {}, transport } = options;
  const handling = options.callbacks ?? "delivered";
  const model = MODELS.get(provider);
  if (!model) {
    throw new PaidOnceError("unknown_provider", {
      detail: `There is no simulator for ${JSON.stringify(provider)}.`,
      remedy: `Use one of ${SIMULATED_PROVIDERS.join(", ")}.`,
    });
  }
  const state = new SimulatorState({ provider, model, clock, seed, settings, transport, handling });
  const api = new Api(state.behaviour, state.faults, clock, (request) => new SimulatedRequest(state, request));
  const simulator = new Simulator(state, api, seed, async () => {
    removeIdleHook?.();
    await Promise.all([state.sender.close(), server?.close()]);
  });
  const server = listen ? await serve(simulator, state, api, port) : undefined;
  const removeIdleHook = clock instanceof VirtualClock ? clock.onIdle(() => simulator.idle()) : undefined;
  if (server) state.baseUrl = server.url;
  return simulator;
}
