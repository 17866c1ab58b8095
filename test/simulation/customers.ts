// The stories of one sale each. They tell the judge what really happened.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { SimulatedPayment, SimulatedRequest } from "../../src/testing/index.ts";
import type { Truth } from "./judge.ts";
import { operateOn } from "./operator.ts";
import { announce, announceForgery } from "./post.ts";
import type { Account, World } from "./world.ts";

/** Few enough that like payments meet at a till. */
const REGULARS = 12;
const STRANGER_ADDRESS = "203.0.113.9";

export class Sale {
  readonly world: World;
  readonly account: Account;
  readonly reference: string;
  readonly #isWallet: boolean;
  readonly #amount: string;
  readonly #phone: string | undefined;
  readonly #number: number;

  constructor(world: World, account: Account, number: number) {
    const { dice } = world;
    const regular =
      account.simulator.provider === "mpesa" && dice.chance(world.crowded ? 0.5 : 0.1) ? dice.below(REGULARS) : null;
    this.world = world;
    this.account = account;
    this.#number = number;
    this.#isWallet = dice.chance(0.15);
    this.reference = this.#isWallet ? `wallet-${account.name}-${regular ?? dice.below(40)}` : `order-${number}`;
    this.#amount = String(1000 + 100 * dice.below(regular === null ? 300 : 8));
    this.#phone = regular === null ? undefined : `+2547220000${10 + regular}`;
  }

  async run(): Promise<void> {
    const { dice } = this.world;
    const { start, unsolicited } = this.account.simulator.market.supports;
    if (unsolicited && (!start || dice.chance(0.35))) return this.#payUnasked();
    await this.#createOrder();
    return dice.chance(this.world.crowded ? 0.4 : 0.1) ? this.#startOwn() : this.#collect();
  }

  async #createOrder(): Promise<void> {
    const { world, reference } = this;
    const { dice, clock } = world;
    const expiresAt = !this.#isWallet && dice.chance(0.1) ? new Date(clock.now() + 3 * MINUTE).toISOString() : null;
    const { currency } = this.account.simulator.market;
    const terms = { reference, amount: this.#isWallet ? null : this.#amount, currency, expiresAt };
    const order = await world.tell(({ pay }) => pay.orders.create(terms));
    if (order instanceof PaidOnceError) throw order;
  }

