// The exported tables. Each is read from the database in slices, only as fast as the download is consumed.
import { ensure } from "../../domain/working-set.ts";
import { formatAmount } from "../../domain/money.ts";
import type { ExpectedReceipt, Key } from "../../domain/records.ts";
import { isoTime, MINUTE, type Window } from "../../domain/time.ts";
import { receiptOf } from "../../domain/views.ts";
import type { Engine } from "../../booking/engine.ts";
import { paymentsDuring, paymentsWithIds } from "../../store/reconciliation/compared-payments.ts";
import { allPostings } from "../../store/reports/exported-postings.ts";
import { listRuns } from "../../store/reconciliation/runs.ts";
import type { Store } from "../../store/store.ts";
import { dateAt, dayOf, includesTime } from "../../reconciliation/days.ts";
import { gapPrefix, gapViews, storedGaps, timeOf } from "../../reconciliation/gaps.ts";
import { yieldingToCallbacks } from "../../reconciliation/yield-to-callbacks.ts";

export type Row = (string | null)[];

export interface Table {
  headings: string[];
  /** The headings of the columns that hold numbers. All others are text. */
  numeric: string[];
  slices: AsyncIterable<Row[]>;
}

export interface Selection {
  /** The chosen accounts, each with its zone. */
  zones: Map<string, string>;
  /** No account was chosen, so postings that belong to none are wanted too. */
  allAccounts: boolean;
  from: string | undefined;
  to: string | undefined;
  runId: number | undefined;
  ledgerName: (stored: string) => string;
}

// Every zone's midnight falls on a quarter of an hour.
const QUARTER_MS = 15 * MINUTE;

/** The chosen days in one zone. */
class Days {
  readonly window: Window;
  private readonly zone: string;
  private last = { quarter: NaN, date: "" };

  constructor({ from, to }: Selection, zone = "UTC") {
    this.zone = zone;
    this.window = { from: from ? dayOf(from, zone).from : 0, to: to ? dayOf(to, zone).to : Number.MAX_SAFE_INTEGER };
  }

  /** Working out a zone's offset costs more than the rest of a row. */
  dateAt(time: number): string {
    const quarter = Math.floor(time / QUARTER_MS);
    if (quarter !== this.last.quarter) this.last = { quarter, date: dateAt(time, this.zone) };
    return this.last.date;
  }
}

function amountOf(minor: number | null, currency: string | null): string | null {
  return minor === null || currency === null ? null : formatAmount(BigInt(minor), currency);
}

// prettier-ignore
const PAYMENT_COLUMNS = [
  "transactionId", "providerRef", "amountMinor", "refundedMinor", "currency", "feeMinor", "feeCurrency", "reference",
  "orderReference", "state", "payerPhone", "payerName", "payerEmail", "source", "provisional", "pairedWith", "expected", "moreKeys",
] as const;

function payments(store: Store, selection: Selection): Table {
  async function* slices(): AsyncIterable<Row[]> {
    for (const [account, zone] of selection.zones) {
      const days = new Days(selection, zone);
      for await (const slice of paymentsDuring(store, account, days.window, "listed", PAYMENT_COLUMNS)) {
        // A provisional payment and its paired receipt make one row. The fee is stored on the receipt.
        const paired = slice.flatMap(({ pairedWith }) => pairedWith ?? []);
        const receipts = new Map(
          (paired.length > 0 ? await paymentsWithIds(store, paired) : []).map((row) => [row.id, row]),
        );
        yield slice.map((row) => {
          const { feeMinor, feeCurrency } = receipts.get(row.pairedWith ?? "") ?? row;
          const expected = JSON.parse(row.expected ?? "null") as ExpectedReceipt | null;
          const moreKeys = JSON.parse(row.moreKeys ?? "null") as Key[] | null;
          const receipt = receiptOf({
            provisional: row.provisional === 1,
            pairedWith: row.pairedWith,
            expected,
            moreKeys,
          });
          // prettier-ignore
          return [
            days.dateAt(row.paidAt), isoTime(row.paidAt), account, row.transactionId,
            row.providerRef ?? expected?.providerRef ?? null, amountOf(row.amountMinor, row.currency),
            amountOf(row.refundedMinor, row.currency), row.currency, amountOf(feeMinor, feeCurrency), feeCurrency,
            row.reference, row.orderReference, row.state, row.payerPhone, row.payerName, row.payerEmail, row.source, row.id,
            receipt,
          ];
        });
      }
    }
  }
  // prettier-ignore
  const headings = [
    "date", "paidAt", "account", "transactionId", "providerRef", "amount", "amountRefunded", "currency", "fee",
    "feeCurrency", "reference", "order", "state", "payerPhone", "payerName", "payerEmail", "source", "id", "receipt",
  ];
  return { headings, numeric: ["amount", "amountRefunded", "fee"], slices: slices() };
}

