// A receipt on an order "stands for" a provisional payment there that it fits, whichever came first: the two count
// once. The receipt's row keeps the expected receipt, so the two can be counted separately if exact evidence parts
// them.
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
 * Puts a payment on the order, or recounts the order around one that is on it. Gives the row that then has the money.
 * If the payment has just confirmed a row of the order, `confirmed` is that row as it was before.
 */
export function countOnOrder(work: UnitOfWork, payment: Payment, order: Order, confirmed?: Payment): Payment {
  const alone = order.paidMinor === 0n || (payment.provisional && (payment.another || isRefundedEntry(work, payment)));
  const similar = alone ? [] : similarPayments(work, order, payment, confirmed);
  const joined = payment.provisional ? joinEntryAndPush(work, payment, similar) : undefined;
  if (joined) return joined;
  const others = similar.filter((row) => row.id === confirmed?.id || !(row.provisional && row.another));
  if (others.length === 0 && (payment.provisional || !payment.expected))
    return payment.orderId === order.id ? payment : linkExpected(work, applyToOrder(work, payment, order));

  const { changes, spare, displaced, standIn } = planCount([...others, payment], payment);
  let counted = payment;
  for (const [row, expected] of changes) {
    const saved = expected === row.expected ? row : giveExpected(work, row, expected);
    if (row === payment) counted = saved;
  }
  for (const row of displaced) countSeparately(work, row);
  for (const row of spare) if (row !== payment) counted = merge(work, row, counted);
  if (standIn && counted.provisional) return merge(work, standIn, counted);
  if (counted.orderId === order.id) return counted;
  return linkExpected(work, applyToOrder(work, counted, requireOrder(work, order.reference)));
}

interface CountPlan {
  /** The expected receipt that each row is to have. */
  changes: Map<Payment, ExpectedReceipt | null>;
  /** Provisional rows that are no longer needed, since a receipt stands for their payment. */
  spare: Payment[];
  /** Receipts that no longer stand for their provisional payment, which needs a row again. */
  displaced: Payment[];
  /** The receipt that stands for `payment`. */
  standIn: Payment | undefined;
}

/** Lets as many receipts as possible stand for a provisional payment each. */
function planCount(rows: Payment[], payment: Payment): CountPlan {
  const receipts = rows.filter((row) => !row.provisional);
  const taken = new Map<Payment, ExpectedReceipt>();
  for (const row of receipts) if (row.expected && fits(row.expected, row)) taken.set(row, row.expected);
  const withoutReceipt = rows.flatMap((row) => (row.expected && !taken.has(row) ? row.expected : []));
  const unmatched = new Set<ExpectedReceipt | null>(matchToReceipts(withoutReceipt, receipts, fits, taken));

  const changes = new Map(receipts.map((row) => [row, taken.get(row) ?? null]));
  const spare = rows.filter((row) => row.provisional && !unmatched.has(row.expected));
  const displaced: Payment[] = [];
  for (const receipt of receipts.filter(({ expected }) => unmatched.has(expected))) {
    // Using a spare row again leaves the order's money as it is, so the shop gets no event.
    const reused = spare.find((row) => row.amountMinor === receipt.amountMinor && row !== payment && !changes.has(row));
    if (reused) changes.set(reused, receipt.expected);
    else displaced.push(receipt);
  }
  const unused = spare.filter((row) => !changes.has(row));
  for (const row of unused) changes.set(row, null);
  return { changes, spare: unused, displaced, standIn: receipts.find((row) => taken.get(row) === payment.expected) };
}

/** Gives the row's expected receipt a provisional payment of its own, on the same order. */
export function countSeparately(work: UnitOfWork, receipt: Payment): void {
  if (!receipt.expected || receipt.orderReference === null) return;
  const provisional = newProvisional(work, receipt, { ...receipt.expected, confirmedByPerson: false }, receipt);
  linkExpected(work, applyToOrder(work, provisional, requireOrder(work, receipt.orderReference)));
}

function giveExpected(work: UnitOfWork, row: Payment, expected: ExpectedReceipt | null): Payment {
  if (work.isUnsaved(row)) return withExpected(row, expected);
  return linkExpected(work, work.put("payments", markIfPairable(work, withExpected(unpair(work, row), expected))));
}

/** Merges a person's entry with an earlier push of the same amount and time, if `payment` is either of them. */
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
function similarPayments(work: UnitOfWork, order: Order, payment: Payment, confirmed?: Payment): Payment[] {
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
  const similar = [...rows.values()]
    .filter((row) => row.account === payment.account && !isRefundedEntry(work, row))
    .filter(({ id }) => id !== payment.id && id !== confirmed?.id)
    .sort((left, right) => compareByLikelihood(payment, left, right));
  return confirmed && confirmed.id !== payment.id ? [work.latest(confirmed), ...similar] : similar;
}

/** Where several rows fit a payment, this says which is tried first. */
function compareByLikelihood(payment: Payment, left: Payment, right: Payment): number {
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
