import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openApp } from "../app.ts";
import { configFrom } from "../config/config.ts";
import { libraryOver, type PaidOnce } from "../library/library.ts";
import type { PaidOnceOptions } from "../library/options.ts";
import { simulate } from "./simulate.ts";
import type { Simulator } from "./simulator.ts";
import { VirtualClock } from "./virtual-clock.ts";

export interface TestServerOptions<Name extends string, Subscribers> extends Pick<
  PaidOnceOptions<Subscribers>,
  "subscribers" | "polling" | "reconciliation" | "logLevel"
> {
  /** Each account's simulator fills in its credentials. */
  accounts: Record<Name, { provider: string } & Record<string, unknown>>;
}

export interface TestServer<Name extends string> {
  pay: PaidOnce;
  simulators: Record<Name, Simulator>;
  clock: VirtualClock;
  /** Stops everything, and deletes the database. */
  close: () => Promise<void>;
}

/** Runs paidonce on a temporary SQLite database and a virtual clock, with a simulator behind each account. */
export async function startTestServer<Name extends string, const Subscribers>(
  options: TestServerOptions<Name, Subscribers>,
): Promise<TestServer<Name>> {
  const folder = await mkdtemp(join(tmpdir(), "paidonce-test-"));
  const closers: (() => unknown)[] = [() => rm(folder, { recursive: true })];
  const close = async (): Promise<void> => {
    while (closers.length > 0) await closers.pop()?.();
  };
  try {
    const server = createServer({ keepAliveTimeout: 0 });
    await once(server.listen(0, "127.0.0.1"), "listening");
    closers.push(() => server.close().closeAllConnections());
    const publicUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const clock = new VirtualClock();
    const simulators = {} as Record<Name, Simulator>;
    const accounts: Record<string, object> = {};
    for (const name of Object.keys(options.accounts) as Name[]) {
      const simulator = await simulate(options.accounts[name].provider, { clock, settings: options.accounts[name] });
      closers.push(() => simulator.close());
      simulator.connect({ url: publicUrl, account: name });
      simulators[name] = simulator;
      accounts[name] = simulator.account;
    }
    const fixed = { mode: "test", database: join(folder, "test.db"), publicUrl, accounts };
    const config = await configFrom({ logLevel: "error", ...options, ...fixed });
    const pay = libraryOver(await openApp(config, { clock, alone: true }));
    closers.push(() => pay.close());
    server.on("request", (request, response) => void pay.hooks.node(request, response));
    await pay.start();
    return { pay, simulators, clock, close };
  } catch (error) {
    await close();
    throw error;
  }
}
