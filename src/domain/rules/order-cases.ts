// The cases of an order that has too much or too little. They are reviewed once, at the end of a decision, so that a
// state which the order only passes through opens none.
import { describeMoney } from "../money.ts";
import type { Order, Payment } from "../records.ts";
import { query } from "../row-queries.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { closeCase, openCase } from "./cases.ts";
import { netPaidOn, owedOf } from "./order-money.ts";

export function reviewOrderCases(work: UnitOfWork): void {
  for (const [{ table, row: order }, stored] of work.changedRows()) {
    if (table !== "orders") continue;
    const before = (stored as Order | undefined) ?? { ...order, paidMinor: 0n, refundedMinor: 0n, expiredAt: null };
    reviewExcess(work, before, order, work.lastMoved.get(order.id));
    reviewShortfall(work, before, order);
  }
}

function reviewExcess(work: UnitOfWork, before: Order, order: Order, payment: Payment | undefined): void {
  const money = { minor: owedOf(order), currency: order.currency };
  if (money.minor === owedOf(before)) return;
  const subject = `excess/${order.reference}`;
  if (money.minor === 0n) return closeCase(work, subject, "Nothing is owed any more.");
  if (money.minor < owedOf(before) && work.one(query.caseBySubject(subject))?.state !== "open") return;
  openCase(work, {
    subject,
    kind: "excess",
    detail: `The order was paid ${describeMoney(money)} more than its amount, which is owed to the customer.`,
    account: payment?.account,
    transactionId: payment?.transactionId,
    paymentId: payment?.id,
    orderReference: order.reference,
    money,
    reopen: true,
  });
}

// Until its time runs out, a part payment may be an instalment, and needs nobody.
function reviewShortfall(work: UnitOfWork, before: Order, order: Order): void {
  const isShort = ({ status, expiredAt }: Order): boolean => status === "partially_paid" && expiredAt !== null;
  const subject = `short/${order.reference}`;
  if (isShort(order)) {
    const money = { minor: (order.amountMinor ?? 0n) - netPaidOn(order), currency: order.currency };
    const detail = `The order's time has run out, and it is still ${describeMoney(money)} short.`;
    openCase(work, { subject, kind: "short", detail, orderReference: order.reference, money, reopen: true });
  } else if (isShort(before)) {
    closeCase(work, subject, "The order is no longer short and overdue.");
  }
}
