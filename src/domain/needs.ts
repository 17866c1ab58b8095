// The questions that a decision may ask of the books. Each is answered under a lock that every writer of a matching
// row holds too, so the answer stays true until the commit, even when it is "there is none".
import { keysOf, splitKey } from "./keys.ts";
import type { Attempt, Case, Hold, Key, Order, Payment, Refund } from "./records.ts";
import { HOUR } from "./time.ts";

export const OLDEST_LOADED = 100;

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
  paymentById: "payments",
  paymentByKey: "payments",
  paymentsWaiting: "payments",
  paymentsWithoutReceipt: "payments",
  paymentsWithoutRequest: "payments",
  oldestWithoutRequest: "payments",
  paymentsOfOrder: "payments",
  paymentsGuessed: "payments",
  paymentsByHand: "payments",
  paymentsSpeltOnce: "payments",
  refundByKey: "refunds",
  refundsOfPayment: "refunds",
  caseById: "cases",
  caseBySubject: "cases",
  holdsByToken: "holds",
} as const satisfies Record<string, Table>;
export type Index = keyof typeof TABLE_OF;
export type RowOf<I extends Index> = Rows[(typeof TABLE_OF)[I]];

export interface Need<I extends Index = Index> {
  index: I;
  /** Names the lock, and the rows that answer: those for which `tokensOf` gives it. */
  token: string;
  /** The query's parameters. */
  values: string[];
  /** Set where the query is narrower than the token. */
  bound?: number;
}

/** Tokens name locks, and the facts that a hold can wait for. */
export const token = {
  reference: (normalised: string): string => `reference/${normalised}`,
  key: (account: string, key: Key): string => `key/${account}/${key}`,
  id: (id: string): string => `id/${id}`,
  request: (orderId: string, idempotencyKey: string): string => `request/${orderId}/${idempotencyKey}`,
  amount: (account: string, minor: bigint): string => `amount/${account}/${minor}`,
  subject: (subject: string): string => `subject/${subject}`,
};

function hourToken(account: string, minor: bigint, time: number): string {
  return `${token.amount(account, minor)}/${Math.floor(time / HOUR)}`;
}

function byKey<I extends Index>(index: I, account: string, key: Key): Need<I> {
  return { index, token: token.key(account, key), values: [account, ...splitKey(key)] };
}

function byId<I extends Index>(index: I, id: string): Need<I> {
  return { index, token: token.id(id), values: [id] };
}

function byReference<I extends Index>(index: I, normalised: string): Need<I> {
  return { index, token: token.reference(normalised), values: [normalised] };
}

function byAmount<I extends Index>(index: I): (account: string, minor: bigint, seenSince: number) => Need<I> {
  return (account, minor, seenSince) => ({
    index,
    token: token.amount(account, minor),
    values: [account, String(minor), String(seenSince)],
    bound: seenSince,
  });
}

export const need = {
  ordersByReference: (normalised: string) => byReference("ordersByReference", normalised),
  attemptById: (id: string) => byId("attemptById", id),
  attemptByProviderRef: (account: string, providerRef: string): Need<"attemptByProviderRef"> => ({
    index: "attemptByProviderRef",
    token: token.key(account, `request:${providerRef}`),
    values: [account, providerRef],
  }),
  attemptByRequest: (orderId: string, idempotencyKey: string): Need<"attemptByRequest"> => ({
    index: "attemptByRequest",
    token: token.request(orderId, idempotencyKey),
    values: [orderId, idempotencyKey],
  }),
  paymentById: (id: string) => byId("paymentById", id),
  paymentByKey: (account: string, key: Key) => byKey("paymentByKey", account, key),
  paymentsWaiting: (normalised: string) => byReference("paymentsWaiting", normalised),
  paymentsWithoutReceipt: (account: string, minor: bigint): Need<"paymentsWithoutReceipt"> => ({
    index: "paymentsWithoutReceipt",
    token: token.amount(account, minor),
    values: [account, String(minor)],
  }),
  paymentsWithoutRequest: byAmount("paymentsWithoutRequest"),
  /** At most `OLDEST_LOADED`, since a busy till has any number. */
  oldestWithoutRequest: (account: string, minor: bigint): Need<"oldestWithoutRequest"> => ({
    index: "oldestWithoutRequest",
    token: token.amount(account, minor),
    values: [account, String(minor)],
  }),
  /** Those of one amount that have no request. Ask only after reading the order, whose lock keeps the answer true. */
  paymentsOfOrder: (orderId: string, minor: bigint): Need<"paymentsOfOrder"> => ({
    index: "paymentsOfOrder",
    token: token.amount(orderId, minor),
    values: [orderId, String(minor)],
  }),
  /** Those paid in the hour of `time`. Ask only under the lock of the amount. */
  paymentsGuessed: (account: string, minor: bigint, time: number): Need<"paymentsGuessed"> => ({
    index: "paymentsGuessed",
    token: hourToken(account, minor, time),
    values: [account, String(time - (time % HOUR)), String(time - (time % HOUR) + HOUR), String(minor)],
  }),
  paymentsByHand: byAmount("paymentsByHand"),
  paymentsSpeltOnce: byAmount("paymentsSpeltOnce"),
  refundByKey: (account: string, key: Key) => byKey("refundByKey", account, key),
  refundsOfPayment: (paymentId: string) => byId("refundsOfPayment", paymentId),
  caseById: (id: string) => byId("caseById", id),
  caseBySubject: (subject: string): Need<"caseBySubject"> => ({
    index: "caseBySubject",
    token: token.subject(subject),
    values: [subject],
  }),
  holdsByToken: (name: string): Need<"holdsByToken"> => ({ index: "holdsByToken", token: name, values: [name] }),
};

