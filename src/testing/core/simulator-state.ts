import { type Money, parseMoney } from "../../domain/money.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Transport } from "../../runtime/transport.ts";
import { Announcement, Callback, type Handling } from "../callbacks.ts";
import { type PayRequest, type StartTerms, Records, type RequestIds, type Charge } from "./records.ts";
import { Random } from "./random.ts";
import { FaultInjector } from "./faults.ts";
import { bearer, type Call } from "./http.ts";
import { CallbackSender } from "./callback-sender.ts";
import type { Behaviour, Message, ProviderModel, Context } from "./model.ts";
import { major } from "./wire.ts";

interface Setup {
  provider: string;
  model: ProviderModel;
  clock: Clock;
  seed: number | string;
  settings: Record<string, unknown>;
  transport: Pick<Transport, "send"> | undefined;
  handling: Handling;
}

/** The state of one simulated provider, shared by its API and by the handles that a test holds. */
export class SimulatorState implements Context {
  readonly provider: string;
  readonly records = new Records();
  readonly faults = new FaultInjector();
  readonly random: Random;
  readonly settings: Record<string, unknown>;
  readonly sender: CallbackSender;
  readonly behaviour: Behaviour;
  /** Without a socket, a port that nothing can listen on: a stray real call fails at once. */
  baseUrl = "http://127.0.0.1:0";
  readonly #setup: Setup;
  /** When each token expires, oldest first. */
  readonly #tokens = new Map<string, number>();

  constructor(setup: Setup) {
    const { provider, model, clock, seed, settings, transport } = setup;
    this.#setup = setup;
    this.provider = provider;
    this.random = new Random(`${provider} ${seed}`);
    const made = model.credentials(this.random);
    this.settings = { ...made, ...model.settings?.(this.random), ...settings };
    // Of a secret that is being rotated, the provider knows the first.
    const credentials = Object.fromEntries(
      ["urlSecret", ...Object.keys(made)].flatMap((key) => {
        const secret = [settings[key], made[key]].flat().find((each) => typeof each === "string");
        return secret === undefined ? [] : [[key, secret]];
      }),
    );
    this.sender = new CallbackSender({
      clock,
      transport,
      credentials,
      forgersCredentials: model.credentials(this.random),
    });
    const behaviour = model.open(this, { ...this.settings, ...credentials } as Record<string, string>);
    const { amount, currency } = behaviour.market;
    this.behaviour = { ...behaviour, market: { ...behaviour.market, amount: major(parseMoney(amount, currency)) } };
  }

  now(): number {
    return this.#setup.clock.now();
  }

  accepts(given: unknown, expected: string): boolean {
    return given === expected && !this.faults.revoked;
  }

  issueToken(): string {
    const { tokens } = this.#setup.model;
    if (!tokens) throw this.error("issues no tokens");
    for (const [token, expiresAt] of this.#tokens) {
      if (!tokens.cancelsLast && expiresAt > this.now()) break;
      this.#tokens.delete(token);
    }
    const token = this.random.text(28);
    this.#tokens.set(token, this.now() + tokens.lifetimeSeconds * 1000);
    return token;
  }

  hasToken(call: Call): boolean {
    return !this.faults.revoked && this.now() < (this.#tokens.get(bearer(call) ?? "") ?? -Infinity);
  }

  record(call: Call, terms: StartTerms, ids?: Partial<RequestIds>): PayRequest {
    call.started = this.newRequest(terms, ids);
    this.records.addRequest(call.started);
    return call.started;
  }

  pageUrl(request: PayRequest): string {
    return `${this.baseUrl}/_simulator/pay/${encodeURIComponent(request.providerRef)}`;
  }

  send(message: Message): void {
    const callback = new Callback(this.sender, message);
    if (this.#setup.handling === "held") this.sender.held.add(callback);
    if (this.#setup.handling === "delivered") callback.deliverAfter("1s");
  }

  /** Does not record the request. */
  newRequest(terms: StartTerms, ids?: Partial<RequestIds>, unsolicited = false): PayRequest {
    let names = this.behaviour.newIds(terms);
    while (names.transactionId && this.#idTaken(names.transactionId)) names = this.behaviour.newIds(terms);
    return { ...terms, ...names, ...ids, at: this.now(), unsolicited, charges: [] };
  }

  /** Does not record the charge. */
  newCharge(request: PayRequest, facts: Partial<Charge> & { paid: boolean; money: Money }): Charge {
    return {
      ...facts,
      id: facts.id ?? request.transactionId ?? this.newId(() => this.behaviour.transactionId?.(request)),
      request,
      at: this.now(),
      fee: facts.paid ? (this.behaviour.fee?.(facts.money) ?? null) : null,
      phone: request.phone ?? this.newPhone(),
      first: facts.first ?? request.charges.length === 0,
      refunds: [],
    };
  }

  /** Short ids, such as ten digits, do collide among a million payments. */
  newId(make: () => string | undefined): string {
    for (;;) {
      const id = make() ?? this.random.uuid();
      if (!this.#idTaken(id)) return id;
    }
  }

  /** Digits, with the country code. */
  newPhone(): string {
    return this.behaviour.market.phonePattern.replace(/#+/, ({ length }) => this.random.digits(length));
  }

  stepOf(messages: Message[], forged = false): Announcement {
    return new Announcement(messages.map((message) => new Callback(this.sender, message, forged)));
  }

  async dispatch<Step extends Announcement>(step: Step, handling = this.#setup.handling): Promise<Step> {
    if (handling !== "dropped") for (const callback of step.callbacks) this.sender.held.add(callback);
    if (handling === "delivered") await step.deliver();
    return step;
  }

  /** For a step that the real provider does not allow. */
  error(what: string): Error {
    return new Error(`The ${this.provider} simulator ${what}.`);
  }

  #idTaken(id: string): boolean {
    return (
      this.records.chargeById.has(id) ||
      this.records.refundById.has(id) ||
      this.records.named(id).some((request) => request.transactionId === id)
    );
  }
}