function postings(store: Store, selection: Selection): Table {
  const { zones, allAccounts, ledgerName } = selection;
  const daysByAccount = new Map<string, Days>();
  async function* slices(): AsyncIterable<Row[]> {
    for await (const slice of allPostings(store)) {
      yield slice.flatMap((row) => {
        const account = row.account ?? "";
        const days = ensure(daysByAccount, account, () => new Days(selection, zones.get(account)));
        if (!(allAccounts || zones.has(account)) || !includesTime(days.window, row.postedAt)) return [];
        // prettier-ignore
        return [[
          days.dateAt(row.postedAt), isoTime(row.postedAt), row.account, row.kind, ledgerName(row.debit),
          ledgerName(row.credit), amountOf(row.amountMinor, row.currency), row.currency, row.transactionId,
          row.orderReference, row.paymentId, String(row.sequence),
        ]];
      });
    }
  }
  // prettier-ignore
  const headings = [
    "date", "postedAt", "account", "kind", "debit", "credit", "amount", "currency", "transactionId", "order", "payment", "id",
  ];
  return { headings, numeric: ["amount", "id"], slices: slices() };
}

function gaps(store: Store, selection: Selection): Table {
  const { zones, runId: id } = selection;
  const filter = { id, of: Array.from(zones.keys(), (account) => ({ account })), distinct: id === undefined };
  async function* slices(): AsyncIterable<Row[]> {
    for (let after: number | undefined; ;) {
      const [run] = await listRuns(store, filter, { after, limit: 1 });
      if (!run) return;
      const { id: runId, account, from, createdAt } = run;
      after = Number(runId);
      const days = new Days(selection, zones.get(account));
      const folder = await gapPrefix(store, account);
      for await (const page of storedGaps(store, Number(runId))) {
        const timed = page
          .map((gap) => ({ gap, at: timeOf(gap) ?? Date.parse(from ?? createdAt) }))
          .filter(({ at }) => includesTime(days.window, at));
        const views = await gapViews(
          store,
          folder,
          timed.map(({ gap }) => gap),
        );
        // prettier-ignore
        yield views.map(({ kind, transactionId, statement, ledger, detail, case: found }, index) => [
          days.dateAt(timed[index]?.at ?? 0), account, kind, transactionId, statement?.line, statement?.amount,
          statement?.currency, statement?.reference, statement?.time, ledger?.amount, ledger?.currency, ledger?.reference,
          ledger?.time, ledger?.payment, detail, found?.id, found?.state, runId,
        ].map((cell) => cell?.toString() ?? null));
      }
      await new Promise(setImmediate);
    }
  }
  // prettier-ignore
  const headings = [
    "date", "account", "kind", "transactionId", "line", "statementAmount", "statementCurrency", "statementReference",
    "statementTime", "ledgerAmount", "ledgerCurrency", "ledgerReference", "ledgerTime", "payment", "detail", "case",
    "caseState", "reconciliation",
  ];
  return { headings, numeric: ["line", "statementAmount", "ledgerAmount", "reconciliation"], slices: slices() };
}

const TABLES = { payments, postings, gaps };

export function tableOf(engine: Engine, kind: keyof typeof TABLES, selection: Selection): Table {
  const table = TABLES[kind](engine.store, selection);
  return { ...table, slices: yieldingToCallbacks(engine, table.slices) };
}
