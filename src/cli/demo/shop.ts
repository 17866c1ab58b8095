// The real server on a throwaway database, with a simulator behind each account.
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { operationsFor, type Operations } from "../../operations/index.ts";
import { listen } from "../../http/server.ts";
import { openApp } from "../../app.ts";
import { configFrom } from "../../config/config.ts";
import type { PaidOnceEvent } from "../../domain/views.ts";
import { networkTransport, type Transport } from "../../runtime/transport.ts";
import { openSqlite } from "../../store/sqlite/store.ts";
import { simulate, type Simulator, type VirtualClock } from "../../testing/index.ts";
import { newSecret } from "../../runtime/secrets.ts";
import { NaiveHandler } from "./naive-handler.ts";

const PROVIDERS = { nairobi: "mpesa", lagos: "paystack", dakar: "wave", kampala: "mtn-momo" };
export type AccountName = keyof typeof PROVIDERS;

/** Rare, so that the simulated month runs quickly. */
export const SWEEP_EVERY = "6h";

export interface Shop {
  url: string;
  key: string;
  clock: VirtualClock;
  pay: Operations;
  simulators: Record<AccountName, Simulator>;
  /** It is sent a copy of every callback. */
  naive: NaiveHandler;
  /** An order's reference for each time that paidonce had it shipped. */
  shipped: string[];
  /** Orders whose receipt the mail server refuses. */
  bouncing: Set<string>;
}

/** Adds to `closers` whatever it opens. They are to be run last first. */
export async function openShop(
  folder: string,
  port: number,
  clock: VirtualClock,
  closers: (() => Promise<void>)[],
): Promise<Shop> {
  const address = `127.0.0.1:${port || (await freePort())}`;
  const url = `http://${address}`;
  const network = networkTransport();
  closers.push(() => network.close());
  const naive = new NaiveHandler();
  const simulators = {} as Shop["simulators"];
  for (const [account, provider] of Object.entries(PROVIDERS)) {
    const send: Transport["send"] = (callback) => {
      naive.take(provider, callback);
      return network.send(callback);
    };
    const simulator = await simulate(provider, { clock, seed: "demo", listen: false, transport: { send } });
    closers.push(() => simulator.close());
    simulator.connect({ url, account });
    simulators[account as AccountName] = simulator;
  }

  const shop = {
    url,
    key: newSecret("hex"),
    clock,
    simulators,
    naive,
    shipped: [] as string[],
    bouncing: new Set<string>(),
  };
  const onPaid = (handle: (reference: string) => unknown): object => ({
    events: ["order.paid"],
    retry: ["1m", "10m"],
    handle: ({ data }: PaidOnceEvent<"order.paid">) => handle(data.order.reference),
  });
  const config = await configFrom({
    mode: "test",
    database: join(folder, "demo.db"),
    listen: address,
    publicUrl: url,
    adminKey: shop.key,
    logLevel: "silent",
    polling: { sweepEvery: SWEEP_EVERY },
    accounts: Object.fromEntries(
      Object.entries(simulators).map(([name, { account }]) => [
        name,
        { ...account, baseUrl: `${account.baseUrl}/${name}` },
      ]),
    ),
    subscribers: {
      shipping: onPaid((reference) => shop.shipped.push(reference)),
      receipts: onPaid((reference) => {
        if (shop.bouncing.has(reference)) throw new Error("The mail server refused the receipt.");
      }),
    },
  });
  const store = await openSqlite(config.database, "off");
  const app = await openApp(config, { clock, store, transport: callsTo(simulators), alone: true });
  closers.push(() => app.close());
  await app.start();
  const server = await listen(app);
  closers.push(() => server.close());
  return { ...shop, pay: operationsFor({ app, name: "demo" }) };
}

/** Calls to providers stay in this process. The first part of the path names the simulator. */
function callsTo(simulators: Shop["simulators"]): Transport {
  return {
    send(request) {
      const name = new URL(request.url).pathname.split("/")[1] as AccountName;
      return simulators[name].send({ ...request, url: request.url.replace(`/${name}`, "") });
    },
    close: () => Promise.resolve(),
  };
}

/** The public URL is part of the configuration, so the port must be known before the server listens. */
async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
