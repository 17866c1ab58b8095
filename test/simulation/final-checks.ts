// What must hold once every receipt has arrived, beyond what the judge asks after each commit.
import type { Oracle } from "./oracle.ts";
import { counts, namesPayment, type OrderRow } from "./observed-books.ts";
import { total, type RealPayment } from "./truth.ts";

/** Every order is right, or an open case names it. Gives how many are wrong and named. */
export function checkOrders(oracle: Oracle): number {
  const waiting = checkPayments(oracle);
  const named = ordersInDoubt(oracle);
  let inDoubt = 0;
  for (const order of oracle.books.orders.values()) {
    const payments = oracle.truth.paymentsOf(order.reference);
    const due = total(payments, (real) => dueTo(oracle, order, real, waiting));
    if (order.paidMinor - order.refundedMinor === due) continue;
    if (named.has(order.reference)) inDoubt++;
    else oracle.accuse("misplaced", order.reference, { order, due, payments });
  }
  return inDoubt;
}

/** For when a person has answered the ambiguous cases. Gives how many payments or refunds still wait on another case. */
export function checkClearing(oracle: Oracle, accounts: string[]): number {
  const waiting = checkPayments(oracle);
  for (const account of accounts) checkClearingOf(oracle, account, waiting);
  return waiting.size;
}

function ordersInDoubt({ books }: Oracle): Set<unknown> {
  // A forged callback leaves a `held_notice` case, which must not cover for a wrong order.
  const doubts = books.doubts().filter(({ kind }) => kind !== "held_notice");
  return new Set(doubts.flatMap(({ orderReference, facts }) => [orderReference ?? [], facts?.orders ?? []].flat()));
}

/** Every receipt and refund is booked, or an open case names it. Gives the payments that wait on such a case. */
function checkPayments(oracle: Oracle): Set<RealPayment> {
  const { books } = oracle;
  const doubts = books.doubts();
  const inCases = new Set(Array.from(books.openCases.values(), ({ paymentId }) => paymentId));
  const waiting = new Set<RealPayment>();
  for (const real of oracle.truth.payments) {
    const [row] = books.receiptsOf(real);
    if (!row || books.reportedRefundsOf(row) !== real.refunded) {
      if (doubts.some((open) => namesPayment(open, real))) waiting.add(real);
      else oracle.accuse("lost", `${real.account} ${real.ids[0]}`, { real, row });
    }
    if (row?.state === "unmatched" && row.refundedMinor < row.amountMinor && !inCases.has(row.id))
      oracle.accuse("lost", `case of ${row.id}`, { real, row });
  }
  return waiting;
}

/** What the order must have of one real payment. */
function dueTo({ books }: Oracle, order: OrderRow, real: RealPayment, waiting: Set<RealPayment>): bigint {
  const row = [...books.receiptsOf(real), books.pushOf(real)].find((each) => each?.orderReference === order.reference);
  if (waiting.has(real)) return row ? row.amountMinor - row.refundedMinor : 0n;
  const belongs = row !== undefined || (real.mustMatch && !real.takenOff && order.status !== "cancelled");
  return belongs ? real.minor - real.refunded : 0n;
}

/** Clearing holds nothing but provisional money that an open case asks about. */
function checkClearingOf(oracle: Oracle, account: string, waiting: Set<RealPayment>): void {
  const { books } = oracle;
  const namedOrders = ordersInDoubt(oracle);
  const inCases = new Set(Array.from(books.openCases.values(), ({ paymentId }) => paymentId));
  const uncleared = new Map<string, bigint>();
  for (const row of books.payments.values())
    if (row.account === account && counts(row) && row.provisional && row.pairedWith === null)
      uncleared.set(row.id, row.amountMinor);
  for (const { account: at, paymentId, key, undoneAt, amountMinor } of books.refunds.values())
    if (at === account && key === null && undoneAt === null && counts(books.payments.get(paymentId)!))
      uncleared.set(paymentId, (uncleared.get(paymentId) ?? 0n) - amountMinor);

  for (const [id, minor] of uncleared) {
    if (minor === 0n) continue;
    const row = books.payments.get(id)!;
    const real = books.realPushOf(row) ?? books.realPaymentOf(row);
    const asked = row.orderReference === null ? inCases.has(id) : namedOrders.has(row.orderReference);
    if (!asked && !(real && waiting.has(real)))
      oracle.accuse("uncleared", id, { row, real, receipts: real && books.receiptsOf(real) });
  }
  const [balance, provisional] = [books.balance(`clearing:${account}`), total(uncleared.values(), (minor) => minor)];
  if (balance !== provisional) oracle.accuse("uncleared", `clearing:${account}`, { balance, provisional });
}
