import { type Money, parseMoney } from "../../domain/money.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Transport } from "../../runtime/transport.ts";
import { type Announcement, Callback, type Handling } from "../callbacks.ts";
import { type Ask, type Asking, Books, type Naming, type Try } from "./books.ts";
import { Random } from "./random.ts";
import { FaultBoard } from "./faults.ts";
import { bearer, type Call } from "./http.ts";
import { CallbackSender } from "./callback-sender.ts";
import type { Behaviour, Message, Rail, World } from "./rail.ts";
import { major } from "./wire.ts";

interface Setup {
  provider: string;
  rail: Rail;
  clock: Clock;
  seed: number | string;
  settings: Record<string, unknown>;
  transport: Pick<Transport, "send"> | undefined;
  handling: Handling;
}

/** The state of one simulated provider, shared by its API and by the handles that a test holds. */
export class SimulatorState implements World {
  readonly provider: string;
  readonly books = new Books();
  readonly faults = new FaultBoard();
  readonly random: Random;
  readonly settings: Record<string, unknown>;
  readonly office: CallbackSender;
  readonly behaviour: Behaviour;
  /** Without a socket, a port that nothing can listen on: a stray real call fails at once. */
  baseUrl = "http://127.0.0.1:0";
  readonly #setup: Setup;
  /** When each token expires, oldest first. */
  readonly #tokens = new Map<string, number>();

  constructor(setup: Setup) {
    const { provider, rail, clock, seed, settings, transport } = setup;
    this.#setup = setup;
    this.provider = provider;
    this.random = new Random(`${provider} ${seed}`);
    const made = rail.credentials(this.random);
    this.settings = { ...made, ...rail.settings?.(this.random), ...settings };
    // Of a secret that is being rotated, the provider knows the first.
    const credentials = Object.fromEntries(
      ["urlSecret", ...Object.keys(made)].flatMap((key) => {
        const secret = [settings[key], made[key]].flat().find((each) => typeof each === "string");
        return secret === undefined ? [] : [[key, secret]];
      }),
    );
    this.office = new CallbackSender({
      clock,
      transport,
      credentials,
      forgersCredentials: rail.credentials(this.random),
    });
    const behaviour = rail.open(this, { ...this.settings, ...credentials } as Record<string, string>);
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
    const { tokens } = this.#setup.rail;
    if (!tokens) throw this.cannot("issues no tokens");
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

  accept(call: Call, asking: Asking, naming?: Partial<Naming>): Ask {
    call.started = this.newAsk(asking, naming);
    this.books.addAsk(call.started);
    return call.started;
  }

  pageUrl(ask: Ask): string {
    return `${this.baseUrl}/_simulator/pay/${encodeURIComponent(ask.providerRef)}`;
  }

  send(message: Message): void {
    const callback = new Callback(this.office, message);
    if (this.#setup.handling === "held") this.office.held.add(callback);
    if (this.#setup.handling === "delivered") callback.deliverAfter("1s");
  }

  /** Makes a request, and does not record it. */
  newAsk(asking: Asking, naming?: Partial<Naming>, unsolicited = false): Ask {
    let names = this.behaviour.name(asking);
    while (names.transactionId && this.#idTaken(names.transactionId)) names = this.behaviour.name(asking);
    return { ...asking, ...names, ...naming, at: this.now(), unsolicited, tries: [] };
  }

  /** Makes a try, and does not record it. */
  newTry(ask: Ask, facts: Partial<Try> & { paid: boolean; money: Money }): Try {
    return {
      ...facts,
      id: facts.id ?? ask.transactionId ?? this.newId(() => this.behaviour.transactionId?.(ask)),
      ask,
      at: this.now(),
      fee: facts.paid ? (this.behaviour.fee?.(facts.money) ?? null) : null,
      phone: ask.phone ?? this.newPhone(),
      first: facts.first ?? ask.tries.length === 0,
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

  callbacksOf(messages: Message[], forged = false): Callback[] {
    return messages.map((message) => new Callback(this.office, message, forged));
  }

  async announce<Told extends Announcement>(told: Told, handling = this.#setup.handling): Promise<Told> {
    if (handling !== "dropped") for (const callback of told.callbacks) this.office.held.add(callback);
    if (handling === "delivered") await told.deliver();
    return told;
  }

  /** For a scenario that the real provider does not allow. */
  cannot(what: string): Error {
    return new Error(`The ${this.provider} simulator ${what}.`);
  }

  #idTaken(id: string): boolean {
    return (
      this.books.tryById.has(id) ||
      this.books.refundById.has(id) ||
      this.books.named(id).some((ask) => ask.transactionId === id)
    );
  }
}
