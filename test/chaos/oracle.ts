// Compares the books with what the customers really paid and the shop really did. It shares no code with the engine.
import type { Act } from "./stockroom.ts";
import { PRICE, type TruePayment } from "./traffic.ts";

export interface Evidence {
  truth: Map<string, TruePayment>;
  booked: { transactionId: string; order: string | null; amount: string }[];
  /** In the order in which they were raised. */
  events: Act[];
  acts: Act[];
  stockTaken: number;
  /** What the ledger says that the provider holds. */
  balance: number;
  /** What the ledger says that only a person has told of. */
  clearing: number;
  /** A node that starts after one cannot tell it from a restore, and rightly opens a case. */
  failovers: number;
}

function grouped<Item>(items: Item[], keyOf: (item: Item) => string | null) {
  const groups = new Map<string | null, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

const sum = (payments: Evidence["booked"]) => payments.reduce((total, { amount }) => total + Number(amount), 0);

/** Counts each kind of wrong. All are zero in a sound run. */
export function oracle({ truth, booked, events, acts, stockTaken, balance, clearing, failovers }: Evidence) {
  const bookedIds = new Set(booked.map(({ transactionId }) => transactionId));
  const actedIds = new Set(acts.map(({ id }) => id));
  const paymentsOf = grouped(booked, ({ order }) => order);
  const eventsOf = grouped(events, ({ reference }) => reference);
  const actsOf = grouped(acts, ({ reference }) => reference);
  const typesOf = (reference: string | null) => eventsOf.get(reference)?.map(({ type }) => type) ?? [];
  const owedEvents = (payments: Evidence["booked"]) =>
    payments.flatMap((_payment, index) => [
      "payment.applied",
      sum(payments.slice(0, index + 1)) === PRICE ? "order.paid" : "order.partially_paid",
    ]);
  const ids = (list: Act[] = []) => [...new Set(list.map(({ id }) => id))].filter((id) => actedIds.has(id)).join();
  const byHand = sum(booked.filter(({ transactionId }) => truth.get(transactionId)?.byHand));

  return {
    lost: [...truth].filter(([id, { acknowledged }]) => acknowledged && !bookedIds.has(id)).length,
    doubled: booked.length - bookedIds.size,
    forged: booked.filter(({ transactionId }) => !truth.has(transactionId)).length,
    misbooked: booked.filter(({ transactionId, order, amount }) => {
      const real = truth.get(transactionId);
      return real && (real.reference !== order || real.amount !== Number(amount));
    }).length,
    ordersWithWrongEvents: [...new Set([...paymentsOf.keys(), ...eventsOf.keys()])].filter(
      (reference) =>
        reference !== "" && typesOf(reference).join() !== owedEvents(paymentsOf.get(reference) ?? []).join(),
    ).length,
    strayEvents: typesOf("").length - failovers,
    undelivered: events.filter(({ id }) => !actedIds.has(id)).length,
    actedTwice: acts.length - actedIds.size,
    ordersOutOfOrder: [...actsOf].filter(([reference, done]) => ids(done) !== ids(eventsOf.get(reference))).length,
    stockOff: stockTaken - [...paymentsOf.values()].filter((payments) => sum(payments) === PRICE).length,
    ledgerOff: balance - (sum(booked) - byHand),
    clearingOff: clearing - byHand,
  };
}
