import { type Money, parsePositiveMoney, sameMoney } from "../domain/money.ts";
import type { Announcement, Handling } from "./callbacks.ts";
import { type PayRequest, expiryOf, stateOf } from "./core/records.ts";
import type { SimulatorState } from "./core/simulator-state.ts";
import { major } from "./core/wire.ts";
import { recordPayment, type SimulatedPayment } from "./payments.ts";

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

/** A request to pay, on which a test acts as the customer. */
export class SimulatedRequest {
  readonly providerRef: string;
  /** The attempt's code, or the reference that the shop chose. */
  readonly reference: string | null;
  /** A second id, where the provider gives one: WebPay's `pay_token`, Sonatel's `qrId`. */
  readonly token: string | null;
  readonly amount: string;
  readonly currency: string;
  readonly phone: string | null;
  /** The simulator's payment page. Null for a prompt on the phone. */
  readonly redirectUrl: string | null;
  /** Infinity where the provider states no limit. */
  readonly expiresAt: number;
  readonly #state: SimulatorState;
  readonly #request: PayRequest;

  constructor(state: SimulatorState, request: PayRequest) {
    this.#state = state;
    this.#request = request;
    this.providerRef = request.providerRef;
    this.reference = request.reference;
    this.token = request.token ?? null;
    this.amount = major(request.money);
    this.currency = request.money.currency;
    this.phone = request.phone ?? null;
    this.redirectUrl = request.hosted ? state.pageUrl(request) : null;
    this.expiresAt = expiryOf(request);
  }

  get status(): "open" | "paid" | "failed" | "expired" {
    return stateOf(this.#request, this.#state.now());
  }

  /** Whether the provider would take a payment now. */
  get payable(): boolean {
    const { secondPayment, failureThenSuccess } = this.#state.behaviour.market.supports;
    const allowed = { open: true, paid: secondPayment, failed: failureThenSuccess, expired: false };
    return allowed[this.status] && this.#state.now() < this.expiresAt;
  }

  /** The customer pays. Call it again for a second payment. */
  async pay({ amount, transactionId, promotion, callbacks }: PayOptions = {}): Promise<SimulatedPayment> {
    const [state, request] = [this.#state, this.#request];
    const money = this.#money(amount);
    if (!this.payable) throw state.error(`takes no payment for a request that is ${this.status}`);
    if (!sameMoney(money, request.money) && !state.behaviour.market.supports.otherAmount) {
      throw state.error("takes only the amount that was asked");
    }
    if (transactionId !== undefined) {
      if (request.transactionId) throw state.error("fixes a payment's id when it is started");
      if (state.records.chargeById.has(transactionId)) throw state.error(`has already used the id ${transactionId}`);
    }
    return recordPayment(
      state,
      state.newCharge(request, { paid: true, money, id: transactionId, promotion }),
      callbacks,
    );
  }

  /** The customer tries, and no money moves. */
  async fail({ cancelled = false, callbacks }: FailOptions = {}): Promise<Announcement> {
    const [state, request] = [this.#state, this.#request];
    if (!this.payable || this.status === "paid") throw state.error(`cannot fail a request that is ${this.status}`);
    const failure = state.newCharge(request, { paid: false, money: request.money, cancelled });
    state.records.addCharge(failure);
    return state.dispatch(state.stepOf(state.behaviour.onCharge(failure)), callbacks);
  }

  /** Callbacks that say this was paid, though no money moved. They wait for `deliver`. */
  forge({ credentials = "wrong", amount }: ForgeOptions = {}): Announcement {
    const state = this.#state;
    const forged = state.newCharge(this.#request, {
      paid: true,
      money: this.#money(amount),
      first: true,
      forgedOnly: true,
    });
    return state.stepOf(state.behaviour.onCharge(forged), credentials === "wrong");
  }

  #money(amount: string | undefined): Money {
    return amount === undefined ? this.#request.money : parsePositiveMoney(amount, this.currency);
  }
}
