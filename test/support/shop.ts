import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { libraryOver, type PaidOnce } from "../../src/library/library.ts";
import { openApp, type App } from "../../src/app.ts";
import { configFrom } from "../../src/config/config.ts";
import { simulate, VirtualClock, type Simulator } from "../../src/testing/index.ts";
import type { DatabaseKind, TestDatabase } from "./databases.ts";

export const ADMIN_KEY = "test-admin-key-0123456789";
export const PARTNER_SECRET = "partner-secret-0123456789";
export const START = "2027-03-01T09:00:00Z";

type Settings = Record<string, unknown>;

export interface ShopOptions extends Settings {
  /** Account name, then a provider's id or `{ provider, ...settings }`. Each gets a simulator. */
  simulated?: Record<string, string | ({ provider: string } & Settings)>;
  /** Joins the simulated accounts. Default: `partner`, an hmac account. */
  accounts?: Record<string, Settings>;
}

export interface Answer {
  status: number;
  headers: Headers;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  body: any;
}

export async function answerOf(response: Response): Promise<Answer> {
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

export function callApi(url: string, route: string, body?: unknown, headers: Record<string, string> = {}) {
  const [method, path] = route.split(" ");
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return fetch(url + path, { method, body: text, headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers } }).then(
    answerOf,
  );
}

/** Sends a signed callback to an hmac account. */
export function sendSigned(
  url: string,
  fields: Settings | string,
  { account = "partner", secret = PARTNER_SECRET, headers = {} } = {},
) {
  const body = typeof fields === "string" ? fields : JSON.stringify({ currency: "KES", status: "success", ...fields });
  const signature = createHmac("sha256", secret).update(body).digest("hex");
  return fetch(`${url}/hooks/${account}`, {
    method: "POST",
    body,
    headers: { "x-signature": signature, ...headers },
  }).then(answerOf);
}

/** The real engine behind a real HTTP server, on a virtual clock, with its workers running. */
export async function openShop(kind: DatabaseKind, options: ShopOptions = {}) {
  const shop = new Shop(await kind.create());
  await shop.open(options).catch(async (error) => {
    await shop[Symbol.asyncDispose]();
    throw error;
  });
  return shop;
}

export class Shop {
  readonly clock = new VirtualClock(START);
  readonly simulators: Record<string, Simulator> = {};
  /** Every line that was logged, as JSON. */
  readonly logs: string[] = [];
  readonly database: TestDatabase;
  url = "";
  settings: Settings & { accounts: Record<string, Settings> } = { accounts: {} };
  app!: App;
  pay!: PaidOnce;
  readonly #others: App[] = [];
  readonly #server = createServer((request, response) => {
    void (request.url?.startsWith("/hooks/") ? this.pay.hooks : this.pay.admin).node(request, response);
  });

  constructor(database: TestDatabase) {
    this.database = database;
  }

  async open({
    simulated = {},
    accounts = { partner: { provider: "hmac", secret: PARTNER_SECRET } },
    ...rest
  }: ShopOptions) {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    const all = { ...accounts };
    for (const [index, [name, given]] of Object.entries(simulated).entries()) {
      const { provider, ...settings } = typeof given === "string" ? { provider: given } : given;
      const simulator = await simulate(provider as never, { clock: this.clock, seed: index + 1, settings });
      simulator.connect({ url: this.url, account: name });
      this.simulators[name] = simulator;
      all[name] = simulator.account;
    }
    await this.restart({
      mode: "test",
      ...this.database.settings,
      publicUrl: this.url,
      adminKey: ADMIN_KEY,
      accounts: all,
      ...rest,
    });
  }

  /** Stops the node, and starts it again with these settings changed. */
  async restart(changes: Settings = {}) {
    await this.app?.close();
    this.app = await this.#openApp({ ...this.settings, ...changes });
    this.settings = { ...this.settings, ...changes };
    this.pay = libraryOver(this.app);
    await this.pay.start();
    await this.app.idle();
  }

  /** Another node on the same database. It is not started. */
  async node(changes: Settings = {}) {
    return libraryOver(await this.otherApp(changes));
  }

  async otherApp(changes: Settings = {}) {
    const app = await this.#openApp({ ...this.settings, ...changes });
    this.#others.push(app);
    return app;
  }

  async #openApp(settings: Settings) {
    const log = (facts: object, message: string) => void this.logs.push(JSON.stringify({ ...facts, message }));
    return openApp(await configFrom(settings), {
      clock: this.clock,
      logger: { debug: log, info: log, warn: log, error: log },
    });
  }

  api(route: string, body?: unknown, headers?: Record<string, string>) {
    return callApi(this.url, route, body, headers);
  }

  send(fields: Settings | string, options?: Parameters<typeof sendSigned>[2]) {
    return sendSigned(this.url, fields, options);
  }

  order(reference: string, amount: string | null = "100.00", terms: Settings = {}) {
    return this.pay.orders.create({ reference, amount, currency: "KES", ...terms });
  }

  /** Oldest first. */
  async payments() {
    return (await this.pay.payments.list({ limit: 1000 })).data.reverse();
  }

  async events(type?: string) {
    const { data } = await this.pay.events.list({ limit: 1000 });
    return data.filter((event) => type === undefined || event.type === type);
  }

  /** The open ones, oldest first. */
  async cases() {
    return (await this.pay.cases.list({ state: "open", limit: 1000 })).data.reverse();
  }

  /** Those that are not zero, by ledger account. It also checks that the books verify. */
  async balances() {
    const violations = await this.pay.ledger.verify();
    if (violations.length > 0) throw new Error(`The books do not verify: ${JSON.stringify(violations)}`);
    const { data } = await this.pay.ledger.balances();
    const several = new Set(data.map(({ currency }) => currency)).size > 1;
    const nonZero = data.filter(({ balance }) => Number(balance) !== 0);
    return Object.fromEntries(
      nonZero.map(({ ledgerAccount, currency, balance }) => [
        several ? `${ledgerAccount} ${currency}` : ledgerAccount,
        balance,
      ]),
    );
  }

  async [Symbol.asyncDispose]() {
    for (const app of [this.app, ...this.#others]) await app?.close();
    for (const simulator of Object.values(this.simulators)) await simulator.close();
    this.#server.close();
    this.#server.closeAllConnections();
    await this.database.drop();
  }
}
