// What the pairing job asks `decide` to do, worked out from rows that were read without locks.
import type { Input } from "./decide.ts";
import { expectedOfPush, fits, isLoose } from "./expected.ts";
import { matchToReceipts } from "./maximum-matching.ts";
import type { Attempt, Payment } from "./records.ts";
import type { Traits } from "./report.ts";
import { canPair, isUnconfirmedPush } from "./rules/pairs.ts";
import { standsForPush } from "./rules/reviews.ts";

/** Of one account, and from about one time. Each list is oldest first. */
export interface Nearby {
  /** The payments whose review is due. */
  due: Payment[];
  /** The payments that expect a push's receipt. */
  pushes: Payment[];
  /** The loose receipts from the time of those pushes, paired or not. */
  receipts: Payment[];
  /** The attempts that have no result yet. */
  inFlight: Attempt[];
}

export function planPairing({ due, pushes, receipts, inFlight }: Nearby, traits: Traits): Input<"pair" | "review">[] {
  const unconfirmed = pushes.filter(isUnconfirmedPush);
  const pushById = new Map(unconfirmed.map((push) => [push.id, push]));
  const pairs = new Map<Payment, Payment>();
  // A receipt whose push was not read stays with it.
  const movable = receipts.filter((receipt) => {
    const push = pushById.get(receipt.pairedWith ?? "");
    if (push) pairs.set(receipt, push);
    return push ?? receipt.pairedWith === null;
  });
  const unpaired = unconfirmed.filter(({ pairedWith }) => pairedWith === null);
  matchToReceipts(unpaired, movable, canPair, pairs);
  const plan: Input<"pair" | "review">[] = [...pairs]
    .filter(([receipt, push]) => receipt.pairedWith !== push.id)
    .map(([receipt, push]) => ({ type: "pair", pushId: push.id, receiptId: receipt.id }));

  const standing = pushes.filter(standsForPush);
  // For a reversed receipt, a push that another receipt stands for matters only if its order has a provisional one too.
  const shared = standing.filter(({ orderId }) => unconfirmed.some((push) => push.orderId === orderId));
  const pushesInDoubt = (receipt: Payment): Payment[] => {
    const reversed = receipt.refundedMinor === receipt.amountMinor;
    const fitting = (reversed ? [...unconfirmed, ...shared] : standing).filter((push) => couldOwn(push, receipt));
    const push = pairs.get(receipt);
    if (fitting.length === 0 || !push) return fitting;
    // If the receipt's push has no other receipt to take, not even a reversed one, this one is that push's.
    const others = receipts.filter((other) => other !== receipt);
    return matchToReceipts([push], others, couldOwn, new Map(pairs)).length === 0 ? fitting : [];
  };
  const dueIds = new Set(due.map(({ id }) => id));
  // A receipt that has an open case is reviewed again only if a push that it fits has changed.
  const doubted = receipts.filter(
    (receipt) =>
      !dueIds.has(receipt.id) &&
      pushesInDoubt(receipt).some((push) => receipt.reviewAt === null || dueIds.has(push.id)),
  );
  const awaited = inFlight.map((attempt) => expectedOfPush(attempt, attempt.providerRef ?? attempt.id, traits));
  for (const payment of [...due, ...doubted]) {
    const { id, reviewAt } = payment;
    const waits = isLoose(payment) && awaited.some((expected) => fits(expected, payment));
    const inDoubt = pushesInDoubt(payment);
    plan.push({
      type: "review",
      id,
      reviewAt,
      orders: ordersOf(inDoubt, payment.paidAt),
      refundedPushes: inDoubt.filter(isRefundedOffOrder).map((push) => push.id),
      inFlight: waits,
    });
  }
  return plan;
}

function couldOwn({ expected }: Payment, receipt: Payment): boolean {
  return expected !== null && isLoose(receipt) && fits(expected, receipt);
}

function isRefundedOffOrder({ provisional, orderId, refundedMinor }: Payment): boolean {
  return provisional && orderId === null && refundedMinor > 0n;
}

/** The nearest in time first. */
function ordersOf(pushes: Payment[], time: number): string[] {
  const sorted = pushes.toSorted((left, right) => Math.abs(left.paidAt - time) - Math.abs(right.paidAt - time));
  return [...new Set(sorted.flatMap(({ orderReference }) => orderReference ?? []))];
}
