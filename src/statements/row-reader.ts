import { PaidOnceError } from "../domain/errors.ts";
import type { Money } from "../domain/money.ts";
import type { Payer } from "../domain/report.ts";
import { clip } from "../domain/text.ts";
import type { StatementLayout } from "./layout.ts";
import { AmountReader } from "./amounts.ts";
import { quoted, RowError } from "./errors.ts";
import type { Columns, Role } from "./header.ts";
import { freeText, IdReader, inCase, phoneOf } from "./ids.ts";
import { testsText, type Rule, Rules } from "./rules.ts";
import type { FileFormat } from "./format.ts";
import { type Cell, keyOf, type TableRow, wordsOf } from "./table.ts";
import { type SummaryBuilder, unsigned } from "./summary.ts";
import type { TimeReader } from "./times.ts";
import type { FeeRow, PaymentRow, StatementRow, UnreadableRow } from "./types.ts";

export interface RowContext {
  layout: StatementLayout;
  delimiter: string | null;
  format: FileFormat;
  times: TimeReader;
  summary: SummaryBuilder;
}

export interface RowFailure extends UnreadableRow {
  /** Its status or type is one that the layout knows, so it is no title or footer. */
  recognised: boolean;
}

type Cells = (role: Role) => Cell;

/** Turns the cells of one transaction into rows, by the layout's rules. */
export class RowReader {
  /** For rows that name none. */
  currency: string | null = null;
  private readonly context: RowContext;
  private readonly rules: Rules;
  private readonly ids: IdReader;
  private readonly amounts: AmountReader;
  private readonly fees: AmountReader;
  private countedSinceTotal = false;

  constructor(context: RowContext) {
    const { layout, delimiter, format } = context;
    const style = { format, delimiter, decimalMark: layout.decimalMark };
    this.context = context;
    this.rules = new Rules(layout);
    this.ids = new IdReader(format);
    this.amounts = new AmountReader("amount", style);
    this.fees = new AmountReader("fee", style);
  }

  read(row: TableRow, columns: Columns): StatementRow[] | RowFailure {
    const cell: Cells = (role) => columns.cell[role]?.(row.cells) ?? "";
    const cutShort = this.context.delimiter !== null && row.cells.length < columns.cellsToStatus;
    const rules = cutShort ? [] : this.rules.fitting(cell("status"), cell("type"), cell("subtype"));
    let failure: Pick<UnreadableRow, "kind" | "cause">;
    try {
      this.checkShape(row, columns);
      const rows = this.apply(rules, row.line, cell, columns);
      if (rows) return rows;
      failure = { kind: "unknown", cause: this.describeUnknown(rules, cell, columns) };
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      failure = { kind: "unreadable", cause: error.message };
    }
    const transactionId = orNull(() => this.idOf(cell("transactionId")));
    return { ...failure, line: row.line, transactionId, recognised: rules.some(testsText) };
  }

  private checkShape({ cells, damage }: TableRow, { width }: Columns): void {
    if (damage) throw new RowError(damage);
    if (this.context.delimiter === null) return;
    if (cells.length > width && cells.slice(width).some((cell) => String(cell).trim() !== "")) {
      throw new RowError(
        `The row has ${cells.length} cells and the header ${width}: a separator in a cell lacks its quotes.`,
      );
    }
  }

