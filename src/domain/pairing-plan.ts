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

/** For each paired receipt, its push. */
type Pairs = Map<Payment, Payment>;

export function planPairing({ due, pushes, receipts, inFlight }: Nearby, traits: Traits): Input<"pair" | "review">[] {
  const unconfirmed = pushes.filter(isUnconfirmedPush);
  const pushById = new Map(unconfirmed.map((push) => [push.id, push]));
  const pairs: Pairs = new Map();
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
  const doubts = new Map(
    movable.map((receipt) => {
      const doubted =
        receipt.refundedMinor === receipt.amountMinor
          ? mayBeReversed(receipt, unconfirmed, standing)
          : mayBePaidTwice(receipt, standing, movable, pairs);
      return [receipt.id, ordersOf(doubted, receipt.paidAt)];
    }),
  );
  const dueIds = new Set(due.map(({ id }) => id));
  const doubted = movable.filter(({ id }) => !dueIds.has(id) && doubts.get(id)?.length);
  const awaited = inFlight.map((attempt) => expectedOfPush(attempt, attempt.providerRef ?? attempt.id, traits));
  for (const payment of [...due, ...doubted]) {
    const { id, reviewAt } = payment;
    const waits = isLoose(payment) && awaited.some((expected) => fits(expected, payment));
    plan.push({ type: "review", id, reviewAt, orders: doubts.get(id) ?? [], inFlight: waits });
  }
  return plan;
}

/**
 * The pushes that this reversed receipt may belong to. A push that another receipt stands for is included only if its
 * order also has a provisional push, since only then would the order's money be wrong.
 */
function mayBeReversed(receipt: Payment, unconfirmed: Payment[], standing: Payment[]): Payment[] {
  const shared = standing.filter(({ orderId }) => unconfirmed.some((push) => push.orderId === orderId));
  return fitting([...unconfirmed, ...shared], receipt);
}

/** The pushes that a receipt on their order stands for, though this one fits them too and no other push needs it. */
function mayBePaidTwice(receipt: Payment, standing: Payment[], receipts: Payment[], pairs: Pairs): Payment[] {
  const pushes = fitting(standing, receipt);
  const push = pairs.get(receipt);
  if (pushes.length === 0 || !push) return pushes;
  const others = receipts.filter((other) => other !== receipt);
  return matchToReceipts([push], others, canPair, new Map(pairs)).length === 0 ? pushes : [];
}

function fitting(pushes: Payment[], receipt: Payment): Payment[] {
  return pushes.filter(({ expected }) => expected && fits(expected, receipt));
}

/** The nearest in time first. */
function ordersOf(pushes: Payment[], time: number): string[] {
  const sorted = pushes.toSorted((left, right) => Math.abs(left.paidAt - time) - Math.abs(right.paidAt - time));
  return [...new Set(sorted.flatMap(({ orderReference }) => orderReference ?? []))];
}
