// On one order, count the larger side: a receipt that fits a provisional payment stands for it, whichever came first.
// The receipt's row then keeps what was expected, so that the order can right itself when exact evidence comes.
import type { UnitOfWork } from "../unit-of-work.ts";
import { CLOCK_SKEW_MS, earliestTimeOf, fits, wasToldApart, withExpected } from "../expected.ts";
import { matchToReceipts } from "../maximum-matching.ts";
import { query } from "../row-queries.ts";
import type { ExpectedReceipt, Order, Payment } from "../records.ts";
import { HOUR } from "../time.ts";
import { linkExpected } from "./attempt-payment.ts";
import { merge } from "./merging.ts";
import { newProvisional } from "./new-payment.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { applyToOrder } from "./allocation.ts";
import { reportedRefunds } from "./refund-money.ts";
import { markIfPairable } from "./review-task.ts";

/**
 * Puts a payment on the order, or counts again around one that is on it, and gives the row that then has its money.
 * `confirmed` is a row of the order, as it was before this payment turned out to be the receipt that it expected.
 */
export function countOnOrder(work: UnitOfWork, payment: Payment, order: Order, confirmed?: Payment): Payment {
  const alone = order.paidMinor === 0n || (payment.provisional && (payment.another || isRefundedEntry(work, payment)));
  const like = alone ? [] : likePayments(work, order, payment, confirmed);
  const twin = payment.provisional ? joinEntryAndPush(work, payment, like) : undefined;
  if (twin) return twin;
  const others = like.filter((row) => row.id === confirmed?.id || !(row.provisional && row.another));
  if (others.length === 0 && (payment.provisional || !payment.expected))
    return payment.orderId === order.id ? payment : linkExpected(work, applyToOrder(work, payment, order));

  const rows = [...others, payment];
  const wanted = rows.flatMap((row) => row.expected ?? []);
  const receipts = rows.filter((row) => !row.provisional);
  const taken = new Map<Payment, ExpectedReceipt>();
  for (const receipt of receipts)
    if (receipt.expected && fits(receipt.expected, receipt)) taken.set(receipt, receipt.expected);
  const seekers = wanted.filter((expected) => ![...taken.values()].includes(expected));
  const unmet = matchToReceipts(seekers, receipts, fits, taken);

  // A provisional row whose payment a receipt now stands for is spare. It serves an expectation that has lost its
  // receipt, or else it is the same money as `payment`.
  const spare = rows.filter((row) => row.provisional && !(row.expected && unmet.includes(row.expected)));
  const changed = new Map<Payment, ExpectedReceipt | null>(receipts.map((row) => [row, taken.get(row) ?? null]));
  const displaced = receipts.filter(({ expected }) => expected && unmet.includes(expected));
  const unserved = displaced.filter(({ expected, amountMinor }) => {
    const index = spare.findIndex((row) => row.amountMinor === amountMinor && row !== payment);
    for (const row of index < 0 ? [] : spare.splice(index, 1)) changed.set(row, expected);
    return index < 0;
  });
  for (const row of spare) changed.set(row, null);
  let counted = payment;
  for (const [row, expected] of changed) {
    const saved = expected === row.expected ? row : giveExpected(work, row, expected);
    if (row === payment) counted = saved;
  }

  for (const row of unserved) countSeparately(work, row);
  for (const row of spare.filter((each) => each !== payment)) counted = merge(work, row, counted);
  const standIn = receipts.find((receipt) => taken.get(receipt) === payment.expected);
  if (standIn && counted.provisional) return merge(work, standIn, counted);
  if (counted.orderId === order.id) return counted;
  return linkExpected(work, applyToOrder(work, counted, requireOrder(work, order.reference)));
}

