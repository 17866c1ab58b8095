// Exact evidence: a receipt that shares an id with a provisional payment, or bears its attempt's code, is that payment.
import type { UnitOfWork } from "../unit-of-work.ts";
import { withExpected } from "../expected.ts";
import { entryKey } from "../keys.ts";
import type { ExpectedReceipt, Payment } from "../records.ts";
import { attemptOf, setPaymentOf, markSucceeded } from "./attempt-payment.ts";
import { openPaymentCase } from "./cases.ts";
import { merge, stopCounting } from "./merging.ts";
import { countOnOrder } from "./order-count.ts";
import { requireOrder } from "./order-money.ts";
import { unpair } from "./pairs.ts";
import { isRecorded, liveRefunds } from "./refund-money.ts";
import { markIfPairable } from "./review-task.ts";

/**
 * `given` is the receipt that `row` expects. `namesAttempt` says that the report names the row's attempt, and not only
 * the id that a person typed. Gives the receipt, which may still be unsaved: the caller then allocates it.
 */
export function confirm(work: UnitOfWork, row: Payment, given: Payment, namesAttempt: boolean): Payment {
  let holder = unpair(work, row);
  const expected = holder.expected as ExpectedReceipt;
  const sameCurrency = holder.currency === given.currency;
  if (holder.provisional && holder.state !== "voided" && !sameCurrency)
    holder = stopCounting(work, holder, { state: "voided" }, "void");

  // Only a guess says that an entry is its attempt's payment, so the entry's receipt does not confirm the push.
  const stillExpected = !namesAttempt && expected.providerRef !== null ? { ...expected, typedId: null } : null;
  const attempt = attemptOf(work, expected);
  if (!stillExpected) setPaymentOf(work, attempt, null);
  work.put("payments", withExpected(holder, stillExpected));

  const current = work.isUnsaved(given) ? given : unpair(work, given);
  let receipt = withIdsOf(current, namesAttempt ? expected : { ...expected, attemptId: null, providerRef: null });
  if (!work.isUnsaved(receipt)) work.put("payments", markIfPairable(work, receipt));
  if (holder.orderReference !== null && sameCurrency) {
    const fromEntry = { pinned: true, another: holder.another, createdAt: holder.createdAt };
    const placed = expected.typedId === null || !work.isUnsaved(receipt) ? receipt : { ...receipt, ...fromEntry };
    receipt = countOnOrder(work, placed, requireOrder(work, holder.orderReference), holder);
    // At its true amount, it may stand for another provisional payment too.
    if (receipt.amountMinor !== holder.amountMinor)
      receipt = countOnOrder(work, receipt, requireOrder(work, holder.orderReference));
  } else if (holder.state !== "voided" && sameCurrency && !stillExpected) {
    receipt = work.isUnsaved(receipt) ? merge(work, holder, receipt) : merge(work, receipt, holder);
  }
  if (!holder.provisional && holder.id !== receipt.id && holder.refundedMinor > 0n)
    openCaseIfRefundRecorded(work, holder);
  if (attempt && namesAttempt && !work.isUnsaved(receipt)) markSucceeded(work, attempt, receipt);
  return receipt;
}

/** A person recorded it while two payments were shown as one, so it may be the other's. */
function openCaseIfRefundRecorded(work: UnitOfWork, payment: Payment): void {
  if (!liveRefunds(work, payment).some(isRecorded)) return;
  const detail =
    "This payment has turned out to be two, and a refund was recorded on it. If the other one was refunded, undo that record.";
  openPaymentCase(work, payment, "conflict", detail);
}

/** The receipt takes over the keys of what was expected, so that a repeat of the lookup or the entry finds it. */
function withIdsOf(receipt: Payment, { attemptId, providerRef, typedId }: ExpectedReceipt): Payment {
  const moreKeys = [...(receipt.moreKeys ?? [])];
  if (typedId !== null) moreKeys.push(entryKey(typedId));
  if (providerRef !== null && (receipt.providerRef ?? providerRef) !== providerRef)
    moreKeys.push(`request:${providerRef}`);
  return {
    ...receipt,
    attemptId: receipt.attemptId ?? attemptId,
    providerRef: receipt.providerRef ?? providerRef,
    moreKeys: moreKeys.length > 0 ? moreKeys : null,
  };
}
