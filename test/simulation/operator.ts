// What an honest operator, or the shop's own code, does about a sale at some later moment.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import type { SimulatedPayment } from "../../src/testing/index.ts";
import type { Sale } from "./customers.ts";
import type { Truth } from "./judge.ts";

export async function operateOn({ world, account, reference }: Sale, payment: SimulatedPayment, truth: Truth) {
  const { dice, clock, judge } = world;
  if (dice.chance(0.7)) await clock.sleep(dice.below(dice.pick([2 * MINUTE, HOUR])));
  world.totals.acts++;
  const act = dice.pick(["book", "move", "mistake", "check", "amend"] as const);
  const { transactionId, amount, currency } = payment;
  const id = judge.rowFor(truth)?.id;

  if (act === "book") {
    const paidAt = dice.chance(0.5) ? new Date(payment.at).toISOString() : null;
    const order = dice.chance(0.7) ? reference : null;
    const booking = { account: account.name, transactionId, amount, currency, order, paidAt };
    await world.insist(({ pay }) => pay.payments.create(booking));
  } else if (act === "check") {
    await world.request(({ pay }) => pay.orders.check(reference));
  } else if (act === "amend") {
    await world.insist(({ pay }) => pay.orders.amend(reference, { amount: dice.pick(["600", "90000"]) }));
  } else if (id) {
    const other = `other-${id}`;
    await world.insist(({ pay }) => pay.payments.unassign(id));
    if (act === "mistake") {
      await world.insist(({ pay }) => pay.orders.create({ reference: other, amount, currency }));
      await world.insist(({ pay }) => pay.payments.assign(id, { order: other }));
      await clock.sleep(dice.below(5 * MINUTE));
      await world.insist(({ pay }) => pay.payments.unassign(id));
      const cancelled = await world.insist(({ pay }) => pay.orders.cancel(other));
      if (cancelled instanceof PaidOnceError && cancelled.code !== "order_has_money") throw cancelled;
    }
    await world.insist(({ pay }) => pay.payments.assign(id, { order: reference }));
  }
}
