import fc from "fast-check";
import { expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const ORDERS = { A: "100", B: "250", wallet: null };

const payments = fc.array(
  fc.record({
    reference: fc.constantFrom("A", "B", "wallet", "nobody"),
    parts: fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1, maxLength: 3 }),
    refunded: fc.nat(3),
    fee: fc.nat(3),
  }),
  { minLength: 1, maxLength: 6 },
);

/** Each payment is told of twice, once without its reference and fee. Some of its parts are refunded. */
function reportsOf(drawn: { reference: string; parts: number[]; refunded: number; fee: number }[]) {
  return drawn.flatMap(({ reference, parts, refunded, fee }, index) => {
    const bare = { kind: "received", transactionId: `T${index}`, minor: parts.reduce((sum, part) => sum + part) };
    const refunds = parts.slice(0, refunded).map((minor, part) => ({
      kind: "refunded",
      transactionId: `R${index}.${part}`,
      originalTransactionId: bare.transactionId,
      minor,
    }));
    return [bare, { ...bare, reference, fee }, ...refunds];
  });
}

/** Worked out from the payments alone, with none of the engine's code. */
function expectedBalances(drawn: Parameters<typeof reportsOf>[0]) {
  const net = (reference: string) =>
    drawn
      .filter((payment) => payment.reference === reference)
      .flatMap(({ parts, refunded }) => parts.slice(refunded))
      .reduce((sum, part) => sum + part, 0);
  const fees = drawn.reduce((sum, { fee }) => sum + fee, 0);
  const sales = Math.min(net("A"), 100) + Math.min(net("B"), 250) + net("wallet");
  const all = net("A") + net("B") + net("wallet") + net("nobody");
  const balances = {
    "provider:partner": all - fees,
    fees,
    sales: -sales,
    unmatched: -net("nobody"),
    owed: sales + net("nobody") - all,
  };
  return Object.fromEntries(Object.entries(balances).filter(([, balance]) => balance !== 0));
}

test.for(databases)(
  "any order and repetition of the same reports gives the same balances ($name)",
  async (database) => {
    await using shop = await openShop(database, { workers: false });
    const { booker } = shop.app.engine;
    const money = (units: number) => ({ minor: BigInt(units), currency: "XOF" });
    let round = 0;
    let before: Record<string, string> = {};

    const scenarios = payments.chain((drawn) => {
      const steps = [...reportsOf(drawn), ...Object.keys(ORDERS)];
      const twice = fc
        .subarray(steps)
        .chain((again) => fc.shuffledSubarray([...steps, ...again], { minLength: steps.length + again.length }));
      return fc.tuple(fc.constant(drawn), twice, fc.integer({ min: 1, max: 8 }));
    });
    const property = fc.asyncProperty(scenarios, async ([drawn, steps, together]) => {
      const named = (name?: string) => name && `${name}/${round}`;
      const take = (step) => {
        if (typeof step === "string") return shop.order(named(step), ORDERS[step], { currency: "XOF" });
        const ids = {
          transactionId: named(step.transactionId),
          originalTransactionId: named(step.originalTransactionId),
        };
        const reading = {
          kind: step.kind,
          ...ids,
          reference: named(step.reference),
          money: money(step.minor),
          fee: money(step.fee ?? 0),
        };
        return booker.book({ type: "row", account: "partner", source: "listing", reading });
      };
      round++;
      for (let start = 0; start < steps.length; start += together)
        await Promise.all(steps.slice(start, start + together).map(take));

      const after = await shop.balances();
      const moved = Object.keys({ ...before, ...after }).map((name) => [
        name,
        Number(after[name] ?? 0) - Number(before[name] ?? 0),
      ]);
      before = after;
      expect(Object.fromEntries(moved.filter(([, change]) => change !== 0))).toEqual(expectedBalances(drawn));
    });
    await fc.assert(property, { seed: 20270301, numRuns: 40 });
  },
);
