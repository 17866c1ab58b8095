import { parsePositiveMoney } from "../domain/money.ts";
import { plainPhone } from "../domain/phone.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Announcement, Callback, Handling } from "./callbacks.ts";
import type { Api, LoggedCall } from "./core/api.ts";
import type { StartTerms } from "./core/records.ts";
import type { Faults } from "./core/faults.ts";
import type { CallKind, Market } from "./core/model.ts";
import type { SimulatorState } from "./core/simulator-state.ts";
import {
  recordPayment,
  recordRefund,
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

/** One merchant account at one simulated provider. Every provider has this interface. */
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
  readonly #state: SimulatorState;
  readonly #api: Api;
  readonly #close: () => Promise<void>;

  constructor(state: SimulatorState, api: Api, seed: number | string, close: () => Promise<void>) {
    this.#state = state;
    this.#api = api;
    this.#close = close;
    this.provider = state.provider;
    this.seed = seed;
    this.market = state.behaviour.market;
    this.faults = state.faults;
    this.calls = api.calls;
    this.log = api.log;
  }

  get baseUrl(): string {
    return this.#state.baseUrl;
  }

  /** An entry for `accounts` in the configuration. */
  get account(): SimulatedAccount {
    return { ...this.#state.settings, provider: this.provider, baseUrl: this.baseUrl };
  }

  /** Registers the shop's callback URL, as a person would in the provider's portal. */
  connect({ url, account }: { url: string; account: string }): void {
    this.#state.sender.hooksUrl = `${new URL(url).href.replace(/\/$/, "")}/hooks/${encodeURIComponent(account)}`;
  }

  /** The fields that an attempt needs, for a new customer each time: M-Pesa allows a phone one prompt at once. */
  customer(): Customer {
    const phone = this.#state.newPhone();
    const all = { phone: `+${phone}`, email: `${phone}@example.com`, returnUrl: "https://shop.example.com/thanks" };
    return Object.fromEntries(this.market.needs.map((field) => [field, all[field]]));
  }

  /** The requests to pay, oldest first: all, or those with this attempt code, reference or provider reference. */
  requests(name?: string): SimulatedRequest[] {
    const { records } = this.#state;
    return (name === undefined ? records.requests.rows : records.named(name))
      .filter((request) => !request.unsolicited)
      .map((request) => new SimulatedRequest(this.#state, request));
  }

  /** The latest request with this attempt code, reference or provider reference; without one, the latest of all. */
  request(name?: string): SimulatedRequest {
    const { records } = this.#state;
    const request = (name === undefined ? records.requests.rows : records.named(name)).findLast(
      (each) => !each.unsolicited,
    );
    if (!request)
      throw this.#state.error(`has received no request to pay${name === undefined ? "" : ` named ${name}`}`);
    return new SimulatedRequest(this.#state, request);
  }

  /** A request that the shop's own code made. Its callbacks go to the registered URL. */
  startedByShop(terms: Terms = {}): SimulatedRequest {
    const state = this.#state;
    const reference = terms.reference ?? `SHOP${state.random.digits(8)}`;
    const request = state.newRequest({
      ...this.#terms({ ...terms, reference }),
      hosted: !this.market.needs.includes("phone"),
    });
    if (state.records.request(request.providerRef) && !this.market.supports.secondPayment) {
      throw state.error(`has already used the reference ${reference}`);
    }
    state.records.addRequest(request);
    return new SimulatedRequest(state, request);
  }

  /** Money that nobody asked for: a paybill, a till, a QR code, or a charge with this reference. */
  async receive({ transactionId, callbacks, ...terms }: ReceiveOptions = {}): Promise<SimulatedPayment> {
    const state = this.#state;
    const { unsolicited, secondPayment } = this.market.supports;
    if (!unsolicited) throw state.error("takes no money that was not asked for");
    if (unsolicited === "bare" && terms.reference) throw state.error("takes no reference with such money");
    if (state.records.chargeById.has(transactionId ?? ""))
      throw state.error(`has already used the id ${transactionId}`);
    const request = state.newRequest(this.#terms(terms), {}, true);
    if (state.records.request(request.providerRef) && !secondPayment) {
      throw state.error(`has already used the reference ${request.providerRef}`);
    }
    if (request.transactionId && transactionId) request.transactionId = transactionId;
    state.records.addRequest(request);
    return recordPayment(
      state,
      state.newCharge(request, { paid: true, money: request.money, id: transactionId }),
      callbacks,
    );
  }

  /** Callbacks for a payment that nobody asked for or made. They wait for `deliver`. */
  forge({ credentials, ...terms }: Terms & ForgeOptions = {}): Announcement {
    const request = this.#state.newRequest(this.#terms(terms), {}, this.market.supports.unsolicited !== false);
    return new SimulatedRequest(this.#state, request).forge({ credentials });
  }

  async refund(transactionId: string, options?: RefundOptions): Promise<SimulatedRefund> {
    const payment = this.#state.records.chargeById.get(transactionId);
    if (!payment?.paid) throw this.#state.error(`has no payment ${transactionId}`);
    return recordRefund(this.#state, payment, options);
  }

  /** The provider's own record of every payment, oldest first, with its refunds. */
  payments(): TruePayment[] {
    return this.#state.records.payments.rows.map((payment) => truthOf(this.#state, payment));
  }

  /** The callbacks that wait to be delivered or dropped, oldest first. */
  held(): Callback[] {
    return [...this.#state.sender.held];
  }

  /** An OAuth token, as another of the shop's programs would get one. At M-Pesa it cancels the last. */
  issueToken(): string {
    return this.#state.issueToken();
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
    return this.#state.sender.idle();
  }

  close(): Promise<void> {
    return this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #terms({ amount = this.market.amount, currency = this.market.currency, reference, phone }: Terms): StartTerms {
    return {
      money: parsePositiveMoney(amount, currency),
      reference: reference ?? null,
      phone: phone && plainPhone(phone)?.replace("+", ""),
    };
  }
}
