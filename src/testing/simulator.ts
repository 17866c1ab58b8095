import { parsePositiveMoney } from "../domain/money.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Announcement, Callback, Handling } from "./callbacks.ts";
import type { Api, LoggedCall } from "./core/api.ts";
import type { Asking } from "./core/books.ts";
import type { Faults } from "./core/faults.ts";
import type { CallKind, Market } from "./core/rail.ts";
import type { SimulatorState } from "./core/simulator-state.ts";
import {
  makePayment,
  makeRefund,
  type RefundOptions,
  type SimulatedPayment,
  type SimulatedRefund,
  type TruePayment,
  truthOf,
} from "./payments.ts";
import { type ForgeOptions, SimulatedRequest } from "./requests.ts";

/** The amount and currency default to the market's. */
export interface Terms {
  amount?: string | undefined;
  currency?: string | undefined;
  reference?: string | undefined;
  phone?: string | undefined;
}

export interface ReceiveOptions extends Terms {
  transactionId?: string | undefined;
  callbacks?: Handling | undefined;
}

export interface Customer {
  phone?: string;
  email?: string;
  returnUrl?: string;
}

export type SimulatedAccount = { provider: string; baseUrl: string } & Record<string, unknown>;

/** One merchant account at one simulated provider. Every provider has this same face. */
export class Simulator implements AsyncDisposable {
  readonly provider: string;
  /** Give it to `simulate` again for the same credentials and ids. */
  readonly seed: number | string;
  readonly market: Market;
  readonly faults: Faults;
  /** How many API calls of each kind have arrived, refused ones included. */
  readonly calls: Readonly<Record<CallKind, number>>;
  /** The last thousand API calls. */
  readonly log: readonly LoggedCall[];
  readonly #simulation: SimulatorState;
  readonly #api: Api;
  readonly #close: () => Promise<void>;

  constructor(simulation: SimulatorState, api: Api, seed: number | string, close: () => Promise<void>) {
    this.#simulation = simulation;
    this.#api = api;
    this.#close = close;
    this.provider = simulation.provider;
    this.seed = seed;
    this.market = simulation.behaviour.market;
    this.faults = simulation.faults;
    this.calls = api.calls;
    this.log = api.log;
  }

  get baseUrl(): string {
    return this.#simulation.baseUrl;
  }

