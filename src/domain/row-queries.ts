// The questions that a decision may ask of the books. Each is answered under a lock that every writer of a matching
// row holds too, so the answer stays true until the commit, even when it is "there is none".
import { idsFrom } from "./ids.ts";
import { keysOf, keysOfRefund, splitKey } from "./keys.ts";
import type { Attempt, Case, Hold, Key, Order, Payment, Refund } from "./records.ts";
import { DAY, type Window } from "./time.ts";

/** The most rows that one query loads, where an order can have any number. */
export const MAX_LOADED = 100;
/** Rounding a push to whole units changes its amount by less than this. */
const ROUNDING_MINOR = 100n;

export interface Rows {
  orders: Order;
  attempts: Attempt;
  payments: Payment;
  refunds: Refund;
  cases: Case;
  holds: Hold;
}
export type Table = keyof Rows;

export const TABLE_OF = {
  ordersByReference: "orders",
  attemptById: "attempts",
  attemptByProviderRef: "attempts",
  attemptByRequest: "attempts",
  unpaidAttempts: "attempts",
  paymentById: "payments",
  paymentByKey: "payments",
  paymentsWaiting: "payments",
  paymentsExpecting: "payments",
  paymentsOfOrder: "payments",
  refundByKey: "refunds",
  refundsOfPayment: "refunds",
  caseById: "cases",
  caseBySubject: "cases",
  holdsWaitingFor: "holds",
} as const satisfies Record<string, Table>;
export type Index = keyof typeof TABLE_OF;
export type RowOf<I extends Index> = Rows[(typeof TABLE_OF)[I]];

export interface RowQuery<I extends Index = Index> {
  index: I;
  /** Its lock key. The rows that answer are those for which `lockKeysOf` gives this key. */
  lockKey: string;
  values: string[];
  /** The query loads only some of the rows with its lock key, so the caller must filter the answer. */
  partial?: boolean;
}

/** Unique among the queries of one index. */
export function nameOf({ lockKey, values, partial }: RowQuery): string {
  return partial ? values.join("/") : lockKey;
}

/** A lock key names a row, whether or not it exists yet. Holds wait under these keys too. */
export const lockKey = {
  reference: (normalised: string): string => `reference/${normalised}`,
  key: (account: string, key: Key): string => `key/${account}/${key}`,
  id: (id: string): string => `id/${id}`,
  request: (orderId: string, idempotencyKey: string): string => `request/${orderId}/${idempotencyKey}`,
  subject: (subject: string): string => `subject/${subject}`,
};

function byKey<I extends Index>(index: I, account: string, key: Key): RowQuery<I> {
  return { index, lockKey: lockKey.key(account, key), values: [account, ...splitKey(key)] };
}

function byId<I extends Index>(index: I, id: string): RowQuery<I> {
  return { index, lockKey: lockKey.id(id), values: [id] };
}

function byReference<I extends Index>(index: I, normalised: string): RowQuery<I> {
  return { index, lockKey: lockKey.reference(normalised), values: [normalised] };
}

/** Ask only after reading the order, whose lock keeps the answer true. */
function ofOrder<I extends Index>(index: I, orderId: string, minor: bigint, { from, to }: Window): RowQuery<I> {
  const values = [orderId, minor - ROUNDING_MINOR, minor + ROUNDING_MINOR, from, to].map(String);
  return { index, lockKey: lockKey.id(orderId), values, partial: true };
}

