import { createHmac } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PaidOnceError } from "../../src/domain/errors.ts";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { Body } from "../../src/providers/shared/body.ts";
import { inspectCallback } from "../../src/providers/shared/inspect.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { BLANKS, damaged, JUNK, longRuns, slotsOf } from "./damage.ts";

const SEED = 7;
// Far more than a linear reading of any body needs, and far less than a quadratic one.
const STALL_MS = 4000;

const hmac = (hash: string, secret: string, ...parts: (string | Buffer)[]) =>
  parts.reduce((digest, part) => digest.update(part), createHmac(hash, secret)).digest("hex");

/** For the providers that sign the whole body. */
const SIGNERS = {
  hmac: ({ secret }, body) => ({ "x-signature": hmac("sha256", secret, body) }),
  paystack: ({ secretKey }, body) => ({ "x-paystack-signature": hmac("sha512", secretKey, body) }),
  stripe: ({ webhookSecret }, body, now) => ({
    "stripe-signature": `t=${now},v1=${hmac("sha256", webhookSecret, `${now}.`, body)}`,
  }),
  wave: ({ webhookSecret }, body, now) => ({
    "wave-signature": `t=${now},v1=${hmac("sha256", webhookSecret, `${now}`, body)}`,
  }),
};

function originalsOf(id: string) {
  const file = new URL(`../fixtures/cases/${id}.json`, import.meta.url);
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  return [{ body: '{"transactionId":"T1","reference":"A","amount":"1450.00","currency":"KES","status":"success"}' }];
}

describe.for(BUILT_IN_PROVIDERS)("$id", (provider) => {
  const originals = originalsOf(provider.id);
  /** The money that a body says moved. Anything but a refusal of ours is thrown on. */
  function moneyIn({ contentType, route }, bytes: Buffer) {
    try {
      const { reports } = inspectCallback(provider, new Body(bytes, contentType, route));
      const moved = reports.filter(({ kind, amount }) => (kind === "received" || kind === "refunded") && amount);
      return moved.map(({ kind, amount, currency }) => `${kind} ${amount} ${currency}`);
    } catch (error) {
      if (error instanceof PaidOnceError) return [];
      throw error;
    }
  }

  test("junk where an amount belongs gives the original's money or none", () => {
    for (const original of originals) {
      const whole = moneyIn(original, Buffer.from(original.body));
      for (const { name, holding } of slotsOf(original.body).filter(({ name }) =>
        /amount|fee|price|value/i.test(name),
      )) {
        const found = JUNK.flatMap((junk) => moneyIn(original, Buffer.from(holding(junk))));
        expect(
          found.filter((money) => !whole.includes(money)),
          `${original.name}: ${name}`,
        ).toEqual([]);
      }
    }
  });

  test("a damaged body gives no money but the original's, or what it would give without one field", () => {
    for (const original of originals) {
      const lacking = slotsOf(original.body).flatMap(({ holding }) => BLANKS.slice(0, 2).map(holding));
      const whole = [original.body, ...lacking].flatMap((body) => moneyIn(original, Buffer.from(body)));
      // A form has no end, so one that is cut inside a number cannot be told from a smaller one.
      const bodies = damaged(original.body).filter((bytes) => !/^[^{]*\d$/.test(bytes.toString("latin1")));
      const property = fc.property(bodies, (bytes) => {
        const others = moneyIn(original, bytes).filter((money) => !whole.includes(money));
        if (others.length > 0) throw new Error(`${original.name}: ${others} in ${bytes.toString().slice(0, 1500)}`);
      });
      fc.assert(property, { seed: SEED, numRuns: 100, endOnFailure: true });
    }
  });

  test("no long value in any field stalls the reader", () => {
    const runs = longRuns(120_000).map((run) => JSON.stringify(run));
    const tried = new Set();
    for (const original of originals) {
      for (const { name, holding } of slotsOf(original.body)) {
        const key = `${original.route} ${name === '"Value"' ? holding("0") : name}`;
        if (tried.has(key)) continue;
        tried.add(key);
        const read = () => runs.forEach((run) => moneyIn(original, Buffer.from(holding(run))));
        expect(() => runInNewContext("read()", { read }, { timeout: STALL_MS }), name).not.toThrow();
      }
    }
  });

  test("through intake, damage is refused or kept, and books nothing that was not paid", async () => {
    await using shop = await openShop(sqlite, { accounts: {}, simulated: { main: provider.id } });
    const counter = new TestAccount(shop);
    const { request } = await counter.sale();
    const { callbacks } = await request.pay({ callbacks: "held" });
    const raws = callbacks.map((callback) => callback.raw());
    const sign = SIGNERS[provider.id];
    const send = async ({ url, method, headers }, body: Buffer, more = {}) =>
      (await shop.pay.hooks.fetch(new Request(url, { method, body, headers: { ...headers, ...more } }))).status;
    const signed = (body: Buffer) => sign?.(counter.provider.account, body, Math.floor(shop.clock.now() / 1000));
    const sample = <Value>(values: fc.Arbitrary<Value>, numRuns: number) => fc.sample(values, { seed: SEED, numRuns });

    for (const raw of raws) {
      for (const body of sample(damaged(raw.body), 40).filter((bytes) => bytes.toString("latin1") !== raw.body)) {
        if (sign) expect(await send(raw, body)).toBe(401);
        expect(sign ? [200] : [200, 401]).toContain(await send(raw, body, signed(body)));
      }
      for (const name of Object.keys(raw.headers)) {
        for (const value of [...longRuns(16_000), "", ",,,", "t=,v1="])
          expect([200, 401]).toContain(await send(raw, Buffer.from(raw.body), { [name]: value }));
      }
    }
    const [raw] = raws;
    const longest = Buffer.from(
      sample(fc.constantFrom(...slotsOf(raw.body)), 1)[0].holding(`"${"1".repeat(1_040_000)}"`),
    );
    expect([200, 401]).toContain(await send(raw, longest, signed(longest)));
    await shop.clock.advance("61s");

    // Where the word of an authentic sender is final, a damaged id is another payment, but never another amount.
    const booked = await shop.payments();
    const { amount, currency } = counter.provider.market;
    expect(new Set(booked.map((payment) => `${Number(payment.amount)} ${payment.currency}`))).toEqual(
      new Set([`${Number(amount)} ${currency}`]),
    );
    if (!sign && provider.id !== "mpesa") await counter.expectTruth();

    for (const original of originals) {
      const url = original.route ? raw.url.replace(/(\/hooks\/main\/[^/]+)\/.*/, `$1/${original.route}`) : raw.url;
      for (const body of sample(damaged(original.body), 6))
        expect([200, 401]).toContain(await send({ ...raw, url }, body, signed(body)));
    }
    expect(await shop.pay.ledger.verify()).toEqual([]);
    expect(shop.logs.filter((line) => /could not be booked|request failed/.test(line))).toEqual([]);
  });
});
