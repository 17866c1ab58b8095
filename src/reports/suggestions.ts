// The orders that an unmatched payment may have been meant for. A person chooses; nothing here moves money.
import { couldBePayer } from "../domain/payer.ts";
import type { Attempt, Order, Payment } from "../domain/records.ts";
import { normalise } from "../domain/text.ts";
import { HOUR } from "../domain/time.ts";
import { orderSummary } from "../domain/views.ts";
import { idsFrom } from "../domain/ids.ts";
import { attemptsOf } from "../store/records/orders.ts";
import {
  attemptsWithPhone,
  ordersWithPrefix,
  ordersById,
  ordersNamed,
  ordersPaidFrom,
  unpaidOrdersOfAmount,
} from "../store/reports/search.ts";
import type { Store } from "../store/store.ts";
import { casesOf } from "../store/reports/timeline.ts";
import { spellingsOf } from "./phones.ts";
import type { Reason, Suggestion } from "./views.ts";

const MAX_SUGGESTED = 10;
const MAX_CANDIDATES = 50;
const NEAR_MS = 2 * HOUR;
/** Typos are looked for only between these lengths: shorter references are all alike, and nobody types longer ones. */
const [SHORTEST, LONGEST] = [3, 24];
const CHARACTERS = [..."0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const WEIGHTS: Record<Reason, number> = {
  same_reference: 8,
  similar_reference: 3,
  same_phone: 5,
  same_amount: 3,
  near_in_time: 1,
};
const REASONS = Object.keys(WEIGHTS) as Reason[];
/** A number that can identify a payer: hashed, whole, or masked with some digits left. */
const IDENTIFYING_PHONE = /^([\da-f]{64}|\d{9,}|\d+\*+\d{2,})$/i;

export async function suggestOrders(store: Store, payment: Payment): Promise<Suggestion[]> {
  const ambiguous = await ambiguousOrders(store, payment);
  if (ambiguous.length === 0 && (payment.orderId !== null || payment.state === "voided")) return [];
  const { payerPhone, paidAt } = payment;
  const typed = normalise(payment.reference ?? "");
  const withSameAmount = (until: number): Promise<Order[]> =>
    unpaidOrdersOfAmount(
      store,
      [{ minor: payment.amountMinor, currency: payment.currency }],
      MAX_CANDIDATES,
      idsFrom("ord", until),
    );
  const [named, beginning, before, around, prompted, paidBefore] = await Promise.all([
    ordersNamed(store, [typed, ...typoCorrections(typed)]),
    typed.length >= SHORTEST ? ordersWithPrefix(store, typed, MAX_CANDIDATES) : [],
    withSameAmount(paidAt + 1),
    withSameAmount(Math.max(paidAt, payment.createdAt) + NEAR_MS),
    attemptsWithPhone(store, spellingsOf(payerPhone ?? "")),
    payerPhone === null ? [] : ordersPaidFrom(store, payerPhone, MAX_CANDIDATES),
  ]);
  const payersOrders = new Set([...prompted.map(({ orderId }) => orderId), ...paidBefore]);
  const similar = new Set([...named, ...beginning].map(({ id }) => id));
  const found = [...named, ...beginning, ...before, ...around, ...(await ordersById(store, [...payersOrders]))];
  const unpaid = [...new Map(found.map((order) => [order.id, order])).values()].filter(
    ({ status, currency, normalised }) =>
      currency === payment.currency &&
      status !== "cancelled" &&
      (normalised === typed || (status !== "paid" && status !== "refunded")),
  );
  const candidates = ambiguous.length > 0 ? ambiguous : unpaid;
  const withAmounts = candidates.filter(({ amountMinor }) => amountMinor !== null).map(({ id }) => id);
  const attempts = await attemptsOf(store, withAmounts, withAmounts.length * 10);

  const ranked = candidates.map((order) => {
    const own = attempts.filter(({ orderId }) => orderId === order.id);
    const distance = Math.min(...[order, ...own].map(({ createdAt }) => Math.abs(paidAt - createdAt)));
    const same = typed !== "" && order.normalised === typed;
    const applies: Record<Reason, boolean> = {
      same_reference: same,
      similar_reference: !same && (similar.has(order.id) || overlap(order.normalised, typed)),
      same_phone: payersOrders.has(order.id) || own.some((attempt) => isFrom(attempt, payerPhone)),
      same_amount: asksFor(order, payment.amountMinor),
      near_in_time: distance <= NEAR_MS,
    };
    const reasons = REASONS.filter((reason) => applies[reason]);
    return { order, reasons, distance, weight: reasons.reduce((sum, reason) => sum + WEIGHTS[reason], 0) };
  });
  return ranked
    .sort((a, b) => b.weight - a.weight || a.distance - b.distance)
    .slice(0, ambiguous.length || MAX_SUGGESTED)
    .map(({ order, reasons }) => ({ order: orderSummary(order), reasons }));
}

/** The orders that an open `ambiguous` case about the payment names. They are paid already, provisionally. */
async function ambiguousOrders(store: Store, { id }: Payment): Promise<Order[]> {
  const references = (await casesOf(store, [id], undefined, MAX_CANDIDATES))
    .filter(({ kind, state }) => kind === "ambiguous" && state === "open")
    .flatMap(({ facts }) => (facts?.orders ?? []) as string[]);
  return (await ordersNamed(store, references.map(normalise))).filter(({ reference }) =>
    references.includes(reference),
  );
}

/** What was meant, if one character was added, left out, changed or swapped, or words were put around it. */
function typoCorrections(typed: string): string[] {
  if (typed.length < SHORTEST || typed.length > LONGEST) return [];
  const meant = new Set<string>();
  for (let at = 0; at <= typed.length; at++) {
    const [head, tail] = [typed.slice(0, at), typed.slice(at)];
    meant.add(head + tail.slice(1)).add(head + tail.charAt(1) + tail.charAt(0) + tail.slice(2));
    for (const character of CHARACTERS) meant.add(head + character + tail).add(head + character + tail.slice(1));
    for (let end = at + SHORTEST + 1; end <= typed.length; end++) meant.add(typed.slice(at, end));
  }
  return [...meant].filter((reference) => reference.length >= SHORTEST && reference.isWellFormed());
}

function overlap(reference: string, typed: string): boolean {
  return (
    Math.min(reference.length, typed.length) >= SHORTEST && (reference.includes(typed) || typed.includes(reference))
  );
}

function isFrom({ phone }: Attempt, payerPhone: string | null): boolean {
  return phone !== null && IDENTIFYING_PHONE.test(payerPhone ?? "") && couldBePayer(payerPhone, phone);
}

function asksFor({ amountMinor, paidMinor, refundedMinor, forgivenMinor }: Order, minor: bigint): boolean {
  return amountMinor !== null && [amountMinor, amountMinor - paidMinor + refundedMinor - forgivenMinor].includes(minor);
}
