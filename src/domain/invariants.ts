// What every decision must leave true. These are checked in production, on the rows that the decision changed, so that
// a fault in a rule or a damaged row refuses one input and does not spread through the books.
import type { Order, Payment, Refund } from "./records.ts";
import { netPaidOn, statusOf } from "./rules/order-money.ts";
import type { Put, UnitOfWork } from "./unit-of-work.ts";

/** Adds to one of the sums that must come to zero, such as what `sales` should have gained less what was posted to it. */
type Add = (sum: string, currency: string, minor: bigint) => void;

/** The invariant that these writes would break, if any. */
export function brokenInvariant(work: UnitOfWork): string | undefined {
  const sums = new Map<string, bigint>();
  const add: Add = (sum, currency, minor) => {
    if (minor !== 0n) sums.set(`${sum} in ${currency}`, (sums.get(`${sum} in ${currency}`) ?? 0n) + minor);
  };
  for (const [put, before] of work.changedRows()) {
    const fault = faultIn(put);
    if (fault) return fault;
    addRow(add, put, 1n);
    if (before) addRow(add, { table: put.table, row: before } as Put, -1n);
  }

  const eventIds = new Set<string>();
  for (const write of work.writes) {
    if (write.type === "event" && eventIds.size === eventIds.add(write.row.id).size) return "two events have one id";
    if (write.type !== "posting") continue;
    const { debit, credit, currency, amountMinor } = write.row;
    add(sumFor(debit), currency, amountMinor);
    add(sumFor(credit), currency, -amountMinor);
  }
  // `clearing` is the other side of everything else, so it is right if the rest are.
  for (const [sum, minor] of sums) if (minor !== 0n && !sum.startsWith("clearing")) return `${sum} does not add up`;
  return undefined;
}

function faultIn({ table, row }: Put): string | undefined {
  if (table === "orders") {
    const inRange = row.forgivenMinor >= 0n && row.forgivenMinor <= row.refundedMinor && netPaidOn(row) >= 0n;
    return inRange && row.status === statusOf(row) ? undefined : `order ${row.reference} has impossible amounts`;
  }
  if (table !== "payments") return undefined;
  if (row.refundedMinor < 0n || row.refundedMinor > row.amountMinor) return "a payment's refunds exceed its amount";
  return (row.state === "applied") === (row.orderId !== null) ? undefined : "a payment's state and order disagree";
}

function sumFor(ledgerAccount: string): string {
  return ledgerAccount === "owed" ? "sales" : (ledgerAccount.split(":", 1)[0] ?? "");
}

/** Adds what the row should have put in each ledger account, credit positive, and on its order. */
function addRow(add: Add, { table, row }: Put, sign: bigint): void {
  if (table === "orders") addOrder(add, row, sign);
  else if (table === "payments") addPayment(add, row, sign);
  else if (table === "refunds") addRefund(add, row, sign);
}

function addOrder(add: Add, order: Order, sign: bigint): void {
  add(`order ${order.reference}`, order.currency, -sign * netPaidOn(order));
}

function addPayment(add: Add, payment: Payment, sign: bigint): void {
  const { state, currency, amountMinor, feeMinor, feeCurrency } = payment;
  if (state === "merged" || state === "voided") return;
  const net = sign * (amountMinor - payment.refundedMinor);
  if (state === "applied") add(`order ${payment.orderReference}`, currency, net);
  if (state !== "paired") add(state === "applied" || state === "walk_in" ? "sales" : state, currency, net);
  if (!payment.provisional) add("provider", currency, -sign * amountMinor);
  add("provider", feeCurrency ?? "", sign * (feeMinor ?? 0n));
  add("fees", feeCurrency ?? "", -sign * (feeMinor ?? 0n));
}

function addRefund(add: Add, { key, undoneAt, currency, amountMinor }: Refund, sign: bigint): void {
  if (key !== null && undoneAt === null) add("provider", currency, sign * amountMinor);
}
