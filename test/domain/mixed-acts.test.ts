// Seeded mixtures of everything that providers, shops and people can do, with the books checked after each step.
// A failing mixture is cut down to the steps that matter, and printed as a script.
import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { keysOf } from "../../src/domain/keys.ts";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Dice } from "../simulation/dice.ts";
import { InMemoryLedger, francs, received, refunded, START } from "./in-memory-ledger.ts";

const SEEDS = Number(process.env.FUZZ_SEEDS ?? 150);
const ORDERS = ["A", "B", "wallet"];
const PUSH_ACCOUNTS = ["till", "shillings", "counter"];

/** A method of `Shop`, and its arguments. */
type Step = [method: string, ...values: unknown[]];

/** Names rows by their position, and attempts by their request's id, so that a script survives losing steps. */
class Shop extends InMemoryLedger {
  readonly codes = new Map();
  readonly receipts = new Set();
  readonly provenPushes = new Set();
  /** A person has moved, voided or undone something, so an order may lack what was paid for it. */
  overruled = false;

  nth = (position) => this.all("payments")[position]?.id ?? "none";

  open(reference, amount) {
    this.order(reference, amount, { expiresAt: START + HOUR, currency: this.currency });
  }

  get currency() {
    return this.account === "shillings" ? "KES" : "XOF";
  }

  money(minor) {
    return minor === null ? null : { ...francs(minor), currency: this.currency };
  }

  push(order, request, minor, how) {
    const [followed, codeTravels] = [how === "followed", how === "coded"];
    const providerRef = how === "slow" ? null : request;
    const { id } = this.attempt(order, { providerRef, amountMinor: BigInt(minor), followed, codeTravels });
    this.codes.set(request, id);
  }

  started(providerRef) {
    const result = { type: "started", providerRef, redirectUrl: null, prompt: null, qrCode: null, details: null };
    this.decide({ type: "endStart", id: this.codes.get(providerRef) ?? "none", result });
  }

  /** `facts.code` and `facts.url` name the attempt whose code is in the reference, or in the callback's URL. */
  reading([kind, id, minor, about, { code, url, ...facts } = {}]) {
    const more = { ...facts, money: this.money(minor), attemptId: this.codes.get(url) };
    if (kind === "out") return refunded(id, minor, about, more);
    return received(id, minor, this.codes.get(code) ?? about, more);
  }

  tell(source, ...told) {
    const readings = told.map((each) => this.reading(each));
    if (source === "hint") return this.hint(readings);
    if (source === "row") this.row(readings[0]);
    else this.callback(readings, { source });
    for (const { transactionId, providerRef } of readings.filter(({ kind }) => kind === "received")) {
      if (transactionId) this.receipts.add(transactionId);
      else if (PUSH_ACCOUNTS.includes(this.account) && this.codes.has(providerRef)) this.provenPushes.add(providerRef);
    }
  }

  enter(typed, minor, order, { attempt, ...more } = {}) {
    this.book(typed, minor, order, { money: this.money(minor), attempt: this.codes.get(attempt) ?? null, ...more });
  }

  move(type, position, reference) {
    this.act(type, { id: this.nth(position), reference });
    this.overruled = true;
  }

  giveBack(position, minor, transactionId, another, idempotencyKey) {
    const amount = minor && String(this.currency === "KES" ? minor / 100 : minor);
    this.act("recordRefund", { id: this.nth(position), terms: { idempotencyKey, amount, transactionId, another } });
  }

  undo(position) {
    this.undoRefund(this.all("refunds")[position] ?? { id: "none", paymentId: "none" });
    this.overruled = true;
  }

  wait(ms) {
    this.now += ms;
  }
}

