// The stories of one sale each. They tell the judge what really happened.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { SimulatedPayment, SimulatedRefund, SimulatedRequest } from "../../src/testing/index.ts";
import { recordRefund } from "./entries.ts";
import { operateOn } from "./operator.ts";
import { announce, announceForgery } from "./post.ts";
import type { RealPayment } from "./truth.ts";
import { ONE_PRICE_TILL, type Account, type World } from "./world.ts";

/** Few enough that like payments meet at a till. */
const REGULARS = 12;
const STRANGER_ADDRESS = "203.0.113.9";
const ONE_PRICE = "1000";
const SHORT_AMOUNT = "700";

type Ties = Pick<RealPayment, "request" | "order" | "mustMatch">;

export class Sale {
  readonly world: World;
  readonly account: Account;
  readonly reference: string;
  /** Set once the engine has answered the shop's request for an attempt. */
  attemptId: string | null = null;
  readonly #isWallet: boolean;
  readonly #amount: string;
  readonly #phone: string | undefined;
  readonly #number: number;

  constructor(world: World, account: Account, number: number) {
    const { dice } = world;
    const onePrice = account.name === ONE_PRICE_TILL;
    const isRegular = account.simulator.provider === "mpesa" && dice.chance(world.crowded || onePrice ? 0.5 : 0.1);
    const regular = isRegular ? dice.below(REGULARS) : null;
    this.world = world;
    this.account = account;
    this.#number = number;
    this.#isWallet = dice.chance(0.15);
    this.reference = this.#isWallet ? `wallet-${account.name}-${regular ?? dice.below(40)}` : `order-${number}`;
    this.#amount = onePrice ? ONE_PRICE : String(1000 + 100 * dice.below(regular === null ? 300 : 8));
    this.#phone = regular === null ? undefined : `+2547220000${10 + regular}`;
  }

  async run(): Promise<void> {
    const { dice } = this.world;
    const { start, unsolicited } = this.account.simulator.market.supports;
    if (unsolicited && (!start || dice.chance(0.35))) return this.#payUnasked();
    if (dice.chance(this.world.crowded ? 0.4 : 0.1)) return this.#startOwn();
    await this.#createOrder();
    return this.#collect();
  }

  async #createOrder(amount = this.#amount): Promise<void> {
    const { world, reference } = this;
    const { dice, clock } = world;
    const expiresAt = !this.#isWallet && dice.chance(0.1) ? new Date(clock.now() + 3 * MINUTE).toISOString() : null;
    const { currency } = this.account.simulator.market;
    const terms = { reference, amount: this.#isWallet ? null : amount, currency, expiresAt };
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
      // An order that is made again after a restore takes a typed reference only with its whole amount.
      const comesFirst = early || (world.restored && inParts && unsolicited === "typed");
      const mustMatch = given === reference && !comesFirst && account.simulator.provider !== "wave";
      this.#paid(
        payment,
        { request: null, order: given === undefined || stray ? null : reference, mustMatch },
        listing,
      );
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
    this.attemptId = attempt.id;
    const [request, second] = simulator.requests(attempt.id);
    if (world.restored && request && attempt.providerRef !== null) {
      const following = { ...this.#following(request), amount: this.#amount, phone: terms.phone };
      world.journal.push(({ pay }) => pay.attempts.create(reference, following));
    }
    if (second) world.oracle.accuse("doubled", attempt.id, "The customer was asked twice.");
    // Nobody can pay on a page whose address was lost.
    const reachable = request && (request.redirectUrl === null || (attempt.redirectUrl ?? attempt.qrCode) !== null);
    if (reachable) await this.#answer(request, attempt.providerRef !== null);
  }

  /** The shop starts the payment itself, and tells of it before the customer pays, or after. */
  async #startOwn(): Promise<void> {
    const { world, account, reference } = this;
    const { dice, clock } = world;
    const { simulator } = account;
    // M-Pesa takes whole shillings, so the shop rounds its push up, but follows it with the order's amount.
    const rounded = simulator.provider === "mpesa" && !this.#isWallet && dice.chance(0.05);
    const amount = rounded ? `${Number(this.#amount) - 1}.50` : this.#amount;
    await this.#createOrder(amount);
    const ownReference = this.#isWallet || dice.chance(0.5) ? `own${this.#number}` : reference;
    const phone = this.#phone ?? simulator.customer().phone;
    const request = simulator.startedByShop({ amount: this.#amount, reference: ownReference, phone });
    const terms = {
      ...this.#following(request),
      ...(phone && dice.chance(0.5) && { phone }),
    };
    const follow = async (delayMs: number) => {
      if (delayMs > 0) await clock.sleep(delayMs);
      const tell = (asked: string) =>
        world.tell(({ pay }) => pay.attempts.create(reference, { ...terms, amount: asked }));
      let attempt = await tell(amount);
      // A request that is booked already can be followed only with the amount that was paid.
      if (attempt instanceof PaidOnceError && attempt.code === "payment_differs") attempt = await tell(SHORT_AMOUNT);
      if (attempt instanceof PaidOnceError) world.oracle.accuse("books", reference, { refused: attempt.code, terms });
      else this.attemptId = attempt.id;
    };
    await Promise.all([
      follow(dice.chance(0.7) ? 0 : dice.below(dice.pick([10 * MINUTE, 3 * HOUR]))),
      this.#answer(request, true),
    ]);
  }

  #following({ providerRef, token, reference }: SimulatedRequest) {
    const { name, simulator } = this.account;
    const details = simulator.provider === "orange-webpay" && { details: { payToken: token!, orderId: reference! } };
    return { account: name, providerRef, idempotencyKey: `sale-${this.#number}`, ...details };
  }

