import type { Money } from "../../domain/money.ts";
import { Timeline } from "./timeline.ts";

/** What a start call says. */
export interface Asking {
  money: Money;
  reference: string | null;
  phone?: string | undefined;
  email?: string | undefined;
  callbackUrl?: string | undefined;
  returnUrl?: string | undefined;
  cancelUrl?: string | undefined;
  /** The customer pays on a page, and not at a prompt on the phone. */
  hosted?: boolean;
  /** Whatever else the provider must echo later. */
  echo?: Record<string, unknown>;
}

/** What the provider adds to it. */
export interface Naming {
  providerRef: string;
  /** A second handle, such as WebPay's `pay_token`. */
  token?: string;
  /** Set where the payment's id is known from the start. */
  transactionId?: string;
  lifetimeMs?: number;
}

/** A request to pay. Money that nobody asked for has one too, which is `unsolicited`. */
export interface Ask extends Asking, Naming {
  readonly at: number;
  readonly unsolicited: boolean;
  readonly tries: Try[];
}

/** One go by the customer: a payment if `paid`, else a failure. */
export interface Try {
  readonly id: string;
  readonly ask: Ask;
  readonly at: number;
  readonly paid: boolean;
  readonly money: Money;
  readonly fee: Money | null;
  readonly phone: string;
  readonly first: boolean;
  readonly cancelled?: boolean;
  readonly promotion?: boolean | undefined;
  /** It exists only in a forged callback. */
  readonly invented?: boolean;
  readonly refunds: Refund[];
}

export interface Refund {
  readonly id: string;
  readonly payment: Try;
  readonly at: number;
  readonly money: Money;
  readonly dispute: boolean;
}

/** All that happened at the provider. */
export class Books {
  readonly asks = new Timeline<Ask>();
  readonly tries = new Timeline<Try>();
  readonly payments = new Timeline<Try>();
  readonly refunds = new Timeline<Refund>();
  /** Payments and refunds together. */
  readonly movements = new Timeline<Try | Refund>();
  readonly tryById = new Map<string, Try>();
  readonly refundById = new Map<string, Refund>();
  readonly #asksByName = new Map<string, Ask[]>();

  /** The requests that have this reference, provider reference, token or id, oldest first. */
  named(name: string): readonly Ask[] {
    return this.#asksByName.get(name) ?? [];
  }

  ask(providerRef: string | null | undefined): Ask | undefined {
    return this.named(providerRef ?? "").findLast((ask) => ask.providerRef === providerRef);
  }

  addAsk(ask: Ask): void {
    this.asks.add(ask);
    for (const name of new Set([ask.providerRef, ask.reference, ask.token, ask.transactionId])) {
      if (!name) continue;
      const others = this.#asksByName.get(name);
      if (others) others.push(ask);
      else this.#asksByName.set(name, [ask]);
    }
  }

  addTry(tried: Try): void {
    tried.ask.tries.push(tried);
    this.tries.add(tried);
    this.tryById.set(tried.id, tried);
    if (!tried.paid) return;
    this.payments.add(tried);
    this.movements.add(tried);
  }

  addRefund(refund: Refund): void {
    refund.payment.refunds.push(refund);
    this.refunds.add(refund);
    this.movements.add(refund);
    this.refundById.set(refund.id, refund);
  }
}

/** How a request stood at a time: its payment, or else its latest failure. */
export function outcomeOf(ask: Ask, asOf: number): Try | undefined {
  const known = ask.tries.filter((tried) => tried.at <= asOf);
  return known.find((tried) => tried.paid) ?? known.at(-1);
}

export function expiryOf(ask: Ask): number {
  return ask.at + (ask.lifetimeMs ?? Infinity);
}

export function stateOf(ask: Ask, asOf: number): "paid" | "expired" | "failed" | "open" {
  const outcome = outcomeOf(ask, asOf);
  if (outcome?.paid) return "paid";
  if (asOf >= expiryOf(ask)) return "expired";
  return outcome ? "failed" : "open";
}

export function refundedOf(payment: Try, asOf = Infinity): bigint {
  return payment.refunds.reduce((sum, refund) => (refund.at <= asOf ? sum + refund.money.minor : sum), 0n);
}