  async #payUnasked(): Promise<void> {
    const { world, account, reference } = this;
    const { dice, clock } = world;
    const { unsolicited, secondPayment, listing } = account.simulator.market.supports;
    const typed = unsolicited === "typed" && dice.chance(0.3) ? reference.toUpperCase().replace("-", " ") : reference;
    const stray = dice.chance(0.04) || (this.#isWallet && !secondPayment);
    const given = unsolicited === "bare" ? undefined : stray ? `typo-${this.#number}` : typed;
    const early = dice.chance(0.1);
    if (!early) await this.#createOrder();
    const inParts = secondPayment && dice.chance(0.1);
    for (const amount of inParts ? ["500", String(Number(this.#amount) - 500)] : [this.#amount]) {
      const payment = await account.simulator.receive({ amount, reference: given, phone: this.#phone });
      const mustMatch = given === reference && !early && account.simulator.provider !== "wave";
      this.#paid(payment, { request: null, meantFor: stray ? null : reference, mustMatch }, listing);
    }
    if (!early) return;
    await clock.sleep(dice.below(15 * MINUTE));
    await this.#createOrder();
  }

  async #collect(): Promise<void> {
    const { world, account, reference } = this;
    const { simulator, name } = account;
    const phone = this.#phone && { phone: this.#phone };
    const terms = { account: name, amount: this.#amount, ...simulator.customer(), ...phone };
    const idempotencyKey = `sale-${this.#number}`;
    const attempt = await world.insist(({ pay }) => pay.attempts.create(reference, { ...terms, idempotencyKey }));
    if (attempt instanceof PaidOnceError) {
      if (attempt.code === "provider_refused" || attempt.code === "provider_unavailable") return;
      throw attempt;
    }
    const { providerRef } = attempt;
    if (world.restored && providerRef !== null) {
      const following = { account: name, amount: this.#amount, providerRef, phone: terms.phone, idempotencyKey };
      world.journal.push(({ pay }) => pay.attempts.create(reference, following));
    }
    const [request, second] = simulator.requests(attempt.id);
    if (second) world.judge.accuse("doubled", attempt.id, "The customer was asked twice.");
    if (request) world.judge.askedFor(reference, name, request.providerRef);
    // Nobody can pay on a page whose address was lost.
    const reachable = request && (request.redirectUrl === null || (attempt.redirectUrl ?? attempt.qrCode) !== null);
    if (reachable) await this.#answer(request, attempt.providerRef !== null);
  }

  /** The shop starts the payment itself, and tells of it before the customer pays, or after. */
  async #startOwn(): Promise<void> {
    const { world, account, reference } = this;
    const { dice, clock } = world;
    const { simulator, name } = account;
    const ownReference = this.#isWallet || dice.chance(0.5) ? `own${this.#number}` : reference;
    const phone = this.#phone ?? simulator.customer().phone;
    const request = simulator.startedByShop({ amount: this.#amount, reference: ownReference, phone });
    const terms = {
      account: name,
      amount: this.#amount,
      providerRef: request.providerRef,
      idempotencyKey: `sale-${this.#number}`,
      ...(simulator.provider === "orange-webpay" && { details: { payToken: request.token!, orderId: ownReference } }),
      ...(phone && dice.chance(0.5) && { phone }),
    };
    const follow = async (delayMs: number) => {
      if (delayMs > 0) await clock.sleep(delayMs);
      const attempt = await world.tell(({ pay }) => pay.attempts.create(reference, terms));
      if (attempt instanceof PaidOnceError) throw attempt;
    };
    await Promise.all([
      follow(dice.chance(0.7) ? 0 : dice.below(dice.pick([10 * MINUTE, 3 * HOUR]))),
      this.#answer(request, true, true),
    ]);
  }

  /** `askable` says that the engine has the id by which to ask about the request. */
  async #answer(request: SimulatedRequest, askable: boolean, followed = false): Promise<void> {
    const { world, account, reference } = this;
    const { dice, clock } = world;
    const { provider, market } = account.simulator;
    const { listing, hints, otherAmount } = market.supports;
    if (dice.chance(0.04)) announceForgery(world, request.forge());
    if (dice.chance(0.01) && (hints || provider === "mpesa"))
      announceForgery(world, request.forge({ credentials: "right" }), hints ? undefined : STRANGER_ADDRESS);
    if (dice.chance(0.01)) return;
    const cancelled = !this.#isWallet && dice.chance(0.01);
    if (cancelled) await world.tell(({ pay }) => pay.orders.cancel(reference));
    if (dice.chance(0.3)) await clock.sleep(dice.below(90 * SECOND));

    const fails = request.status === "open" && dice.chance(0.05);
    if (fails) announce(world, await request.fail({ cancelled: dice.chance(0.5) }), true);
    for (let first = request.status === "open"; request.payable; first = false) {
      const short = otherAmount && provider !== "paytech" && dice.chance(0.03);
      const payment = await request.pay(short ? { amount: "700" } : {});
      const tied = first && !short && askable;
      const mustMatch =
        tied && !cancelled && !world.restored && !(provider === "mpesa" && (followed || account.name === "till"));
      const asked = provider === "mpesa" && (!first || short) ? null : request.providerRef;
      this.#paid(payment, { request: asked, meantFor: reference, mustMatch }, listing || tied);
      if (!dice.chance(0.03)) return;
      if (dice.chance(0.5)) await clock.sleep(dice.below(5 * MINUTE));
    }
  }

  #paid(payment: SimulatedPayment, facts: Pick<Truth, "request" | "meantFor" | "mustMatch">, findable: boolean): void {
    const { world, account } = this;
    const truth = recordPayment(world, account, payment, facts, findable);
    if (world.dice.chance(0.05)) world.begin(this.#refund(payment, truth));
    else if (!world.restored && world.dice.chance(0.03)) world.begin(operateOn(this, payment, truth));
  }

  async #refund(payment: SimulatedPayment, truth: Truth): Promise<void> {
    const { world, account } = this;
    const { dice, clock } = world;
    const { refunds, disputes, listing } = account.simulator.market.supports;
    if (refunds === "none") return;
    for (const amount of refunds === "part" ? dice.pick([["200"], ["200", "200"], ["200", undefined]]) : [undefined]) {
      await clock.sleep(dice.below(dice.pick([MINUTE, 10 * MINUTE, truth.refunded > 0n ? MINUTE : 5 * HOUR])));
      const refund = await payment.refund({ amount, dispute: disputes && amount === undefined && dice.chance(0.3) });
      truth.refunded += refund.amountMinor;
      world.totals.refunds++;
      // M-Pesa lists no reversals.
      announce(world, refund, listing && account.simulator.provider !== "mpesa");
      // The operator who sent it may record it before the provider tells of it.
      const row = !world.restored && dice.chance(0.15) && world.judge.rowFor(truth);
      if (!row || row.transactionId !== payment.transactionId || refunds === "part") continue;
      world.totals.acts++;
      await world.insist(({ pay }) => pay.refunds.create(row.id, { amount: refund.amount, idempotencyKey: refund.id }));
    }
  }
}

export function recordPayment(
  world: World,
  account: Account,
  payment: SimulatedPayment,
  facts: Pick<Truth, "request" | "meantFor" | "mustMatch">,
  findable: boolean,
): Truth {
  const ids = [payment.transactionId, ...payment.otherIds];
  const truth = world.judge.paid({ account: account.name, ids, minor: payment.amountMinor, refunded: 0n, ...facts });
  world.totals.payments++;
  announce(world, payment, findable || account.hasStatements);
  return truth;
}
