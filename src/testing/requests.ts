import { type Money, parsePositiveMoney, sameMoney } from "../domain/money.ts";
import { Announcement, type Handling } from "./callbacks.ts";
import { type Ask, expiryOf, stateOf } from "./core/books.ts";
import type { SimulatorState } from "./core/simulator-state.ts";
import { major } from "./core/wire.ts";
import { makePayment, type SimulatedPayment } from "./payments.ts";

export interface PayOptions {
  /** Default: what was asked. */
  amount?: string | undefined;
  /** The receipt, where the provider makes it at the time of payment. */
  transactionId?: string | undefined;
  /** PayTech: the lower `amount` is a promotion, so only the callback shows it and the lookup keeps the full price. */
  promotion?: boolean | undefined;
  callbacks?: Handling | undefined;
}

export interface FailOptions {
  /** The customer said no. Otherwise the wallet or the bank did. */
  cancelled?: boolean | undefined;
  callbacks?: Handling | undefined;
}

export interface ForgeOptions {
  /** `right` plays someone who has seen the credentials, and invents the facts. Default `wrong`. */
  credentials?: "wrong" | "right";
  amount?: string | undefined;
}

/** A request to pay, as the customer meets it. */
export class SimulatedRequest {
  readonly providerRef: string;
  /** The attempt's code, or the reference that the shop chose. */
  readonly reference: string | null;
  /** A second handle, where the provider gives one: WebPay's `pay_token`, Sonatel's `qrId`. */
  readonly token: string | null;
  readonly amount: string;
  readonly currency: string;
  readonly phone: string | null;
  /** The simulator's payment page. Null for a prompt on the phone. */
  readonly redirectUrl: string | null;
  /** Infinity where the provider states no limit. */
  readonly expiresAt: number;
  readonly #simulation: SimulatorState;
  readonly #ask: Ask;

  constructor(simulation: SimulatorState, ask: Ask) {
    this.#simulation = simulation;
    this.#ask = ask;
    this.providerRef = ask.providerRef;
    this.reference = ask.reference;
    this.token = ask.token ?? null;
    this.amount = major(ask.money);
    this.currency = ask.money.currency;
    this.phone = ask.phone ?? null;
    this.redirectUrl = ask.hosted ? simulation.pageUrl(ask) : null;
    this.expiresAt = expiryOf(ask);
  }

  get status(): "open" | "paid" | "failed" | "expired" {
    return stateOf(this.#ask, this.#simulation.now());
  }

  /** Whether the provider would take a payment now. */
  get payable(): boolean {
    const { secondPayment, failureThenSuccess } = this.#simulation.behaviour.market.supports;
    const allowed = { open: true, paid: secondPayment, failed: failureThenSuccess, expired: false };
    return allowed[this.status] && this.#simulation.now() < this.expiresAt;
  }

  /** The customer pays. Call it again for a second payment. */
  async pay({ amount, transactionId, promotion, callbacks }: PayOptions = {}): Promise<SimulatedPayment> {
    const [simulation, ask] = [this.#simulation, this.#ask];
    const money = this.#money(amount);
    if (!this.payable) throw simulation.cannot(`takes no payment for a request that is ${this.status}`);
    if (!sameMoney(money, ask.money) && !simulation.behaviour.market.supports.otherAmount) {
      throw simulation.cannot("takes only the amount that was asked");
    }
    if (transactionId !== undefined) {
      if (ask.transactionId) throw simulation.cannot("fixes a payment's id when it is started");
      if (simulation.books.tryById.has(transactionId))
        throw simulation.cannot(`has already used the id ${transactionId}`);
    }
    return makePayment(
      simulation,
      simulation.newTry(ask, { paid: true, money, id: transactionId, promotion }),
      callbacks,
    );
  }

  /** The customer tries, and no money moves. */
  async fail({ cancelled = false, callbacks }: FailOptions = {}): Promise<Announcement> {
    const [simulation, ask] = [this.#simulation, this.#ask];
    if (!this.payable || this.status === "paid")
      throw simulation.cannot(`cannot fail a request that is ${this.status}`);
    const failure = simulation.newTry(ask, { paid: false, money: ask.money, cancelled });
    simulation.books.addTry(failure);
    return simulation.announce(
      new Announcement(simulation.callbacksOf(simulation.behaviour.tried(failure))),
      callbacks,
    );
  }

  /** Callbacks that say this was paid, though no money moved. They wait for `deliver`. */
  forge({ credentials = "wrong", amount }: ForgeOptions = {}): Announcement {
    const simulation = this.#simulation;
    const lie = simulation.newTry(this.#ask, { paid: true, money: this.#money(amount), first: true, invented: true });
    return new Announcement(simulation.callbacksOf(simulation.behaviour.tried(lie), credentials === "wrong"));
  }

  #money(amount: string | undefined): Money {
    return amount === undefined ? this.#ask.money : parsePositiveMoney(amount, this.currency);
  }
}