function randomSteps(dice: Dice, account: string): Step[] {
  const unit = account === "shillings" ? 100 : 1;
  const pushes = PUSH_ACCOUNTS.includes(account);
  const sales = Array.from({ length: 1 + dice.below(3) }, (_sale, number) => {
    const minor = dice.pick([100, 100, 100, 100, 60]) * unit;
    const how = dice.pick(["own", "own", "coded", "followed", "slow", null]);
    const order = dice.pick(["A", ...ORDERS]);
    const asked = minor + (unit > 1 && how === "followed" ? dice.pick([0, 50, -50]) : 0);
    const [id, request] = [`T${number}`, `P${number}`];
    const inParts = dice.chance(0.4);
    return { id, request, minor, asked, how, order, inParts, typed: dice.pick([order, order, null, null, "B"]) };
  });
  const position = () => dice.below(dice.pick([1, 2, 4]));
  const amount = (minor) => dice.pick([minor, minor, minor, minor, 40 * unit, 150 * unit]);

  const reading = (): unknown[] => {
    const { id, request, minor, how, typed, inParts } = dice.pick(sales);
    const [providerRef, url] = how ? [request, how === "followed" ? undefined : request] : [];
    const time = dice.pick([{ occurredAt: START + MINUTE }, { occurredAt: START + MINUTE }, {}]);
    const fee = dice.chance(0.1) ? { fee: { minor: 2n, currency: unit > 1 ? "KES" : "XOF" } } : {};
    const spelt = account === "respelling" && how && dice.chance(0.3) ? `${id}b` : id;
    const receipt = ["in", id, minor, typed, { ...time, ...fee, ...(how === "coded" && { code: request }) }];
    const answers = [
      ["in", null, pushes ? null : minor, null, { providerRef, url }],
      ["in", spelt, minor, null, { ...time, providerRef, url }],
    ];
    const part = dice.pick([40, 20]);
    const refund = inParts
      ? ["out", `R${part}${id}`, part * unit, dice.pick([id, id, null])]
      : dice.pick([
          ["out", `R${id}`, minor, id, { inFull: pushes }],
          pushes ? ["out", `R${id}`, null, id, { inFull: true }] : ["out", `R${id}`, minor, null, { providerRef }],
        ]);
    return dice.pick([receipt, receipt, refund, ...(how ? [answers[0], ...answers] : [])]);
  };
  const entry = (): Step => {
    const { id, request, minor, order } = dice.pick(sales);
    const more = dice.pick([{}, {}, { another: true }, { attempt: request }, { paidAt: START - 3 * DAY }]);
    const typed = dice.pick([id, id, id, request, "X1"]);
    return ["enter", typed, amount(minor), dice.pick([order, order, order, null, "B"]), more];
  };
  const recorded = (): Step => {
    const { id } = dice.pick(sales);
    const [minor, typed] = [dice.pick([null, 40 * unit, 60 * unit]), dice.pick([null, null, `R${id}`, `R40${id}`])];
    return ["giveBack", position(), minor, typed, dice.chance(0.3), `key${dice.below(3)}`];
  };
  const kinds: [weight: number, make: () => Step][] = [
    [14, () => ["tell", dice.pick(["callback", "lookup", "row"]), reading()]],
    [1, () => ["tell", "callback", reading(), reading(), reading()]],
    [1, () => ["tell", "hint", reading()]],
    [5, entry],
    [3, recorded],
    [1, () => ["undo", dice.below(2)]],
    [2, () => ["move", "assign", position(), dice.pick(ORDERS)]],
    [2, () => ["move", "unassign", position()]],
    [2, () => ["move", "void", position()]],
    [3, () => ["review"]],
    [1, () => ["started", dice.pick(sales).request]],
    [1, () => ["wait", dice.pick([MINUTE, 20 * MINUTE, 2 * DAY])]],
    [
      1,
      () =>
        dice.pick<Step>([
          ["resolveCases"],
          ["act", dice.pick(["cancelOrder", "expireOrder"]), { reference: dice.pick(ORDERS) }],
        ]),
    ],
  ];
  const makers = kinds.flatMap(([weight, make]) => Array(weight).fill(make));
  const steps: Step[] = Array.from({ length: 8 + dice.below(32) }, () => dice.pick(makers)());
  const setUp: Step[] = [
    ...ORDERS.map((order): Step => ["open", order, order === "wallet" ? null : 100 * unit + (unit > 1 ? 50 : 0)]),
    ...sales.flatMap(({ order, request, asked, how }): Step[] => (how ? [["push", order, request, asked, how]] : [])),
  ];
  const late = setUp.filter(
    ([method, ...values]) => (method === "open" || values[3] === "followed") && dice.chance(0.15),
  );
  for (const step of late) steps.splice(dice.below(steps.length), 0, step);
  return [...setUp.filter((step) => !late.includes(step)), ...steps, ["wait", DAY], ["review"]];
}

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0n);

