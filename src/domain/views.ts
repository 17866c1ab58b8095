// Rows as users see them, in the API and in events alike.
import { confirmsEntry } from "./expected.ts";
import { refundEntryKey } from "./keys.ts";
import { formatAmount } from "./money.ts";
import type {
  Attempt,
  AttemptStatus,
  Case,
  CaseKind,
  JsonObject,
  Order,
  OrderStatus,
  Payment,
  Refund,
  StoredEvent,
} from "./records.ts";
import type { ReconciliationSummary } from "./reconciliations.ts";
import type { Source } from "./report.ts";
import { isoTime, optionalIsoTime } from "./time.ts";

export interface OrderSummary {
  reference: string;
  status: OrderStatus;
  version: number;
  amount: string | null;
  amountPaid: string;
  amountRefunded: string;
  currency: string;
  /** Money came after it had expired. */
  late: boolean;
  expiresAt: string | null;
  metadata: JsonObject | null;
  createdAt: string;
}

export function orderSummary(order: Order): OrderSummary {
  const { currency } = order;
  return {
    reference: order.reference,
    status: order.status,
    version: order.version,
    amount: optionalAmount(order.amountMinor, currency),
    amountPaid: formatAmount(order.paidMinor, currency),
    amountRefunded: formatAmount(order.refundedMinor, currency),
    currency,
    late: order.late,
    expiresAt: optionalIsoTime(order.expiresAt),
    metadata: order.metadata,
    createdAt: isoTime(order.createdAt),
  };
}

/** Whether the provider has given its own record of the money, one is only taken to be it, or there is none. */
export const RECEIPT_STATES = ["confirmed", "inferred", "none"] as const;
export type ReceiptState = (typeof RECEIPT_STATES)[number];

export interface PaymentView {
  id: string;
  account: string;
  transactionId: string | null;
  providerRef: string | null;
  amount: string;
  amountRefunded: string;
  fee: string | null;
  /** A card's fee can be in the currency that the provider settles in. */
  feeCurrency: string | null;
  currency: string;
  reference: string | null;
  payer: { phone: string | null; name: string | null; email: string | null } | null;
  paidAt: string;
  order: string | null;
  attempt: string | null;
  state: Payment["state"];
  receipt: ReceiptState;
  /** The other half of a pair: for a provisional payment its receipt, and the other way round. */
  pairedWith: string | null;
  late: boolean;
  /** The source that reported it first. */
  source: Source;
}

export function paymentView(payment: Payment): PaymentView {
  const { currency, payerPhone: phone, payerName: name, payerEmail: email } = payment;
  return {
    id: payment.id,
    account: payment.account,
    transactionId: payment.transactionId,
    providerRef: payment.providerRef ?? payment.expected?.providerRef ?? null,
    amount: formatAmount(payment.amountMinor, currency),
    amountRefunded: formatAmount(payment.refundedMinor, currency),
    fee: optionalAmount(payment.feeMinor, payment.feeCurrency),
    feeCurrency: payment.feeCurrency,
    currency,
    reference: payment.reference,
    payer: (phone ?? name ?? email) ? { phone, name, email } : null,
    paidAt: isoTime(payment.paidAt),
    order: payment.orderReference,
    attempt: payment.attemptId ?? payment.expected?.attemptId ?? null,
    state: payment.state,
    receipt: receiptOf(payment),
    pairedWith: payment.pairedWith,
    late: payment.late,
    source: payment.source,
  };
}

export function receiptOf(
  payment: Pick<Payment, "provisional" | "pairedWith" | "expected" | "moreKeys">,
): ReceiptState {
  const { provisional, pairedWith, expected } = payment;
  if (provisional) return pairedWith === null ? "none" : "inferred";
  return expected && !expected.confirmedByPerson && !confirmsEntry(payment) ? "inferred" : "confirmed";
}

export interface RefundView {
  id: string;
  payment: string;
  transactionId: string | null;
  amount: string;
  currency: string;
  source: Source;
  receipt: ReceiptState;
  refundedAt: string;
  undoneAt: string | null;
}

