// What the pairing job asks `decide` to do, worked out from rows that were read without locks.
import type { Input } from "./decide.ts";
import { expectedOfPush, fits, isLoose } from "./expected.ts";
import { matchToReceipts } from "./maximum-matching.ts";
import type { Attempt, Payment } from "./records.ts";
import type { Traits } from "./report.ts";
import { canPair, isUnconfirmedPush } from "./rules/pairs.ts";
import { raisesDoubt } from "./rules/reviews.ts";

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

export function planPairing(nearby: Nearby, traits: Traits): Input<"pair" | "review">[] {
  const { due, pushes, receipts } = nearby;
  const dueIds = new Set(due.map(({ id }) => id));
  const duePushes = pushes.filter(({ id }) => dueIds.has(id));
  const newlyDoubted = receipts.filter(
    (receipt) => !dueIds.has(receipt.id) && duePushes.some((push) => raisesDoubt(receipt, push)),
  );
  const awaited = nearby.inFlight.map((attempt) => expectedOfPush(attempt, attempt.providerRef ?? attempt.id, traits));
  const reviews = [...due, ...newlyDoubted].map((payment): Input<"review"> => {
    const distance = (push: Payment): number => Math.abs(push.paidAt - payment.paidAt);
    const doubted = pushes.filter((push) => raisesDoubt(payment, push)).sort((a, b) => distance(a) - distance(b));
    const orders = [...new Set(doubted.flatMap(({ orderReference }) => orderReference ?? []))];
    const inFlight = isLoose(payment) && awaited.some((expected) => fits(expected, payment));
    return { type: "review", id: payment.id, reviewAt: payment.reviewAt, orders, inFlight };
  });
  return [...newPairs(pushes.filter(isUnconfirmedPush), receipts), ...reviews];
}

function newPairs(pushes: Payment[], receipts: Payment[]): Input<"pair">[] {
  const pushById = new Map(pushes.map((push) => [push.id, push]));
  const taken = new Map<Payment, Payment>();
  // A receipt whose push was not read stays with it.
  const movable = receipts.filter((receipt) => {
    const push = pushById.get(receipt.pairedWith ?? "");
    if (push) taken.set(receipt, push);
    return push ?? receipt.pairedWith === null;
  });
  const unpaired = pushes.filter(({ pairedWith }) => pairedWith === null);
  matchToReceipts(unpaired, movable, canPair, taken);
  const changed = [...taken].filter(([receipt, push]) => receipt.pairedWith !== push.id);
  return changed.map(([receipt, push]) => ({ type: "pair", pushId: push.id, receiptId: receipt.id }));
}
