import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import { ADMIN_KEY, PARTNER_SECRET } from "../support/shop.ts";
import { until } from "./until.ts";

const CUSTOMERS = 12;
const ANSWER_LIMIT_MS = 1500;
export const PRICE = 1000;

export interface TruePayment {
  /** A person booked it, and the provider never reports it. */
  byHand?: boolean;
  reference: string;
  amount: number;
  acknowledged: boolean;
}

/** Customers who pay for orders in two parts, through a provider that repeats itself, and a forger. It knows the truth. */
export class Traffic {
  /** By transaction id. */
  readonly payments = new Map<string, TruePayment>();
  readonly counts = { acknowledged: 0, callbacks: 0, forgeries: 0, unanswered: 0, unavailable: 0 };
  /** Answers that no fault excuses. */
  readonly wrongAnswers: string[] = [];
  readonly #agent = new Agent();
  readonly #urls: () => string[];
  readonly #customers: Promise<void>[];
  #orders = 0;
  #stopped = false;

  constructor(urls: () => string[], pauseMs: number) {
    this.#urls = urls;
    this.#customers = Array.from({ length: CUSTOMERS }, async () => {
      for (; !this.#stopped; await sleep(pauseMs)) await this.#buy(++this.#orders);
    });
  }

  /** Notes a payment that was made some other way. */
  record(transactionId: string, payment: TruePayment) {
    this.payments.set(transactionId, payment);
    if (payment.acknowledged) this.counts.acknowledged++;
  }

  /** Resolves once this node has acknowledged a payment. */
  async takenBy(url: string) {
    const number = ++this.#orders;
    await this.#order(number);
    this.record(`T${number}`, { reference: `R${number}`, amount: PRICE, acknowledged: false });
    await until(`${url} took a callback`, () => this.#report(`T${number}`, url));
  }

  async [Symbol.asyncDispose]() {
    this.#stopped = true;
    await Promise.all(this.#customers);
    await this.#agent.destroy();
  }

  async #buy(number: number) {
    if (!(await this.#order(number))) return;
    const reference = `R${number}`;
    const first = 1 + (number % (PRICE - 1));
    const parts = [first, PRICE - first].map(async (amount, part) => {
      const id = `T${number}-${part}`;
      this.record(id, { reference, amount, acknowledged: false });
      // One in three is sent once and never again, as M-Pesa would, so that no resend can hide a loss.
      if ((number + part) % 3 === 0) return this.#report(id);
      await Promise.all([this.#report(id), this.#report(id)]);
      while (!this.payments.get(id)?.acknowledged && !this.#stopped) await this.#report(id);
    });
    if (number % 4 === 0) {
      this.counts.forgeries++;
      await this.#callback({ transactionId: `FORGED${number}`, reference, amount: PRICE }, "a guess", [401]);
    }
    await Promise.all(parts);
  }

  async #order(number: number) {
    const body = JSON.stringify({ reference: `R${number}`, amount: String(PRICE), currency: "XOF" });
    while (!this.#stopped) {
      if (await this.#post("/v1/orders", body, { authorization: `Bearer ${ADMIN_KEY}` }, [200, 201])) return true;
    }
    return false;
  }

  async #report(transactionId: string, url?: string) {
    const payment = this.payments.get(transactionId) as TruePayment;
    const { reference, amount } = payment;
    this.counts.callbacks++;
    const acknowledged = await this.#callback({ transactionId, reference, amount }, PARTNER_SECRET, [200], url);
    if (acknowledged && !this.payments.get(transactionId)?.acknowledged)
      this.record(transactionId, { ...payment, acknowledged });
    return acknowledged;
  }

  #callback(fields: object, secret: string, expected: number[], url?: string) {
    const body = JSON.stringify({ ...fields, currency: "XOF", status: "success" });
    const headers = { "x-signature": createHmac("sha256", secret).update(body).digest("hex") };
    return this.#post("/hooks/partner", body, headers, expected, url);
  }

  async #post(path: string, body: string, headers: Record<string, string>, expected: number[], url?: string) {
    const urls = this.#urls();
    const options = { method: "POST", body, headers, dispatcher: this.#agent } as const;
    // A chosen node is given all the time that it needs.
    const signal = AbortSignal.timeout(url ? 60_000 : ANSWER_LIMIT_MS);
    try {
      const answer = await request((url ?? urls[Math.floor(Math.random() * urls.length)]) + path, {
        ...options,
        signal,
      });
      const text = await answer.body.text();
      if (expected.includes(answer.statusCode)) return true;
      if (answer.statusCode === 503 && answer.headers["retry-after"]) this.counts.unavailable++;
      else this.wrongAnswers.push(`${path} answered ${answer.statusCode}: ${text}`);
    } catch {
      this.counts.unanswered++;
    }
    await sleep(50);
    return false;
  }
}