export function refundView(refund: Refund): RefundView {
  return {
    id: refund.id,
    payment: refund.paymentId,
    transactionId: refund.transactionId,
    amount: formatAmount(refund.amountMinor, refund.currency),
    currency: refund.currency,
    source: refund.source,
    receipt: receiptOfRefund(refund),
    refundedAt: isoTime(refund.refundedAt),
    undoneAt: optionalIsoTime(refund.undoneAt),
  };
}

/** A recorded refund that the provider's report matched only by its amount is inferred. */
function receiptOfRefund({ key, entryKey, source, transactionId }: Refund): ReceiptState {
  if (key === null) return "none";
  return source !== "operator" || (transactionId !== null && entryKey === refundEntryKey(transactionId))
    ? "confirmed"
    : "inferred";
}

export interface AttemptView {
  id: string;
  order: string;
  account: string;
  status: AttemptStatus;
  amount: string;
  currency: string;
  phone: string | null;
  providerRef: string | null;
  redirectUrl: string | null;
  prompt: string | null;
  /** A base64 PNG. */
  qrCode: string | null;
  failure: Attempt["failure"];
  createdAt: string;
}

export function attemptView(attempt: Attempt): AttemptView {
  return {
    id: attempt.id,
    order: attempt.orderReference,
    account: attempt.account,
    status: attempt.status,
    amount: formatAmount(attempt.amountMinor, attempt.currency),
    currency: attempt.currency,
    phone: attempt.phone,
    providerRef: attempt.providerRef,
    redirectUrl: attempt.redirectUrl,
    prompt: attempt.prompt,
    qrCode: attempt.qrCode,
    failure: attempt.failure,
    createdAt: isoTime(attempt.createdAt),
  };
}

export interface CaseView {
  id: string;
  kind: CaseKind;
  state: Case["state"];
  account: string | null;
  transactionId: string | null;
  payment: string | null;
  order: string | null;
  amount: string | null;
  currency: string | null;
  detail: string;
  facts: JsonObject | null;
  openedAt: string;
  resolvedAt: string | null;
  resolvedBy: string | null;
  note: string | null;
}

export function caseView(found: Case): CaseView {
  return {
    id: found.id,
    kind: found.kind,
    state: found.state,
    account: found.account,
    transactionId: found.transactionId,
    payment: found.paymentId,
    order: found.orderReference,
    amount: optionalAmount(found.amountMinor, found.currency),
    currency: found.currency,
    detail: found.detail,
    facts: found.facts,
    openedAt: isoTime(found.openedAt),
    resolvedAt: optionalIsoTime(found.resolvedAt),
    resolvedBy: found.resolvedBy,
    note: found.note,
  };
}

interface MoneyChange {
  payment: PaymentView;
  order: OrderSummary;
  /** By how much the order's money changed. Always positive. */
  amount: string;
}

export interface EventData extends Record<`order.${OrderStatus}`, { order: OrderSummary }> {
  "payment.applied": MoneyChange;
  "payment.unapplied": MoneyChange;
  "payment.refunded": MoneyChange;
  "attempt.failed": { attempt: AttemptView; order: OrderSummary };
  "case.opened": { case: CaseView };
  "reconciliation.completed": { reconciliation: ReconciliationSummary };
}

export type PaidOnceEvent<Type extends keyof EventData = keyof EventData> = {
  [T in Type]: { id: string; type: T; timestamp: string; data: EventData[T] };
}[Type];

/** The event as JSON, without parsing its data again. */
export function eventJson({ id, type, createdAt, data }: Omit<StoredEvent, "orderId" | "held">): string {
  return `{"id":"${id}","type":"${type}","timestamp":"${isoTime(createdAt)}","data":${data}}`;
}

function optionalAmount(minor: bigint | null, currency: string | null): string | null {
  return minor === null || currency === null ? null : formatAmount(minor, currency);
}
