// Small stories of pushes, receipts, reversals and people's entries, told in every order, and longer ones in seeded
// orders. Each is judged by what the customers really paid, after every step and again at the end.
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Dice } from "../simulation/dice.ts";
import { InMemoryLedger, received, refunded, START } from "./in-memory-ledger.ts";

const SEEDS = Number(process.env.ARRIVAL_SEEDS ?? 400);

type Told = "lookup" | "stk" | "receipt" | "reversal" | "entry" | "mistyped entry";

interface Sale {
  /** Null for a stranger. */
  order: string | null;
  /** How it was asked for. With none, the customer paid at the counter. */
  push?: "own" | "own, with its code" | "followed";
  /** The receipt has the order's reference. */
  named?: boolean;
  minute?: number;
  phone?: string;
  told: Told[];
}
type Step = [sale: number, told: Told];

class Story {
  readonly ledger = new InMemoryLedger("till");
  readonly codes: string[] = [];
  readonly done: Step[] = [];

  constructor(readonly sales: Sale[]) {
    for (const order of new Set(sales.map(({ order }) => order)))
      if (order) this.ledger.order(order, order === "wallet" ? null : 100);
    for (const [index, { order, push, phone = null }] of sales.entries()) {
      this.ledger.now = this.timeOf(index) - MINUTE;
      const terms = { providerRef: this.requestOf(index), followed: push === "followed", phone };
      if (push)
        this.codes[index] = this.ledger.attempt(order, { ...terms, codeTravels: push === "own, with its code" }).id;
    }
    this.ledger.now = Math.max(...sales.map((_sale, index) => this.timeOf(index))) + HOUR;
  }

  timeOf = (index) => START + (2 + (this.sales[index].minute ?? 0)) * MINUTE + index;
  requestOf = (index) => `P${index}@${this.timeOf(index) - MINUTE}`;
  was = (index, ...told: Told[]) => this.done.some(([sale, what]) => sale === index && told.includes(what));

  tell([index, told]: Step) {
    const { ledger } = this;
    const { order, push, named, phone = null } = this.sales[index];
    const [id, providerRef] = [`T${index}`, this.requestOf(index)];
    const facts = { occurredAt: this.timeOf(index), payer: { phone } };
    const reference = push === "own, with its code" ? this.codes[index] : named ? order : null;
    if (told === "lookup") ledger.lookup(received(null, null, null, { providerRef }));
    else if (told === "stk") ledger.callback(received(id, 100, null, { ...facts, providerRef }));
    else if (told === "receipt") ledger.row(received(id, 100, reference, facts));
    else if (told === "reversal") ledger.callback(refunded(`R${index}`, 100, id));
    else this.enter(index, told === "entry" ? `t ${index}` : `X${index}`);
    this.done.push([index, told]);
  }

  /** The person knows the truth, and answers by it when asked. They leave alone what the provider has told of. */
  enter(index, typed) {
    const { order } = this.sales[index];
    if (this.was(index, "stk", "receipt", "reversal")) return;
    try {
      this.ledger.book(typed, 100, order, { attempt: this.codes[index] ?? null });
    } catch (error) {
      if (error.code === "may_be_booked") this.ledger.book(typed, 100, order, { another: true });
      // An earlier entry was taken for this attempt's payment, so the person leaves it to the provider.
      else if (error.code !== "payment_differs") throw error;
    }
  }

  /** What must hold after every step. */
  fault(): string | undefined {
    const { ledger, sales } = this;
    const reported = sales.filter((_sale, index) => this.was(index, "stk", "receipt"));
    const reversed = sales.filter((sale, index) => reported.includes(sale) && this.was(index, "reversal"));
    const early = sales.filter(
      (sale, index) => !reported.includes(sale) && this.was(index, "reversal") && this.was(index, "entry"),
    );
    const held = -(ledger.balances.provider ?? 0) / 100 - reported.length + reversed.length;
    if (held > 0 || held < -early.length) return "the provider's balance is not its receipts";
    for (const { reference, paidMinor } of ledger.all("orders")) {
      const own = [...sales.keys()].filter((index) => sales[index].order === reference);
      // A mistyped entry that a person called a further payment counts on their word.
      const onTheirWord = ledger.payments.filter(
        (row) => row.orderReference === reference && row.another && row.expected?.typedId?.startsWith("X"),
      );
      if (paidMinor > 100 * (own.length + onTheirWord.length)) return `${reference} has more than was paid`;
      const proven = own.filter(
        (index) => this.was(index, "lookup") || (this.was(index, "stk") && !this.was(index, "reversal")),
      );
      const standing = proven.filter((index) => !this.was(index, "reversal"));
      if (paidMinor < 100 * standing.length) return `${reference} lacks a push that was paid`;
    }
    return undefined;
  }

  /** What must hold once every receipt has come. */
  finalFault(): string | undefined {
    const { ledger, sales } = this;
    for (const index of sales.keys()) this.tell([index, "receipt"]);
    ledger.now += DAY;
    ledger.review();
    const named = ledger.cases.flatMap(({ orderReference, facts }) => [orderReference, ...(facts?.orders ?? [])]);
    const mistyped = this.done.some(([, told]) => told === "mistyped entry");
    if (ledger.balances.clearing && !mistyped && !ledger.cases.some(({ kind }) => kind === "ambiguous"))
      return "clearing is not zero";
    for (const { reference, paidMinor, refundedMinor } of ledger.all("orders")) {
      const own = [...sales.keys()].filter((index) => sales[index].order === reference && !this.was(index, "reversal"));
      // Money that nothing ties to its order is unmatched, and a case of its own shows it.
      const tied = own.filter(
        (index) => sales[index].named || sales[index].push === "own, with its code" || this.was(index, "lookup", "stk"),
      );
      const net = Number(paidMinor - refundedMinor) / 100;
      if ((net < tied.length || (net > own.length && !mistyped)) && !named.includes(reference))
        return `${reference} is wrong, and no case names it`;
    }
    const unshown = ledger.payments.find(
      ({ id, state, refundedMinor }) =>
        state === "unmatched" && refundedMinor === 0n && !ledger.cases.some(({ paymentId }) => paymentId === id),
    );
    return unshown ? `${unshown.transactionId} is unmatched, with no case` : this.fault();
  }
}