/** What the database's constraints and `verify` demand, and what the rules rely on. */
function checkBooks(shop: Shop) {
  const [payments, refunds] = [shop.all("payments"), shop.all("refunds")];
  const survivor = (id) => (shop.get(id).mergedInto ? survivor(shop.get(id).mergedInto) : id);
  for (const row of payments) {
    const live = refunds.filter(({ paymentId, undoneAt }) => paymentId === row.id && undoneAt === null);
    assert(row.refundedMinor >= 0n && row.refundedMinor <= row.amountMinor, "More is refunded than was paid.");
    assert(row.refundedMinor === sum(live, "amountMinor"), "A payment's refunded amount is not its refunds.");
    assert((row.state === "applied") === (row.orderId !== null), "A payment's state and order disagree.");
    if (row.state === "merged") {
      assert(!live.some(({ key }) => key), "A reported refund was left on a merged row.");
      continue;
    }
    if (row.state === "voided") assert(row.provisional && !row.refundedMinor, "A voided row has money.");
    else assert(!row.provisional || row.expected, "A provisional payment expects nothing.");
    assert(row.provisional || !row.expected || row.orderId, "A receipt on no order stands for a payment.");
    if (row.pairedWith) {
      const other = shop.get(row.pairedWith);
      assert(other.pairedWith === row.id && other.provisional !== row.provisional, "A pair is broken.");
    }
    const postings = shop.written("posting").filter(({ paymentId }) => paymentId && survivor(paymentId) === row.id);
    const movedTo = (...accounts) =>
      sum(
        postings.filter(({ credit }) => accounts.includes(credit)),
        "amountMinor",
      ) -
      sum(
        postings.filter(({ debit }) => accounts.includes(debit)),
        "amountMinor",
      );
    const leftIf = (...states) => (states.includes(row.state) ? row.amountMinor - row.refundedMinor : 0n);
    assert(movedTo("sales", "owed") === leftIf("applied", "walk_in"), "A payment's sales are wrong.");
    assert(movedTo("unmatched") === leftIf("unmatched"), "A payment's unmatched money is wrong.");
    if (leftIf("unmatched") && row.reviewAt === null) {
      const cases = shop.all("cases").filter(({ kind, paymentId }) => kind === "unmatched" && paymentId === row.id);
      assert(
        cases.some(({ state, resolvedBy }) => state === "open" || resolvedBy),
        "Unmatched money has no case.",
      );
    }
  }
  const counted = refunds.filter(({ undoneAt, paymentId }) => undoneAt === null && !shop.get(paymentId).mergedInto);
  const named = counted.flatMap(({ paymentId, transactionId }) =>
    transactionId ? `${paymentId}/${transactionId}` : [],
  );
  assert(new Set(named).size === named.length, "One refund counts twice.");
  const requests = refunds.flatMap((row) => (row.idempotencyKey ? `${row.paymentId}/${row.idempotencyKey}` : []));
  assert(new Set(requests).size === requests.length, "Two refunds of a payment have one idempotency key.");

  for (const order of shop.all("orders")) {
    const own = payments.filter(({ orderId }) => orderId === order.id);
    assert(order.paidMinor === sum(own, "amountMinor"), "An order's money is not its payments.");
    assert(order.refundedMinor === sum(own, "refundedMinor"), "An order's refunds are not its payments'.");
    assert(order.forgivenMinor <= order.refundedMinor, "More is forgiven than was refunded.");
    if (order.status === "cancelled" && order.amountMinor) assert(!order.paidMinor, "A cancelled order has money.");
  }
  for (const { paymentId } of shop.all("attempts"))
    assert(
      !paymentId || shop.payments.some(({ id }) => id === paymentId),
      "An attempt's payment is merged or missing.",
    );
  for (const { kind, paymentId } of shop.cases)
    if (kind === "unmatched")
      assert(shop.get(paymentId).state === "unmatched", "An unmatched case outlives its cause.");

  const owner = (key) => payments.find((row) => keysOf(row).includes(key));
  for (const id of shop.receipts) {
    const inCase = shop.all("cases").some(({ kind, transactionId }) => kind === "conflict" && transactionId === id);
    assert(owner(`transaction:${id}`) || inCase, "A receipt is lost.");
  }
  for (const { expected, provisional, state } of payments) {
    if (!provisional || state === "merged" || state === "voided" || !owner(`transaction:${expected.typedId}`)) continue;
    assert(
      shop.all("cases").some(({ kind }) => kind === "conflict"),
      "An entry counts beside its own receipt.",
    );
  }
  for (const { providerRef, orderId } of shop.all("attempts")) {
    if (!shop.provenPushes.has(providerRef) || shop.overruled || shop.get(orderId).status === "cancelled") continue;
    const row = owner(`request:${providerRef}`);
    const inCase = shop.all("cases").some(({ kind }) => kind === "conflict");
    assert(
      row?.orderId === orderId || row?.refundedMinor || row?.pinned || inCase,
      "A proven push has not paid its order.",
    );
  }
}

