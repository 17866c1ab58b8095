import type { Operations } from "../../operations/index.ts";
import { formatAmount, parseMoney, type Money } from "../../domain/money.ts";
import type { Printed } from "../command.ts";
import { counted, table } from "../output.ts";
import type { Shop } from "./shop.ts";
import type { Sale } from "./traffic.ts";

interface Score {
  payments: number;
  /** By currency. */
  money: Record<string, string>;
  shippedTwice: number;
  shippedUnpaid: number;
  shippedShort: number;
  neverShipped: number;
}

/** What really happened, beside what paidonce and the naive handler each made of it. */
export async function compare({ pay, simulators, naive, shipped }: Shop, sales: Sale[]): Promise<Printed> {
  const currencies = Object.values(simulators).map(({ market }) => market.currency);
  const real = Object.values(simulators).flatMap((simulator) => simulator.payments());
  const paidInFull = sales.filter(isPaidInFull).map(({ reference }) => reference);
  const scoreOf = (payments: Money[], shipments: string[]): Score => score(sales, currencies, payments, shipments);
  const scores = {
    truth: scoreOf(
      real.map(({ amountMinor, currency }) => ({ minor: amountMinor, currency })),
      paidInFull,
    ),
    paidonce: scoreOf(await booked(pay), shipped),
    naive: scoreOf(naive.counted, naive.shipped),
  };
  const traffic: Record<string, number> = {};
  for (const { mishap } of sales) if (mishap) traffic[mishap] = (traffic[mishap] ?? 0) + 1;
  const violations = await pay.ledger.verify();
  const agrees = violations.length === 0 && JSON.stringify(scores.paidonce) === JSON.stringify(scores.truth);

  const row = (label: string, of: (score: Score) => string | number | undefined): Record<string, string> => {
    const cell = (each: Score): string => String(of(each)).replace(/\B(?=(\d{3})+(\.|$))/g, ",");
    return {
      " ": label,
      "the truth": cell(scores.truth),
      paidonce: cell(scores.paidonce),
      "naive handler": cell(scores.naive),
    };
  };
  const rows = [
    row("Payments counted", ({ payments }) => payments),
    ...currencies.map((currency) => row(`Money counted, ${currency}`, ({ money }) => money[currency])),
    row("Orders shipped twice", ({ shippedTwice }) => shippedTwice),
    row("Shipped, never paid", ({ shippedUnpaid }) => shippedUnpaid),
    row("Shipped, paid short", ({ shippedShort }) => shippedShort),
    row("Paid, never shipped", ({ neverShipped }) => neverShipped),
  ];
  const mishaps = Object.entries(traffic).map(([mishap, count]) => `${count} ${mishap}`);
  return {
    json: { traffic, ...scores, violations, agrees },
    lines: [
      "",
      `Simulated customers made ${counted(real.length, "payment")}. Along the way: ${mishaps.join(", ") || "no mishap"}.`,
      'A naive handler was sent the same callbacks. It counts and ships whenever one says "paid".',
      "",
      ...table(rows, ""),
      "",
      "The truth is the simulators' own record.",
      ...(traffic.unannounced
        ? ["Only a statement told of the unannounced payment. We booked it by repairing that day."]
        : []),
      "A payment with a mistyped reference waits for a person, so it is not due to ship.",
      agrees
        ? "Our books agree with the truth, and verify."
        : "Our books differ from the truth. What you changed in the console counts too.",
    ],
    findings: !agrees,
  };
}

function isPaidInFull({ payment, amount, mishap }: Sale): boolean {
  return payment?.amount === amount && mishap !== "mistyped";
}

function score(sales: Sale[], currencies: string[], payments: Money[], shipments: string[]): Score {
  const times = new Map<string, number>();
  for (const reference of shipments) times.set(reference, (times.get(reference) ?? 0) + 1);
  const count = (test: (sale: Sale, shipped: number) => boolean): number =>
    sales.filter((sale) => test(sale, times.get(sale.reference) ?? 0)).length;
  const sum = (currency: string): bigint =>
    payments.reduce((total, payment) => (payment.currency === currency ? total + payment.minor : total), 0n);
  return {
    payments: payments.length,
    money: Object.fromEntries(currencies.map((currency) => [currency, formatAmount(sum(currency), currency)])),
    shippedTwice: count((_sale, shipped) => shipped > 1),
    shippedUnpaid: count(({ payment }, shipped) => shipped > 0 && !payment),
    shippedShort: count(
      ({ payment, amount }, shipped) => shipped > 0 && payment !== undefined && payment.amount !== amount,
    ),
    neverShipped: count((sale, shipped) => shipped === 0 && isPaidInFull(sale)),
  };
}

async function booked(pay: Operations): Promise<Money[]> {
  const all: Money[] = [];
  for (let after: string | undefined; ;) {
    const { data, next, hasMore } = await pay.payments.list({ after, limit: 1000 });
    all.push(...data.map(({ amount, currency }) => parseMoney(amount, currency)));
    if (!hasMore) return all;
    after = next ?? undefined;
  }
}
