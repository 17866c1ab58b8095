import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import { amountsOf } from "../expected.ts";
import { describeMoney } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
import { lookupQueue, pollTask } from "../queues.ts";
import type { Attempt, Order } from "../records.ts";
import { failAttempt } from "./attempt-failure.ts";
import { attach, paymentsByKeys } from "./matching.ts";
import { netPaidOn, requireOrder } from "./order-money.ts";
import { retryHolds } from "./dispatch.ts";

export type NewAttempt = Pick<
  Attempt,
  | "id"
  | "orderReference"
  | "account"
  | "amountMinor"
  | "idempotencyKey"
  | "requestDigest"
  | "followed"
  | "codeTravels"
  | "phone"
  | "providerRef"
  | "details"
> & {
  /** How long to wait for a callback before asking. Null if the provider cannot be asked. */
  pollAfterMs: number | null;
};

export type StartResult =
  | ({ type: "started" } & Pick<Attempt, "providerRef" | "redirectUrl" | "prompt" | "qrCode" | "details">)
  | { type: "failed"; failure: NonNullable<Attempt["failure"]> }
  | { type: "unknown" };

/** What is still to pay. Null for an open order. */
export function amountDueOn(order: Order): bigint | null {
  if (order.amountMinor === null) return null;
  // What was forgiven counts only while the order still has money.
  return order.amountMinor - netPaidOn(order) - (netPaidOn(order) > 0n ? order.forgivenMinor : 0n);
}

export function repeatOf(attempt: Attempt, requestDigest: string): Attempt {
  if (attempt.requestDigest === requestDigest) return attempt;
  throw new PaidOnceError("idempotency_key_reused", {
    detail: "This Idempotency-Key was used for a different attempt on this order.",
    remedy: "Use a new key for each new attempt.",
  });
}

export function refuseClosed(order: Order): void {
  if (order.status !== "paid" && order.status !== "cancelled") return;
  throw new PaidOnceError("order_closed", { detail: `The order is ${order.status}, so it starts no new attempt.` });
}

export function createAttempt(
  work: UnitOfWork,
  { pollAfterMs, ...terms }: NewAttempt,
): { attempt: Attempt; created: boolean } {
  const order = requireOrder(work, terms.orderReference);
  const repeated = work.one(query.attemptByRequest(order.id, terms.idempotencyKey));
  if (repeated) return { attempt: repeatOf(repeated, terms.requestDigest), created: false };

  const taken = terms.providerRef ? work.one(query.attemptByProviderRef(terms.account, terms.providerRef)) : undefined;
  if (taken?.orderId === order.id && taken.amountMinor === terms.amountMinor) return { attempt: taken, created: false };
  if (taken) {
    const detail = `That payment is already followed, as attempt ${taken.id} of order ${taken.orderReference}.`;
    throw new PaidOnceError("provider_ref_taken", { detail, field: "providerRef" });
  }
  if (!terms.followed) refuseMoreThanDue(order, terms.amountMinor);
  if (work.one(query.attemptById(terms.id))) {
    throw new PaidOnceError("overloaded", { detail: "The attempt's random code was taken.", remedy: "Try again." });
  }

  const attempt = work.put("attempts", {
    ...terms,
    orderId: order.id,
    currency: order.currency,
    status: "pending",
    redirectUrl: null,
    prompt: null,
    qrCode: null,
    starting: !terms.followed,
    asking: pollAfterMs !== null,
    ceilingMinor: null,
    failure: null,
    paymentId: null,
    createdAt: work.now,
  });
  if (pollAfterMs !== null) {
    work.schedule({
      queue: lookupQueue(attempt.account),
      key: pollTask(attempt.id),
      payload: null,
      runAt: work.now + pollAfterMs,
    });
  }
  if (attempt.followed) refuseOthersPayment(work, attempt);
  return { attempt: attempt.followed ? applyEarlierReports(work, attempt) : attempt, created: true };
}

/** A shop's key must not be able to move a stranger's money onto an order, which takes an operator's act. */
function refuseOthersPayment(work: UnitOfWork, attempt: Attempt): void {
  const { account, providerRef } = attempt;
  const rules = work.account(account);
  const [requested] = paymentsByKeys(work, account, [`request:${providerRef}`]);
  const [payment] = requested ? [requested] : paymentsByKeys(work, account, [`transaction:${providerRef}`]);
  if (!payment) return;
  if (!requested && !rules.followsTransactionIds) {
    const detail = "This is a payment's transaction id, and not the id of a request to pay.";
    throw new PaidOnceError("invalid_request", {
      detail,
      remedy: "An operator can assign the payment.",
      field: "providerRef",
    });
  }
  if (payment.currency !== attempt.currency || !amountsOf(attempt, rules).includes(Number(payment.amountMinor))) {
    const detail = "That request was paid with another amount.";
    throw new PaidOnceError("payment_differs", { detail, remedy: "Give the amount that was paid.", field: "amount" });
  }
}

function refuseMoreThanDue(order: Order, amountMinor: bigint): void {
  refuseClosed(order);
  const due = amountDueOn(order);
  if (due === null || amountMinor <= due) return;
  const detail = `The attempt asks for more than the ${describeMoney({ minor: due, currency: order.currency })} that is due.`;
  throw new PaidOnceError("invalid_amount", { detail, field: "amount" });
}

export function endStart(work: UnitOfWork, id: string, result: StartResult): Attempt {
  const attempt = work.put("attempts", { ...requireAttempt(work, id), starting: false });
  if (result.type === "unknown") return attempt;
  if (result.type === "failed") return failAttempt(work, attempt, result.failure);

  const { type, providerRef: given, ...started } = result;
  const free = given !== null && !work.one(query.attemptByProviderRef(attempt.account, given));
  return applyEarlierReports(
    work,
    work.put("attempts", { ...attempt, ...started, providerRef: free ? given : attempt.providerRef }),
  );
}

/** A report can come before the attempt has the provider's id. This applies any such report to the attempt. */
function applyEarlierReports(work: UnitOfWork, attempt: Attempt): Attempt {
  const { id, account, providerRef } = attempt;
  const keys = providerRef === null ? [] : ([`request:${providerRef}`, `transaction:${providerRef}`] as const);
  const [payment] = paymentsByKeys(work, account, [...keys]);
  if (payment) attach(work, payment, attempt);
  retryHolds(work, [lockKey.id(id), ...keys.map((key) => lockKey.key(account, key))], { attemptArrived: true });
  return requireAttempt(work, id);
}

/** No more lookups will be made. Money that comes later still counts. */
export function stopAsking(work: UnitOfWork, id: string): Attempt {
  const attempt = requireAttempt(work, id);
  const status = attempt.status === "pending" ? "unknown" : attempt.status;
  return work.put("attempts", { ...attempt, status, asking: false, starting: false });
}

function requireAttempt(work: UnitOfWork, id: string): Attempt {
  const attempt = work.one(query.attemptById(id));
  if (attempt) return attempt;
  throw new PaidOnceError("attempt_not_found", { detail: "No attempt has this id." });
}
