// What an operator, or the shop's own code, does about a sale at some later moment. The operator is honest but makes
// slips, and tells the judge exactly what each slip claims.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import type { SimulatedPayment } from "../../src/testing/index.ts";
import type { Sale } from "./customers.ts";
import { bookByHand, bookMoneyThatNeverCame } from "./entries.ts";
import type { RealPayment } from "./truth.ts";
import type { World } from "./world.ts";

const ANSWERING_ROUNDS = 5;

export async function operateOn(sale: Sale, payment: SimulatedPayment, real: RealPayment): Promise<void> {
  const { world, reference } = sale;
  const { dice, clock, oracle } = world;
  if (dice.chance(0.6)) await clock.sleep(dice.below(dice.pick([2 * MINUTE, HOUR])));
  world.totals.acts++;
  const act = dice.pick(["book", "book", "book", "invent", "move", "mistake", "check", "amend"] as const);

  if (act === "book") await bookByHand(sale, payment, real);
  else if (act === "invent") await bookMoneyThatNeverCame(sale, payment);
  else if (act === "check") await world.request(({ pay }) => pay.orders.check(reference));
  else if (act === "amend") {
    oracle.truth.disturbed.add(reference);
    await world.insist(({ pay }) => pay.orders.amend(reference, { amount: dice.pick(["600", "90000"]) }));
  } else await moveReceipt(sale, payment, real, act === "mistake");
}

/** Takes the receipt off its order, if it is on one, and assigns it there. On the way it may go to a wrong order. */
async function moveReceipt(sale: Sale, { amount, currency }: SimulatedPayment, real: RealPayment, byMistake: boolean) {
  const { world, reference } = sale;
  const { dice, clock, oracle } = world;
  const id = oracle.books.receiptsOf(real)[0]?.id;
  if (!id) return;
  real.takenOff = true;
  oracle.truth.disturbed.add(reference);
  await world.insist(({ pay }) => pay.payments.unassign(id));
  if (byMistake) {
    const other = `other-${id}`;
    await world.insist(({ pay }) => pay.orders.create({ reference: other, amount, currency }));
    const takeBack = oracle.truth.overstate(other, { minor: real.minor });
    await world.insist(({ pay }) => pay.payments.assign(id, { order: other }));
    await clock.sleep(dice.below(5 * MINUTE));
    await world.insist(({ pay }) => pay.payments.unassign(id));
    takeBack();
    const cancelled = await world.insist(({ pay }) => pay.orders.cancel(other));
    if (cancelled instanceof PaidOnceError && cancelled.code !== "order_has_money") throw cancelled;
  }
  oracle.truth.tie(real, reference);
  const assigned = await world.insist(({ pay }) => pay.payments.assign(id, { order: reference }));
  if (!(assigned instanceof PaidOnceError)) Object.assign(real, { takenOff: false, mustMatch: true });
}

/** Asks the customers whose each doubted receipt is. One answer can free a receipt, and so open another case. */
export async function answerAmbiguousCases(world: World): Promise<void> {
  const { books } = world.oracle;
  for (let round = 0; round < ANSWERING_ROUNDS; round++) {
    const asked = books.doubts().filter(({ kind, facts }) => kind === "ambiguous" && facts?.orders);
    if (asked.length === 0) return;
    for (const { id, paymentId, facts } of asked) {
      const receipt = books.payments.get(paymentId!)!;
      const real = books.realPaymentOf(receipt)!;
      const order = books.pushOf(real)?.orderReference;
      const isPushOfOrder = order && (facts!.orders as string[]).includes(order) && receipt.orderReference === null;
      const answer = await world.request<unknown>(({ pay }) =>
        isPushOfOrder ? pay.payments.assign(receipt.id, { order }) : pay.cases.resolve(id),
      );
      if (answer instanceof PaidOnceError) world.oracle.accuse("books", `answer to ${id}`, { code: answer.code, real });
      world.totals.acts++;
    }
    await world.step(20 * MINUTE);
  }
  world.oracle.accuse("books", "ambiguous cases", "They open again after every answer.");
}