  /** Null if no rule knows the row. */
  private apply(rules: Rule[], line: number, cell: Cells, columns: Columns): StatementRow[] | null {
    const [first] = rules;
    if (!first) return null;
    if (first.is === "total") return this.declareTotal(cell, columns);
    if (first.money === undefined && first.is === "ignored") return this.skip(cell, null);
    if (first.money === undefined && first.is === "transfer") {
      // A payout's damaged amount loses no payment, so it is not worth a person's time.
      const moved = orNull(() => this.signedAmount(cell, columns));
      return this.skip(cell, moved);
    }

    const moved = this.signedAmount(cell, columns);
    if (moved.minor === 0n) {
      // A charge of zero is no fee, and no fault.
      if (first.is === "fee" && `${cell("amount")}${cell("amountOut")}` !== "") return [];
      throw new RowError("The amount is empty or zero.");
    }
    const direction = moved.minor > 0n ? "in" : "out";
    const rule = rules.find(({ money }) => money === undefined || money === direction);
    if (!rule || rule.is === "unknown" || rule.is === "total") return null;
    if (rule.is === "ignored" || rule.is === "transfer") return this.skip(cell, rule.is === "transfer" ? moved : null);

    this.count(moved);
    const row = this.paymentOf(line, cell, columns, moved);
    switch (rule.is) {
      case "payment":
        if (direction === "out")
          throw new RowError(`A payment cannot have the amount ${quoted(cell("amount") || cell("amountOut"))}.`);
        return this.paymentRows(row, cell);
      case "fee":
        return [feeOf(row, row.money, clip(wordsOf(String(cell("type") || cell("subtype"))), 100) || "fee")];
      case "reversed_payment":
        return [{ ...row, kind: "refund_mention", moneyIs: "payment" }];
      case "uncaptured":
        return direction === "out" ? [{ ...row, kind: "refund_mention", moneyIs: "uncaptured" }] : null;
      case "full_refund":
        return [
          { ...row, kind: "refund", transactionId: null, originalTransactionId: row.transactionId, inFull: true },
        ];
      case "refund":
        return [this.refundOf(row, cell)];
    }
  }

  /** A row that is no collection still shows which period the file covers, and may count towards its totals. */
  private skip(cell: Cells, moved: Money | null): [] {
    if (moved) this.count(moved);
    const moment = this.context.times.tryRead(cell("time"), cell("clock"));
    if (moment) this.context.summary.noteRowTime(moment);
    return [];
  }

  private count(moved: Money): void {
    this.context.summary.count(moved);
    this.countedSinceTotal = true;
  }

  /** What every kind of row has. */
  private paymentOf(line: number, cell: Cells, columns: Columns, moved: Money): PaymentRow {
    const { layout, summary, times } = this.context;
    const moment = columns.cell.time ? times.read(cell("time"), cell("clock")) : null;
    const transactionId = this.idOf(cell("transactionId"));
    if (transactionId === null) throw new RowError("The transaction id is empty.");
    if (moment) summary.noteRowTime(moment);
    const money = unsigned(moved);
    const fee = layout.amountIsNet ? unsigned(this.fees.read(cell("fee"), money.currency)) : null;
    return {
      kind: "payment",
      line,
      transactionId,
      providerRef:
        cell("providerRef") === cell("transactionId") ? transactionId : this.providerRefOf(cell("providerRef")),
      reference: freeText(cell("reference")),
      typed: layout.typed ?? false,
      money: fee ? { minor: money.minor + fee.minor, currency: money.currency } : money,
      occurredAt: moment?.at ?? null,
      precision: moment?.precision ?? null,
      payer: payerOf(cell),
    };
  }

  private paymentRows(paid: PaymentRow, cell: Cells): StatementRow[] {
    const requested = this.amounts.read(cell("requestedAmount"), paid.money.currency);
    const payerFee =
      requested.minor > 0n && requested.minor < paid.money.minor ? paid.money.minor - requested.minor : 0n;
    const payment = payerFee > 0n ? { ...paid, money: requested } : paid;
    return [payment, ...this.feeAndRefunds(payment, cell, payerFee)];
  }

  /** A fee or refund total in the payment's own row. An error there does not lose the payment. */
  private feeAndRefunds(payment: PaymentRow, cell: Cells, payerFee: bigint): StatementRow[] {
    const { line, transactionId, money } = payment;
    const merchantNumber = orNull(() => this.ids.read(cell("merchantNumber")));
    if (merchantNumber) this.context.summary.declareMerchant(merchantNumber);
    const rows: StatementRow[] = [];
    try {
      const { minor, currency } = unsigned(this.fees.read(cell("fee"), codeOf(cell("feeCurrency")) || money.currency));
      if (minor > payerFee) rows.push(feeOf(payment, { minor: minor - payerFee, currency }, "fee"));
      const refunded = unsigned(this.amounts.read(cell("refundedSoFar"), money.currency));
      if (refunded.minor !== 0n)
        rows.push({ ...payment, kind: "refund_mention", money: refunded, moneyIs: "running_total" });
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      rows.push({ kind: "unreadable", line, transactionId, cause: error.message });
    }
    return rows;
  }

