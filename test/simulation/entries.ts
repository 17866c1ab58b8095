// Payments and refunds that the operator enters by hand, with the slips that people make.
import { PaidOnceError, type SimilarRecords } from "../../src/domain/errors.ts";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import type { PaymentView } from "../../src/domain/views.ts";
import type { SimulatedPayment, SimulatedRefund } from "../../src/testing/index.ts";
import type { Sale } from "./customers.ts";
import type { Dice } from "./dice.ts";
import type { RealPayment } from "./truth.ts";

interface Entry {
  transactionId: string;
  amount: string;
  order: string | null;
  paidAt?: string | null;
  attempt?: string;
  another?: boolean;
}

/** The right id, as it comes out of a text message or a spreadsheet. */
function dirty(dice: Dice, id: string): string {
  const spaced = `${id.slice(0, 4)} ${id.slice(4)}`;
  return dice.pick([spaced, `${id}.`, `\u200e${id}`, id === id.toUpperCase() ? id.toLowerCase() : ` ${id} `]);
}

/** An id of the same shape that no payment has: its last four characters are others. */
function mistyped(dice: Dice, id: string): string {
  const other = (character: string) => dice.pick([..."0123456789"].filter((digit) => digit !== character));
  return id.slice(0, -4) + id.slice(-4).replace(/./g, other);
}

function enter({ world, account }: Sale, entry: Entry): Promise<PaymentView | PaidOnceError> {
  const { currency } = account.simulator.market;
  world.oracle.truth.enter(account.name, entry.transactionId, BigInt(entry.amount.replace(".", "")));
  return world.insist(({ pay }) => pay.payments.create({ account: account.name, currency, ...entry }));
}

function similarRecords(answer: unknown): SimilarRecords | undefined {
  return answer instanceof PaidOnceError && answer.code === "may_be_booked" ? answer.records : undefined;
}

export async function bookByHand(sale: Sale, payment: SimulatedPayment, real: RealPayment): Promise<void> {
  const { world, account, reference } = sale;
  const { dice, clock, oracle, totals } = world;
  const { transactionId, amount } = payment;
  const order = dice.chance(0.8) ? reference : null;
  const right = { transactionId, amount, order, paidAt: dice.chance(0.5) ? new Date(payment.at).toISOString() : null };
  if (order !== null) oracle.truth.tie(real, order);

  const isPaystack = account.simulator.provider === "paystack";
  const slip = isPaystack && dice.chance(0.4) ? "reference" : dice.pick(["none", "dirty", "id", "amount"] as const);
  if (slip === "none") return bookRightly(sale, real, right);
  totals.slips++;
  const typed: Entry = {
    ...right,
    ...(slip === "dirty" && { transactionId: dirty(dice, transactionId) }),
    ...(slip === "id" && { transactionId: mistyped(dice, transactionId) }),
    ...(slip === "reference" && { transactionId: payment.reference! }),
    ...(slip === "amount" && { amount: amount.replace(/^\d/, dice.pick(["$&0", "9$&"])) }),
  };
  const overstated = { minor: BigInt(typed.amount.replace(".", "")), until: real };
  if (slip === "amount") oracle.truth.overstate(reference, overstated);

  const entry = await enter(sale, typed);
  // A refusal or a question makes the operator read the receipt again.
  if (entry instanceof PaidOnceError) return bookRightly(sale, real, right);
  if (slip !== "id") {
    if (entry.order !== null) real.mustMatch = true;
    return;
  }
  // No receipt will ever bear a mistyped id, so the operator notices it in the end.
  await clock.sleep(dice.below(dice.pick([10 * MINUTE, 4 * HOUR])));
  oracle.truth.disturbed.add(reference);
  await voidUnlessProven(sale, entry.id);
  await bookRightly(sale, real, right);
}

