import type { Money } from "../../domain/money.ts";
import { Timeline } from "./timeline.ts";

/** What the shop sends in the call that starts a payment. */
export interface StartTerms {
  money: Money;
  reference: string | null;
  phone?: string | undefined;
  email?: string | undefined;
  callbackUrl?: string | undefined;
  returnUrl?: string | undefined;
  cancelUrl?: string | undefined;
  /** The customer pays on a page, and not at a prompt on the phone. */
  hosted?: boolean;
  /** Other fields that the provider sends back later. */
  echo?: Record<string, unknown>;
}

/** The ids and lifetime that the provider gives a request. */
export interface RequestIds {
  providerRef: string;
  /** A second id, such as WebPay's `pay_token`. */
  token?: string;
  /** Set where the payment's id is known from the start. */
  transactionId?: string;
  lifetimeMs?: number;
}

/** A request to pay. Money that nobody asked for has one too, which is `unsolicited`. */
export interface PayRequest extends StartTerms, RequestIds {
  readonly at: number;
  readonly unsolicited: boolean;
  readonly charges: Charge[];
}

/** One attempt by the customer to pay: a payment if `paid`, else a failure. */
export interface Charge {
  readonly id: string;
  readonly request: PayRequest;
  readonly at: number;
  readonly paid: boolean;
  readonly money: Money;
  readonly fee: Money | null;
  readonly phone: string;
  readonly first: boolean;
  readonly cancelled?: boolean;
  readonly promotion?: boolean | undefined;
  /** Only a forged callback claims this charge. */
  readonly forgedOnly?: boolean;
  readonly refunds: Refund[];
}

export interface Refund {
  readonly id: string;
  readonly payment: Charge;
  readonly at: number;
  readonly money: Money;
  readonly dispute: boolean;
}

/** The simulated provider's own record of requests, payments and refunds. */
export class Records {
  readonly requests = new Timeline<PayRequest>();
  readonly charges = new Timeline<Charge>();
  readonly payments = new Timeline<Charge>();
  readonly refunds = new Timeline<Refund>();
  /** Payments and refunds together. */
  readonly movements = new Timeline<Charge | Refund>();
  readonly chargeById = new Map<string, Charge>();
  readonly refundById = new Map<string, Refund>();
  readonly #requestsByName = new Map<string, PayRequest[]>();

  /** The requests that have this reference, provider reference, token or id, oldest first. */
  named(name: string): readonly PayRequest[] {
    return this.#requestsByName.get(name) ?? [];
  }

  request(providerRef: string | null | undefined): PayRequest | undefined {
    return this.named(providerRef ?? "").findLast((request) => request.providerRef === providerRef);
  }

  addRequest(request: PayRequest): void {
    this.requests.add(request);
    for (const name of new Set([request.providerRef, request.reference, request.token, request.transactionId])) {
      if (!name) continue;
      const others = this.#requestsByName.get(name);
      if (others) others.push(request);
      else this.#requestsByName.set(name, [request]);
    }
  }

  addCharge(charge: Charge): void {
    charge.request.charges.push(charge);
    this.charges.add(charge);
    this.chargeById.set(charge.id, charge);
    if (!charge.paid) return;
    this.payments.add(charge);
    this.movements.add(charge);
  }

  addRefund(refund: Refund): void {
    refund.payment.refunds.push(refund);
    this.refunds.add(refund);
    this.movements.add(refund);
    this.refundById.set(refund.id, refund);
  }
}

/** How a request stood at a time: its payment, or else its latest failure. */
export function outcomeOf(request: PayRequest, asOf: number): Charge | undefined {
  const known = request.charges.filter((charge) => charge.at <= asOf);
  return known.find((charge) => charge.paid) ?? known.at(-1);
}

export function expiryOf(request: PayRequest): number {
  return request.at + (request.lifetimeMs ?? Infinity);
}

export function stateOf(request: PayRequest, asOf: number): "paid" | "expired" | "failed" | "open" {
  const outcome = outcomeOf(request, asOf);
  if (outcome?.paid) return "paid";
  if (asOf >= expiryOf(request)) return "expired";
  return outcome ? "failed" : "open";
}

export function refundedOf(payment: Charge, asOf = Infinity): bigint {
  return payment.refunds.reduce((sum, refund) => (refund.at <= asOf ? sum + refund.money.minor : sum), 0n);
}