  /** `askable` says that the engine has the id by which to ask about the request. */
  async #answer(request: SimulatedRequest, askable: boolean): Promise<void> {
    const { world, account, reference } = this;
    const { dice, clock } = world;
    const { provider, market } = account.simulator;
    const { listing, hints, otherAmount } = market.supports;
    if (dice.chance(0.04)) announceForgery(world, request.forge());
    if (dice.chance(0.01) && (hints || provider === "mpesa"))
      announceForgery(world, request.forge({ credentials: "right" }), hints ? undefined : STRANGER_ADDRESS);
    if (dice.chance(0.01)) return;
    if (!this.#isWallet && dice.chance(0.01)) await world.tell(({ pay }) => pay.orders.cancel(reference));
    if (dice.chance(0.3)) await clock.sleep(dice.below(90 * SECOND));

    const fails = request.status === "open" && dice.chance(0.05);
    if (fails) announce(world, account, await request.fail({ cancelled: dice.chance(0.5) }), true);
    for (let first = request.status === "open"; request.payable; first = false) {
      const short = otherAmount && provider !== "paytech" && dice.chance(0.03);
      const payment = await request.pay(short ? { amount: SHORT_AMOUNT } : {});
      const tied = first && !short && askable;
      const asked = provider === "mpesa" && (!first || short) ? null : request.providerRef;
      this.#paid(payment, { request: asked, order: reference, mustMatch: tied }, listing || tied);
      if (!dice.chance(0.03)) return;
      if (dice.chance(0.5)) await clock.sleep(dice.below(5 * MINUTE));
    }
  }

  #paid(payment: SimulatedPayment, ties: Ties, findable: boolean): void {
    const { world, account } = this;
    const real = recordPayment(world, account, payment, ties, findable);
    if (world.dice.chance(0.05)) world.begin(this.#refund(payment, real));
    else if (!world.restored && world.dice.chance(0.06)) world.begin(operateOn(this, payment, real));
  }

  async #refund(payment: SimulatedPayment, real: RealPayment): Promise<void> {
    const { world, account } = this;
    const { dice, clock } = world;
    const { refunds, disputes, listing } = account.simulator.market.supports;
    if (refunds === "none") return;
    const made: SimulatedRefund[] = [];
    for (const amount of refunds === "part" ? dice.pick([["200"], ["200", "200"], ["200", undefined]]) : [undefined]) {
      await clock.sleep(dice.below(dice.pick([MINUTE, 10 * MINUTE, real.refunded > 0n ? MINUTE : 5 * HOUR])));
      const refund = await payment.refund({ amount, dispute: disputes && amount === undefined && dice.chance(0.3) });
      real.refunded += refund.amountMinor;
      made.push(refund);
      world.totals.refunds++;
      // M-Pesa lists no reversals.
      announce(world, account, refund, listing && account.simulator.provider !== "mpesa");
      if (!world.restored && dice.chance(0.25)) world.begin(recordRefund(this, payment, real, made));
    }
  }
}

export function recordPayment(
  world: World,
  account: Account,
  payment: SimulatedPayment,
  ties: Ties,
  findable: boolean,
): RealPayment {
  const { oracle } = world;
  const real = oracle.truth.paid({
    account: account.name,
    ids: [payment.transactionId, ...payment.otherIds],
    minor: payment.amountMinor,
    feeMinor: payment.fee === null ? null : BigInt(payment.fee.replace(".", "")),
    refunded: 0n,
    ...ties,
  });
  world.totals.payments++;
  const onAcknowledged = account.simulator.market.supports.hints ? undefined : () => oracle.acknowledged(real);
  announce(world, account, payment, findable || account.hasStatements, onAcknowledged);
  return real;
}