  private refundOf(row: PaymentRow, cell: Cells): StatementRow {
    if (!this.context.layout.columns.refundId) {
      return { ...row, kind: "refund", originalTransactionId: this.idOf(cell("originalTransactionId")), inFull: false };
    }
    const transactionId = this.idOf(cell("refundId"));
    if (transactionId === null) return { ...row, kind: "refund_mention", moneyIs: "refund" };
    return { ...row, kind: "refund", transactionId, originalTransactionId: row.transactionId, inFull: false };
  }

  /** Positive is money in. */
  private signedAmount(cell: Cells, columns: Columns): Money {
    const currency = this.currencyOf(cell, columns);
    const amount = this.amounts.read(cell("amount"), currency);
    if (!columns.cell.amountOut) return amount;
    const out = unsigned(this.amounts.read(cell("amountOut"), currency));
    if (amount.minor < 0n) throw new RowError(`The money paid in, ${quoted(cell("amount"))}, is negative.`);
    if (amount.minor !== 0n && out.minor !== 0n) throw new RowError("The row has money going both in and out.");
    return out.minor === 0n ? amount : { minor: -out.minor, currency };
  }

  private currencyOf(cell: Cells, columns: Columns): string {
    const currency = codeOf(cell("currency")) || this.currency;
    if (currency) return currency;
    if (columns.cell.currency) throw new RowError("The currency is empty.");
    throw new PaidOnceError("unreadable_statement", {
      detail: "The file does not name its currency.",
      remedy: "Give the currency, such as --currency XOF.",
      field: "currency",
    });
  }

  private declareTotal(cell: Cells, columns: Columns): [] {
    // A section of commissions has a total too, but no row that counts.
    if (!this.countedSinceTotal) return [];
    this.countedSinceTotal = false;
    const currency = this.currencyOf(cell, columns);
    for (const direction of ["in", "out"] as const) {
      const total = cell(direction === "in" ? "amount" : "amountOut");
      if (total !== "") this.context.summary.declareTotal(direction, this.amounts.read(total, currency));
    }
    return [];
  }

  private idOf(cell: Cell): string | null {
    const id = this.ids.read(cell);
    return id && inCase(id, this.context.layout.idCase);
  }

  /** A second key that has been damaged is left out: the transaction id still names the payment. */
  private providerRefOf(cell: Cell): string | null {
    const text = freeText(cell);
    return text !== null && orNull(() => this.ids.read(cell)) === text ? text : null;
  }

  private describeUnknown(rules: Rule[], cell: Cells, columns: Columns): string {
    const roles = (["status", "type", "subtype"] as const).filter((role) => columns.cell[role]);
    const facts = [...roles, ...(rules.length > 0 ? (["amount"] as const) : [])].map(
      (role) => `${role} ${quoted(cell(role))}`,
    );
    return `The layout ${this.context.layout.name} does not know a row with ${facts.join(" and ")}.`;
  }
}

/** No spread: most rows have a fee, and a spread here would be the slowest step in reading one. */
function feeOf(payment: PaymentRow, money: Money, label: string): FeeRow {
  const { line, transactionId, providerRef, reference, typed, occurredAt, precision, payer } = payment;
  const kind = "fee";
  return { kind, line, transactionId, providerRef, reference, typed, money, occurredAt, precision, payer, label };
}

function codeOf(currency: Cell): string {
  const text = String(currency);
  return (/^[a-z]*$/i.test(text) ? text : keyOf(text) || text).toUpperCase();
}

function payerOf(cell: Cells): Payer | null {
  const [phone, name, email] = [phoneOf(cell("payerPhone")), freeText(cell("payerName")), freeText(cell("payerEmail"))];
  return phone || name || email ? { phone, name, email } : null;
}

function orNull<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof RowError) return null;
    throw error;
  }
}
