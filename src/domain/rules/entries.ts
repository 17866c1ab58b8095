// A person's entry of a payment. It is checked against what is known, and counts provisionally until its receipt comes.
import { attemptCodeIn } from "../attempt-code.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { amountsOf, CLOCK_SKEW_MS, expectedOfEntry, withExpected } from "../expected.ts";
import { entryKey, keysOf } from "../keys.ts";
import { describeMoney, sameMoney, type Money } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
import type { Actor, Attempt, ExpectedReceipt, Key, Order, Payment } from "../records.ts";
import { normalise } from "../text.ts";
import type { Window } from "../time.ts";
import { attemptView, paymentView } from "../views.ts";
import { paymentOf } from "./attempt-payment.ts";
import { match, paymentsByKeys, requirePayment } from "./matching.ts";
import { stopCounting } from "./merging.ts";
import { newProvisional } from "./new-payment.ts";
import { assign, refuseMismatch, releaseAttempt } from "./operator.ts";
import { countOnOrder, countSeparately } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { moneyOf } from "./allocation.ts";
import { retryHolds } from "./dispatch.ts";

export interface HandBooking {
  account: string;
  transactionId: string;
  money: Money;
  order: string | null;
  paidAt: number | null;
  /** The person says that it is this attempt's payment. */
  attempt: string | null;
  /** The person says that it is none of the order's payments or attempts. */
  another: boolean;
}

export function bookByHand(
  work: UnitOfWork,
  booking: HandBooking,
  actor: Actor,
): { payment: Payment; created: boolean } {
  const { transactionId, money, paidAt } = booking;
  const { name: account } = work.account(booking.account);
  const spellings = spellingsOf(transactionId);
  const keys = spellings.flatMap((id): Key[] => [`transaction:${id}`, `request:${id}`]);
  const found = paymentsByKeys(work, account, [...keys, entryKey(transactionId)]);
  const namedAttempt = attemptNamed(work, booking, spellings);
  const orderReference = booking.order ?? namedAttempt?.orderReference ?? null;
  const known = found.find(({ state }) => state !== "voided");
  if (known) {
    refuseOtherMoney(known, money);
    return {
      payment: orderReference === null ? known : assign(work, known.id, orderReference, actor),
      created: false,
    };
  }

  const order = orderReference === null ? undefined : requireOrder(work, orderReference);
  const entered = expectedOfEntry(transactionId, money.minor, paidAt, work.now);
  const attempt = namedAttempt ?? (order && !booking.another ? soleAttempt(work, booking, order, entered) : undefined);
  const [voided] = found.filter((row) => keysOf(row).includes(entryKey(transactionId)));
  // A voided entry still owns the typed id's key. Free it for this one.
  if (voided?.expected) work.put("payments", withExpected(voided, withoutEntry(voided.expected)));

  const attemptPayment = paymentOf(work, attempt);
  const created = !attemptPayment || attemptPayment.state === "voided";
  let payment: Payment;
  if (created) {
    const expected = { ...entered, attemptId: attempt?.id ?? null, codeTravels: attempt?.codeTravels ?? false };
    const time = paidAt === null ? {} : { paidAt, timeAssumed: false };
    const entry = newProvisional(work, { account, currency: money.currency }, expected, voided);
    const fresh = { ...entry, ...time, pinned: order !== undefined, another: booking.another && order !== undefined };
    if (order) refuseMismatch(order, fresh);
    payment = order ? countOnOrder(work, fresh, order) : match(work, fresh, "after");
  } else {
    refuseOtherMoney(attemptPayment, money);
    payment = work.put("payments", withTypedId(attemptPayment, transactionId));
    if (order) payment = assign(work, payment.id, order.reference, actor);
  }
  work.record(actor, "payment.book", payment.id, order?.id);
  const awaited = [...keys, entryKey(transactionId)].map((key) => lockKey.key(account, key));
  retryHolds(work, attempt ? [...awaited, lockKey.id(attempt.id)] : awaited);
  return { payment: work.latest(payment), created: created && work.isNew(payment) };
}

