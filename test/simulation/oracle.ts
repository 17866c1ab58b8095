// Holds the books to what really happened, after every commit. It uses none of the engine's code.
import type { Notice, StoredEvent } from "../../src/domain/records.ts";
import type { Changes } from "../../src/store/booking/changes.ts";
import { counts, namesPayment, ObservedBooks, type OrderRow, type PaymentRow, type Rows } from "./observed-books.ts";
import { total, Truth, type RealPayment } from "./truth.ts";

export const FAULT_KINDS = [
  "lost",
  "doubled",
  "forged",
  "misplaced",
  "unpaid",
  "uncleared",
  "events",
  "books",
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export class Oracle {
  /** By what each is about, so that one fault counts once. */
  readonly faults = new Map<string, { kind: FaultKind; detail: string }>();
  readonly truth = new Truth();
  books = new ObservedBooks(this.truth);
  /** The M-Pesa pushes that a lookup or an `stk` callback has shown to be paid. */
  readonly #confirmedPushes = new Set<RealPayment>();

  accuse(kind: FaultKind, subject: string, facts: unknown): void {
    const name = `${kind} ${subject}`;
    if (this.faults.has(name)) return;
    const detail = JSON.stringify(facts, (_key, value) => (typeof value === "bigint" ? String(value) : value));
    this.faults.set(name, { kind, detail: `${name}: ${detail}` });
  }

  committed({ inserted, updated, appended }: Changes): void {
    const tables = (["payments", "refunds", "orders", "attempts", "cases"] as const).map((table) => [
      table,
      [inserted, updated].flatMap((written) => [...(written.get(table)?.values() ?? [])]),
    ]);
    const rows = { ...Object.fromEntries(tables), postings: appended.postings } as Rows;
    this.#checkPairs(rows.payments, appended.events);
    this.#check(rows);
    for (const notice of appended.notices) this.#noteConfirmedPush(notice);
  }

  /** Forgets the commits that it saw, and judges the stored rows. */
  reread(rows: Rows, { restored = false } = {}): void {
    this.books = new ObservedBooks(this.truth);
    if (restored) this.#confirmedPushes.clear();
    this.#check(rows);
  }

  /** The engine has acknowledged a callback that proves the payment. */
  acknowledged(real: RealPayment): void {
    if (this.books.receiptsOf(real).length > 0 || this.books.doubts().some((open) => namesPayment(open, real))) return;
    this.accuse("lost", `${real.account} ${real.ids[0]}`, { acknowledged: real });
  }

  /** A commit is one instant, so each row is judged beside the others' last forms. */
  #check(rows: Rows): void {
    const { books } = this;
    books.add(rows);
    for (const row of rows.payments.filter(counts)) {
      if (row.provisional) this.#checkProvisional(row);
      else this.#checkReceipt(row);
    }
    for (const { reference } of rows.orders) this.#checkOrder(reference);
    for (const { orderReference } of rows.attempts) this.#checkOrder(orderReference);
    const posted = rows.postings.flatMap(({ debit, credit }) => [debit, credit].map((name) => name.split(":")[1]));
    for (const account of new Set([...posted, ...[...rows.payments, ...rows.refunds].map((row) => row.account)])) {
      if (account === undefined) continue;
      const [balance, reported] = [books.balance(`provider:${account}`), books.netReceipts(account)];
      if (balance !== reported) this.accuse("books", `provider:${account}`, { balance, reported });
    }
  }

  #checkReceipt(row: PaymentRow): void {
    const { books } = this;
    const real = books.realPaymentOf(row);
    if (!real?.reported || row.amountMinor !== real.minor || (row.feeMinor ?? real.feeMinor) !== real.feeMinor)
      return this.accuse("forged", row.id, { row, real });
    if (books.receiptsOf(real).length > 1) this.accuse("doubled", real.ids[0]!, books.receiptsOf(real));
    // A person may have recorded a refund of the push that this receipt is taken to stand for.
    const refundable = total(new Set([real, books.realPushOf(row) ?? real]), ({ refunded }) => refunded);
    if (books.reportedRefundsOf(row) > real.refunded || row.refundedMinor > refundable)
      this.accuse("doubled", `refund of ${row.id}`, { row, real });
    const { orderReference: order } = row;
    if (order !== null && order !== real.order && this.truth.overstatementsOf(order).length === 0)
      this.accuse("misplaced", row.id, { row, real });
  }

  #checkProvisional(row: PaymentRow): void {
    const push = this.books.realPushOf(row);
    const typedId = row.expected?.typedId;
    const entered = typedId && this.truth.wasEntered(row.account, typedId, row.amountMinor);
    if (!entered && push?.minor !== row.amountMinor) this.accuse("forged", row.id, { row, push });
  }

  #checkOrder(reference: string): void {
    const { books, truth } = this;
    const order = books.orders.get(reference);
    if (!order) return;
    const payments = truth.paymentsOf(reference);
    const words = truth.overstatementsOf(reference).filter(({ until }) => !until || !books.receiptsOf(until)[0]);
    const paid = total([...payments, ...words], ({ minor }) => minor);
    if (order.paidMinor > paid || order.refundedMinor > total(payments, ({ refunded }) => refunded))
      this.accuse("doubled", reference, { order, payments, words });

    const pushes = payments.filter((real) => this.#paysAtOnce(real, order));
    if (order.paidMinor < total(pushes, ({ minor }) => minor)) this.accuse("unpaid", reference, { order, pushes });
  }

  #paysAtOnce(real: RealPayment, order: OrderRow): boolean {
    const wanted = order.status !== "cancelled" && real.refunded === 0n && !real.takenOff;
    return wanted && this.#confirmedPushes.has(real) && this.books.hasAttemptFor(real);
  }

  #noteConfirmedPush({ account, body, doubt }: Notice): void {
    if (doubt !== null || !/"ResultCode":"?0\b/.test(body)) return;
    const push = this.truth.byRequest(account, /"CheckoutRequestID":"(\w+)"/.exec(body)?.[1] ?? null);
    if (!push?.order) return;
    this.#confirmedPushes.add(push);
    this.#checkOrder(push.order);
  }

  /** Where making or undoing a pair is all that happens to a payment, the shop must hear nothing of it. */
  #checkPairs(rows: PaymentRow[], events: StoredEvent[]): void {
    const fields = ["orderReference", "amountMinor", "refundedMinor", "provisional"] as const;
    for (const row of rows) {
      const before = this.books.payments.get(row.id);
      if (!before || before.pairedWith === row.pairedWith || !counts(row)) continue;
      if (fields.some((field) => before[field] !== row[field])) continue;
      const raised = events.find(({ orderId, data }) => orderId !== null && data.includes(`"id":"${row.id}"`));
      if (raised) this.accuse("events", `pair of ${row.id}`, raised);
    }
  }
}
