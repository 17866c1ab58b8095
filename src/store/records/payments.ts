import { sql, type Expression, type SqlBool } from "kysely";
import type { Payment, Refund } from "../../domain/records.ts";
import type { ReceiptState } from "../../domain/views.ts";
import { fetchAll } from "../columns.ts";
import { filterEquals, latestBy, newestFirst, postFilter, whereIndexed, type Slice } from "../pages.ts";
import type { Store } from "../store.ts";

/** A paired receipt and a merged row are each part of another payment, and only that one is listed. */
export const LISTED_STATES = ["applied", "unmatched", "other", "walk_in", "voided"] as const;

export interface PaymentFilter {
  account?: string | undefined;
  state?: (typeof LISTED_STATES)[number] | undefined;
  receipt?: ReceiptState | undefined;
  orderIds?: string[] | undefined;
}

// The conditions of two partial indexes. A query must spell them exactly so, or it does not use the index.
export const RECEIPT_INDEXES = {
  inferred: sql<boolean>`expected_to is not null and (provisional = 0 or paired_with is not null)`,
  none: sql<boolean>`provisional = 1 and paired_with is null`,
};
const CONFIRMED_BY_PERSON = sql`expected like '%"confirmedByPerson":true%'`;

/** `receiptOf`, as SQL. */
const RECEIPT_TESTS: Record<ReceiptState, Expression<SqlBool>> = {
  confirmed: sql`provisional = 0 and (expected is null or ${CONFIRMED_BY_PERSON})`,
  inferred: sql`${RECEIPT_INDEXES.inferred} and not (provisional = 0 and ${CONFIRMED_BY_PERSON})`,
  none: RECEIPT_INDEXES.none,
};

/** A voided payment awaits no receipt, so a filter on `receipt` alone leaves it out. */
export function isListed({ account, state, receipt }: PaymentFilter = {}): Expression<SqlBool> {
  const hidden = receipt && !state ? sql`('paired', 'merged', 'voided')` : sql`('paired', 'merged')`;
  const hasReceipt = receipt ? RECEIPT_TESTS[receipt] : sql`true`;
  return postFilter(sql`state not in ${hidden} and ${hasReceipt} and ${filterEquals({ account, state })}`);
}

/** The id of a merged row gives the payment that it was merged into. */
export async function paymentsById(store: Store, ids: string[]): Promise<Payment[]> {
  const rows = await paymentsWith(store, "id", ids);
  const survivorIds = rows.flatMap(({ mergedInto }) => mergedInto ?? []);
  const unmerged = rows.filter(({ mergedInto }) => mergedInto === null);
  return survivorIds.length === 0 ? unmerged : paymentsById(store, [...unmerged.map(({ id }) => id), ...survivorIds]);
}

/** The other rows that these payments are made of: their paired receipts, and whatever was merged into either. */
export async function partsOf(store: Store, payments: Payment[]): Promise<Payment[]> {
  const parts = await pairedReceiptsOf(store, payments);
  for (let survivors = [...payments, ...parts]; survivors.length > 0;) {
    const ids = survivors.map(({ id }) => id);
    survivors = await paymentsWith(store, "mergedInto", ids);
    parts.push(...survivors);
  }
  return parts;
}

/** A pair is shown as one payment, but its fee is stored on its receipt. */
export async function withPairedFees<Row extends Payment>(store: Store, payments: Row[]): Promise<Row[]> {
  const receipts = new Map((await pairedReceiptsOf(store, payments)).map((receipt) => [receipt.pairedWith, receipt]));
  return payments.map((payment) => {
    const receipt = receipts.get(payment.id);
    return receipt ? { ...payment, feeMinor: receipt.feeMinor, feeCurrency: receipt.feeCurrency } : payment;
  });
}

function pairedReceiptsOf(store: Store, payments: Payment[]): Promise<Payment[]> {
  const ids = payments.flatMap(({ provisional, pairedWith }) => (provisional && pairedWith !== null ? pairedWith : []));
  return paymentsWith(store, "id", ids);
}

async function paymentsWith(store: Store, column: "id" | "mergedInto", values: string[]): Promise<Payment[]> {
  if (values.length === 0) return [];
  return fetchAll("payments", store.read.selectFrom("payments").selectAll().where(store.among(column, values)));
}

/**
 * Newest first by booking time, and grouped by order if `orderIds` is given. A list that only the account's index can
 * serve is sorted by `paidAt` instead.
 */
export async function listPayments(store: Store, filter: PaymentFilter, slice: Slice): Promise<Payment[]> {
  const { account, state, receipt, orderIds } = filter;
  if (orderIds && state && state !== "applied") return [];
  const all = store.read.selectFrom("payments").selectAll().where(isListed(filter));
  let query;
  if (orderIds)
    query = newestFirst(all.where(store.among("orderId", orderIds)).orderBy("orderId", "desc"), "id", slice);
  else if (state && state !== "applied" && receipt !== "none")
    query = newestFirst(whereIndexed(store, all.where("state", "<>", sql.lit("applied")), "state", state), "id", slice);
  else if (receipt && receipt !== "confirmed") query = newestFirst(all.where(RECEIPT_INDEXES[receipt]), "id", slice);
  else if (account) query = latestBy(store, whereIndexed(store, all, "account", account), "paidAt", slice);
  else query = newestFirst(all, "id", slice);
  return withPairedFees(store, await fetchAll("payments", query));
}

export function refundsOf(store: Store, paymentIds: string[]): Promise<Refund[]> {
  const refunds = store.read.selectFrom("refunds").selectAll().where(store.among("paymentId", paymentIds));
  return fetchAll("refunds", refunds.orderBy(sql`id || ''`));
}