  /** An entry for `accounts` in the configuration. */
  get account(): SimulatedAccount {
    return { ...this.#simulation.settings, provider: this.provider, baseUrl: this.baseUrl };
  }

  /** Registers the shop's callback URL, as a person would in the provider's portal. */
  connect({ url, account }: { url: string; account: string }): void {
    this.#simulation.office.hooksUrl = `${new URL(url).href.replace(/\/$/, "")}/hooks/${encodeURIComponent(account)}`;
  }

  /** The fields that an attempt needs, for a new customer each time: M-Pesa allows a phone one prompt at once. */
  customer(): Customer {
    const phone = this.#simulation.newPhone();
    const all = { phone: `+${phone}`, email: `${phone}@example.com`, returnUrl: "https://shop.example.com/thanks" };
    return Object.fromEntries(this.market.needs.map((field) => [field, all[field]]));
  }

  /** The requests to pay, oldest first: all, or those with this attempt code, reference or provider reference. */
  requests(name?: string): SimulatedRequest[] {
    const { books } = this.#simulation;
    return (name === undefined ? books.asks.rows : books.named(name))
      .filter((ask) => !ask.unsolicited)
      .map((ask) => new SimulatedRequest(this.#simulation, ask));
  }

  /** The latest request with this attempt code, reference or provider reference; without one, the latest of all. */
  request(name?: string): SimulatedRequest {
    const { books } = this.#simulation;
    const ask = (name === undefined ? books.asks.rows : books.named(name)).findLast((each) => !each.unsolicited);
    if (!ask)
      throw this.#simulation.cannot(`has received no request to pay${name === undefined ? "" : ` named ${name}`}`);
    return new SimulatedRequest(this.#simulation, ask);
  }

  /** A request that the shop's own code made. Its callbacks go to the registered URL. */
  startedByShop(terms: Terms = {}): SimulatedRequest {
    const simulation = this.#simulation;
    const reference = terms.reference ?? `SHOP${simulation.random.digits(8)}`;
    const ask = simulation.newAsk({
      ...this.#asking({ ...terms, reference }),
      hosted: !this.market.needs.includes("phone"),
    });
    if (simulation.books.ask(ask.providerRef) && !this.market.supports.secondPayment) {
      throw simulation.cannot(`has already used the reference ${reference}`);
    }
    simulation.books.addAsk(ask);
    return new SimulatedRequest(simulation, ask);
  }

  /** Money that nobody asked for: a paybill, a till, a QR code, or a charge with this reference. */
  async receive({ transactionId, callbacks, ...terms }: ReceiveOptions = {}): Promise<SimulatedPayment> {
    const simulation = this.#simulation;
    const { unsolicited, secondPayment } = this.market.supports;
    if (!unsolicited) throw simulation.cannot("takes no money that was not asked for");
    if (unsolicited === "bare" && terms.reference) throw simulation.cannot("takes no reference with such money");
    if (simulation.books.tryById.has(transactionId ?? ""))
      throw simulation.cannot(`has already used the id ${transactionId}`);
    const ask = simulation.newAsk(this.#asking(terms), {}, true);
    if (simulation.books.ask(ask.providerRef) && !secondPayment) {
      throw simulation.cannot(`has already used the reference ${ask.providerRef}`);
    }
    if (ask.transactionId && transactionId) ask.transactionId = transactionId;
    simulation.books.addAsk(ask);
    return makePayment(
      simulation,
      simulation.newTry(ask, { paid: true, money: ask.money, id: transactionId }),
      callbacks,
    );
  }

  /** Callbacks for a payment that nobody asked for or made. They wait for `deliver`. */
  forge({ credentials, ...terms }: Terms & ForgeOptions = {}): Announcement {
    const ask = this.#simulation.newAsk(this.#asking(terms), {}, this.market.supports.unsolicited !== false);
    return new SimulatedRequest(this.#simulation, ask).forge({ credentials });
  }

  async refund(transactionId: string, options?: RefundOptions): Promise<SimulatedRefund> {
    const payment = this.#simulation.books.tryById.get(transactionId);
    if (!payment?.paid) throw this.#simulation.cannot(`has no payment ${transactionId}`);
    return makeRefund(this.#simulation, payment, options);
  }

  /** The truth: every payment that really happened, oldest first, with its refunds. */
  payments(): TruePayment[] {
    return this.#simulation.books.payments.rows.map((payment) => truthOf(this.#simulation, payment));
  }

  /** The callbacks that wait to be delivered or dropped, oldest first. */
  held(): Callback[] {
    return [...this.#simulation.office.held];
  }

  /** An OAuth token, as another of the shop's programs would get one. At M-Pesa it cancels the last. */
  issueToken(): string {
    return this.#simulation.issueToken();
  }

  /** Calls the API in this process, as a `Transport` would over the network. */
  readonly send: Transport["send"] = async ({ url, method, headers, body = "", signal, maxBytes }) => {
    signal?.throwIfAborted();
    const sent: Record<string, string> = { "user-agent": "paidonce" };
    if (method !== "GET") sent["content-length"] = String(Buffer.byteLength(body));
    for (const [name, value] of Object.entries(headers)) sent[name.toLowerCase()] = value;
    const reply = await this.#api.answer({ url, method, headers: sent, body });
    if (!reply) throw new Error("The connection was reset.");
    const text = Buffer.from(reply.body).toString("utf8", 0, maxBytes);
    return { status: reply.status, header: (name) => reply.headers[name], text };
  };

  /** Resolves when no callback is on its way. */
  idle(): Promise<void> {
    return this.#simulation.office.idle();
  }

  close(): Promise<void> {
    return this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #asking({ amount = this.market.amount, currency = this.market.currency, reference, phone }: Terms): Asking {
    return {
      money: parsePositiveMoney(amount, currency),
      reference: reference ?? null,
      phone: phone?.replace(/\D/g, ""),
    };
  }
}