async function bookRightly(sale: Sale, real: RealPayment, entry: Entry): Promise<void> {
  const { world } = sale;
  let answer = await enter(sale, entry);
  const records = similarRecords(answer);
  if (records) {
    world.totals.questions++;
    // Wave spells one id in two ways, and the operator recognises either.
    if (
      records.payments.some(
        ({ receipt, transactionId }) => receipt === "confirmed" && real.ids.includes(transactionId!),
      )
    )
      return;
    const attempt = attemptAmong(records, sale, real);
    // "Another" rules out every payment of the order, so it is untrue of a push that the shop has yet to follow.
    const isUnlistedPush = !attempt && real.request !== null && sale.account.simulator.provider === "mpesa";
    if (isUnlistedPush) world.oracle.truth.overstate(sale.reference, { minor: real.minor, until: real });
    answer = await enter(sale, { ...entry, ...(attempt ? { attempt } : { another: true }) });
  }
  const { order } = entry;
  if (order === null || answer instanceof PaidOnceError) return;
  const { id } = answer;
  if (answer.order === null) answer = await world.insist(({ pay }) => pay.payments.assign(id, { order }));
  if (!(answer instanceof PaidOnceError)) real.mustMatch = true;
}

/** The listed attempt that the payment answered. The operator can tell by asking the customer. */
function attemptAmong({ attempts, payments }: SimilarRecords, sale: Sale, real: RealPayment): string | undefined {
  const listed = [
    ...attempts.map(({ id }) => id),
    ...payments.filter(({ receipt }) => receipt !== "confirmed").map(({ attempt }) => attempt),
  ];
  return real.request !== null && listed.includes(sale.attemptId) ? (sale.attemptId ?? undefined) : undefined;
}

/** A customer shows a forged text message, like the one for this payment. The operator books it, and later voids it. */
export async function bookMoneyThatNeverCame(sale: Sale, like: SimulatedPayment): Promise<void> {
  const { world, reference } = sale;
  const { dice, clock, oracle, totals } = world;
  const { amount, amountMinor, currency } = like;
  const transactionId = mistyped(dice, like.transactionId);
  const order = dice.chance(0.5) ? reference : `unpaid-${transactionId}`;
  if (order !== reference) await world.insist(({ pay }) => pay.orders.create({ reference: order, amount, currency }));
  totals.slips++;
  const takeBack = oracle.truth.overstate(order, { minor: amountMinor });
  let entry = await enter(sale, { transactionId, amount, order });
  if (similarRecords(entry)) {
    totals.questions++;
    entry = await enter(sale, { transactionId, amount, order, another: true });
  }
  if (!(entry instanceof PaidOnceError)) {
    await clock.sleep(dice.below(dice.pick([10 * MINUTE, 4 * HOUR])));
    await voidUnlessProven(sale, entry.id);
  }
  takeBack();
}

/** An entry may since have been taken for a real receipt, or for a push that was really paid. The operator leaves those. */
async function voidUnlessProven({ world }: Sale, id: string): Promise<void> {
  const answer = await world.insist(async ({ pay }) => {
    const { state, receipt, providerRef } = await pay.payments.get(id);
    if (state === "voided" || receipt !== "none" || providerRef !== null) return;
    await pay.payments.void(id, { note: "The provider has no such payment." });
    world.totals.voids++;
  });
  if (answer instanceof PaidOnceError && !["payment_confirmed", "payment_refunded"].includes(answer.code)) throw answer;
}

/** Records a refund that the provider may have reported already. `made` holds all refunds of the payment so far. */
export async function recordRefund(
  { world, account }: Sale,
  payment: SimulatedPayment,
  real: RealPayment,
  made: SimulatedRefund[],
): Promise<void> {
  const { dice, clock, oracle, totals } = world;
  const { id, amount } = made.at(-1)!;
  if (dice.chance(0.5)) await clock.sleep(dice.below(10 * MINUTE));
  const row = oracle.books.pushOf(real) ?? oracle.books.receiptsOf(real)[0];
  if (!row) return;
  totals.acts++;
  const record = (terms: { transactionId?: string | undefined; another?: boolean }) =>
    world.insist(({ pay }) => pay.refunds.create(row.id, { amount, idempotencyKey: id, ...terms }));
  const wrongId = account.simulator.provider === "paystack" ? payment.reference! : mistyped(dice, id);
  const records = similarRecords(await record({ transactionId: dice.pick([undefined, id, dirty(dice, id), wrongId]) }));
  if (!records) return;
  totals.questions++;
  const like = (refund: { amount: string }) => refund.amount === amount;
  if (records.refunds.filter(like).length < made.filter(like).length)
    await record({ transactionId: id, another: true });
}
