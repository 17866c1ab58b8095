import { createHash } from "node:crypto";
import { expect } from "vitest";
import { parseMoney } from "../../src/domain/money.ts";
import type { Shop } from "../support/shop.ts";

/** One account of a shop, as a test uses it. The shop's account and its simulator share the name. */
export class TestAccount {
  readonly shop: Shop;
  readonly account: string;
  #orders = 0;

  constructor(shop: Shop, account = "main") {
    this.shop = shop;
    this.account = account;
  }

  get provider() {
    return this.shop.simulators[this.account];
  }

  async order(amount: string | null = this.provider.market.amount) {
    const reference = `${this.account}-${++this.#orders}`;
    await this.shop.order(reference, amount, { currency: this.provider.market.currency });
    return reference;
  }

  terms(more: Record<string, unknown> = {}) {
    return { account: this.account, idempotencyKey: "first", ...this.provider.customer(), ...more };
  }

  /** Starts an attempt, and gives the request as the customer meets it. Where we cannot start one, the shop does. */
  async start(reference: string, more: Record<string, unknown> = {}) {
    const { provider } = this;
    if (!provider.market.supports.start) return provider.startedByShop({ reference, ...more });
    await this.shop.pay.attempts.create(reference, this.terms(more));
    return provider.request();
  }

  /** A new order, with an attempt. */
  async sale(more: Record<string, unknown> = {}) {
    const reference = await this.order();
    return { reference, request: await this.start(reference, more) };
  }

  /** The order, once all that is due has been done. */
  async look(reference: string) {
    await this.shop.clock.advance(0);
    return this.shop.pay.orders.get(reference);
  }

  async paidEvents(reference: string) {
    const events = await this.shop.events("order.paid");
    return events.filter(({ data }) => "order" in data && data.order.reference === reference).length;
  }

  /** The books hold what the provider really took and gave back, no more and no less. */
  async expectTruth() {
    const truth = this.provider.payments();
    const booked = (await this.shop.payments()).filter(({ account }) => account === this.account);
    const minor = (amount: string) => parseMoney(amount, this.provider.market.currency).minor;
    expect(booked.map(({ amount, amountRefunded }) => [minor(amount), minor(amountRefunded)].join()).sort()).toEqual(
      truth
        .map(({ amountMinor, refunds }) => [amountMinor, refunds.reduce((sum, each) => sum + each.amountMinor, 0n)])
        .map((amounts) => amounts.join())
        .sort(),
    );
    const ids = truth.flatMap(({ transactionId, otherIds }) => [transactionId, ...otherIds]);
    for (const { transactionId } of booked) if (transactionId !== null) expect(ids).toContain(transactionId);
    expect(await this.shop.pay.ledger.verify()).toEqual([]);
  }

  /** No credential, digest that serves as one, or token is in anything that we keep or show. */
  async expectNoSecrets() {
    const { shop, provider } = this;
    const settings = Object.entries(provider.account).filter(([name]) => /secret|key|token|hash/i.test(name));
    const own = settings.map(([, value]) => String(value));
    const digests = ["sha256", "sha512"].flatMap((hash) =>
      own.map((key) => createHash(hash).update(key).digest("hex")),
    );
    const sent = provider.log.flatMap(({ headers }) => headers.authorization?.split(" ")[1] ?? []);
    const lists = ["notices", "orders", "payments", "cases", "events", "jobs"];
    const replies = await Promise.all(lists.map((list) => shop.api(`GET /v1/${list}?limit=1000`)));
    expect(replies.map(({ status }) => status)).toEqual(lists.map(() => 200));
    const stored = await Promise.all(
      (["notices", "accounts", "jobs", "holds", "attempts"] as const).map((table) =>
        shop.app.engine.store.read.selectFrom(table).selectAll().execute(),
      ),
    );
    const shown = JSON.stringify(
      [replies.map(({ body }) => body), stored, shop.logs, await shop.pay.notices.rejections()],
      (_key, value) => (typeof value === "bigint" ? String(value) : value),
    );
    expect(own).not.toEqual([]);
    expect([...own, ...digests, ...sent].filter((secret) => shown.includes(secret))).toEqual([]);
  }
}