function withoutRequest(payment: Payment): string[] {
  return payment.providerRef && !payment.guessed ? [] : [token.amount(payment.account, payment.amountMinor)];
}

const TOKENS_OF: { [I in Index]: (row: RowOf<I>) => string[] } = {
  ordersByReference: (order) => [token.reference(order.normalised)],
  attemptById: (attempt) => [token.id(attempt.id)],
  attemptByProviderRef: ({ account, providerRef }) =>
    providerRef ? [token.key(account, `request:${providerRef}`)] : [],
  attemptByRequest: (attempt) => [token.request(attempt.orderId, attempt.idempotencyKey)],
  paymentById: (payment) => [token.id(payment.id)],
  paymentByKey: (payment) => keysOf(payment).map((key) => token.key(payment.account, key)),
  paymentsWaiting: ({ waitingFor }) => (waitingFor === null ? [] : [token.reference(waitingFor)]),
  paymentsWithoutReceipt: (payment) =>
    payment.transactionId ? [] : [token.amount(payment.account, payment.amountMinor)],
  paymentsWithoutRequest: withoutRequest,
  oldestWithoutRequest: withoutRequest,
  paymentsOfOrder: ({ orderId, providerRef, amountMinor }) =>
    orderId && !providerRef ? [token.amount(orderId, amountMinor)] : [],
  paymentsGuessed: ({ guessed, account, amountMinor, paidAt }) =>
    guessed ? [hourToken(account, amountMinor, paidAt)] : [],
  paymentsByHand: (payment) =>
    payment.source === "operator" && !payment.providerRef ? [token.amount(payment.account, payment.amountMinor)] : [],
  paymentsSpeltOnce: (payment) =>
    payment.providerRef && !payment.moreKeys ? [token.amount(payment.account, payment.amountMinor)] : [],
  refundByKey: ({ account, key }) => (key ? [token.key(account, key)] : []),
  refundsOfPayment: (refund) => [token.id(refund.paymentId)],
  caseById: (found) => [token.id(found.id)],
  caseBySubject: (found) => [token.subject(found.subject)],
  holdsByToken: (hold) => [hold.token],
};

export function tokensOf<I extends Index>(index: I, row: RowOf<I>): string[] {
  return TOKENS_OF[index](row);
}

const HOME_OF: { [T in Table]: (row: Rows[T]) => string } = {
  orders: (order) => token.reference(order.normalised),
  attempts: (attempt) => token.id(attempt.id),
  payments: (payment) => token.key(payment.account, payment.identity),
  refunds: (refund) => token.id(refund.paymentId),
  cases: (found) => token.subject(found.subject),
  holds: (hold) => hold.token,
};

/** A row can be found in several ways, but only the holder of this one lock may rely on it or change it. */
export function homeOf<T extends Table>(table: T, row: Rows[T]): string {
  return HOME_OF[table](row);
}
