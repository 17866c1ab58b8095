// A small shop's customers, and what goes wrong with their payments.
import { formatAmount, parseMoney } from "../../domain/money.ts";
import { DAY, HOUR, isoTime, SECOND } from "../../domain/time.ts";
import { Random } from "../../testing/core/random.ts";
import type { SimulatedPayment, SimulatedRequest } from "../../testing/index.ts";
import type { AccountName, Shop } from "./shop.ts";

/** Each happens to payment number `first`, and then at intervals of `every`. No payment gets two. */
const MISHAPS = {
  duplicated: { first: 3, every: 10 },
  lost: { first: 7, every: 25 },
  forged: { first: 11, every: 50 },
  short: { first: 14, every: 100 },
  mistyped: { first: 18, every: 200 },
};
type Mishap = keyof typeof MISHAPS | "unannounced";

/** An account's share of the customers is its share of this list. */
const SHARES: AccountName[] = ["nairobi", "nairobi", "nairobi", "nairobi", "lagos", "lagos", "dakar", "kampala"];
/** Prices are multiples of these. */
const PRICE_STEPS = { nairobi: 50, lagos: 500, dakar: 250, kampala: 1000 };
const OPENING_HOURS_UTC = { from: 6, count: 13 };

export interface Sale {
  reference: string;
  account: AccountName;
  amount: string;
  /** What the customer really paid for it, and what became of the callback. */
  payment?: SimulatedPayment;
  mishap?: Mishap | undefined;
}

export class Traffic {
  readonly sales: Sale[] = [];
  private readonly shop: Shop;
  private readonly random = new Random("demo");
  private payments = 0;

  constructor(shop: Shop) {
    this.shop = shop;
  }

  /** When customers come in the days before `end`, earliest first. */
  visits(count: number, days: number, end: number): number[] {
    const { from, count: hours } = OPENING_HOURS_UTC;
    return Array.from({ length: count }, () => {
      const today = end - (end % DAY) + from * HOUR + this.below(hours * 3600) * SECOND;
      return (today < end ? today : today - DAY) - this.below(days) * DAY;
    }).sort((earlier, later) => earlier - later);
  }

  /** One real payment. With `mayGoUnannounced`, it can be the one that only a statement reports. */
  async nextCustomer(mayGoUnannounced = false): Promise<Sale> {
    const number = ++this.payments;
    const mishap = (Object.keys(MISHAPS) as (keyof typeof MISHAPS)[]).find(
      (name) => number % MISHAPS[name].every === MISHAPS[name].first,
    );
    if (mayGoUnannounced && !mishap && !this.sales.some((sale) => sale.mishap === "unannounced"))
      return this.unannounced();
    if (mishap === "forged") {
      const unpaid = await this.order(this.anyAccount(), mishap);
      await (await this.request(unpaid)).forge().deliver();
    }
    // Only at a paybill does the customer type the amount and the reference.
    const typed = mishap === "short" || mishap === "mistyped";
    const sale = await this.order(typed ? "nairobi" : this.anyAccount(), mishap === "forged" ? undefined : mishap);
    const callbacks = mishap === "lost" ? "dropped" : "delivered";
    if (typed || (sale.account === "nairobi" && this.below(4) === 0)) {
      const { minor, currency } = parseMoney(sale.amount, "KES");
      sale.payment = await this.shop.simulators.nairobi.receive({
        amount: formatAmount(mishap === "short" ? (minor * 4n) / 5n : minor, currency),
        reference: mishap === "mistyped" ? `order ${sale.reference}` : sale.reference,
        callbacks,
      });
    } else sale.payment = await (await this.request(sale)).pay({ callbacks });
    if (mishap === "duplicated") sale.payment.deliverAfter((1 + this.below(20)) * SECOND);
    return sale;
  }

  /** The shop's till asks for the money itself, and the callback is lost: there is no attempt to look up. */
  private async unannounced(): Promise<Sale> {
    const sale = await this.order("kampala", "unannounced");
    const request = this.shop.simulators.kampala.startedByShop({ amount: sale.amount, reference: sale.reference });
    sale.payment = await request.pay({ callbacks: "dropped" });
    return sale;
  }

  private async order(account: AccountName, mishap: Mishap | undefined): Promise<Sale> {
    const { pay, naive, simulators, clock } = this.shop;
    const { reference, amount } = await pay.orders.create({
      reference: String(1001 + this.sales.length),
      amount: String(PRICE_STEPS[account] * (4 + this.below(60))),
      currency: simulators[account].market.currency,
      expiresAt: isoTime(clock.now() + DAY),
    });
    naive.noteOrder(reference);
    const sale = { reference, account, amount: amount as string, mishap };
    this.sales.push(sale);
    return sale;
  }

  private async request({ reference, account }: Sale): Promise<SimulatedRequest> {
    const { pay, naive, simulators } = this.shop;
    const simulator = simulators[account];
    const attempt = await pay.attempts.create(reference, {
      account,
      idempotencyKey: "checkout",
      ...simulator.customer(),
    });
    naive.noteAttempt(attempt);
    return simulator.request(attempt.providerRef ?? attempt.id);
  }

  private anyAccount(): AccountName {
    return SHARES[this.below(SHARES.length)] as AccountName;
  }

  private below(limit: number): number {
    return parseInt(this.random.hex(8), 16) % limit;
  }
}