/** If the provider reports the payment after all, it is booked then. */
export function voidPayment(work: UnitOfWork, id: string, actor: Actor): Payment {
  const payment = requirePayment(work, id);
  if (payment.state === "voided") return payment;
  if (!payment.provisional) {
    const detail = "The provider has reported this payment, so it cannot be voided.";
    throw new PaidOnceError("payment_confirmed", { detail, remedy: "Unassign it, or record its refund." });
  }
  if (payment.refundedMinor > 0n) {
    const detail = "The payment has a refund, so it cannot be voided.";
    throw new PaidOnceError("payment_refunded", { detail, remedy: "Undo the refund first." });
  }
  work.record(actor, "payment.void", payment.id, payment.orderId);
  let voided = releaseAttempt(work, unpair(work, payment));
  const { expected } = voided;
  if (expected?.typedId && expected.providerRef && voided.orderId !== null) {
    // Only the entry is voided. The push that a lookup has proven stays on the order.
    countSeparately(work, withExpected(voided, { ...expected, typedId: null }));
    voided = withExpected(voided, { ...expected, providerRef: null, attemptId: null });
  }
  return stopCounting(work, voided, { state: "voided" }, "void");
}

/** Keys are stored as the provider spells them, which a person may not. */
function spellingsOf(typedId: string): string[] {
  return [...new Set([typedId, typedId.toUpperCase(), typedId.toLowerCase(), normalise(typedId)])];
}

/** The attempt that the person chose, or whose code or request's id they typed as the payment's id. */
function attemptNamed(work: UnitOfWork, booking: HandBooking, spellings: string[]): Attempt | undefined {
  const { account, order } = booking;
  const code = booking.attempt ?? attemptCodeIn(normalise(booking.transactionId));
  const attempt =
    code === null
      ? spellings.map((id) => work.one(query.attemptByProviderRef(account, id))).find(Boolean)
      : work.one(query.attemptById(code));
  if (attempt?.account === account && (order ?? attempt.orderReference) === attempt.orderReference) return attempt;
  if (booking.attempt === null) return undefined;
  throw new PaidOnceError("attempt_not_found", {
    detail: "No attempt of this account and order has this id.",
    field: "attempt",
  });
}

/** The one attempt that the entry must be the payment of. Refuses an entry that could be any of several things. */
function soleAttempt(work: UnitOfWork, booking: HandBooking, order: Order, { from, to }: Window): Attempt | undefined {
  const { account, money } = booking;
  // An open order has many payments of one amount, so only those from the entry's time can be the same money.
  const span = {
    from: order.amountMinor === null ? from : 0,
    to: order.amountMinor === null ? to + CLOCK_SKEW_MS : work.now + CLOCK_SKEW_MS,
  };
  const inSpan = (time: number): boolean => time >= span.from && time <= span.to;
  const payments = work
    .all(query.paymentsOfOrder(order.id, money.minor, span))
    .filter(
      (payment) =>
        (payment.amountMinor === money.minor || payment.expected?.amounts.includes(Number(money.minor))) &&
        inSpan(payment.paidAt),
    );
  const attempts = work
    .all(query.unpaidAttempts(order.id, money.minor, span))
    .filter((attempt) => attempt.account === account && inSpan(attempt.createdAt))
    .filter((attempt) => amountsOf(attempt, work.account(account)).includes(Number(money.minor)));
  if (payments.length === 0 && attempts.length <= 1) return attempts[0];
  throw new PaidOnceError("may_be_booked", {
    detail: `The order has ${payments.length > 0 ? "a payment" : "several attempts"} of ${describeMoney(money)}, which this may be.`,
    remedy: "If it is an attempt's payment, give that attempt. If it is a further payment, say another.",
    records: { payments: payments.map(paymentView), attempts: attempts.map(attemptView), refunds: [] },
  });
}

function withTypedId(payment: Payment, typedId: string): Payment {
  if (payment.expected?.typedId === null) return withExpected(payment, { ...payment.expected, typedId });
  if (!payment.provisional) return { ...payment, moreKeys: [...(payment.moreKeys ?? []), entryKey(typedId)] };
  throw new PaidOnceError("payment_differs", {
    detail: `The attempt's payment is booked by hand already, as ${payment.expected?.typedId}.`,
    remedy: "If that id is wrong, void it first.",
  });
}

function withoutEntry(expected: ExpectedReceipt): ExpectedReceipt | null {
  return expected.providerRef === null ? null : { ...expected, typedId: null };
}

function refuseOtherMoney(known: Payment, money: Money): void {
  if (sameMoney(money, moneyOf(known)) || known.expected?.amounts.includes(Number(money.minor))) return;
  throw new PaidOnceError("payment_differs", {
    detail: `This payment is booked already, as ${describeMoney(moneyOf(known))}.`,
    ...(known.provisional && { remedy: "If that is wrong, void it first." }),
  });
}