/** What this row expects counts on its order as a provisional payment of its own. */
export function countSeparately(work: UnitOfWork, receipt: Payment): void {
  if (!receipt.expected || receipt.orderReference === null) return;
  const provisional = newProvisional(work, receipt, { ...receipt.expected, confirmedByPerson: false }, receipt);
  linkExpected(work, applyToOrder(work, provisional, requireOrder(work, receipt.orderReference)));
}

function giveExpected(work: UnitOfWork, row: Payment, expected: ExpectedReceipt | null): Payment {
  if (work.isUnsaved(row)) return withExpected(row, expected);
  return linkExpected(work, work.put("payments", markIfPairable(work, withExpected(unpair(work, row), expected))));
}

/** A person's entry and a push that was made before it, with one amount and time, expect one receipt. */
function joinEntryAndPush(work: UnitOfWork, payment: Payment, others: Payment[]): Payment | undefined {
  for (const other of others) {
    const sides = [payment.expected, other.expected];
    const entry = sides.find((expected) => expected?.typedId && !expected.attemptId);
    const push = sides.find((expected) => expected?.attemptId && !expected.typedId);
    if (!entry || !push || payment.amountMinor !== other.amountMinor) continue;
    const both = { ...push, typedId: entry.typedId };
    const inTime = push.from + CLOCK_SKEW_MS <= entry.to && entry.from <= push.to;
    if (!inTime || wasToldApart(other, push) || !(other.provisional || fits(both, other))) continue;
    return merge(work, giveExpected(work, { ...other, another: false }, both), giveExpected(work, payment, null));
  }
  return undefined;
}

/** The order's rows that expect a receipt of about this amount and time, and the receipts that could be those. */
function likePayments(work: UnitOfWork, order: Order, payment: Payment, confirmed?: Payment): Payment[] {
  const { amountMinor } = confirmed ?? payment;
  const own = [payment.expected, confirmed?.expected].filter((expected) => expected !== null && expected !== undefined);
  const times = own.length > 0 ? own.flatMap(({ from, to }) => [from, to]) : [earliestTimeOf(payment), payment.paidAt];
  const near = { from: Math.min(...times) - HOUR, to: Math.max(...times) + HOUR };
  const expecting = work
    .all(query.paymentsExpecting(order.id, amountMinor, near))
    .filter(({ expected }) => expected && expected.from <= near.to && expected.to >= near.from)
    .filter(({ expected }) => expected?.amounts.includes(Number(amountMinor)));
  const all = [...own, ...expecting.flatMap(({ expected }) => expected ?? [])];
  if (all.length === 0) return [];

  const span = { from: Math.min(...all.map(({ from }) => from)), to: Math.max(...all.map(({ to }) => to)) + HOUR };
  const receipts = work
    .all(query.paymentsOfOrder(order.id, amountMinor, span))
    .filter((row) => !row.provisional && all.some((expected) => fits(expected, row)));
  const rows = new Map([...expecting, ...receipts].map((row) => [row.id, row]));
  const like = [...rows.values()]
    .filter((row) => row.account === payment.account && !isRefundedEntry(work, row))
    .filter(({ id }) => id !== payment.id && id !== confirmed?.id)
    .sort((left, right) => likelier(payment, left, right));
  return confirmed && confirmed.id !== payment.id ? [work.latest(confirmed), ...like] : like;
}

/** Where several rows fit a payment, this says which is tried first. */
function likelier(payment: Payment, left: Payment, right: Payment): number {
  const [first = [], second = []] = [left, right].map((row) => [
    Number(row.refundedMinor !== payment.refundedMinor),
    Number(row.pairedWith !== null),
    Number(!row.expected?.phone),
    Math.abs(row.paidAt - payment.paidAt),
  ]);
  return first.map((rank, index) => rank - (second[index] ?? 0)).find(Boolean) ?? (left.id < right.id ? -1 : 1);
}

/** The provider has refunded it under the id that was typed, so no other receipt is its own. */
function isRefundedEntry(work: UnitOfWork, row: Payment): boolean {
  return row.provisional && reportedRefunds(work, row) > 0n;
}
