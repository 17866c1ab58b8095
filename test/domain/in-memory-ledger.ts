// `decide` over books kept in memory. It loads only what is asked for, as a store does, and checks after every
// decision what no scenario may break.
import assert from "node:assert/strict";
import { newAttemptCode } from "../../src/domain/attempt-code.ts";
import { WorkingSet } from "../../src/domain/working-set.ts";
import { decide as decideInput } from "../../src/domain/decide.ts";
import { isLoose } from "../../src/domain/expected.ts";
import { keysOf, keysOfRefund } from "../../src/domain/keys.ts";
import { rowLockKey, TABLE_OF } from "../../src/domain/row-queries.ts";
import { planPairing } from "../../src/domain/pairing-plan.ts";
import { paymentView } from "../../src/domain/views.ts";

export const START = Date.parse("2026-03-04T09:00:00Z");
export const OPERATOR = { name: "operator", note: "Checked." };

const ACCOUNTS = {
  plain: {},
  mute: { canAsk: false },
  till: { provesWithoutReceipt: true, timeOfRequest: (providerRef) => Number(providerRef.split("@")[1]) || null },
  shillings: { provesWithoutReceipt: true, wholeUnits: true },
  counter: { provesWithoutReceipt: true, walkIns: "sales" },
  intents: { followsTransactionIds: true },
  respelling: { spellsIdsDifferently: true },
  prefixed: { claims: { prefix: "shop-" } },
  attemptsOnly: { claims: "attempts" },
  renamed: { origin: "plain" },
};

const hasKey = (keys, [, kind, value]) => keys.includes(`${kind}:${value}`);
const ofOrder = (row, [orderId, least, most]) =>
  row.orderId === orderId && row.amountMinor >= BigInt(least) && row.amountMinor <= BigInt(most);
const during = (time, [, , , from, to]) => time >= Number(from) && time <= Number(to);
/** What each need's values select, as in the stores' SQL. */
const SELECTS = {
  ordersByReference: (row, [normalised]) => row.normalised === normalised,
  attemptById: (row, [id]) => row.id === id,
  attemptByProviderRef: (row, [account, providerRef]) => row.account === account && row.providerRef === providerRef,
  attemptByRequest: (row, [orderId, key]) => row.orderId === orderId && row.idempotencyKey === key,
  paymentById: (row, [id]) => row.id === id,
  paymentByKey: (row, values) => row.account === values[0] && hasKey(keysOf(row), values),
  paymentsWaiting: (row, [normalised]) => row.waitingFor === normalised,
  paymentsExpecting: (row, values) =>
    ofOrder(row, values) &&
    row.expected &&
    row.expectedTo >= Number(values[3]) &&
    row.expectedFrom <= Number(values[4]),
  paymentsOfOrder: (row, values) => ofOrder(row, values) && during(row.paidAt, values),
  unpaidAttempts: (row, values) => ofOrder(row, values) && during(row.createdAt, values) && row.paymentId === null,
  refundByKey: (row, values) => row.account === values[0] && hasKey(keysOfRefund(row), values),
  refundsOfPayment: (row, [id]) => row.paymentId === id,
  caseById: (row, [id]) => row.id === id,
  caseBySubject: (row, [subject]) => row.subject === subject,
  holdsWaitingFor: (row, [token]) => row.token === token,
};

/** Francs have no decimals, so an amount reads the same in minor units and in events. */
export const francs = (minor) => ({ minor: BigInt(minor), currency: "XOF" });

export const received = (transactionId, minor, reference?, more = {}) => ({
  kind: "received",
  transactionId,
  money: minor === null ? null : francs(minor),
  reference,
  ...more,
});

export const refunded = (transactionId, minor, originalTransactionId, more = {}) => ({
  kind: "refunded",
  transactionId,
  money: minor === null ? null : francs(minor),
  originalTransactionId,
  ...more,
});