function faultIn(sales: Sale[], steps: Step[], reviewsAfter: (position: number) => boolean): string | undefined {
  const story = new Story(sales);
  let fault;
  try {
    for (const [position, step] of steps.entries()) {
      story.tell(step);
      const events = story.ledger.events("").filter(({ orderId }) => orderId).length;
      if (reviewsAfter(position)) story.ledger.review();
      if (story.ledger.events("").filter(({ orderId }) => orderId).length > events)
        fault = "a pair raised an order event";
      if ((fault ??= story.fault())) break;
    }
    fault ??= story.finalFault();
    const shipped = story.ledger.events("order.paid").map(({ orderId }) => orderId);
    if (new Set(shipped).size < shipped.length && !steps.some(([, told]) => told === "reversal"))
      fault ??= "an order was paid twice";
  } catch (error) {
    fault = error.stack;
  }
  return fault && `${fault}: ${story.done.join("; ")} of ${JSON.stringify(sales)}`;
}

const stepsOf = (sales: Sale[]): Step[] => sales.flatMap(({ told }, index) => told.map((what): Step => [index, what]));

function* orders<T>(items: T[]): Generator<T[]> {
  if (items.length === 0) yield [];
  for (const [index, item] of items.entries())
    for (const rest of orders(items.toSpliced(index, 1))) yield [item, ...rest];
}

const STORIES: Record<string, Sale[]> = {
  "two pushes and a stranger at a till": [
    { order: "A", push: "own", told: ["lookup", "stk", "receipt"] },
    { order: "B", push: "own", told: ["lookup"] },
    { order: null, told: ["receipt"] },
  ],
  "a push, paid again at the counter and reversed": [
    { order: "A", push: "own", told: ["lookup", "stk", "receipt"] },
    { order: null, told: ["receipt", "reversal"] },
  ],
  "a reversed push beside a stranger": [
    { order: "A", push: "own", told: ["lookup", "stk", "receipt", "reversal"] },
    { order: null, told: ["receipt"] },
  ],
  "a followed push, and a typed payment for its order": [
    { order: "A", push: "followed", told: ["lookup", "stk"] },
    { order: "A", named: true, told: ["receipt", "reversal", "entry"] },
  ],
  "two followed pushes to a wallet, whose times overlap": [
    { order: "wallet", push: "followed", named: true, told: ["lookup", "receipt", "stk"] },
    { order: "wallet", push: "followed", named: true, minute: 12, told: ["lookup", "receipt"] },
  ],
  "a push that a person also enters": [
    { order: "A", push: "own, with its code", told: ["lookup", "stk", "receipt", "reversal", "entry"] },
  ],
  "a mistyped entry and a push on one wallet": [
    { order: "wallet", named: true, told: ["mistyped entry", "receipt"] },
    { order: "wallet", push: "followed", named: true, told: ["lookup", "receipt", "stk"] },
  ],
};

test.for(Object.entries(STORIES))("%s: every order of arrival keeps the promises", ([, sales]) => {
  const faults = [...orders(stepsOf(sales))].flatMap((steps) =>
    [true, false].map((eager) => faultIn(sales, steps, () => eager)),
  );
  expect(faults.filter(Boolean).slice(0, 2)).toEqual([]);
});

function randomSale(dice: Dice, number: number, paybill: boolean): Sale {
  const push = dice.pick([paybill ? "own, with its code" : "own", "followed", undefined] as const);
  const order = push || dice.chance(0.6) ? dice.pick([`A${number}`, "A0", "wallet", "wallet"]) : null;
  const chances: Record<Told, number> = {
    lookup: push ? 0.9 : 0,
    stk: push ? 0.3 : 0,
    receipt: 0.7,
    reversal: 0.15,
    entry: order ? 0.2 : 0,
    "mistyped entry": order ? 0.1 : 0,
  };
  const told = (Object.keys(chances) as Told[]).filter((what) => dice.chance(chances[what]));
  return {
    order,
    push,
    named: paybill && order !== null && dice.chance(0.7),
    minute: dice.pick([0, 0, 8, 14, 25, 200]),
    phone: dice.pick([undefined, "254700000001", "254700000002"]),
    told: told.includes("entry") ? told.filter((what) => what !== "mistyped entry") : told,
  };
}

test("seeded stories of up to five sales keep the promises", () => {
  const faults = Array.from({ length: SEEDS }, (_none, seed) => {
    const dice = new Dice(`arrival ${seed}`);
    const sales = Array.from({ length: 2 + dice.below(4) }, (_sale, number) =>
      randomSale(dice, number, seed % 2 === 0),
    );
    const left = stepsOf(sales);
    const steps = stepsOf(sales).flatMap(() => left.splice(dice.below(left.length), 1));
    return faultIn(sales, steps, () => dice.chance(0.6));
  });
  expect(
    faults
      .filter(Boolean)
      .sort((left, right) => left.length - right.length)
      .slice(0, 4),
  ).toEqual([]);
});
