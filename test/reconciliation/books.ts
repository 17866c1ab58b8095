import { parseMoney } from "../../src/domain/money.ts";
import type { Report } from "../../src/domain/report.ts";
import { PARTNER_SECRET, type Shop } from "../support/shop.ts";

/** The day before the shop's clock starts. */
export const DAY = "2027-02-28";

const layout = {
  name: "plain",
  columns: {
    transactionId: "Id",
    time: "Time",
    amount: "Amount",
    reference: "Reference",
    type: "Type",
    originalTransactionId: "Undoes",
  },
  currency: "KES",
  rows: [
    { type: "payment", is: "payment" },
    { type: ["fee", "levy"], is: "fee" },
    { type: "refund", is: "refund" },
  ],
};

/** Money that is not claimed opens no `unmatched` cases, so every case here is about a gap. */
export const PARTNER = {
  provider: "hmac",
  secret: PARTNER_SECRET,
  timezone: "Africa/Nairobi",
  claims: "attempts",
  statements: [layout],
};

export interface Line {
  id: string;
  /** Nairobi's: a time on `DAY`, or a date and time. */
  at: string;
  amount?: string;
  reference?: string;
  type?: string;
  undoes?: string;
}

const dated = (at: string) => (at.includes("-") ? at : `${DAY} ${at}`);

export function csv(lines: Line[]) {
  const rows = lines.map(({ id, at, amount = "100.00", reference = "", type = "payment", undoes = "" }) =>
    [id, dated(at), amount, reference, type, undoes].join(),
  );
  return Buffer.from(["Id,Time,Amount,Reference,Type,Undoes", ...rows].join("\n"));
}

/** Books payments as the provider's own word, at their own times. */
export function book(shop: Shop, lines: Line[], account = "partner", more: Partial<Report> = {}) {
  const rows = lines.map(({ id, at, amount = "100.00", reference }) => {
    const occurredAt = Date.parse(`${dated(at).replace(" ", "T")}+03:00`);
    const reading = {
      kind: "received",
      transactionId: id,
      money: parseMoney(amount, "KES"),
      reference,
      occurredAt,
      ...more,
    } as const;
    return { type: "row", account, source: "listing", reading } as const;
  });
  return shop.app.engine.booker.bookAll(rows);
}

export function compare(
  shop: Shop,
  lines: Line[],
  options: { date?: string; repair?: boolean; preview?: boolean; note?: string } = {},
) {
  return shop.pay.reconciliations.upload("partner", csv(lines), options);
}

/** Compares a file with the simulated account, `main`. */
export function upload(shop: Shop, text: string, options = {}) {
  return shop.pay.reconciliations.upload("main", Buffer.from(text), options);
}

export function named(gaps: { kind: string; transactionId: string | null }[]) {
  return gaps.map(({ kind, transactionId }) => `${kind} ${transactionId}`).sort();
}

/** All that a run which should change nothing could change. */
export async function everything(shop: Shop) {
  const { cases, ledger } = shop.pay;
  const [all, postings] = [await cases.list({ limit: 1000 }), await ledger.postings({ limit: 1000 })];
  return { payments: await shop.payments(), cases: all.data, postings: postings.data };
}

/** Lets the time pass with the workers off, which is quick, and then lets them do what is due. */
export async function pause(shop: Shop, span: string) {
  await shop.restart({ workers: false });
  await shop.clock.advance(span);
  await shop.restart({ workers: true });
  await shop.clock.advance("1m");
}