function take(shop: Shop, [method, ...values]: Step) {
  try {
    shop[method](...values);
  } catch (error) {
    // A person or a shop can be refused. A provider or a job cannot.
    if (error.name !== "PaidOnceError" || method === "tell" || method === "review") throw error;
  }
  checkBooks(shop);
}

function faultIn(account: string, steps: Step[]): string | undefined {
  const shop = new Shop(account);
  try {
    for (const step of steps) {
      take(shop, step);
      // In a notice of several readings, a later one can make room for an earlier one.
      if (step[0] !== "giveBack" && (step[0] !== "tell" || step.length > 3)) continue;
      const postings = shop.written("posting").length;
      take(shop, step);
      assert(shop.written("posting").length === postings, `A repeat of "${step[0]}" moved money.`);
    }
  } catch (error) {
    return error.message.split("\n")[0].replace(/_\d+/, "");
  }
  return undefined;
}

function shrink(account: string, steps: Step[], fault: string): Step[] {
  for (let index = steps.length - 1; index >= 0; index--) {
    const fewer = steps.toSpliced(index, 1);
    if (faultIn(account, fewer) === fault) return shrink(account, fewer, fault);
  }
  return steps;
}

const show = (value) => JSON.stringify(value, (_key, each) => (typeof each === "bigint" ? Number(each) : each));

test.for([...PUSH_ACCOUNTS, "plain", "respelling"])("%s: seeded mixtures of acts keep the books whole", (account) => {
  const shortest = new Map<string, Step[][]>();
  for (let seed = 0; seed < SEEDS; seed++) {
    const steps = randomSteps(new Dice(`${account} ${seed}`), account);
    const fault = faultIn(account, steps);
    const found = shortest.get(fault) ?? [];
    if (fault && found.length < 2) shortest.set(fault, [...found, shrink(account, steps, fault)]);
  }
  const scripts = [...shortest].flatMap(([fault, found]) =>
    found
      .sort((left, right) => left.length - right.length)
      .slice(0, 2)
      .map((steps) => `${fault} ${steps.map(([method, ...values]) => `${method}(${values.map(show)})`).join("; ")}`),
  );
  expect(scripts).toEqual([]);
});