/** The fields of the error with which `act` is refused. */
export function refusal(act) {
  try {
    act();
  } catch (error) {
    if (error.name !== "PaidOnceError") throw error;
    assert.match(error.detail, /^[A-Z"].+\.$/);
    return error.field === undefined ? error.code : `${error.code} at ${error.field}`;
  }
  return "not refused";
}

export class InMemoryLedger {
  now = START;
  mode = "test";
  restoreWindows = [];
  /** The writes of the last decision. */
  last = [];
  private readonly log = [];
  private readonly rows = new Map();
  readonly accounts;
  private readonly eventIds = new Set();
  /** What a shop would have for each order, from the three payment events alone. */
  private readonly wallets = {};
  private made = 0;

  /** `account` is the one that speaks unless another is named. */
  constructor(readonly account = "plain") {
    const rules = Object.entries(ACCOUNTS).map(([name, own]) => ({
      name,
      origin: name,
      claims: "all",
      walkIns: "case",
      canAsk: true,
      ...own,
    }));
    this.accounts = new Map(rules.map((each) => [each.name, each]));
  }

  decide(input) {
    const { now, mode, restoreWindows, accounts } = this;
    const books = new WorkingSet();
    const locks = new Set();
    const newId = (prefix) => {
      const id = `${prefix}_${String(++this.made).padStart(6, "0")}`;
      locks.add(`id/${id}`);
      return id;
    };
    for (let loads = 0; loads < 100; loads++) {
      const decision = decideInput(books, input, { now, mode, restoreWindows, accounts, newId });
      if ("writes" in decision) {
        this.commit(decision.writes, locks);
        if (decision.refusal) throw decision.refusal;
        return decision.result;
      }
      const { index, lockKey, values } = decision.missing;
      const rows = this.all(TABLE_OF[index]).filter((row) => SELECTS[index](row, values));
      for (const lock of [lockKey, ...rows.map((row) => rowLockKey(TABLE_OF[index], row))]) locks.add(lock);
      books.load(index, [decision.missing], rows);
    }
    assert.fail("The decision never ends.");
  }

  private commit(writes, locks) {
    const keysBefore = this.keys;
    for (const write of writes) {
      const changed = write.type === "drop_hold" ? this.rows.get(write.id) : write.type === "put" && write;
      if (changed)
        assert(locks.has(rowLockKey(changed.table, changed.row)), `${changed.row.id} changed without its lock.`);
      if (write.type === "put") this.rows.set(write.row.id, write);
      if (write.type === "drop_hold") this.rows.delete(write.id);
    }
    this.log.push(...(this.last = writes));

    for (const { debit, credit, amountMinor } of this.written("posting", writes))
      assert(debit !== credit && amountMinor > 0n);
    for (const { id, type, orderId, data } of this.events("", writes)) {
      assert(!this.eventIds.has(id), "Two events have one id.");
      this.eventIds.add(id);
      if (!type.startsWith("payment.")) continue;
      this.wallets[orderId] =
        (this.wallets[orderId] ?? 0) + (type === "payment.applied" ? 1 : -1) * Number(data.amount.replace(".", ""));
    }
    for (const { id, paidMinor, refundedMinor } of this.all("orders"))
      assert.equal(this.wallets[id] ?? 0, Number(paidMinor - refundedMinor), "A balance kept from events has drifted.");
    const keys = new Set(this.keys);
    assert.equal(keys.size, this.keys.length, "Two rows have one key.");
    assert(
      keysBefore.every((key) => keys.has(key)),
      "A key has lost its owner.",
    );
    assert(!this.cases.some(({ detail }) => detail.includes("Nothing was booked, because")), "An invariant failed.");
    this.checkLedger();
  }

  private get keys() {
    const named = (keysIn) => (row) => keysIn(row).map((key) => `${row.account}/${key}`);
    return [...this.all("payments").flatMap(named(keysOf)), ...this.all("refunds").flatMap(named(keysOfRefund))];
  }

  /** The provider's balance is its receipts less its refunds and fees, and clearing is all that is provisional. */
  private checkLedger() {
    const counted = this.payments.filter(({ state }) => state !== "voided");
    const refunds = this.all("refunds").filter(
      ({ undoneAt, paymentId }) => undoneAt === null && counted.some(({ id }) => id === paymentId),
    );
    const sum = (rows, field = "amountMinor") => rows.reduce((total, row) => total + Number(row[field] ?? 0), 0);
    const { provider = 0, clearing = 0 } = this.balances;
    const receipts = counted.filter(({ provisional }) => !provisional);
    assert.equal(
      provider + sum(receipts) - sum(receipts, "feeMinor") - sum(refunds.filter(({ key }) => key)),
      0,
      "The provider's balance is wrong.",
    );
    const unpaired = counted.filter(({ provisional, pairedWith }) => provisional && !pairedWith);
    assert.equal(clearing + sum(unpaired) - sum(refunds.filter(({ key }) => !key)), 0, "Clearing is wrong.");
  }

  order(reference, amount = 100, more = {}) {
    const amountMinor = amount === null ? null : BigInt(amount);
    const terms = { reference, amountMinor, currency: "XOF", expiresAt: null, metadata: null, ...more };
    return this.decide({ type: "createOrder", terms }).order;
  }

  attemptTerms(orderReference, more = {}) {
    const digits = [...String(++this.made).padStart(9, "0")];
    const id = newAttemptCode(() => Number(digits.shift()));
    const request = { idempotencyKey: id, requestDigest: "digest", followed: false, codeTravels: false };
    const provider = { phone: null, providerRef: null, details: null, pollAfterMs: 60_000 };
    return { id, orderReference, account: this.account, amountMinor: 100n, ...request, ...provider, ...more };
  }

  attempt(orderReference, more = {}) {
    return this.decide({ type: "createAttempt", terms: this.attemptTerms(orderReference, more) }).attempt;
  }

  /** An authentic callback. Gives its outcome. */
  callback(contents, more = {}) {
    const arrival = {
      account: this.account,
      source: "callback",
      route: null,
      attemptId: null,
      contentType: "application/json",
      body: "{}",
      addresses: "192.0.2.1",
      doubt: null,
      detail: null,
      receivedAt: this.now,
      ...more,
    };
    return this.decide({ type: "notice", arrival, contents: contents.kind ? [contents] : contents });
  }

  hint(report, more = {}) {
    return this.callback(report, { doubt: "credentials", detail: "Nothing signs it.", ...more });
  }

  lookup(report) {
    return this.callback(report, { source: "lookup" });
  }

  row(reading, source = "statement") {
    return this.decide({ type: "row", account: this.account, source, reading });
  }

  /** The pairing job, until nothing is due. */
  review() {
    for (let rounds = 0; rounds < 10; rounds++) {
      const rows = this.all("payments").sort((left, right) => left.paidAt - right.paidAt);
      const due = rows.filter(({ reviewAt }) => reviewAt !== null && reviewAt <= this.now);
      if (due.length === 0) return;
      const pushes = rows.filter(({ expected }) => expected?.providerRef);
      const inFlight = this.all("attempts").filter(({ status }) => status === "pending");
      const nearby = { due, pushes, receipts: rows.filter(isLoose), inFlight };
      for (const input of planPairing(nearby, this.accounts.get(this.account))) this.decide(input);
    }
    assert.fail("The pairing job never ends.");
  }

  act(type, fields) {
    return this.decide({ type, actor: OPERATOR, ...fields });
  }

  book(transactionId, minor, order = null, more = {}) {
    const terms = { transactionId, money: francs(minor), order, paidAt: null, attempt: null, another: false };
    const booking = { account: this.account, ...terms, ...more };
    return this.act("bookByHand", { booking });
  }

  assign(transactionId, reference) {
    return this.act("assign", { id: this.payment(transactionId).id, reference });
  }

  unassign(transactionId) {
    return this.act("unassign", { id: this.payment(transactionId).id });
  }

  recordRefund(transactionId, amount, more = {}) {
    const terms = { idempotencyKey: `request-${++this.made}`, amount, transactionId: null, another: false, ...more };
    return this.act("recordRefund", { id: this.payment(transactionId).id, terms });
  }

  undoRefund({ id, paymentId } = this.all("refunds").at(-1)) {
    return this.act("undoRefund", { id: paymentId, refundId: id });
  }

  resolveCases() {
    for (const { id } of this.cases) this.act("resolveCase", { id });
  }

  all(table) {
    return [...this.rows.values()].filter((put) => put.table === table).map(({ row }) => row);
  }

  get(id) {
    return this.rows.get(id).row;
  }

  orderNamed(reference) {
    return this.all("orders").find((order) => order.reference === reference);
  }

  payment(transactionId) {
    const named = this.payments.filter((payment) => payment.transactionId === transactionId);
    return named.find(({ provisional }) => !provisional) ?? named.at(-1);
  }

  get payments() {
    return this.all("payments").filter(({ state }) => state !== "merged");
  }

  /** The payments that a user is shown, each as `order id receipt`. */
  get shown() {
    const views = this.payments.filter(({ state }) => state !== "paired").map(paymentView);
    return views.map((view) => `${view.order ?? view.state} ${view.transactionId ?? "-"} ${view.receipt}`);
  }

  /** The open ones. */
  get cases() {
    return this.all("cases").filter(({ state }) => state === "open");
  }

  /** Each open case's kind, with its reason if it has one. */
  get troubles() {
    return this.cases.map(({ kind, facts }) => (facts?.reason ? `${kind}: ${facts.reason}` : kind));
  }

  get notice() {
    return this.written("notice").at(-1);
  }

  written(type, writes = this.log) {
    return writes.filter((write) => write.type === type).map((write) => write.row ?? write);
  }

  events(prefix = "", writes = this.log) {
    const events = this.written("event", writes).filter(({ type }) => type.startsWith(prefix));
    return events.map((event) => ({ ...event, data: JSON.parse(event.data) }));
  }

  /** The types of the last decision's events. */
  get raised() {
    return this.events("", this.last).map(({ type }) => type);
  }

  /** The last decision's postings. */
  get posted() {
    const postings = this.written("posting", this.last);
    return postings.map(({ kind, debit, credit, amountMinor }) => `${kind} ${amountMinor}: ${debit} > ${credit}`);
  }

  /** Credits less debits of each ledger account that is not empty, with all providers as one. */
  get balances() {
    const sums = {};
    const add = (account, minor) => (sums[account.split(":")[0]] = (sums[account.split(":")[0]] ?? 0) + Number(minor));
    for (const { debit, credit, amountMinor } of this.written("posting")) {
      add(credit, amountMinor);
      add(debit, -amountMinor);
    }
    return Object.fromEntries(Object.entries(sums).filter(([, sum]) => sum !== 0));
  }
}
