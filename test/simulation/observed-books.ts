// The judge's own copy of the rows that the engine has committed.
import type { Attempt, Case, Order, Payment, Posting, Refund } from "../../src/domain/records.ts";
import { total, type RealPayment, type Truth } from "./truth.ts";

export const FIELDS = {
  payments: [
    "id",
    "account",
    "transactionId",
    "providerRef",
    "amountMinor",
    "refundedMinor",
    "feeMinor",
    "orderReference",
    "state",
    "provisional",
    "expected",
    "pairedWith",
  ],
  refunds: ["id", "account", "paymentId", "key", "amountMinor", "undoneAt"],
  orders: ["id", "reference", "status", "paidMinor", "refundedMinor"],
  attempts: ["id", "account", "orderReference", "providerRef"],
  cases: ["id", "kind", "state", "account", "transactionId", "paymentId", "orderReference", "facts"],
  postings: ["kind", "debit", "credit", "amountMinor"],
} as const;
type Fields = typeof FIELDS;

export type PaymentRow = Pick<Payment, Fields["payments"][number]>;
export type RefundRow = Pick<Refund, Fields["refunds"][number]>;
export type OrderRow = Pick<Order, Fields["orders"][number]>;
export type CaseRow = Pick<Case, Fields["cases"][number]>;

/** One commit, or the whole of a database. */
export interface Rows {
  payments: PaymentRow[];
  refunds: RefundRow[];
  orders: OrderRow[];
  attempts: Pick<Attempt, Fields["attempts"][number]>[];
  cases: CaseRow[];
  postings: Pick<Posting, Fields["postings"][number]>[];
}

/** These kinds say where money sits, and doubt nothing, so they explain no error. */
const ROUTINE_CASES = ["unmatched", "excess", "short", "corrected"];

export function counts({ state }: PaymentRow): boolean {
  return state !== "merged" && state !== "voided";
}

function isReceipt(row: PaymentRow): boolean {
  return counts(row) && !row.provisional;
}

export class ObservedBooks {
  readonly payments = new Map<string, PaymentRow>();
  readonly refunds = new Map<string, RefundRow>();
  /** By reference. */
  readonly orders = new Map<string, OrderRow>();
  readonly openCases = new Map<string, CaseRow>();
  readonly #truth: Truth;
  readonly #balances = new Map<string, bigint>();
  /** For each account: its receipts, less their fees and the refunds that the provider reported. */
  readonly #netReceipts = new Map<string, bigint>();
  readonly #orderOfAttempt = new Map<string, string>();
  readonly #requests = new Set<string>();
  readonly #receiptIds = new Map<RealPayment, Set<string>>();
  readonly #pushIds = new Map<RealPayment, string>();
  readonly #refundIds = new Map<string, Set<string>>();

  constructor(truth: Truth) {
    this.#truth = truth;
  }

  add({ payments, refunds, orders, attempts, cases, postings }: Rows): void {
    for (const row of payments) this.#addPayment(row);
    for (const row of refunds) this.#addRefund(row);
    for (const row of orders) this.orders.set(row.reference, row);
    for (const { id, account, orderReference, providerRef } of attempts) {
      this.#orderOfAttempt.set(id, orderReference);
      if (providerRef !== null) this.#requests.add(`${account} ${providerRef}`);
    }
    for (const row of cases) {
      if (row.state === "open") this.openCases.set(row.id, row);
      else this.openCases.delete(row.id);
    }
    for (const { debit, credit, amountMinor } of postings) {
      addTo(this.#balances, debit, amountMinor);
      addTo(this.#balances, credit, -amountMinor);
    }
  }

  balance(ledgerAccount: string): bigint {
    return this.#balances.get(ledgerAccount) ?? 0n;
  }

  netReceipts(account: string): bigint {
    return this.#netReceipts.get(account) ?? 0n;
  }

  orderOfAttempt(code: string | null): string | undefined {
    return this.#orderOfAttempt.get(code ?? "");
  }

  hasAttemptFor({ account, request }: RealPayment): boolean {
    return this.#requests.has(`${account} ${request}`);
  }

  /** The real payment whose receipt the row claims to be. */
  realPaymentOf({ account, transactionId }: PaymentRow): RealPayment | undefined {
    return this.#truth.byId(account, transactionId);
  }

  /** The real payment of the push that the row claims was paid. */
  realPushOf({ account, providerRef, expected }: PaymentRow): RealPayment | undefined {
    return this.#truth.byRequest(account, expected?.providerRef ?? providerRef);
  }

  receiptsOf(real: RealPayment): PaymentRow[] {
    const rows = [...(this.#receiptIds.get(real) ?? [])].map((id) => this.payments.get(id)!);
    return rows.filter((row) => isReceipt(row) && this.realPaymentOf(row) === real);
  }

  /** The row that counts the payment's push, with its receipt or without. */
  pushOf(real: RealPayment): PaymentRow | undefined {
    const row = this.payments.get(this.#pushIds.get(real) ?? "");
    return row && counts(row) && this.realPushOf(row) === real ? row : undefined;
  }

  reportedRefundsOf({ id }: PaymentRow): bigint {
    const refunds = [...(this.#refundIds.get(id) ?? [])].map((refundId) => this.refunds.get(refundId)!);
    return total(refunds, reportedAmount);
  }

  /** The open cases that ask a person to settle a doubt. */
  doubts(): CaseRow[] {
    return [...this.openCases.values()].filter(({ kind }) => !ROUTINE_CASES.includes(kind));
  }

  #addPayment(row: PaymentRow): void {
    const net = (each?: PaymentRow) => (each && isReceipt(each) ? each.amountMinor - (each.feeMinor ?? 0n) : 0n);
    addTo(this.#netReceipts, row.account, net(row) - net(this.payments.get(row.id)));
    this.payments.set(row.id, row);
    const [real, push] = [this.realPaymentOf(row), this.realPushOf(row)];
    if (real) this.#receiptIds.set(real, (this.#receiptIds.get(real) ?? new Set<string>()).add(row.id));
    if (push && counts(row)) this.#pushIds.set(push, row.id);
  }

  #addRefund(row: RefundRow): void {
    const before = this.refunds.get(row.id);
    addTo(this.#netReceipts, row.account, (before ? reportedAmount(before) : 0n) - reportedAmount(row));
    if (before) this.#refundIds.get(before.paymentId)?.delete(row.id);
    this.refunds.set(row.id, row);
    this.#refundIds.set(row.paymentId, (this.#refundIds.get(row.paymentId) ?? new Set<string>()).add(row.id));
  }
}

export function namesPayment({ account, transactionId, facts }: CaseRow, real: RealPayment): boolean {
  const named = [transactionId, facts?.providerRef, facts?.originalTransactionId];
  return account === real.account && [...real.ids, real.request].some((id) => id !== null && named.includes(id));
}

function reportedAmount({ key, undoneAt, amountMinor }: RefundRow): bigint {
  return key !== null && undoneAt === null ? amountMinor : 0n;
}

function addTo(sums: Map<string, bigint>, name: string, minor: bigint): void {
  sums.set(name, (sums.get(name) ?? 0n) + minor);
}