export const query = {
  ordersByReference: (normalised: string) => byReference("ordersByReference", normalised),
  attemptById: (id: string) => byId("attemptById", id),
  attemptByProviderRef: (account: string, providerRef: string): RowQuery<"attemptByProviderRef"> => ({
    index: "attemptByProviderRef",
    lockKey: lockKey.key(account, `request:${providerRef}`),
    values: [account, providerRef],
  }),
  attemptByRequest: (orderId: string, idempotencyKey: string): RowQuery<"attemptByRequest"> => ({
    index: "attemptByRequest",
    lockKey: lockKey.request(orderId, idempotencyKey),
    values: [orderId, idempotencyKey],
  }),
  paymentById: (id: string) => byId("paymentById", id),
  paymentByKey: (account: string, key: Key) => byKey("paymentByKey", account, key),
  paymentsWaiting: (normalised: string) => byReference("paymentsWaiting", normalised),
  /** The order's rows of about this amount whose expected receipt can be from this time. */
  paymentsExpecting: (orderId: string, minor: bigint, window: Window) =>
    ofOrder("paymentsExpecting", orderId, minor, window),
  /** The order's payments of about this amount that were paid in this time. */
  paymentsOfOrder: (orderId: string, minor: bigint, window: Window): RowQuery<"paymentsOfOrder"> => {
    const paid = ofOrder("paymentsOfOrder", orderId, minor, window);
    // Ids sort by time, so the order's index can skip what was booked before the window.
    return { ...paid, values: [...paid.values, idsFrom("pay", Math.max(0, window.from - DAY))] };
  },
  unpaidAttempts: (orderId: string, minor: bigint, window: Window) => ofOrder("unpaidAttempts", orderId, minor, window),
  refundByKey: (account: string, key: Key) => byKey("refundByKey", account, key),
  refundsOfPayment: (paymentId: string) => byId("refundsOfPayment", paymentId),
  caseById: (id: string) => byId("caseById", id),
  caseBySubject: (subject: string): RowQuery<"caseBySubject"> => ({
    index: "caseBySubject",
    lockKey: lockKey.subject(subject),
    values: [subject],
  }),
  holdsWaitingFor: (awaitedLockKey: string): RowQuery<"holdsWaitingFor"> => ({
    index: "holdsWaitingFor",
    lockKey: awaitedLockKey,
    values: [awaitedLockKey],
  }),
};

const LOCK_KEYS_OF: { [I in Index]: (row: RowOf<I>) => string[] } = {
  ordersByReference: (order) => [lockKey.reference(order.normalised)],
  attemptById: (attempt) => [lockKey.id(attempt.id)],
  attemptByProviderRef: ({ account, providerRef }) =>
    providerRef ? [lockKey.key(account, `request:${providerRef}`)] : [],
  attemptByRequest: (attempt) => [lockKey.request(attempt.orderId, attempt.idempotencyKey)],
  unpaidAttempts: ({ orderId, paymentId }) => (paymentId === null ? [lockKey.id(orderId)] : []),
  paymentById: (payment) => [lockKey.id(payment.id)],
  paymentByKey: (payment) => keysOf(payment).map((key) => lockKey.key(payment.account, key)),
  paymentsWaiting: ({ waitingFor }) => (waitingFor === null ? [] : [lockKey.reference(waitingFor)]),
  paymentsExpecting: ({ orderId, expected }) => (orderId && expected ? [lockKey.id(orderId)] : []),
  paymentsOfOrder: ({ orderId }) => (orderId ? [lockKey.id(orderId)] : []),
  refundByKey: (refund) => keysOfRefund(refund).map((key) => lockKey.key(refund.account, key)),
  refundsOfPayment: (refund) => [lockKey.id(refund.paymentId)],
  caseById: (found) => [lockKey.id(found.id)],
  caseBySubject: (found) => [lockKey.subject(found.subject)],
  holdsWaitingFor: (hold) => [hold.token],
};

export function lockKeysOf<I extends Index>(index: I, row: RowOf<I>): string[] {
  return LOCK_KEYS_OF[index](row);
}

const ROW_LOCK_KEY: { [T in Table]: (row: Rows[T]) => string } = {
  orders: (order) => lockKey.reference(order.normalised),
  attempts: (attempt) => lockKey.id(attempt.id),
  payments: (payment) => lockKey.key(payment.account, payment.identity),
  refunds: (refund) => lockKey.id(refund.paymentId),
  cases: (found) => lockKey.subject(found.subject),
  holds: (hold) => hold.token,
};

/** A row can be found in several ways, but only the holder of this one lock may rely on it or change it. */
export function rowLockKey<T extends Table>(table: T, row: Rows[T]): string {
  return ROW_LOCK_KEY[table](row);
}
