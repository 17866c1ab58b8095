// Pairs M-Pesa pushes that only a lookup has proven with receipts that name no order, and opens cases for the rest.
import { ensure } from "../domain/working-set.ts";
import { CLOCK_SKEW_MS, isLoose, PROMPT_LIFE_MS } from "../domain/expected.ts";
import { planPairing, type Nearby } from "../domain/pairing-plan.ts";
import type { Payment } from "../domain/records.ts";
import { HOUR, type Window } from "../domain/time.ts";
import type { Engine } from "./engine.ts";
import { attemptsInFlight, looseReceiptsDuring, paymentsToReview, pushesDuring } from "../store/booking/pairing.ts";

const SLICE = 500;

/** Returns when to run next. */
export async function runPairing(engine: Engine): Promise<number> {
  const { store, booker, clock, accounts } = engine;
  for (;;) {
    const marked = await paymentsToReview(store, SLICE);
    const now = clock.now();
    const due = marked.filter(({ reviewAt }) => (reviewAt ?? 0) <= now);
    if (due.length === 0) return Math.min(marked[0]?.reviewAt ?? Infinity, now + HOUR);

    const groups = new Map<string, Payment[]>();
    for (const payment of due)
      ensure(groups, `${Math.floor(payment.paidAt / HOUR)} ${payment.account}`, () => []).push(payment);
    for (const group of groups.values()) {
      const { account } = group[0] as Payment;
      await booker.bookAll(planPairing(await readNearby(engine, account, group), accounts.get(account) ?? {}));
    }
  }
}

async function readNearby({ store, clock }: Engine, account: string, due: Payment[]): Promise<Nearby> {
  const dueAmounts = [...new Set(due.map(({ amountMinor }) => Number(amountMinor)))];
  // Wider than the due payments' own time, since a neighbouring push may have to give up its receipt and take another.
  const stored = await pushesDuring(store, account, dueAmounts, spanOf(due, PROMPT_LIFE_MS));
  const pushes = distinct([...stored, ...due.filter(({ expected }) => expected?.providerRef)]);
  const amounts = [...new Set(pushes.flatMap(({ expected }) => expected?.amounts ?? []))];
  const near =
    pushes.length > 0 ? await looseReceiptsDuring(store, account, amounts, spanOf(pushes, CLOCK_SKEW_MS)) : [];
  const receipts = distinct([...near, ...due.filter(isLoose)]);
  return { due, pushes, receipts, inFlight: await attemptsInFlight(store, account, clock.now() - PROMPT_LIFE_MS) };
}

function spanOf(payments: Payment[], marginMs: number): Window {
  const times = payments.flatMap(({ expected, paidAt }) => (expected ? [expected.from, expected.to] : [paidAt]));
  return { from: Math.min(...times) - marginMs, to: Math.max(...times) + marginMs };
}

function distinct(payments: Payment[]): Payment[] {
  return [...new Map(payments.map((payment) => [payment.id, payment])).values()];
}
